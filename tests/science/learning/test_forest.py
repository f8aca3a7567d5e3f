import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.learning.forest import Step, join_forests
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.soundness import check_forest
from fluxmark.science.learning.tree import Leaf, forest_of

ROWS = [[1.0, 0.0], [2.0, 0.0], [1.0, 0.5], [np.nan, 0.0], [1.0, np.nan]]


def test_a_row_gets_the_shares_of_its_leaf(small_tree):
    assert forest_of(small_tree).probabilities(ROWS)[:, 1].tolist() == [0, 0.75, 1, 0, 1]


def test_the_path_tells_each_question_and_ends_at_the_leaf(small_tree):
    forest = forest_of(small_tree)
    assert forest.path(0, [3.0, 0.25]) == [Step(1, 0.5, 0.25, True), Step(0, 2.0, 3.0, False)]
    for row, leaf in zip(ROWS, forest.leaves_in(0, ROWS), strict=True):
        node = 0
        for step in forest.path(0, row):
            node = forest.below[node] + (not step.went_below)
        assert node == leaf


def test_joined_forests_keep_their_trees(small_tree):
    tree = forest_of(small_tree)
    forest = join_forests([tree, forest_of(Leaf([3, 1])), tree])
    assert forest.votes(ROWS[:2]).tolist() == [[3, 0], [1, 2]]
    np.testing.assert_allclose(forest.probabilities(ROWS[:1]), [[11 / 12, 1 / 12]])
    np.testing.assert_array_equal(forest.leaves(ROWS)[:, 2], forest.leaves_in(2, ROWS))
    np.testing.assert_array_equal(forest.first(1).probabilities(ROWS), tree.probabilities(ROWS))


def test_tables_of_any_length_and_layout(small_tree):
    forest = forest_of(small_tree)
    table = np.asfortranarray(np.tile(ROWS, (500, 1)), np.float32)
    table.flags.writeable = False
    expected = np.tile(forest.probabilities(ROWS), (500, 1))
    np.testing.assert_array_equal(forest.probabilities(table), expected)
    assert forest.probabilities(np.empty((0, 2))).shape == (0, 2)


def test_too_few_columns_are_refused(small_tree):
    with pytest.raises(BadInput, match="at least 2 features"):
        forest_of(small_tree).probabilities([[1.0]])


def test_pruning_keeps_the_answers_and_leaf_mates_of_its_rows():
    table = np.random.default_rng(0).normal(size=(300, 3))
    forest = grow_forest(table, table.prod(axis=1) > 0, 2, n_trees=5, seed=0)
    pruned = forest.pruned_to(table[:4])
    check_forest(pruned, 3, 2)
    assert len(pruned.feature) < len(forest.feature) / 2
    np.testing.assert_array_equal(pruned.probabilities(table[:4]), forest.probabilities(table[:4]))
    before, after = forest.leaves(table), pruned.leaves(table)
    np.testing.assert_array_equal(before == before[0], after == after[0])
