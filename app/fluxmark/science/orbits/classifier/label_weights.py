"""How much each of a user's labels counts beside the shipped orbits, whose weight is 1."""

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.agreement import confusion_matrix

# A label that someone looked at closely outweighs all the simulated orbits around it.
CONFIRMED_WEIGHT = 60.0
LEAST_WEIGHT = 0.1
# A disputed label is a habit if this share of the orbits with its prediction have it too.
HABIT_SHARE = 0.1
# Labels that the default model is this sure of teach it little, so a sample of them will do.
OBVIOUS = 0.95
MOST_OBVIOUS_ROWS = 4000


def label_weights(
    opinions: Floats, labels: Ints, confirmed: Bools, random: np.random.Generator
) -> Floats:
    """The weights of labelled rows, given the default model's probabilities for them.

    An unconfirmed label weighs its probability over that of the likeliest class: trees that
    learned a systematic mistake in full would repeat it, and keep it out of the queue. Below
    LEAST_WEIGHT it is taken for a slip and left out, unless it is a habit. A habit may be the
    user's own convention, so it keeps that weight, and prevails where it is common.
    """
    predicted, support = opinions.argmax(axis=1), opinions[np.arange(len(labels)), labels]
    plausibility = support / opinions.max(axis=1)
    pairs = confusion_matrix(predicted, labels, opinions.shape[1])
    habitual = pairs[predicted, labels] >= HABIT_SHARE * pairs.sum(axis=1)[predicted]
    weights = np.where(plausibility >= LEAST_WEIGHT, plausibility, LEAST_WEIGHT * habitual)
    weights[confirmed] = CONFIRMED_WEIGHT

    obvious = random.permutation(np.flatnonzero(support >= OBVIOUS))
    weights[obvious] *= max(len(obvious) / MOST_OBVIOUS_ROWS, 1)
    weights[obvious[MOST_OBVIOUS_ROWS:]] = 0
    return weights
