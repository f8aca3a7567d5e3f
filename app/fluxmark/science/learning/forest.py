"""Decision trees as plain arrays, and the answers that they give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Bools, Floats, Ints

LEAF = -1
# Bounds the work of one prediction, and the recursion of whatever walks a tree.
MAX_DEPTH = 64


class Step(NamedTuple):
    """One question on a row's way through a tree. A missing value is NaN."""

    feature: int
    threshold: float
    value: float
    went_below: bool


@dataclass(frozen=True, eq=False)
class Forest:
    """The nodes of all trees, one tree after another. A node's id is its index here.

    A row moves to node `below` if its value is under the threshold, and else to `below + 1`.
    A missing value (NaN) takes the side that `missing_below` names.
    """

    roots: Ints  # (trees,) int32
    feature: Ints  # (nodes,) int32: the column that the node asks about, or LEAF
    threshold: Floats  # (nodes,) float64
    below: Ints  # (nodes,) int32, or LEAF
    missing_below: Bools  # (nodes,)
    counts: Floats  # (nodes, classes) float32: the weight of the training rows that came here

    @property
    def n_trees(self) -> int:
        return len(self.roots)

    @property
    def n_classes(self) -> int:
        return self.counts.shape[1]

    def probabilities(self, X: ArrayLike) -> Floats:
        """(rows, classes): the class shares in each row's leaves, averaged over the trees."""
        return self._mean_over_leaves(X, self._shares)

    def probabilities_at(self, leaves: Ints) -> Floats:
        """The same for rows whose `leaves` are known."""
        totals = np.zeros((len(leaves), self.n_classes))
        _add_leaf_shares(leaves, self._shares, totals)
        return totals / totals.sum(axis=1, keepdims=True)

    @cached_property
    def _shares(self) -> Floats:
        return (self.counts / self.counts.sum(axis=1, keepdims=True)).astype(np.float64)

    def votes(self, X: ArrayLike) -> Ints:
        """(rows, classes): how many trees put each class first."""
        winners = np.eye(self.n_classes)[self.counts.argmax(axis=1)]
        return np.rint(self._mean_over_leaves(X, winners) * self.n_trees).astype(np.int64)

    def leaves(self, X: ArrayLike) -> Ints:
        """(rows, trees): the id of the leaf that each row reaches in each tree."""
        return self._descend(self._matrix(X), self.roots)

    def leaves_in(self, tree: int, X: ArrayLike) -> Ints:
        """(rows,): the id of the leaf that each row reaches in one tree."""
        return self._descend(self._matrix(X), self.roots[[tree]])[:, 0]

    def path(self, tree: int, row: ArrayLike) -> list[Step]:
        """The questions that one tree asks of one row, from the root down."""
        values = self._matrix(np.asarray(row)[None])[0]
        node, steps = self.roots[tree], []
        while (feature := int(self.feature[node])) != LEAF:
            value, threshold = float(values[feature]), float(self.threshold[node])
            went_below = bool(self.missing_below[node]) if np.isnan(value) else value < threshold
            steps.append(Step(feature, threshold, value, went_below))
            node = self.below[node] + (not went_below)
        return steps

    def first(self, n_trees: int) -> "Forest":
        """The forest of the first trees alone."""
        if n_trees >= self.n_trees:
            return self
        nodes = slice(self.roots[n_trees])
        return Forest(
            self.roots[:n_trees],
            self.feature[nodes],
            self.threshold[nodes],
            self.below[nodes],
            self.missing_below[nodes],
            self.counts[nodes],
        )

    def pruned_to(self, X: ArrayLike) -> "Forest":
        """Without the branches that none of these rows takes. It suits no other rows."""
        return self.pruned_to_leaves(self.leaves(X))

    def pruned_to_leaves(self, leaves: Ints) -> "Forest":
        visited = np.zeros(len(self.feature), bool)
        visited[leaves] = True
        splits = np.flatnonzero(self.feature != LEAF)
        parent = np.arange(len(visited))
        parent[self.below[splits]] = parent[self.below[splits] + 1] = splits
        climbing = np.flatnonzero(visited)
        while len(climbing):
            climbing = parent[climbing]
            climbing = climbing[~visited[climbing]]
            visited[climbing] = True
        kept = visited[parent]
        kept[self.roots] = True
        cut_back = replace(self, feature=np.where(visited, self.feature, LEAF))
        return cut_back.of_nodes(np.flatnonzero(kept))

    def of_nodes(self, nodes: Ints) -> "Forest":
        """These nodes in this order, which must keep every split's two children side by side."""
        new_id = np.empty(len(self.feature), np.int32)
        new_id[nodes] = np.arange(len(nodes))
        is_leaf = self.feature[nodes] == LEAF
        return Forest(
            new_id[self.roots],
            self.feature[nodes],
            np.where(is_leaf, 0.0, self.threshold[nodes]),
            np.where(is_leaf, LEAF, new_id[self.below[nodes]]),
            self.missing_below[nodes],
            self.counts.take(nodes, axis=0),
        )

    def depths(self) -> Ints:
        """How many questions lead to each node, counted up to one more than MAX_DEPTH."""
        depths, level = np.full(len(self.feature), MAX_DEPTH + 1), self.roots
        for depth in range(MAX_DEPTH + 1):
            depths[level] = depth
            below = self.below[level[self.feature[level] != LEAF]]
            level = np.concatenate([below, below + 1])
        return depths

    def _matrix(self, X: ArrayLike) -> Floats:
        # One array type, so that the kernel compiles once.
        matrix = np.require(X, np.float64, ["C", "W", "E"])
        if matrix.ndim != 2 or matrix.shape[1] <= self.feature.max(initial=0):
            raise BadInput(
                f"The trees need rows of at least {self.feature.max() + 1} features, "
                f"not an array of shape {matrix.shape}."
            )
        return matrix

    def _descend(self, matrix: Floats, roots: Ints) -> Ints:
        leaves = np.empty((len(matrix), len(roots)), np.int32)
        _find_leaves(
            matrix, roots, self.feature, self.threshold, self.below, self.missing_below, leaves
        )
        return leaves

    def _mean_over_leaves(self, X: ArrayLike, shares: Floats) -> Floats:
        matrix = self._matrix(X)
        totals = np.zeros((len(matrix), self.n_classes))
        for start in range(0, len(matrix), _ROWS_AT_ONCE):
            block = slice(start, start + _ROWS_AT_ONCE)
            _add_leaf_shares(self._descend(matrix[block], self.roots), shares, totals[block])
        return totals / totals.sum(axis=1, keepdims=True)


_ROWS_AT_ONCE = 1024
# A block of this many rows stays in the cache while every tree passes over it.
_ROWS_ABREAST = 256


def join_forests(forests: Sequence[Forest]) -> Forest:
    """One forest with all the trees of several that share their features and classes."""
    starts = np.cumsum([0, *(len(forest.feature) for forest in forests[:-1])]).tolist()
    placed = list(zip(forests, starts, strict=True))
    return Forest(
        np.concatenate([forest.roots + start for forest, start in placed]),
        np.concatenate([forest.feature for forest in forests]),
        np.concatenate([forest.threshold for forest in forests]),
        np.concatenate(
            [np.where(forest.below == LEAF, LEAF, forest.below + start) for forest, start in placed]
        ),
        np.concatenate([forest.missing_below for forest in forests]),
        np.concatenate([forest.counts for forest in forests]),
    )


@njit(cache=True, nogil=True)
def _find_leaves(
    matrix: Floats,
    roots: Ints,
    feature: Ints,
    threshold: Floats,
    below: Ints,
    missing_below: Bools,
    leaves: Ints,
) -> None:
    """Rows descend abreast and without branches, so the processor waits for many nodes at once."""
    rows, nodes = np.empty(_ROWS_ABREAST, np.uint32), np.empty(_ROWS_ABREAST, np.uint32)
    for first in range(0, len(matrix), _ROWS_ABREAST):
        for tree in range(len(roots)):
            descending = min(_ROWS_ABREAST, len(matrix) - first)
            for place in range(descending):
                rows[place], nodes[place] = first + place, roots[tree]
            while descending:
                kept = np.uint32(0)
                for place in range(descending):
                    row, node = rows[place], nodes[place]
                    value = matrix[row, np.uint32(max(feature[node], 0))]
                    is_below = (value < threshold[node]) | ((value != value) & missing_below[node])
                    leaves[row, tree] = node
                    rows[kept], nodes[kept] = row, below[node] + 1 - is_below
                    kept = np.uint32(kept + (feature[node] != LEAF))
                descending = int(kept)


@njit(cache=True, nogil=True)
def _add_leaf_shares(leaves: Ints, shares: Floats, totals: Floats) -> None:
    for row in range(leaves.shape[0]):
        for tree in range(leaves.shape[1]):
            for label in range(shares.shape[1]):
                totals[row, label] += shares[leaves[row, tree], label]
