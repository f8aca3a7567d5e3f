"""The Numba kernels of ASPEN: sample a node, search its histograms, split it, and go on."""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.forest import LEAF, MAX_DEPTH
from fluxmark.science.learning.ranks import MISSING

# Most nodes are small and most weights whole, and a look-up costs far less than a logarithm.
_X_LOG_X = np.arange(1024) * np.log(np.arange(1024).clip(1))

# The kernels allocate nothing, and counting references to their arrays took a third of the time.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_kernel = njit(cache=True, nogil=True, **_OPTIONS)
_helper = njit(forceinline=True, **_OPTIONS)  # cached as a part of the kernel


class Rules(NamedTuple):
    infogain: bool
    features_per_node: int
    max_bins: int = 32
    min_rows_to_split: int = 2
    max_depth: int = MAX_DEPTH
    sampled_share: float = 0.7  # of a node's rows, as in section 4.4 of the orbit paper
    least_dissent: float = 0.0  # the weight outside its largest class that a node needs to split


class Nodes(NamedTuple):
    """Room for the kernel's results: a forest whose thresholds are still fractional ranks."""

    feature: Ints
    cut: Floats
    below: Ints
    missing_below: Bools
    counts: Floats


class Scratch(NamedTuple):
    rows: Ints  # the training rows, then the wanted rows; each node owns a stretch of both
    sample: Ints
    sample_labels: Ints
    sample_weights: Floats
    sample_ranks: Ints
    feature_order: Ints
    histogram: Floats  # (classes, max_bins + 2); the last cell in use holds the missing values
    column_of_class: Ints  # (classes,)
    sample_counts: Floats  # (classes,)
    counts_below: Floats  # (classes,)
    pending: Ints  # (max_depth + 2, 7): the stack of nodes still to split
    random_state: Ints  # (1,) uint64


@_helper
def _uniform(state: Ints) -> float:
    """The next number in [0, 1) from the SplitMix64 generator."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits >> np.uint64(11)) * 2.0**-53


@_helper
def _x_log_x(weight: float) -> float:
    whole = int(weight)
    if whole == weight and whole < len(_X_LOG_X):
        return _X_LOG_X[np.uint64(whole)]
    return weight * math.log(weight) if weight > 0 else 0.0


@_helper
def _purity(counts_below: Floats, counts: Floats, n_classes: int, infogain: bool) -> float:
    """Minus the weighted impurity of a split's two sides, up to a constant of the node."""
    weight_below = weight_above = sum_below = sum_above = 0.0
    for label in range(n_classes):
        below, above = counts_below[label], counts[label] - counts_below[label]
        weight_below += below
        weight_above += above
        sum_below += _x_log_x(below) if infogain else below * below
        sum_above += _x_log_x(above) if infogain else above * above
    # Rounding can leave a trace of weight on an empty side.
    if weight_below <= 0 or weight_above <= 1e-12 * weight_below:
        return -math.inf
    if infogain:
        return sum_below + sum_above - _x_log_x(weight_below) - _x_log_x(weight_above)
    return sum_below / weight_below + sum_above / weight_above


@_helper
def _draw_sample(
    start: int, end: int, labels: Ints, weights: Floats, rules: Rules, scratch: Scratch
) -> tuple[int, int]:
    """Draw the node's sample, and return how many rows and classes it holds."""
    size, drawn = math.ceil(rules.sampled_share * (end - start)), 0
    for place in range(start, end):  # selection sampling: rows stay in order, as the cache likes
        scratch.sample[np.uint64(drawn)] = scratch.rows[np.uint64(place)]
        drawn += _uniform(scratch.random_state) * (end - place) < size - drawn
    # Deep nodes hold few of the classes, so their histograms get columns for those alone.
    column_of_class, n_classes = scratch.column_of_class, 0
    for label in range(len(column_of_class)):
        column_of_class[label], scratch.sample_counts[label] = -1, 0.0
    for place in range(size):
        row = scratch.sample[place]
        if column_of_class[labels[row]] < 0:
            column_of_class[labels[row]], n_classes = n_classes, n_classes + 1
        scratch.sample_labels[place] = column_of_class[labels[row]]
        scratch.sample_weights[place] = weights[row]
        scratch.sample_counts[scratch.sample_labels[place]] += weights[row]
    return size, n_classes


@_helper
def _dissent(counts: Floats) -> float:
    total = largest = 0.0
    for count in counts:
        total, largest = total + count, count if count > largest else largest
    return total - largest


@_helper
def _best_cut(
    ranks: Ints, feature: int, size: int, n_classes: int, rules: Rules, scratch: Scratch
) -> tuple[float, float, float, bool]:
    """Search one feature's histogram.

    Returns the best purity, the two ends (in ranks) of the bin that has it, and whether missing
    values go below. If the sample has none to learn from, they follow the majority.
    """
    histogram, counts_below = scratch.histogram, scratch.counts_below
    lowest, highest, n_missing = np.uint32(2**31), np.int32(MISSING), 0
    for place in range(size):
        rank = scratch.sample_ranks[place] = ranks[feature, scratch.sample[place]]
        lowest = np.uint32(rank) if np.uint32(rank) < lowest else lowest  # MISSING wraps round
        highest = rank if rank > highest else highest
        n_missing += rank == MISSING
    # One more step lets a cut part the missing values from all the others.
    span = highest - np.int64(lowest) + (n_missing > 0)
    if span <= 0:
        return -math.inf, 0.0, 0.0, False
    n_bins = size if size < rules.max_bins else rules.max_bins
    n_bins = span if span < n_bins else n_bins

    # Each cell ends at a bin's mid-point, so the running sums are the counts below mid-points.
    missing_cell, bins_per_rank = n_bins + 1, n_bins / span
    for label in range(n_classes):
        for cell in range(missing_cell + 1):
            histogram[label, cell] = 0.0
    for place in range(size):
        rank = scratch.sample_ranks[place]
        cell = missing_cell if rank == MISSING else int((rank - lowest) * bins_per_rank + 0.5)
        histogram[scratch.sample_labels[place], np.uint64(cell)] += scratch.sample_weights[place]

    best, first_bin, last_bin, best_side = -math.inf, 0, 0, 0
    weight = weight_below = 0.0
    for side in range(2 if n_missing else 1):  # the missing values above, then below
        for label in range(n_classes):
            counts_below[label] = side * histogram[label, missing_cell]
        for cell in range(n_bins):
            added = 0.0
            for label in range(n_classes):
                counts_below[label] += histogram[label, cell]
                added += histogram[label, cell]
            weight += added
            if added > 0:
                purity = _purity(counts_below, scratch.sample_counts, n_classes, rules.infogain)
                if purity > best:
                    best, first_bin, last_bin, best_side = purity, cell, cell, side
                    weight_below = weight
            elif last_bin == cell - 1 and best_side == side:
                last_bin = cell  # bins in an empty gap tie, and all get their chance
    for label in range(n_classes):
        weight += histogram[label, n_bins]
    lower, upper = lowest + first_bin / bins_per_rank, lowest + (last_bin + 1) / bins_per_rank
    return best, lower, upper, best_side == 1 if n_missing else 2 * weight_below > weight


@_helper
def _choose_split(
    ranks: Ints, size: int, n_classes: int, rules: Rules, scratch: Scratch
) -> tuple[int, float, bool]:
    """The best of a random choice of features, a random cut in its best bin, the missing side."""
    order = scratch.feature_order
    for place in range(len(order)):
        order[place] = place
    best, best_feature, best_lower, best_upper = -math.inf, LEAF, 0.0, 0.0
    best_missing_below, tried = False, 0
    for place in range(len(order)):
        pick = place + int(_uniform(scratch.random_state) * (len(order) - place))
        feature, order[pick] = order[pick], order[place]
        purity, lower, upper, missing_below = _best_cut(
            ranks, feature, size, n_classes, rules, scratch
        )
        if purity > best:
            best, best_lower, best_upper = purity, lower, upper
            best_feature, best_missing_below = feature, missing_below
        tried += purity > -math.inf  # a feature that is constant here does not count
        if tried == rules.features_per_node:
            break
    cut = best_lower + _uniform(scratch.random_state) * (best_upper - best_lower)
    return best_feature, cut, best_missing_below


@_helper
def _partition(ranks: Ints, start: int, end: int, node: int, nodes: Nodes, scratch: Scratch) -> int:
    """Move the rows that go below to the front, keeping their order; return where they end."""
    feature, last_rank_below = nodes.feature[node], int(nodes.cut[node])
    missing_below, middle, n_above = nodes.missing_below[node], start, 0
    for place in range(start, end):
        row = scratch.rows[np.uint64(place)]
        rank = ranks[np.uint64(feature), row]
        goes_below = missing_below if rank == MISSING else rank <= last_rank_below
        scratch.rows[np.uint64(middle)] = scratch.sample[np.uint64(n_above)] = row
        middle += goes_below
        n_above += not goes_below
    for place in range(n_above):
        scratch.rows[np.uint64(middle + place)] = scratch.sample[place]
    return middle


@_helper
def _push(pending: Ints, height: np.int64, task: tuple[Any, ...]) -> None:
    for place in range(len(task)):
        pending[height, place] = task[place]


@_kernel
def grow_trees(
    ranks: Ints,
    labels: Ints,
    weights: Floats,
    rows: Ints,
    wanted: Ints,
    starts: Ints,
    rules: Rules,
    nodes: Nodes,
    roots: Ints,
    scratch: Scratch,
) -> tuple[int, int]:
    """Grow trees while `nodes` has room, and return the numbers of trees and of nodes.

    Each line of `starts` gives a tree's seed, its root's depth, and its stretch of `rows`.
    If any rows are `wanted`, branches that none of them takes are left as leaves. Each node draws
    from a seed of its own, so the other branches come out just as in the whole tree.
    """
    n_trees = n_nodes = 0
    pending, whole_tree = scratch.pending, len(wanted) == 0
    while n_trees < len(starts):
        seed, depth, first_row, n_rows = starts[n_trees]
        if n_nodes + 2 * n_rows > len(nodes.feature):
            break
        for place in range(n_rows):
            scratch.rows[place] = rows[first_row + place]
        for place in range(len(wanted)):
            scratch.rows[n_rows + place] = wanted[place]
        roots[n_trees] = n_nodes
        height = start = np.int64(0)
        _push(pending, height, (n_nodes, depth, seed, start, n_rows, n_rows, n_rows + len(wanted)))
        n_trees, n_nodes = n_trees + 1, n_nodes + 1
        while height >= 0:
            node, depth, seed, start, end, wanted_start, wanted_end = pending[height]
            height -= 1
            scratch.random_state[0] = seed
            feature, cut, missing_below = LEAF, 0.0, False
            if (
                end - start >= rules.min_rows_to_split
                and depth < rules.max_depth
                and (whole_tree or wanted_end > wanted_start)
            ):
                size, n_classes = _draw_sample(start, end, labels, weights, rules, scratch)
                if n_classes > 1 and _dissent(scratch.sample_counts) >= rules.least_dissent:
                    feature, cut, missing_below = _choose_split(
                        ranks, size, n_classes, rules, scratch
                    )
            nodes.feature[node], nodes.cut[node] = feature, cut
            nodes.below[node], nodes.missing_below[node] = LEAF, missing_below
            middle = (
                start if feature == LEAF else _partition(ranks, start, end, node, nodes, scratch)
            )
            if not start < middle < end:
                nodes.feature[node] = LEAF
                for label in range(nodes.counts.shape[1]):
                    nodes.counts[node, label] = 0.0
                for place in range(start, end):
                    row = scratch.rows[place]
                    nodes.counts[node, labels[row]] += weights[row]
                continue
            wanted_middle = _partition(ranks, wanted_start, wanted_end, node, nodes, scratch)
            nodes.below[node] = n_nodes
            seed = int(_uniform(scratch.random_state) * 2.0**53)
            _push(
                pending,
                height + 1,
                (n_nodes + 1, depth + 1, seed + 1, middle, end, wanted_middle, wanted_end),
            )
            _push(
                pending,
                height + 2,
                (n_nodes, depth + 1, seed, start, middle, wanted_start, wanted_middle),
            )
            height, n_nodes = height + 2, n_nodes + 2
    for node in range(n_nodes - 1, -1, -1):  # children come after their parents
        if nodes.feature[node] != LEAF:
            below = nodes.below[node]
            for label in range(nodes.counts.shape[1]):
                nodes.counts[node, label] = (
                    nodes.counts[below, label] + nodes.counts[below + 1, label]
                )
    return n_trees, n_nodes
