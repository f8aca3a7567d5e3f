"""Refitting every event type's model to reviewed shots, and scoring it on shots that it missed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import EventType, Example, ShotResults
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.events.predicting import has_needed_signal, predict
from fluxmark.science.shots.timeline import (
    STEP,
    Interval,
    Timeline,
    event_mask,
    has_partner,
    instants,
    milliseconds,
    span_mask,
)

FOLDS = 4


@dataclass(frozen=True)
class Review:
    results: ShotResults
    intervals: Sequence[Interval]
    coverage: Mapping[str, Sequence[tuple[float, float]]]  # the time judged, by event type


@dataclass(frozen=True)
class Refitted:
    """The errors are shares of the covered milliseconds; None if only one shot was reviewed."""

    models: dict[str, Model]  # for the types that had enough to learn from
    held_out_error: float | None  # of models that had not seen the shot that they were scored on
    baseline_error: float | None  # of the shipped models on the same shots
    shots: int
    milliseconds: int  # that were covered for some type, and could be told


def refit_models(
    types: Sequence[EventType],
    reviews: Sequence[Review],
    seed: int = 0,
    map: Callable[..., Iterable] = map,
) -> Refitted:
    """Each type learns, and is scored, only on the time that a review covered for it."""
    types = [kind for kind in types if kind.detector and kind.detector.learn]
    reviews = [review for review in reviews if any(_example(kind, review) for kind in types)]
    if not reviews:
        raise BadInput("There is no reviewed shot to learn from.")
    folds = min(FOLDS, len(reviews)) if len(reviews) > 1 else 0
    fold_of_shot = np.random.default_rng(seed).permutation(len(reviews)) % FOLDS
    training_sets = [
        [reviews[shot] for shot in np.flatnonzero(fold_of_shot != fold)] for fold in range(folds)
    ]
    models, *fold_models = map(partial(_learn, types, seed), [reviews, *training_sets])
    baseline = np.concatenate([_wrong(types, review, {}) for review in reviews])
    if not folds or not len(baseline):
        return Refitted(models, None, None, len(reviews), len(baseline))
    held_out = np.concatenate(
        [
            _wrong(types, review, fold_models[fold])
            for review, fold in zip(reviews, fold_of_shot, strict=True)
        ]
    )
    errors = float(held_out.sum() / max(len(held_out), 1)), float(baseline.mean())
    return Refitted(models, *errors, len(reviews), len(baseline))


def _example(kind: EventType, review: Review) -> Example | None:
    covered = review.coverage.get(kind.name)
    if not covered or not has_needed_signal(kind, review.results):
        return None
    intervals = [interval for interval in review.intervals if interval.event == kind.name]
    return Example(review.results, intervals, sorted(covered))


def _learn(types: Sequence[EventType], seed: int, reviews: Sequence[Review]) -> dict[str, Model]:
    models = {}
    for kind in types:
        assert kind.detector and kind.detector.learn
        examples = [example for review in reviews if (example := _example(kind, review))]
        if examples and (model := kind.detector.learn(examples, seed)):
            models[kind.name] = model
    return models


def _wrong(types: Sequence[EventType], review: Review, models: Mapping[str, Model]) -> Bools:
    """For each millisecond that was covered and can be told, whether any event in it is wrong."""
    times = milliseconds(*review.results[OUTLINE].span)
    found = predict(types, review.results, models)
    scored, wrong = np.zeros((2, len(times)), dtype=bool)
    for kind in types:
        if example := _example(kind, review):
            told = span_mask(example.covered, times)
            told &= ~event_mask(found.cannot_tell, kind.name, times)
            scored |= told
            wrong |= told & _differs(kind, found, example.intervals, times)
    return wrong[scored]


def _differs(kind: EventType, found: Timeline, marked: Sequence[Interval], times: Floats) -> Bools:
    if not kind.instant:
        return event_mask(found.intervals, kind.name, times) != event_mask(marked, kind.name, times)
    ours, theirs = instants(found.intervals, kind.name), instants(marked, kind.name)
    alone = np.concatenate((ours[~has_partner(ours, theirs)], theirs[~has_partner(theirs, ours)]))
    return has_partner(times, np.sort(alone), STEP / 2)
