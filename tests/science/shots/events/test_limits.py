import numpy as np
import pytest

from fluxmark.science.shots.events.judging.limits import find_limit

NAMES = ("shipped", "frequency")
FREQUENCIES = np.array([3e3, 4e3, 5e3, 6e3, 7e3, 9e3, 12e3, 15e3])


def limit(removed, frequencies=FREQUENCIES):
    rows = np.column_stack((np.ones(len(removed)), frequencies))
    return find_limit(NAMES, rows, removed, np.ones(len(rows)), np.arange(len(rows)))


@pytest.mark.parametrize("side", [1, -1])
def test_a_limit_lies_between_what_was_kept_and_what_was_removed(side):
    assert limit(side * (FREQUENCIES - 8e3) > 0) == (1, side, 8e3)


def test_scattered_removals_and_a_few_shots_set_no_limit():
    assert limit(np.arange(8) % 2 == 1) is None
    assert limit(np.arange(4) > 1, FREQUENCIES[:4]) is None
