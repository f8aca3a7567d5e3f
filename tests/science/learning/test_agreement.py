import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

from fluxmark.errors import BadInput
from fluxmark.science.learning.agreement import agreement


@given(st.integers(0, 2**32))
def test_matches_scikit_learn(seed):
    random = np.random.default_rng(seed)
    first, weights = random.integers(3, size=80), random.random(80)
    second = np.where(random.random(80) < 0.6, first, random.integers(3, size=80))
    found = agreement(first, second, 3, weights)
    assert found.kappa == pytest.approx(cohen_kappa_score(first, second, sample_weight=weights))
    assert found.class_kappas == pytest.approx(
        [cohen_kappa_score(first == own, second == own, sample_weight=weights) for own in range(3)]
    )


def test_an_unused_class_has_no_kappa():
    found = agreement([0, 0, 1, 1], [0, 1, 1, 1], 3)
    assert (found.observed, found.kappa, found.class_kappas) == (0.75, 0.5, [0.5, 0.5, None])
    assert found.confusion[0] == [1, 1, 0]


def test_one_class_or_no_labels_have_no_kappa():
    assert agreement([1, 1], [1, 1], 2, [0.1, 0.2]).kappa is None
    empty = agreement([], [], 2)
    assert (empty.observed, empty.kappa, empty.class_kappas) == (None, None, [None, None])


@pytest.mark.parametrize("second", [[0], [0, 2], [0, -1]])
def test_labels_that_do_not_pair_are_refused(second):
    with pytest.raises(BadInput):
        agreement([0, 1], second, 2)
