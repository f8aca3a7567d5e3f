import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.learning.folds import deal_folds, sample_groups

GROUPS = np.tile(np.arange(40) * 7, 3)


@given(st.integers(0, 2**32))
def test_folds_keep_groups_whole_and_share_out_each_class(seed):
    labels = GROUPS % 4
    folds = deal_folds(labels, GROUPS, 5, np.random.default_rng(seed))
    assert (folds.reshape(3, 40) == folds[:40]).all()
    assert (np.bincount(4 * folds + labels) == 6).all()


def test_a_sample_takes_whole_groups():
    rows = sample_groups(GROUPS, 30, np.random.default_rng(0))
    assert np.unique(GROUPS[rows], return_counts=True)[1].tolist() == [3] * 10
    assert sample_groups(GROUPS, 500, np.random.default_rng(0)).tolist() == list(range(120))
