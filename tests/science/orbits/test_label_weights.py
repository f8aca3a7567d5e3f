import numpy as np
import pytest

from fluxmark.science.orbits.classifier.label_weights import (
    CONFIRMED_WEIGHT,
    LEAST_WEIGHT,
    MOST_OBVIOUS_ROWS,
    label_weights,
)

SURE, TORN = [0.97, 0.01, 0.01, 0.01], [0.6, 0.3, 0.05, 0.05]


def weights_of(opinions, labels, confirmed=()):
    marked = np.isin(range(len(labels)), confirmed)
    return label_weights(np.array(opinions), np.array(labels), marked, np.random.default_rng(0))


def test_a_label_counts_as_far_as_it_is_plausible_until_it_is_confirmed():
    weights = weights_of([TORN] + [SURE] * 40, [1, 2, 3] + [0] * 38, confirmed=[2])
    assert weights[:4].tolist() == [0.5, 0, CONFIRMED_WEIGHT, 1]


def test_a_habit_counts_a_little():
    assert weights_of([SURE] * 40, [2] * 10 + [0] * 30)[0] == LEAST_WEIGHT


def test_a_sample_stands_for_very_many_obvious_labels():
    weights = weights_of([TORN] * 5 + [SURE] * 10_000, [0] * 10_005)
    assert weights[:5].tolist() == [1] * 5
    assert np.count_nonzero(weights[5:]) == MOST_OBVIOUS_ROWS
    assert weights[5:].sum() == pytest.approx(10_000)
