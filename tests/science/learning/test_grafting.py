import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.learning.forest import MAX_DEPTH
from fluxmark.science.learning.grafting import graft
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.ranks import rank_features
from fluxmark.science.learning.soundness import check_forest
from fluxmark.science.learning.tree import Leaf, Split, forest_of

OLD = np.random.default_rng(0).uniform(-1, 1, (600, 2))
OLD_LABELS = (OLD[:, 0] > 0).astype(int)


@pytest.fixture(scope="module")
def stock():
    return grow_forest(OLD, OLD_LABELS, 3, n_trees=9, seed=0)


def taught(stock, rows, labels, weight, **options):
    table = np.vstack([rows, OLD])
    weights = np.r_[np.full(len(rows), weight), np.ones(len(OLD))]
    return graft(
        stock, table, rank_features(table), np.r_[labels, OLD_LABELS], weights, len(rows),
        criterion="gini", features_per_node=2, seed=0, **options,
    )  # fmt: skip


def test_a_new_label_claims_its_surroundings_and_nothing_else(stock):
    forest = taught(stock, [[0.6, 0.6]], [2], 40)
    assert forest.votes([[0.6, 0.6]]).tolist() == [[0, 0, 9]]
    assert forest.probabilities([[0.601, 0.601]]).argmax() == 2
    far = OLD[np.hypot(*(OLD - 0.6).T) > 0.5]
    np.testing.assert_array_equal(forest.probabilities(far).argmax(axis=1), far[:, 0] > 0)


def test_agreeing_or_light_labels_leave_the_trees_alone(stock):
    assert taught(stock, [[0.6, 0.6]], [1], 40) is stock
    assert taught(stock, [[0.6, 0.6]], [2], 0.1) is stock


def test_many_light_labels_prevail_together(stock):
    rows = np.random.default_rng(0).normal(2, 0.1, (80, 2))
    assert taught(stock, rows, [2] * 80, 0.1).probabilities([[2, 2]]).argmax() == 2


@given(st.integers(0, 2**32))
def test_grafted_trees_are_sound_also_when_grown_for_a_few_rows(stock, seed):
    random = np.random.default_rng(seed)
    rows, labels = random.uniform(-1, 1, (30, 2)), random.integers(3, size=30)
    rows[::5, 1] = np.nan
    whole = taught(stock, rows, labels, 40)
    pruned = taught(stock, rows, labels, 40, only_for=rows[:3])
    for forest in (whole, pruned):
        check_forest(forest, 2, 3)
    assert len(pruned.pruned_to(rows[:3]).feature) < len(whole.feature)
    assert (pruned.probabilities(rows[:3])[range(3), labels[:3]] > 0.2).all()


def test_a_leaf_at_the_greatest_depth_learns_without_splitting():
    chain = Leaf([1, 1, 0])
    for _ in range(MAX_DEPTH):
        chain = Split(0, 5.0, chain, Leaf([0, 1, 0]))
    forest = taught(forest_of(chain), [[0.6, 0.6]], [2], 1000)
    check_forest(forest, 2, 3)
    assert forest.probabilities([[0.6, 0.6]]).argmax() == 2
