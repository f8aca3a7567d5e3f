"""Events on a shot's time axis, and how far two accounts of a shot differ."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints

STEPS_PER_SECOND = 1000
STEP = 1 / STEPS_PER_SECOND
SURE = 0.9  # a reviewer is sent to the edges of any interval less certain than this
EDGE_TOLERANCE = 0.003  # s: two methods that differ for no longer saw the same transition
INSTANT_TOLERANCE = 0.001  # s: two instants that lie no further apart are the same event
SERIOUS_DISAGREEMENT = 0.1  # the share of time that counts as much as a coin-flip interval


@dataclass(frozen=True)
class Interval:
    """Seconds, from `start` up to but not including `end`. An instant's two times are equal."""

    start: float
    end: float
    event: str
    confidence: float = 1.0
    reason: str = ""


@dataclass(frozen=True)
class Timeline:
    """What was found, and where an event cannot be told.

    Time that could not be examined has a confidence of 1. Where the signals were examined and
    did not decide, the confidence is the chance that the event is there.
    """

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
    padded = np.zeros(len(mask) + 2, dtype=bool)
    padded[1:-1] = mask
    changes = np.flatnonzero(padded[1:] != padded[:-1]).tolist()
    return list(zip(changes[::2], changes[1::2], strict=True))


def in_order(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    return tuple(sorted(intervals, key=lambda interval: (interval.start, interval.event)))


def span_mask(spans: Iterable[tuple[float, float]], times: Floats) -> Bools:
    """Which of the ascending `times` lie in one of the spans."""
    mask = np.zeros(len(times), dtype=bool)
    for first, last in np.searchsorted(times, list(spans)).reshape(-1, 2).tolist():
        mask[first:last] = True
    return mask


def event_mask(intervals: Iterable[Interval], event: str, times: Floats) -> Bools:
    """Which of the ascending `times` lie in an interval of `event`."""
    return span_mask(((i.start, i.end) for i in intervals if i.event == event), times)


def event_masks(intervals: Sequence[Interval], events: Iterable[str], times: Floats) -> Bools:
    """One column for each of `events`."""
    columns = [event_mask(intervals, event, times) for event in events]
    return np.array(columns, dtype=bool).reshape(len(columns), len(times)).T


def instants(intervals: Iterable[Interval], event: str) -> Floats:
    """The times of a point event, in order."""
    return np.sort([i.start for i in intervals if i.event == event and i.start == i.end])


def has_partner(times: Floats, others: Floats, tolerance: float = INSTANT_TOLERANCE) -> Bools:
    """Which `times` lie within `tolerance` of one of the ascending `others`."""
    reach = tolerance * (1 + 1e-6)
    return np.searchsorted(others, times - reach) < np.searchsorted(others, times + reach, "right")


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


def disagreement(
    first: Timeline, second: Timeline, *, events: Collection[str] | None = None
) -> float:
    """How far two timelines differ on `events`, or else on all that they name, from 0 to 1.

    It is the share of the time with an event on which they differ or, if that is larger, the
    share of one type's instants that the other lacks. What either cannot tell is left out.
    """
    events = _events_named(first, second) if events is None else events
    edges, differs, eventful = _compare(first, second, events)
    lengths = np.diff(edges)
    shares = [lengths[differs].sum() / lengths[eventful].sum() if eventful.any() else 0.0]
    for event in events:
        times, alone = _compare_instants(first, second, event)
        shares.append(alone.mean() if len(times) else 0.0)
    return float(max(shares))


def doubtful_times(timeline: Timeline, other: Timeline | None = None) -> list[float]:
    """Where to look: the edges of what is unsure or undecided, and where `other` differs."""
    times = [
        edge
        for interval in (*timeline.intervals, *timeline.cannot_tell)
        if interval.confidence < SURE
        for edge in (interval.start, interval.end)
    ]
    if other is not None:
        events = _events_named(other)
        edges, differs, _ = _compare(timeline, other, events)
        times += [
            float(edges[first])
            for first, last in runs(differs)
            if edges[last] - edges[first] > EDGE_TOLERANCE
        ]
        for event in events:
            compared, alone = _compare_instants(timeline, other, event)
            times += compared[alone].tolist()
    return [
        time for before, time in pairwise([-np.inf, *sorted(times)]) if time - before > STEP / 2
    ]


def doubt(timeline: Timeline, other: Timeline | None = None) -> float:
    """0 to 1 for the review order: what is least sure, and disagreement with `other`.

    `other` may know fewer types, so it is compared only on those that it names.
    """
    doubts = [min(part.confidence, 1 - part.confidence) for part in timeline.cannot_tell]
    of_instants: dict[str, list[float]] = {}
    for interval in timeline.intervals:
        lasts = interval.end > interval.start
        own = doubts if lasts else of_instants.setdefault(interval.event, [])
        own.append(1 - interval.confidence)
    # Among thousands of crashes one is always unsure, so a type's instants count as their mean.
    unsure = max([0.0, *doubts, *(sum(own) / len(own) for own in of_instants.values())])
    share = 0.0 if other is None else disagreement(timeline, other, events=_events_named(other))
    disputed = share / (share + SERIOUS_DISAGREEMENT)
    return 1 - (1 - unsure) * (1 - disputed)


def _events_named(*timelines: Timeline) -> set[str]:
    return {part.event for each in timelines for part in (*each.intervals, *each.cannot_tell)}


def _compare(
    first: Timeline, second: Timeline, events: Collection[str]
) -> tuple[Floats, Bools, Bools]:
    """Cut time at every edge; say of each piece whether they differ, and whether it has events."""
    unseen = [*first.cannot_tell, *second.cannot_tell]
    lasting = [[i for i in each.intervals if i.end > i.start] for each in (first, second)]
    edges = np.unique([(part.start, part.end) for parts in (*lasting, unseen) for part in parts])
    seen = ~event_masks(unseen, events, edges[:-1])
    ours, theirs = (event_masks(parts, events, edges[:-1]) for parts in lasting)
    differs, eventful = ((ours != theirs) & seen).sum(axis=1), ((ours | theirs) & seen).sum(axis=1)
    return edges, differs > 0, eventful > 0


def _compare_instants(first: Timeline, second: Timeline, event: str) -> tuple[Floats, Bools]:
    """The instants of both that both could tell, and which of them the other lacks."""
    ours, theirs = instants(first.intervals, event), instants(second.intervals, event)
    times = np.concatenate((ours, theirs))
    alone = ~np.concatenate((has_partner(ours, theirs), has_partner(theirs, ours)))
    order = np.argsort(times)
    seen = order[~event_mask([*first.cannot_tell, *second.cannot_tell], event, times[order])]
    return times[seen], alone[seen]
