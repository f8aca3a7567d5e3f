"""The three feature filters of section 4.3 of the orbit paper, and histograms by class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.ranks import LARGEST, RankedFeatures

# Bins of equal count, so that a score does not depend on the scale or on a few huge values.
_SCORED_BINS = 16
_SHOWN_BINS = 30
# A logarithmic axis shows at most this many decades; smaller values and 0 fall in its first bin.
_SHOWN_DECADES = 12
_LEAST_LOG_RANGE = 100


@dataclass(frozen=True)
class ClassHistogram:
    scale: Literal["linear", "log"]  # the axis on which the bins are equally wide
    edges: list[float]
    counts: list[list[int]]  # [class][bin]
    missing: list[int]  # [class]: rows with no finite value


def distance(counts: Ints) -> float:
    """Σ over ordered pairs of classes of the Kullback-Leibler distance Σ p ln(p / q), in nats."""
    table = _contingency_table(counts)
    # One more row in each class, spread as all rows are, keeps empty bins finite.
    shares = (table + table.sum(axis=1, keepdims=True) / table.sum()) / (table.sum(axis=0) + 1)
    first, second = shares[:, :, None], shares[:, None, :]
    return float((first * np.log(first / second)).sum())


def chi_square(counts: Ints) -> float:
    """Σ (observed − expected)² / expected over the table of bins by classes."""
    table = _contingency_table(counts)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(((table - expected) ** 2 / expected).sum())


def stump(counts: Ints) -> float:
    """The fall in Gini impurity at the best single split, with missing values on either side."""

    def purity(sides: Ints) -> Floats:
        return (sides**2).sum(axis=-1) / sides.sum(axis=-1).clip(1)

    total, running = counts.sum(axis=0), counts.cumsum(axis=0)
    below = np.concatenate([running, running - counts[0]])
    return float(((purity(below) + purity(total - below)).max() - purity(total)) / total.sum())


# Each takes counts by (distinct value, class), with the missing values in the first line.
FILTERS: dict[str, Callable[[Ints], float]] = {
    "distance": distance,
    "chi_square": chi_square,
    "stump": stump,
}


def filter_scores(ranked: RankedFeatures, labels: Ints, n_classes: int) -> dict[str, Floats]:
    """Each filter's score for each feature; higher tells the classes apart better."""
    scores: dict[str, Floats] = {name: np.zeros(len(ranked.ranks)) for name in FILTERS}
    for feature, ranks in enumerate(ranked.ranks):
        counts = _count_by_class(ranks + 1, ranks.max() + 2, labels, n_classes)
        for name, score in FILTERS.items():
            scores[name][feature] = score(counts)
    return scores


def class_histogram(values: Floats, labels: Ints, n_classes: int) -> ClassHistogram:
    """One feature's histogram, on the axis that spreads its rows more evenly."""
    finite = np.isfinite(values)
    shown = values[finite].astype(np.float64).clip(-LARGEST, LARGEST)
    lowest, highest = (shown.min(), shown.max()) if len(shown) else (0.0, 1.0)
    width = abs(lowest) + 1 if np.isclose(lowest, highest, 1e-9, 1 / LARGEST) else highest - lowest
    scale: Literal["linear", "log"] = "linear"
    edges = np.linspace(lowest, lowest + width, _SHOWN_BINS + 1)
    smallest = max(shown[shown > 0].min(initial=np.inf), highest * 10.0**-_SHOWN_DECADES)
    if lowest >= 0 and highest > _LEAST_LOG_RANGE * smallest:
        log_edges = np.geomspace(smallest, highest, _SHOWN_BINS + 1)
        if _crowding(shown, log_edges) < _crowding(shown, edges):
            scale, edges = "log", log_edges
    counts = _count_by_class(_bin_of(shown, edges), _SHOWN_BINS, labels[finite], n_classes)
    missing = np.bincount(labels[~finite], minlength=n_classes)
    return ClassHistogram(scale, edges.tolist(), counts.T.tolist(), missing.tolist())


def _bin_of(values: Floats, edges: Floats) -> Ints:
    return np.searchsorted(edges[1:-1], values, side="right")


def _crowding(values: Floats, edges: Floats) -> int:
    return int((np.bincount(_bin_of(values, edges)) ** 2).sum())


def _count_by_class(bins: Ints, n_bins: int, labels: Ints, n_classes: int) -> Ints:
    pairs = np.bincount(bins * n_classes + labels, minlength=n_bins * n_classes)
    return pairs.reshape(n_bins, n_classes)


def _contingency_table(counts: Ints) -> Ints:
    """Merge the values into bins, give missing ones their own, and drop what is empty."""
    sizes = counts[1:].sum(axis=1)
    bins = (sizes.cumsum() - sizes / 2) * _SCORED_BINS // max(sizes.sum(), 1)
    starts = 1 + np.flatnonzero(np.diff(bins, prepend=-1))
    table = np.add.reduceat(counts, np.append(0, starts))
    return table[table.any(axis=1)][:, table.any(axis=0)]
