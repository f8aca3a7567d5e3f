"""How well a model's events agree with a review: as whole events, and by the millisecond."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import EventType, Example
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.spans import Spans
from fluxmark.science.shots.timeline import (
    INSTANT_TOLERANCE,
    STEP,
    Interval,
    Timeline,
    event_mask,
    has_partner,
    instants,
    milliseconds,
    span_mask,
)


@dataclass(frozen=True)
class Score:
    """Those of several shots add up."""

    matched: int = 0
    found: int = 0  # by the model
    marked: int = 0  # by reviewers

    def __add__(self, other: "Score") -> "Score":
        return Score(
            self.matched + other.matched, self.found + other.found, self.marked + other.marked
        )

    @property
    def precision(self) -> float | None:
        return self.matched / self.found if self.found else None

    @property
    def recall(self) -> float | None:
        return self.matched / self.marked if self.marked else None

    @property
    def mistakes(self) -> int:
        return self.found + self.marked - 2 * self.matched

    @property
    def f1(self) -> float:
        return 1 - self.mistakes / max(self.found + self.marked, 1)


def score(found: Sequence[Interval], marked: Sequence[Interval]) -> Score:
    """They pair off one to one: instants within 1 ms, and stretches that share half their union."""
    ours, theirs = (sorted(each, key=lambda event: event.start) for each in (found, marked))
    matched = i = j = 0
    while i < len(ours) and j < len(theirs):
        if _is_same(ours[i], theirs[j]):
            matched, i, j = matched + 1, i + 1, j + 1
        elif ours[i].end < theirs[j].end:
            i += 1
        else:
            j += 1
    return Score(matched, len(ours), len(theirs))


def _is_same(first: Interval, second: Interval) -> bool:
    if first.start == first.end and second.start == second.end:
        return abs(first.start - second.start) <= INSTANT_TOLERANCE * (1 + 1e-6)
    shared = min(first.end, second.end) - max(first.start, second.start)
    return shared >= (max(first.end, second.end) - min(first.start, second.start)) / 2


@dataclass(frozen=True)
class Marking:
    """One model's account of one type in one shot. The masks are over its milliseconds."""

    score: Score
    scored: Bools
    wrong: Bools


def mark_against(kind: EventType, example: Example, accounts: Sequence[Timeline]) -> list[Marking]:
    """All are marked on the same time: what was covered, less what none of them could examine.

    So a model gains nothing by saying that it cannot tell.
    """
    unexamined = (
        spans.union((part.start, part.end) for part in each.cannot_tell if part.confidence == 1)
        for each in accounts
    )
    judged = spans.difference(example.covered, reduce(spans.intersection, unexamined))
    if kind.instant:  # a stretch marked with a point type does not say when its events were
        stretches = spans.union((each.start, each.end) for each in example.intervals)
        judged = spans.difference(judged, stretches)
    times = milliseconds(*example.results[OUTLINE].span)
    scored, marked = span_mask(judged, times), _within(judged, example.intervals)
    return [
        Marking(score(found, marked), scored, scored & _differs(kind, found, marked, times))
        for found in (_within(judged, each.intervals) for each in accounts)
    ]


def _within(judged: Spans, events: Sequence[Interval]) -> list[Interval]:
    """The instants in that time, and the stretches that reach into it, cut to fit."""
    inside = spans.contains(judged, np.array([each.start for each in events]))
    kept = []
    for each, starts_inside in zip(events, inside, strict=True):
        if each.start == each.end:
            kept += [each] if starts_inside else []
        elif pieces := list(spans.within(judged, each.start, each.end)):
            kept.append(replace(each, start=pieces[0][0], end=pieces[-1][1]))
    return kept


def _differs(
    kind: EventType, found: Sequence[Interval], marked: Sequence[Interval], times: Floats
) -> Bools:
    if not kind.instant:
        return event_mask(found, kind.name, times) != event_mask(marked, kind.name, times)
    ours, theirs = instants(found, kind.name), instants(marked, kind.name)
    alone = np.concatenate((ours[~has_partner(ours, theirs)], theirs[~has_partner(theirs, ours)]))
    return has_partner(times, np.sort(alone), STEP / 2)
