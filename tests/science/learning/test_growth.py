import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from fluxmark.errors import BadInput
from fluxmark.science.learning.forest import LEAF
from fluxmark.science.learning.growth import CRITERIA, grow_forest
from fluxmark.science.learning.soundness import check_forest


def quadrants(n_rows, seed=0):
    """Four classes from the signs of two of five features."""
    table = np.random.default_rng(seed).normal(size=(n_rows, 5))
    return table, 2 * (table[:, 0] > 0) + (table[:, 1] > 0)


def accuracy(forest, table, labels):
    return np.mean(forest.probabilities(table).argmax(axis=1) == labels)


@pytest.mark.parametrize("criterion", CRITERIA)
def test_learns_unseen_rows(criterion):
    forest = grow_forest(*quadrants(1000), 4, n_trees=11, criterion=criterion, seed=0)
    assert accuracy(forest, *quadrants(1000, seed=1)) > 0.98


@given(
    table=arrays(np.float64, st.tuples(st.integers(1, 40), st.integers(1, 4))),
    criterion=st.sampled_from(CRITERIA),
    seed=st.integers(0, 2**32),
)
def test_any_table_gives_sound_trees_whose_leaves_hold_their_rows(table, criterion, seed):
    table = np.where(np.abs(table) > 1e299, np.sign(table) * 1e299, table)
    random = np.random.default_rng(seed)
    labels, weights = random.integers(3, size=len(table)), random.uniform(0.1, 9, len(table))
    forest = grow_forest(
        table, labels, 3, n_trees=3, criterion=criterion, seed=seed, weights=weights
    )
    check_forest(forest, table.shape[1], 3)
    arrived = np.zeros(forest.counts.shape)
    np.add.at(arrived, (forest.leaves(table), labels[:, None]), weights[:, None])
    leaves = forest.feature == LEAF
    np.testing.assert_allclose(forest.counts[leaves], arrived[leaves], rtol=1e-6)
    np.testing.assert_allclose(
        forest.counts[forest.roots], [np.bincount(labels, weights, 3)] * 3, rtol=1e-6
    )


def test_infinite_values_are_the_extremes():
    table = np.repeat([-np.inf, 0, np.inf], 10)[:, None]
    labels = np.repeat([0, 1, 2], 10)
    forest = grow_forest(table, labels, 3, n_trees=5, seed=0)
    check_forest(forest, 1, 3)
    assert accuracy(forest, table, labels) == 1


def test_the_split_is_a_random_point_near_the_best_bin():
    values = np.arange(3200.0)[:, None]  # 32 bins of 100
    forest = grow_forest(values, values[:, 0] > 1250, 2, n_trees=200, seed=0)
    thresholds = forest.threshold[forest.roots]
    assert 1195 < thresholds.min() < 1210 and 1290 < thresholds.max() < 1305
    assert thresholds.std() == pytest.approx(100 / np.sqrt(12), rel=0.15)


def test_a_node_looks_at_seven_tenths_of_its_rows():
    """The root splits only if the one odd row is in its sample."""
    values = np.arange(100.0)[:, None]
    forest = grow_forest(values, values[:, 0] == 0, 2, n_trees=2000, seed=0)
    assert np.mean(forest.feature[forest.roots] != LEAF) == pytest.approx(0.7, abs=0.03)


@pytest.mark.parametrize(("criterion", "feature"), [("gini", 0), ("infogain", 1)])
def test_the_criteria_choose_as_their_formulas_say(criterion, feature):
    """Gini gains 0.125 and 0.111 from the two features; InfoGain 0.131 and 0.152 nats."""
    labels = np.repeat([0, 1], 22_000)
    place = np.tile(np.arange(22_000), 2) / 22_000
    table = np.c_[(place < 0.25) ^ labels, (place < 4 / 11) & labels]
    forest = grow_forest(table, labels, 2, n_trees=5, criterion=criterion, seed=0, max_depth=1)
    assert (forest.feature[forest.roots] == feature).all()


def test_a_heavy_tail_changes_nothing():
    table, labels = quadrants(500)
    stretched = np.exp(20 * table)
    plain = grow_forest(table, labels, 4, n_trees=5, seed=0)
    heavy = grow_forest(stretched, labels, 4, n_trees=5, seed=0)
    np.testing.assert_array_equal(plain.leaves(table), heavy.leaves(stretched))


@pytest.mark.parametrize("like", [0, 1])
def test_missing_values_go_where_they_fit(like):
    values = np.r_[np.linspace(0, 1, 100), np.full(20, np.nan)][:, None]
    labels = np.r_[np.repeat([0, 1], 50), np.full(20, like)]
    forest = grow_forest(values, labels, 2, n_trees=9, seed=0, max_depth=1)
    assert forest.votes([[np.nan]])[0, like] == 9


def test_being_missing_can_itself_tell_the_class():
    values = np.repeat([1.0, np.nan], 10)[:, None]
    forest = grow_forest(values, np.repeat([0, 1], 10), 2, n_trees=3, seed=0)
    assert forest.probabilities([[1.0], [np.nan]]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(("boundary", "majority"), [(0.2, 1), (0.8, 0)])
def test_unforeseen_missing_values_follow_the_majority(boundary, majority):
    values = np.linspace(0, 1, 200)[:, None]
    forest = grow_forest(values, values[:, 0] > boundary, 2, n_trees=9, seed=0, max_depth=1)
    assert forest.votes([[np.nan]])[0, majority] == 9


def test_rows_of_no_weight_are_not_read():
    table, labels = quadrants(300)
    kept = np.arange(300) % 3 > 0
    first = grow_forest(table, labels, 4, n_trees=3, seed=0, weights=kept)
    second = grow_forest(table, np.where(kept, labels, -1), 4, n_trees=3, seed=0, weights=kept)
    np.testing.assert_array_equal(first.counts, second.counts)
    assert first.counts[0].sum() == 200


def test_the_first_trees_depend_on_the_seed_alone():
    table, _ = quadrants(2000)
    noise = np.random.default_rng(0).integers(4, size=2000)  # large trees: several kernel calls
    many, few, other = (
        grow_forest(table, noise, 4, n_trees=n_trees, seed=seed)
        for n_trees, seed in [(60, 1), (40, 1), (40, 2)]
    )
    check_forest(many, 5, 4)
    np.testing.assert_array_equal(many.first(40).threshold, few.threshold)
    assert not np.array_equal(few.threshold, other.threshold)


@given(seed=st.integers(0, 2**32), wanted=st.lists(st.integers(0, 299), min_size=1, max_size=4))
def test_growing_only_some_branches_gives_the_same_answers(seed, wanted):
    table, labels = quadrants(300)
    table[::7, 0] = np.nan
    options = {"n_trees": 4, "seed": seed, "features_per_node": 2, "weights": np.arange(300) % 5}
    whole = grow_forest(table, labels, 4, **options)
    partial = grow_forest(table, labels, 4, only_for=wanted, **options)
    assert len(partial.feature) < len(whole.feature)
    for tree in range(4):
        np.testing.assert_equal(
            partial.path(tree, table[wanted[0]]), whole.path(tree, table[wanted[0]])
        )
    np.testing.assert_array_equal(
        partial.probabilities(table[wanted]), whole.probabilities(table[wanted])
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"y": [0, 1, 2]}, "class indices"),
        ({"y": [0, -1, 1]}, "class indices"),
        ({"y": [0.5, 0, 1]}, "class indices"),
        ({"y": [0, 1]}, "one label"),
        ({"X": []}, "table"),
        ({"weights": [0, 0, 0]}, "Weights"),
        ({"weights": [1, np.nan, 1]}, "Weights"),
        ({"criterion": "best"}, "criterion"),
        ({"n_trees": 0}, "1 or more"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_arguments_are_named(change, cause):
    arguments = {"X": [[1], [2], [3]], "y": [0, 1, 1], "n_classes": 2, "n_trees": 1, "seed": 0}
    with pytest.raises(BadInput, match=cause):
        grow_forest(**arguments | change)
