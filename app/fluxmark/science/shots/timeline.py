"""Events on a shot's time axis, and how far two accounts of a shot differ."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.shot import EVENTS

STEPS_PER_SECOND = 1000
STEP = 1 / STEPS_PER_SECOND
SURE = 0.9  # a reviewer is sent to the edges of any interval less certain than this
EDGE_TOLERANCE = 0.003  # s: two methods that differ for no longer saw the same transition
SERIOUS_DISAGREEMENT = 0.1  # the share of time that counts as much as a coin-flip interval


@dataclass(frozen=True)
class Interval:
    """Seconds, from `start` up to but not including `end`."""

    start: float
    end: float
    event: str
    confidence: float = 1.0
    reason: str = ""


@dataclass(frozen=True)
class Timeline:
    """What was found, and where the signals could not have shown an event."""

    intervals: Sequence[Interval] = ()
    cannot_tell: Sequence[Interval] = ()

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Timeline":
        return cls(
            tuple(Interval(**interval) for interval in stored["intervals"]),
            tuple(Interval(**interval) for interval in stored["cannot_tell"]),
        )


def milliseconds(start: float, end: float) -> Floats:
    """The middle of every whole millisecond from `start` to `end`."""
    first, last = round(start * STEPS_PER_SECOND), round(end * STEPS_PER_SECOND)
    return (np.arange(first, last) + 0.5) / STEPS_PER_SECOND


def millisecond_edges(times: Floats) -> Floats:
    """The n + 1 edges of n consecutive milliseconds, given their middles."""
    first = np.floor(times[0] * STEPS_PER_SECOND) if len(times) else 0
    return (first + np.arange(len(times) + 1)) / STEPS_PER_SECOND


def runs(mask: Bools) -> list[tuple[int, int]]:
    """The first index of every unbroken run of True, and the index past its last."""
    changes = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def in_order(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    return tuple(sorted(intervals, key=lambda interval: (interval.start, interval.event)))


def event_mask(intervals: Iterable[Interval], event: str, times: Floats) -> Bools:
    """Which of the ascending `times` lie in an interval of `event`."""
    mask = np.zeros(len(times), dtype=bool)
    for interval in intervals:
        if interval.event == event:
            first, last = np.searchsorted(times, (interval.start, interval.end))
            mask[first:last] = True
    return mask


def event_masks(intervals: Sequence[Interval], times: Floats) -> Bools:
    """One column for each of EVENTS."""
    return np.column_stack([event_mask(intervals, event, times) for event in EVENTS])


def mask_intervals(mask: Bools, event: str, times: Floats, reason: str = "") -> list[Interval]:
    edges = millisecond_edges(times).tolist()
    return [Interval(edges[first], edges[last], event, 1.0, reason) for first, last in runs(mask)]


def class_intervals(
    classes: Ints, names: Sequence[str], times: Floats, confidence: Floats, reason: str = ""
) -> tuple[Interval, ...]:
    """Join milliseconds of one name. `classes` index `names`; -1 is no class."""
    edges = millisecond_edges(times).tolist()
    return in_order(
        Interval(edges[first], edges[last], name, float(confidence[first:last].mean()), reason)
        for name in set(names)
        for first, last in runs(np.array([*(other == name for other in names), False])[classes])
    )


def disagreement(first: Timeline, second: Timeline) -> float:
    """The share of the time with an event on which two timelines differ.

    An event that either of them cannot tell is no disagreement.
    """
    edges, differs, eventful = _compare(first, second)
    lengths = np.diff(edges)
    return float(lengths[differs].sum() / lengths[eventful].sum()) if eventful.any() else 0.0


def doubtful_times(timeline: Timeline, other: Timeline | None = None) -> list[float]:
    """Where to look: the edges of unsure intervals, and where `other` starts to differ."""
    times = [
        edge
        for interval in timeline.intervals
        if interval.confidence < SURE
        for edge in (interval.start, interval.end)
    ]
    if other is not None:
        edges, differs, _ = _compare(timeline, other)
        times += [
            float(edges[first])
            for first, last in runs(differs)
            if edges[last] - edges[first] > EDGE_TOLERANCE
        ]
    return [
        time for before, time in pairwise([-np.inf, *sorted(times)]) if time - before > STEP / 2
    ]


def doubt(timeline: Timeline, other: Timeline | None = None) -> float:
    """0 to 1 for the review order: the least sure interval, and disagreement with `other`."""
    unsure = 1 - min((interval.confidence for interval in timeline.intervals), default=1.0)
    share = 0.0 if other is None else disagreement(timeline, other)
    disputed = share / (share + SERIOUS_DISAGREEMENT)
    return 1 - (1 - unsure) * (1 - disputed)


def _compare(first: Timeline, second: Timeline) -> tuple[Floats, Bools, Bools]:
    """Cut time at every edge; say of each piece whether they differ, and whether it has events."""
    unseen = [*first.cannot_tell, *second.cannot_tell]
    everything = [*first.intervals, *second.intervals, *unseen]
    edges = np.unique([edge for interval in everything for edge in (interval.start, interval.end)])
    starts = edges[:-1]
    seen = ~event_masks(unseen, starts)
    ours, theirs = event_masks(first.intervals, starts), event_masks(second.intervals, starts)
    differs, eventful = ((ours != theirs) & seen).sum(axis=1), ((ours | theirs) & seen).sum(axis=1)
    return edges, differs > 0, eventful > 0
