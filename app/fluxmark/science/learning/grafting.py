"""Teaching grown trees new labels by growing on at the leaves that the labels contradict.

All other leaves keep their answers, so a few labels cannot undo what a large set has taught.
"""

from dataclasses import replace

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.forest import Forest, join_forests
from fluxmark.science.learning.growth import Criterion, grow_from, training_rows, tree_seeds
from fluxmark.science.learning.ranks import RankedFeatures
from fluxmark.science.learning.splitting import Rules

# A leaf that gives a new row's class a smaller share than this grows on.
_AGREED_SHARE = 0.9
# Lighter dissent than this would hardly change an answer, and is not worth a split.
_LEAST_DISSENT = 0.45
# Splitting finer would fence a label in so tightly that like rows fall outside.
_LEAST_SPLIT_ROWS = 8
# What the old leaf said stays in each new one, with the weight of up to this many rows.
_OLD_LEAF_WEIGHT = 4.0


def graft(
    stock: Forest,
    table: Floats,
    ranked: RankedFeatures,
    labels: Ints,
    weights: Floats,
    n_new: int,
    *,
    criterion: Criterion,
    features_per_node: int,
    seed: int,
    only_for: Floats | None = None,
) -> Forest:
    """The `stock`, with a subtree for each leaf that the first `n_new` rows dispute.

    The later rows are a sample of what the stock was grown on. They keep a new label from
    claiming all of a large leaf. Given the rows `only_for`, the result suits no others.
    """
    labels, weights, training = training_rows(labels, weights, len(table), stock.n_classes)
    forest = stock if only_for is None else stock.pruned_to(only_for)
    leaves = forest.leaves(table[training])
    new = training < n_new
    reopened = _disputed_leaves(forest, leaves[new], labels[training[new]], weights[training[new]])
    if only_for is not None:
        reopened = reopened[np.isin(reopened, forest.leaves(only_for), kind="table")]
    if len(reopened) == 0:
        return forest
    rows, sizes = _rows_by_leaf(leaves, training, reopened)
    starts = np.column_stack(
        [tree_seeds(seed, len(reopened)), forest.depths()[reopened], sizes.cumsum() - sizes, sizes]
    )
    # Sampling the rows would often miss the one label that the subtree is grown for.
    rules = Rules(
        criterion == "infogain",
        features_per_node,
        min_rows_to_split=_LEAST_SPLIT_ROWS,
        sampled_share=1.0,
        least_dissent=_LEAST_DISSENT,
    )
    subtrees = grow_from(starts, rows, rows[:0], ranked, labels, weights, stock.n_classes, rules)
    return _attach(forest, reopened, subtrees)


def _disputed_leaves(forest: Forest, leaves: Ints, labels: Ints, weights: Floats) -> Ints:
    agreeing = forest.counts[leaves, labels[:, None]]
    rows, trees = np.nonzero(agreeing < _AGREED_SHARE * np.einsum("ij->i", forest.counts)[leaves])
    return np.flatnonzero(np.bincount(leaves[rows, trees], weights[rows]) >= _LEAST_DISSENT)


def _rows_by_leaf(leaves: Ints, rows: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """The rows in the chosen leaves, leaf after leaf, and how many each leaf has."""
    inside = np.isin(leaves, chosen, kind="table")
    # One sort of (leaf, row) pairs, packed into single numbers.
    pairs = np.sort((leaves.astype(np.int64) << 32 | rows[:, None])[inside])
    return pairs & (2**32 - 1), np.bincount(pairs >> 32)[chosen]


def _attach(forest: Forest, leaves: Ints, subtrees: Forest) -> Forest:
    """Put each subtree's root in its leaf's place, and its other nodes at the end of that tree."""
    leaf_of_node = np.repeat(leaves, np.diff(subtrees.roots, append=len(subtrees.feature)))
    old_counts = forest.counts[leaf_of_node]
    memory = old_counts / np.maximum(old_counts.sum(axis=1, keepdims=True) / _OLD_LEAF_WEIGHT, 1)
    both = join_forests([forest, replace(subtrees, counts=subtrees.counts + memory)])
    subtree_roots = both.roots[forest.n_trees :]
    for array in (both.feature, both.threshold, both.below, both.missing_below, both.counts):
        array[leaves] = array[subtree_roots]
    anchors = np.append(np.arange(len(forest.feature)), leaf_of_node)
    kept = np.delete(np.arange(len(anchors)), subtree_roots)
    tree_of_node = np.searchsorted(forest.roots, anchors[kept], side="right")
    return replace(both, roots=forest.roots).of_nodes(kept[tree_of_node.argsort(kind="stable")])
