"""A k-means model of plasma events as plain data, and the timeline it gives a shot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, Samples
from fluxmark.science.shots.timeline import (
    Interval,
    Timeline,
    class_intervals,
    event_mask,
    in_order,
    mask_intervals,
)

PAPER_EVENTS = ("RTM", "ST", "LM")
UNNAMED = ""
CAUTIOUS_CONFIDENCE = 1 / 3  # no better than a guess among the three events


@dataclass(frozen=True)
class ClusterFit:
    variables: tuple[str, ...]
    ranges: tuple[tuple[float, ...], ...]  # each variable's minimum and maximum, in raw units
    centres: tuple[tuple[float, ...], ...]  # one for each cluster, normalised
    names: tuple[str, ...]  # an event, a reviewer's own word or UNNAMED; several may share one
    named_by: tuple[str, ...]  # the evidence for each name
    train: tuple[int, ...] = ()  # indices of shots; one in neither list was set aside
    test: tuple[int, ...] = ()
    sse: float | None = None  # over all training samples, normalised
    seed: int = 0

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "ClusterFit":
        return cls(**{name: as_tuples(value) for name, value in stored.items()})

    @property
    def labels(self) -> tuple[str, ...]:
        """A different one for each cluster: its name, with its number if that is not enough."""
        return tuple(
            name if name and self.names.count(name) == 1 else f"{name or 'cluster'} #{number}"
            for number, name in enumerate(self.names, start=1)
        )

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
        """One row for each point, and one column for each cluster."""
        centres = np.array(self.centres)[:, :, None]
        return ((np.ascontiguousarray(points.T) - centres) ** 2).sum(axis=1).T

    def nearest(self, points: Floats) -> Ints:
        """Each point's cluster, or -1 if it lacks a value."""
        return _nearest(self.squared_distances(points))

    def clusters_of(self, samples: Samples) -> Ints:
        return self.nearest(self.points(samples))


def _nearest(distances: Floats) -> Ints:
    return np.where(np.isfinite(distances[:, 0]), distances.argmin(axis=1), -1)


def as_tuples(value: Any) -> Any:
    """Nested lists, as JSON returns them, in the form that a frozen dataclass compares by."""
    return tuple(map(as_tuples, value)) if isinstance(value, list | tuple) else value


# Tables 1 and 2 of the paper.
PUBLISHED = ClusterFit(
    variables=PAPER_VARIABLES,
    ranges=((0.06, 1.95), (-25.0, 35.0), (0.04, 2.40)),
    centres=((0.1427, 0.3419, 0.5824), (0.2583, 0.1905, 0.0671), (0.0760, 0.6649, 0.0555)),
    names=PAPER_EVENTS,
    named_by=("published",) * 3,
)


def cluster_timeline(fit: ClusterFit, samples: Samples) -> Timeline:
    """Each millisecond has the event after which its nearest cluster is named.

    The confidence is d'² / (d² + d'²), with d to that centre and d' to the nearest of another
    name: 0.5 on a boundary and 1 at the centre. It is a margin, not a probability.
    """
    if reason := samples.unusable_for(fit.variables):
        return nothing_told(samples, reason)
    clusters, intervals = _nearest_intervals(fit, samples, fit.names)
    is_told = np.array([*(name != UNNAMED for name in fit.names), False])[clusters]
    unseen = {event: ~is_told | (event not in fit.names) for event in PAPER_EVENTS}
    has_all_names = UNNAMED not in fit.names and set(PAPER_EVENTS) <= set(fit.names)
    reason = "a signal has a gap" if has_all_names else "the clusters' names do not tell"
    events = [interval for interval in intervals if interval.event in PAPER_EVENTS]
    return sampled_timeline(samples, events, unseen, reason)


def cluster_colouring(fit: ClusterFit, samples: Samples) -> Timeline:
    """The same with each cluster apart, under its label. Without intervals, it says why not."""
    if reason := samples.unusable_for(fit.variables):
        return Timeline((), (Interval(*samples.span, "cluster", 1.0, reason),))
    clusters, intervals = _nearest_intervals(fit, samples, fit.labels)
    return sampled_timeline(samples, intervals, {"cluster": clusters < 0}, "a signal has a gap")


def _nearest_intervals(
    fit: ClusterFit, samples: Samples, names: Sequence[str]
) -> tuple[Ints, Sequence[Interval]]:
    distances = fit.squared_distances(fit.points(samples))
    clusters, least = _nearest(distances), distances.min(axis=1)
    is_rival = np.not_equal.outer(names, names)
    rival = np.where(is_rival[clusters], distances, np.inf).min(axis=1)
    confidence = 1 - least / (least + rival + 1e-12)
    reason = "nearest to this cluster's centre"
    return clusters, class_intervals(clusters, names, samples.times, confidence, reason)


def nothing_told(samples: Samples, reason: str) -> Timeline:
    return Timeline(
        (), tuple(Interval(*samples.span, event, 1.0, reason) for event in PAPER_EVENTS)
    )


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
        if mask.any()
        for interval in mask_intervals(mask, event, samples.times, reason)
    )
    return Timeline(tuple(intervals), cannot_tell)


def marked_counts(fit: ClusterFit, samples: Samples, marks: Sequence[Interval]) -> Ints:
    """Milliseconds by marked event (rows, as PAPER_EVENTS) and cluster (columns).

    Time marked with two events at once is left out, as no one cluster is right there.
    """
    clusters = fit.clusters_of(samples)
    marked = np.column_stack([event_mask(marks, event, samples.times) for event in PAPER_EVENTS])
    single = (marked.sum(axis=1) == 1) & (clusters >= 0)
    counts = np.zeros((len(PAPER_EVENTS), len(fit.centres)), dtype=np.int64)
    np.add.at(counts, (marked[single].argmax(axis=1), clusters[single]), 1)
    return counts


@dataclass(frozen=True)
class Confusion:
    """Milliseconds by marked event (rows) and cluster name (columns), as PAPER_EVENTS.

    Time in a cluster that is named after no event is in no column, and counts as wrong.
    """

    train: list[list[int]]
    test: list[list[int]]
    train_accuracy: float | None
    test_accuracy: float | None


def confusion(
    fit: ClusterFit, samples: Sequence[Samples], marks: Mapping[int, Sequence[Interval]]
) -> Confusion:
    """The paper's Tables 3 and 4. Every shot that the fit was not trained on is a test shot."""
    naming = np.array(
        [[name == event for event in PAPER_EVENTS] for name in fit.names], dtype=np.int64
    )
    trained_on = set(fit.train)
    counts = np.zeros((2, len(PAPER_EVENTS), len(fit.names)), dtype=np.int64)
    for shot, intervals in marks.items():
        counts[0 if shot in trained_on else 1] += marked_counts(fit, samples[shot], intervals)
    train, test = (counts @ naming).tolist()
    return Confusion(train, test, *(accuracy(part @ naming, part.sum()) for part in counts))


def accuracy(matrix: Ints, total: int | None = None) -> float | None:
    total = total or matrix.sum()
    return float(np.trace(matrix) / total) if total else None
