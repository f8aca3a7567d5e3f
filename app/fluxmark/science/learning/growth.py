"""ASPEN: ensembles of trees with approximate splits (section 4.4 of the orbit paper)."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.forest import LEAF, MAX_DEPTH, Forest, join_forests
from fluxmark.science.learning.ranks import RankedFeatures, rank_features
from fluxmark.science.learning.splitting import Nodes, Rules, Scratch, grow_trees

Criterion = Literal["gini", "infogain"]
CRITERIA: tuple[Criterion, ...] = ("gini", "infogain")

# Room beyond the largest possible tree, so that one call of the kernel grows many trees.
_SPARE_NODES = 2**15


def grow_forest(
    X: ArrayLike | RankedFeatures,
    y: ArrayLike,
    n_classes: int,
    *,
    n_trees: int,
    criterion: Criterion = "gini",
    seed: int,
    weights: ArrayLike | None = None,
    features_per_node: int | None = None,
    max_bins: int = 32,
    min_rows_to_split: int = 2,
    max_depth: int = MAX_DEPTH,
    only_for: ArrayLike = (),
) -> Forest:
    """Grow trees that tell the class indices `y` from the rows of `X`.

    Each node samples 0.7 of its rows, makes a histogram of each feature, evaluates the criterion
    at the mid-point of each bin, and splits at a random point of the best bin. Missing values
    (NaN) go to the side where they fit best or, if the sample has none, with the majority.

    Parameters
    ----------
    X
        Rows by features, or their `rank_features` to share that work between forests.
    seed
        The first k trees depend on it alone, not on `n_trees`.
    weights
        Of the rows. A row of weight 0 is left out, and its label is not read.
    features_per_node
        Try only this many features, drawn anew at each node. The paper tries all.
    only_for
        Indices of rows of `X`. Grows only the branches that they take: the forest gives these
        rows exactly the whole forest's answers at a fraction of the cost, and suits no others.
    """
    ranked = X if isinstance(X, RankedFeatures) else rank_features(X)
    n_features, n_rows = ranked.ranks.shape
    if criterion not in CRITERIA:
        raise BadInput(f"The criterion is {' or '.join(CRITERIA)}, not {criterion!r}.")
    if features_per_node is None:
        features_per_node = n_features
    if min(n_trees, features_per_node, max_bins, max_depth) < 1 or seed < 0:
        raise BadInput("Trees, features, bins and depth must be 1 or more, and the seed 0 or more.")
    labels, row_weights, training = training_rows(y, weights, n_rows, n_classes)
    rules = Rules(
        criterion == "infogain",
        int(features_per_node),
        int(max_bins),
        int(min_rows_to_split),
        int(min(max_depth, MAX_DEPTH)),
    )
    starts = np.tile([0, 0, 0, len(training)], (n_trees, 1))
    starts[:, 0] = tree_seeds(seed, n_trees)
    wanted = np.arange(n_rows)[np.asarray(only_for, np.intp)]
    return grow_from(starts, training, wanted, ranked, labels, row_weights, n_classes, rules)


def tree_seeds(seed: int, n_trees: int) -> Ints:
    return np.random.default_rng(seed).integers(2**53, size=n_trees)


def grow_from(
    starts: Ints,
    rows: Ints,
    wanted: Ints,
    ranked: RankedFeatures,
    labels: Ints,
    weights: Floats,
    n_classes: int,
    rules: Rules,
) -> Forest:
    """Call `grow_trees`, which describes the arguments and trusts them, until all trees stand."""
    most_rows = starts[:, 3].max()
    nodes = _room_for_nodes(2 * most_rows + _SPARE_NODES, n_classes)
    scratch = _scratch(most_rows + len(wanted), len(ranked.ranks), n_classes, rules)
    # Unsigned indices spare the kernel a test for negative ones at every look-up.
    labels, rows, wanted = (indices.astype(np.uint32) for indices in (labels, rows, wanted))
    parts = []
    while len(starts):
        roots = np.empty(len(starts), np.int32)
        n_trees, n_nodes = grow_trees(
            ranked.ranks, labels, weights, rows, wanted, starts, rules, nodes, roots, scratch
        )
        grown = Nodes._make(array[:n_nodes].copy() for array in nodes)
        parts.append(_forest(roots[:n_trees], grown, ranked))
        starts = starts[n_trees:]
    return join_forests(parts)


def training_rows(
    y: ArrayLike, weights: ArrayLike | None, n_rows: int, n_classes: int
) -> tuple[Ints, Floats, Ints]:
    """The checked labels and weights, and the rows that have weight."""
    labels = np.asarray(y)
    row_weights = np.ones(n_rows) if weights is None else np.array(weights, np.float64)
    if labels.shape != (n_rows,) or row_weights.shape != (n_rows,):
        raise BadInput(f"Each of the {n_rows} rows needs one label and one weight.")
    if not (np.isfinite(row_weights).all() and row_weights.min() >= 0 and row_weights.any()):
        raise BadInput("Weights must be finite, not negative, and not all zero.")
    training = np.flatnonzero(row_weights)
    used = labels[training]
    if used.dtype.kind not in "iub" or used.min() < 0 or used.max() >= n_classes:
        raise BadInput(f"Labels must be class indices from 0 to {n_classes - 1}.")
    return labels, row_weights, training


def _room_for_nodes(n_nodes: int, n_classes: int) -> Nodes:
    return Nodes(
        feature=np.empty(n_nodes, np.int32),
        cut=np.empty(n_nodes),
        below=np.empty(n_nodes, np.int32),
        missing_below=np.empty(n_nodes, np.bool_),
        counts=np.empty((n_nodes, n_classes)),
    )


def _scratch(n_rows: int, n_features: int, n_classes: int, rules: Rules) -> Scratch:
    return Scratch(
        rows=np.empty(n_rows, np.uint32),
        sample=np.empty(n_rows + 1, np.uint32),
        sample_labels=np.empty(n_rows, np.uint32),
        sample_weights=np.empty(n_rows),
        sample_ranks=np.empty(n_rows, np.int32),
        feature_order=np.empty(n_features, np.int64),
        histogram=np.empty((n_classes, rules.max_bins + 2)),
        column_of_class=np.empty(n_classes, np.int64),
        sample_counts=np.empty(n_classes),
        counts_below=np.empty(n_classes),
        pending=np.empty((rules.max_depth + 2, 7), np.int64),
        random_state=np.empty(1, np.uint64),
    )


def _forest(roots: Ints, nodes: Nodes, ranked: RankedFeatures) -> Forest:
    splits = nodes.feature != LEAF
    threshold = np.zeros(len(splits))
    threshold[splits] = ranked.thresholds(nodes.feature[splits], nodes.cut[splits])
    counts = nodes.counts.astype(np.float32)
    return Forest(roots, nodes.feature, threshold, nodes.below, nodes.missing_below, counts)
