"""Turn a model's probabilities into what a user is told."""

from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import CLASSES

DECISIVE = 0.8
# Past this length more points seldom help: the orbit lies between two classes.
LONG_TRACE = 8000
LONGER_BY = 4
SHORTEST_ADVICE = 1000


class Verdict(NamedTuple):
    label: str
    confidence: float
    note: str


def verdict(probabilities: Floats, points: int) -> Verdict:
    """The likeliest class. The note says when the points cannot decide, and what would."""
    first, second = np.argsort(-np.asarray(probabilities), kind="stable")[:2]
    confidence = float(probabilities[first])
    if confidence >= DECISIVE:
        return Verdict(CLASSES[first], confidence, "")
    advice = (
        f"trace the line to {max(SHORTEST_ADVICE, LONGER_BY * points):,} points or longer"
        if points < LONG_TRACE
        else "it may lie between them, or change class in a longer trace"
    )
    note = f"These points cannot decide between {CLASSES[first]} and {CLASSES[second]}: {advice}."
    return Verdict(CLASSES[first], confidence, note)
