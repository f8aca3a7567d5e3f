import numpy as np

from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.tree import Leaf, forest_of, nested_tree, tree_text


def test_a_grown_tree_survives_nesting():
    table = np.random.default_rng(0).normal(size=(200, 3))
    table[::5, 0] = np.nan
    forest = grow_forest(table, table[:, 0] * table[:, 1] > 0, 2, n_trees=2, seed=0)
    rebuilt = forest_of(nested_tree(forest, 1))
    np.testing.assert_array_equal(
        rebuilt.counts[rebuilt.leaves_in(0, table)], forest.counts[forest.leaves_in(1, table)]
    )
    np.testing.assert_array_equal(rebuilt.counts[0], forest.counts[forest.roots[1]])


def test_text_has_the_layout_of_figure_12(small_tree):
    assert tree_text(small_tree, ["f3", "f4"], "QS").splitlines() == [
        "f4 < 0.5:",
        ":  f3 < 2: class Q (8/0)",
        ":  f3 >= 2: class S (3/1)",
        "f4 >= 0.5: class S (6/0)",
    ]
    assert tree_text(Leaf([1, 2]), [], "QS") == "class S (2/1)"
