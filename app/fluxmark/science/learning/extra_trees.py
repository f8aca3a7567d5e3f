"""Extremely randomised trees, for learning from a handful of examples.

Their thresholds fall anywhere in the gap between two classes, so the forest's answer changes
smoothly across it. ASPEN's trees split in ranks, which do not know how wide a gap is.
"""

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.learning.forest import LEAF, MAX_DEPTH, Forest, join_forests


def grow_extra_trees(
    X: Floats, y: Bools, weights: Floats, *, n_trees: int, features_per_node: int, seed: int
) -> tuple[Forest, Floats]:
    """The forest, and each feature's share of its work. `y` has both classes, and `X` no NaN."""
    from sklearn import config_context  # slow to import, and only learning needs it
    from sklearn.tree import ExtraTreeClassifier

    table, random = np.asfortranarray(X, np.float32), np.random.RandomState(seed)
    trees, importance = [], np.zeros(table.shape[1])
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for _ in range(n_trees):
            grower = ExtraTreeClassifier(
                max_features=min(features_per_node, table.shape[1]),
                max_depth=MAX_DEPTH,
                min_impurity_decrease=2e-5,
                random_state=random,
            )
            tree = grower.fit(table, y, weights, check_input=False).tree_
            importance += tree.compute_feature_importances()
            trees.append(
                _as_forest(
                    tree.children_left,
                    tree.children_right,
                    tree.feature,
                    tree.threshold,
                    tree.value[:, 0],
                )
            )
    return join_forests(trees), importance / n_trees


def _as_forest(
    left: np.ndarray, right: np.ndarray, feature: np.ndarray, threshold: Floats, shares: Floats
) -> Forest:
    splits = left >= 0
    as_grown = Forest(
        np.zeros(1, np.int32),
        np.where(splits, feature, LEAF).astype(np.int32),
        threshold,
        left.astype(np.int32),
        np.zeros(len(left), bool),
        shares.astype(np.float32),
    )
    return as_grown.of_nodes(np.append(0, np.column_stack([left, right])[splits]))
