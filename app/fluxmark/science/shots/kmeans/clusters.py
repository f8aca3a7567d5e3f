"""A k-means model of plasma events as plain data, and the timeline it gives a shot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, Samples
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import (
    Interval,
    Timeline,
    class_intervals,
    event_masks,
    in_order,
    mask_intervals,
)

CAUTIOUS_CONFIDENCE = 1 / 3  # no better than a guess among the three events


@dataclass(frozen=True)
class ClusterFit:
    variables: tuple[str, ...]
    ranges: tuple[tuple[float, ...], ...]  # each variable's minimum and maximum, in raw units
    centres: tuple[tuple[float, ...], ...]  # one for each cluster, normalised
    names: tuple[str, ...]  # each cluster's event; with k > 3 several share one
    named_by: tuple[str, ...]  # for each cluster: "marks", "previous" or "published"
    train: tuple[int, ...] = ()  # indices of shots; one in neither list was set aside
    test: tuple[int, ...] = ()
    sse: float | None = None  # over all training samples, normalised
    seed: int = 0

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "ClusterFit":
        return cls(**{name: as_tuples(value) for name, value in stored.items()})

    def normalise(self, raw: Floats) -> Floats:
        """X = (X* − min) / (max − min), for rows of the fit's variables."""
        low, high = np.transpose(self.ranges)
        return (raw - low) / (high - low)

    def points(self, samples: Samples) -> Floats:
        """A shot's normalised samples, one row a millisecond; NaN where a signal is missing."""
        return self.normalise(samples.matrix(self.variables))

    @property
    def raw_centres(self) -> Floats:
        low, high = np.transpose(self.ranges)
        return low + np.array(self.centres) * (high - low)

    def squared_distances(self, points: Floats) -> Floats:
        return ((points[:, None, :] - np.array(self.centres)) ** 2).sum(axis=2)

    def nearest(self, points: Floats) -> Ints:
        """Each point's cluster, or -1 if it lacks a value."""
        distances = self.squared_distances(points)
        return np.where(np.isfinite(distances[:, 0]), distances.argmin(axis=1), -1)


def as_tuples(value: Any) -> Any:
    """Nested lists, as JSON returns them, in the form that a frozen dataclass compares by."""
    return tuple(map(as_tuples, value)) if isinstance(value, list | tuple) else value


# Tables 1 and 2 of the paper.
PUBLISHED = ClusterFit(
    variables=PAPER_VARIABLES,
    ranges=((0.06, 1.95), (-25.0, 35.0), (0.04, 2.40)),
    centres=((0.1427, 0.3419, 0.5824), (0.2583, 0.1905, 0.0671), (0.0760, 0.6649, 0.0555)),
    names=("RTM", "ST", "LM"),
    named_by=("published",) * 3,
)


def cluster_timeline(fit: ClusterFit, samples: Samples) -> Timeline:
    """Each millisecond takes its nearest centre's name.

    The confidence is d'² / (d² + d'²), with d to that centre and d' to the nearest of another
    name: 0.5 on a boundary and 1 at the centre. It is a margin, not a probability.
    """
    if reason := samples.unusable_for(fit.variables):
        return nothing_told(samples, reason)
    points = fit.points(samples)
    clusters, distances = fit.nearest(points), fit.squared_distances(points)
    names = np.array(fit.names)
    rival = np.where(names != names[clusters, None], distances, np.inf).min(axis=1)
    confidence = 1 - distances.min(axis=1) / (distances.min(axis=1) + rival + 1e-12)
    intervals = class_intervals(
        clusters, fit.names, samples.times, confidence, "nearest to this cluster's centre"
    )
    gaps = dict.fromkeys(EVENTS, clusters < 0)
    return sampled_timeline(samples, intervals, gaps, "a signal has a gap")


def nothing_told(samples: Samples, reason: str) -> Timeline:
    return Timeline((), tuple(Interval(*samples.span, event, 1.0, reason) for event in EVENTS))


def sampled_timeline(
    samples: Samples, intervals: Sequence[Interval], unseen: Mapping[str, Bools], reason: str
) -> Timeline:
    """Add what cannot be told, and withdraw the confidence that slow signals do not earn."""
    if samples.caution:
        intervals = [
            replace(interval, confidence=CAUTIOUS_CONFIDENCE, reason=samples.caution)
            for interval in intervals
        ]
    cannot_tell = in_order(
        interval
        for event, mask in unseen.items()
        for interval in mask_intervals(mask, event, samples.times, reason)
    )
    return Timeline(tuple(intervals), cannot_tell)


def marked_counts(fit: ClusterFit, samples: Samples, marks: Sequence[Interval]) -> Ints:
    """Milliseconds by marked event (rows, as EVENTS) and cluster (columns).

    Time marked with two events at once is left out, as no one cluster is right there.
    """
    clusters = fit.nearest(fit.points(samples))
    marked = event_masks(marks, samples.times)
    single = (marked.sum(axis=1) == 1) & (clusters >= 0)
    counts = np.zeros((len(EVENTS), len(fit.centres)), dtype=np.int64)
    np.add.at(counts, (marked[single].argmax(axis=1), clusters[single]), 1)
    return counts


@dataclass(frozen=True)
class Confusion:
    """Milliseconds by marked event (rows) and cluster name (columns), both in EVENTS' order."""

    train: list[list[int]]
    test: list[list[int]]
    train_accuracy: float | None
    test_accuracy: float | None


def confusion(
    fit: ClusterFit, samples: Sequence[Samples], marks: Mapping[int, Sequence[Interval]]
) -> Confusion:
    """The paper's Tables 3 and 4. Every shot that the fit was not trained on is a test shot."""
    naming = np.array([[name == event for event in EVENTS] for name in fit.names], dtype=np.int64)
    trained_on = set(fit.train)
    train, test = np.zeros((2, len(EVENTS), len(EVENTS)), dtype=np.int64)
    for shot, intervals in marks.items():
        matrix = train if shot in trained_on else test
        matrix += marked_counts(fit, samples[shot], intervals) @ naming
    return Confusion(train.tolist(), test.tolist(), accuracy(train), accuracy(test))


def accuracy(matrix: Ints) -> float | None:
    return float(np.trace(matrix) / matrix.sum()) if matrix.any() else None
