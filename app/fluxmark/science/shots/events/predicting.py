"""The default method: a shot's events and summary values, from the declarations of their types."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import EventType, ShotResults
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.timeline import Interval, Timeline, in_order


def searched(types: Iterable[EventType], models: Mapping[str, Model]) -> list[EventType]:
    """The types that `predict` looks for."""
    return [
        kind
        for kind in types
        if kind.detector and (kind.name in models or not kind.detector.untrained)
    ]


def predict(
    types: Iterable[EventType], results: ShotResults, models: Mapping[str, Model]
) -> Timeline:
    """A type without an entry in `models` is found by the model that ships."""
    found = [_find(kind, results, models.get(kind.name)) for kind in searched(types, models)]
    return Timeline(
        in_order(interval for timeline in found for interval in timeline.intervals),
        in_order(interval for timeline in found for interval in timeline.cannot_tell),
    )


def summary(
    types: Iterable[EventType], intervals: Sequence[Interval], results: ShotResults
) -> dict[str, float | None]:
    """Every type's summary values, for a model's intervals or a reviewer's."""
    return {
        value.name: value.compute(intervals, results) for kind in types for value in kind.summaries
    }


def has_needed_signal(kind: EventType, results: ShotResults) -> bool:
    return not kind.needs or any(role in results[OUTLINE].roles for role in kind.needs)


def _find(kind: EventType, results: ShotResults, model: Model | None) -> Timeline:
    assert kind.detector
    if not has_needed_signal(kind, results):
        reason = f"there is no {' or '.join(kind.needs)} signal"
        return Timeline((), (Interval(*results[OUTLINE].span, kind.name, 1.0, reason),))
    timeline, explain = kind.detector.find(results, model), kind.detector.explain
    if explain is None:
        return timeline
    explained = [
        interval if interval.reason else replace(interval, reason=explain(results, interval))
        for interval in timeline.intervals
    ]
    return Timeline(explained, timeline.cannot_tell)
