"""Refitting every event type's model to reviewed shots, and scoring it on shots that it missed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import EventType, Example, ShotResults
from fluxmark.science.shots.events.predicting import has_needed_signal
from fluxmark.science.shots.events.scores import Marking
from fluxmark.science.shots.events.trials import Models, TypeReport, try_models
from fluxmark.science.shots.timeline import Interval


@dataclass(frozen=True)
class Review:
    results: ShotResults
    intervals: Sequence[Interval]
    coverage: Mapping[str, Sequence[tuple[float, float]]]  # the time judged, by event type
    is_new: bool = True  # the models in use have not learned from it as it now stands


@dataclass(frozen=True)
class Refitted:
    """The errors are shares of the covered milliseconds; None if only one shot was reviewed."""

    models: dict[str, Model]
    reports: list[TypeReport]
    is_worse: bool  # than the models in use for some type, and better for none
    held_out_error: float | None  # of models that had not seen the shot that they were scored on
    baseline_error: float | None  # of the shipped models on the same shots
    used: list[int]  # the places of the reviews that covered a type which can learn


def refit_models(
    types: Sequence[EventType],
    reviews: Sequence[Review],
    seed: int = 0,
    in_use: Models | None = None,
    map: Callable[..., Iterable] = map,
) -> Refitted:
    """Each type learns, and is scored, only on the time that a review covered for it.

    Given the models `in_use`, a type keeps its own if it has too little to learn from. It also
    does so if its new model is worse while another type's is better.
    """
    lessons = {
        kind: {place: each for place, its in enumerate(reviews) if (each := _example(kind, its))}
        for kind in types
        if kind.detector and kind.detector.learn
    }
    lessons = {kind: examples for kind, examples in lessons.items() if examples}
    if not lessons:
        raise BadInput("There is no reviewed shot to learn from.")
    new = {place for place, review in enumerate(reviews) if review.is_new}
    trials = try_models(lessons, new, seed, in_use, map)
    rivals = in_use or {}
    outcomes = {trial.report.outcome for trial in trials}
    has_gain = bool(outcomes & {"new", "better"})
    kept = {kind.name: rivals[kind.name] for kind in types if kind.name in rivals}
    markings = []
    for trial in trials:
        yields = in_use is not None and has_gain and trial.report.outcome == "worse"
        if trial.model and not yields:
            kept[trial.report.event] = trial.model
        markings.append(trial.in_use if yields else trial.held_out)
    return Refitted(
        kept,
        [trial.report for trial in trials],
        "worse" in outcomes and not has_gain,
        _error(markings),
        _error([trial.shipped for trial in trials]),
        sorted({place for examples in lessons.values() for place in examples}),
    )


def _example(kind: EventType, review: Review) -> Example | None:
    covered = review.coverage.get(kind.name)
    if not covered or not has_needed_signal(kind, review.results):
        return None
    intervals = [interval for interval in review.intervals if interval.event == kind.name]
    return Example(review.results, intervals, sorted(covered))


def _error(markings: Sequence[Mapping[int, Marking]]) -> float | None:
    """The share of the scored milliseconds in which any type is wrong."""
    scored = wrong = 0
    for place in {place for its in markings for place in its}:
        own = [its[place] for its in markings if place in its]
        scored += np.logical_or.reduce([each.scored for each in own]).sum()
        wrong += np.logical_or.reduce([each.wrong for each in own]).sum()
    return float(wrong / scored) if scored else None
