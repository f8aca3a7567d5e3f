"""What arrays say of the built-in events. They revise what single channels have found.

A shot without arrays, and the time in which they cannot decide, pass through unchanged.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from fluxmark.science.learning.model import Model
from fluxmark.science.results import Result
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import Detector, ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.judgement import occupied
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.spans import Span, Spans
from fluxmark.science.shots.timeline import Interval, Timeline, in_order

Revise = Callable[[ShotResults, Timeline], Timeline]


def with_arrays(detector: Detector, revise: Revise, *evidence: Result[Shot, Any]) -> Detector:
    return replace(
        detector, find=partial(_find, detector, revise), evidence=(*detector.evidence, *evidence)
    )


def _find(
    detector: Detector, revise: Revise, results: ShotResults, model: Model | None
) -> Timeline:
    """What a model has learned from reviews stands over the arrays, as over single channels."""
    found = detector.find(results, model)
    revised = revise(results, found)
    if model is None or revised is found:
        return revised
    shipped = detector.find(results, None).intervals
    learned, unlearned = occupied(found.intervals), occupied(shipped)
    added, removed = spans.difference(learned, unlearned), spans.difference(unlearned, learned)
    kept = outside(revised.intervals, removed)
    return Timeline(merged([*kept, *inside(found.intervals, added)]), revised.cannot_tell)


def plasma_spans(results: ShotResults) -> Spans:
    return results[EVIDENCE].pulses


def inside(intervals: Iterable[Interval], kept: Spans) -> list[Interval]:
    return [
        replace(each, start=start, end=end)
        for each in intervals
        for start, end in spans.within(kept, each.start, each.end)
    ]


def outside(intervals: Iterable[Interval], removed: Spans) -> list[Interval]:
    return [
        replace(each, start=start, end=end)
        for each in intervals
        for start, end in (
            spans.difference([(each.start, each.end)], removed)
            if each.start < each.end
            else [(each.start, each.end)]
        )
    ]


def merged(intervals: Iterable[Interval]) -> Sequence[Interval]:
    """Those that overlap become one, as sure as its longest part and with that part's reason."""
    groups: list[list[Interval]] = []
    reach = -float("inf")
    for each in in_order(intervals):
        if each.start > reach:
            groups.append([])
        groups[-1].append(each)
        reach = max(reach, each.end)
    return [
        replace(
            max(group, key=lambda each: each.end - each.start),
            start=group[0].start,
            end=max(each.end for each in group),
        )
        for group in groups
    ]


def shared_time(span: Span, others: Spans) -> float:
    return spans.duration(spans.within(others, *span))
