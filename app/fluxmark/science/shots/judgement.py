"""What a reviewer says of a shot: the events found, and the time searched for each type.

Of all other time a judgement says nothing, and there the model's suggestions stand.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.spans import Span, Spans
from fluxmark.science.shots.timeline import (
    INSTANT_TOLERANCE,
    STEP,
    STEPS_PER_SECOND,
    Interval,
    Timeline,
    in_order,
)

# Two people never put an edge at quite the same millisecond.
SAME_SHARE = 0.02

Coverage = Mapping[str, Spans]  # by event type


@dataclass(frozen=True, order=True)
class Label:
    """An event in a reviewer's lane. An instant starts and ends at the same time."""

    start: float
    end: float
    event: str

    @classmethod
    def of(cls, interval: Interval) -> "Label":
        return cls(interval.start, interval.end, interval.event)


Timed = TypeVar("Timed", Label, Interval)


def lasting(events: Iterable[Timed]) -> list[Timed]:
    return [each for each in events if each.start < each.end]


def instants(events: Iterable[Timed]) -> list[Timed]:
    return [each for each in events if each.start == each.end]


def by_type(events: Iterable[Timed]) -> dict[str, list[Timed]]:
    grouped = defaultdict(list)
    for each in events:
        grouped[each.event].append(each)
    return dict(grouped)


def occupied(events: Iterable[Label | Interval]) -> list[Span]:
    """An instant occupies its millisecond."""
    return spans.union(
        (each.start, each.end) if each.start < each.end else _millisecond_of(each.start)
        for each in events
    )


def _millisecond_of(time: float) -> Span:
    step = math.floor(round(time * STEPS_PER_SECOND, 6))
    return min(time, step / STEPS_PER_SECOND), (step + 1) / STEPS_PER_SECOND


def joined(labels: Iterable[Label], touching: bool = False) -> list[Label]:
    """Intervals of one type that overlap become one. Pieces that only touch stay apart."""
    labels = list(dict.fromkeys(labels))
    result: list[Label] = []
    for label in sorted(lasting(labels), key=attrgetter("event", "start")):
        last = result[-1] if result and result[-1].event == label.event else None
        if last and (label.start < last.end or (touching and label.start == last.end)):
            result[-1] = replace(last, end=max(last.end, label.end))
        else:
            result.append(label)
    return sorted(result + instants(labels), key=attrgetter("start", "end", "event"))


def merged_coverage(*coverages: Coverage) -> dict[str, Spans]:
    events = dict.fromkeys(event for coverage in coverages for event in coverage)
    merged = {event: spans.union(*(each.get(event, ()) for each in coverages)) for event in events}
    return {event: its for event, its in merged.items() if its}


@dataclass(frozen=True)
class Judgement:
    labels: Sequence[Label] = ()
    coverage: Coverage = field(default_factory=dict)

    @cached_property
    def _by_type(self) -> dict[str, list[Label]]:
        return by_type(self.labels)

    @property
    def types(self) -> list[str]:
        """Those of which it says anything."""
        return list({**self.coverage, **self._by_type})

    @cached_property
    def intervals(self) -> list[Interval]:
        """Pieces of one event that touch are one interval of it."""
        whole = joined(self.labels, touching=True)
        return [Interval(label.start, label.end, label.event) for label in whole]

    def labels_of(self, event: str) -> list[Label]:
        return self._by_type.get(event, [])

    def covered(self, event: str) -> list[Span]:
        """The time that was searched for it, and the time in which it was found."""
        return spans.union(self.coverage.get(event, ()), occupied(self.labels_of(event)))

    def signal(self, event: str, times: Floats) -> Floats:
        """1 where it is, 0 where it was looked for and is not, and NaN elsewhere."""
        absent = np.where(spans.contains(self.coverage.get(event, ()), times), 0, np.nan)
        present = spans.contains(occupied(self.labels_of(event)), times)
        return np.where(present, 1, absent).astype(np.float32)

    def standing(self, suggestions: Iterable[Interval]) -> list[Interval]:
        """The suggestions that it has neither replaced nor ruled out."""
        left: list[Interval] = []
        for event, its in by_type(suggestions).items():
            own = self.labels_of(event)
            drawn = occupied(lasting(own))
            searched = spans.union(self.coverage.get(event, ()), drawn)
            left += _open_intervals(lasting(its), drawn, searched)
            left += _open_instants(instants(its), instants(own), searched)
        return list(in_order(left))

    def over(self, model: Timeline) -> Timeline:
        """The reviewer's word where there is one, and otherwise the model's."""
        covered = {event: self.covered(event) for event in by_type(model.cannot_tell)}
        unknown = [
            piece for each in model.cannot_tell for piece in _outside(each, covered[each.event])
        ]
        return Timeline(in_order([*self.intervals, *self.standing(model.intervals)]), unknown)

    def edited(
        self, remove: Collection[Label], add: Collection[Label], suggested: Sequence[Interval] = ()
    ) -> "Judgement":
        """It now covers what was removed. The rest of `suggested` stays in view as it was."""
        labels = [*_without(self.labels, remove), *add]
        ruled_out = {event: occupied(its) for event, its in by_type(remove).items()}
        changed = Judgement(joined(labels), merged_coverage(self.coverage, ruled_out))
        kept = _without(suggested, [*remove, *instants(add)])
        displaced = set(kept) - set(changed.standing(suggested))
        return replace(changed, labels=joined([*labels, *map(Label.of, displaced)]))

    def differs_from(self, other: "Judgement") -> bool:
        """On any type of event, in the time that both cover."""
        return any(self._differs_on(event, other) for event in {*self.types, *other.types})

    def _differs_on(self, event: str, other: "Judgement") -> bool:
        shared = spans.intersection(self.covered(event), other.covered(event))
        both = self.labels_of(event), other.labels_of(event)
        ours, theirs = (spans.intersection(occupied(lasting(its)), shared) for its in both)
        either = spans.duration(spans.union(ours, theirs))
        if either - spans.duration(spans.intersection(ours, theirs)) > SAME_SHARE * either:
            return True
        first, second = (_times(instants(its)) for its in both)
        judged, alone = 0, 0
        for times, others in ((first, second), (second, first)):
            seen = spans.contains(shared, times)
            judged += int(seen.sum())
            alone += int((seen & ~_claimed(times, others)).sum())
        return alone > SAME_SHARE * judged


def as_judgement(model: Timeline, searched: Iterable[str], record: Span) -> Judgement:
    """A model's account, in which it has looked wherever it does not say that it cannot tell."""
    unseen = by_type(model.cannot_tell)
    coverage = {
        event: spans.difference([record], occupied(unseen.get(event, ()))) for event in searched
    }
    return Judgement([Label.of(each) for each in model.intervals], coverage)


def _open_intervals(suggested: list[Interval], drawn: Spans, searched: Spans) -> list[Interval]:
    """One that is mostly ruled out goes altogether, or another model would leave slivers."""
    left = []
    for each in suggested:
        ruled_out = spans.duration(spans.within(searched, each.start, each.end))
        is_redrawn = any(spans.within(drawn, each.start, each.end))
        if not is_redrawn and ruled_out <= (each.end - each.start) / 2:
            pieces = _outside(each, searched)
            left += [piece for piece in pieces if not ruled_out or piece.end - piece.start >= STEP]
    return left


def _outside(event: Timed, removed: Spans) -> list[Timed]:
    pieces = spans.difference([(event.start, event.end)], removed)
    return [replace(event, start=start, end=end) for start, end in pieces]


def _without(events: Iterable[Timed], removed: Collection[Label]) -> list[Timed]:
    """A removed interval is cut out of whatever lies there, of its own type."""
    points = {(each.event, each.start) for each in instants(removed)}
    cuts = {event: occupied(its) for event, its in by_type(lasting(removed)).items()}
    left = []
    for each in events:
        if each.start < each.end:
            left += _outside(each, cuts[each.event]) if each.event in cuts else [each]
        elif (each.event, each.start) not in points:
            left.append(each)
    return left


def _open_instants(suggested: list[Interval], own: list[Label], searched: Spans) -> list[Interval]:
    suggested = sorted(suggested, key=attrgetter("start"))
    times = _times(suggested)
    settled = spans.contains(searched, times) | _claimed(times, _times(own))
    return [each for each, is_settled in zip(suggested, settled, strict=True) if not is_settled]


def _times(events: Iterable[Label | Interval]) -> Floats:
    return np.sort([each.start for each in events])


def _claimed(times: Floats, claims: Floats) -> Bools:
    """Which of the ascending `times` is the nearest to a claim, and near enough to be the same."""
    claimed = np.zeros(len(times), dtype=bool)
    if len(times):
        nearest = np.searchsorted((times[1:] + times[:-1]) / 2, claims)
        claimed[nearest[np.abs(times[nearest] - claims) <= INSTANT_TOLERANCE]] = True
    return claimed
