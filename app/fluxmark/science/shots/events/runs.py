"""Refitting every event type's model to reviewed shots, and scoring it on shots that it missed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import EventType, Example, ShotResults
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.events.predicting import has_needed_signal, predict, searched
from fluxmark.science.shots.events.scores import Marking, Score, mark_against
from fluxmark.science.shots.timeline import Interval, Timeline

FOLDS = 4
BROAD = 0.1  # of a record: a review that covers less gives no precision or recall

Models = Mapping[str, Model]  # by event type
# Against the model in use: "new" had none, and "unscored" had no second shot to be scored on.
Outcome = Literal["new", "better", "same", "worse", "unscored", "too few"]


@dataclass(frozen=True)
class Review:
    results: ShotResults
    intervals: Sequence[Interval]
    coverage: Mapping[str, Sequence[tuple[float, float]]]  # the time judged, by event type
    is_new: bool = True  # the models in use have not learned from it as it now stands


@dataclass(frozen=True)
class TypeReport:
    event: str
    outcome: Outcome
    shots: int
    events: int  # that reviewers marked
    precision: float | None  # held out, in whole events
    recall: float | None


@dataclass(frozen=True)
class Refitted:
    """The errors are shares of the covered milliseconds; None if only one shot was reviewed."""

    models: dict[str, Model]
    reports: list[TypeReport]
    is_worse: bool  # than the models in use for some type, and better for none
    held_out_error: float | None  # of models that had not seen the shot that they were scored on
    baseline_error: float | None  # of the shipped models on the same shots
    used: list[int]  # the places of the reviews that covered a type which can learn


@dataclass(frozen=True)
class _Trial:
    """One type's new model, and how it and its rivals do on each review that covers the type."""

    model: Model | None
    report: TypeReport
    held_out: dict[int, Marking]
    in_use: dict[int, Marking]
    shipped: dict[int, Marking]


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
    jobs = [
        (kind, examples, held_out)
        for kind, examples in lessons.items()
        for held_out in [[], *_folds(examples, seed)]
    ]
    models, found = {}, {kind: dict[int, Timeline]() for kind in lessons}
    for (kind, _, held_out), (model, timelines) in zip(
        jobs, map(partial(_learn, seed), jobs), strict=True
    ):
        found[kind] |= timelines
        if not held_out:
            models[kind] = model
    rivals = in_use or {}
    new = {place for place, review in enumerate(reviews) if review.is_new}
    trials = [
        _trial(kind, examples, models[kind], found[kind], rivals.get(kind.name), new)
        for kind, examples in lessons.items()
    ]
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


def _folds(examples: Mapping[int, Example], seed: int) -> list[list[int]]:
    """The shots with most events are dealt first, so that every fold leaves some to learn from."""
    places = np.random.default_rng(seed).permutation(list(examples)).tolist()
    places.sort(key=lambda place: -len(examples[place].intervals))
    return [places[fold::FOLDS] for fold in range(min(FOLDS, len(places)))] if places[1:] else []


def _learn(
    seed: int, job: tuple[EventType, Mapping[int, Example], Sequence[int]]
) -> tuple[Model | None, dict[int, Timeline]]:
    """A model of all but the held-out examples, and what it finds in those."""
    kind, examples, held_out = job
    assert kind.detector and kind.detector.learn
    model = kind.detector.learn([e for place, e in examples.items() if place not in held_out], seed)
    return model, {place: _find(kind, examples[place], model) for place in held_out}


def _find(kind: EventType, example: Example, model: Model | None) -> Timeline:
    models = {kind.name: model} if model else {}
    if not searched([kind], models):
        return Timeline((), [Interval(*example.results[OUTLINE].span, kind.name)])
    return predict([kind], example.results, models)


def _trial(
    kind: EventType,
    examples: Mapping[int, Example],
    model: Model | None,
    found: Mapping[int, Timeline],
    rival: Model | None,
    new: set[int],
) -> _Trial:
    held_out, in_use, shipped = {}, {}, {}
    for place, timeline in found.items():
        example = examples[place]
        by_shipped = _find(kind, example, None)
        accounts = timeline, _find(kind, example, rival) if rival else by_shipped, by_shipped
        held_out[place], in_use[place], shipped[place] = mark_against(kind, example, accounts)
    # The model in use would flatter itself on the reviews that it learned from. Without any
    # others, the new one must at least be as good as the one that ships.
    fair = [place for place in found if place in new or rival is None]
    theirs = [in_use[place] for place in fair] or list(shipped.values())
    ours = [held_out[place] for place in fair or found]
    gain = sum(each.wrong.sum() for each in theirs) - sum(each.wrong.sum() for each in ours)
    outcome: Outcome = "better" if gain > 0 else "worse" if gain < 0 else "same"
    has_default = bool(searched([kind], {}))
    if model is None:
        outcome, held_out = "too few", in_use
    elif rival is None and not has_default:
        outcome = "new"
    elif not found:
        outcome = "unscored"
    elif not fair and not has_default:
        outcome = "same"
    # Where a review covers little but the events themselves, no false alarm could show.
    broad = [each.score for each in held_out.values() if model and each.scored.mean() >= BROAD]
    total = sum(broad, Score())
    events = sum(len(example.intervals) for example in examples.values())
    report = TypeReport(kind.name, outcome, len(examples), events, total.precision, total.recall)
    return _Trial(model, report, held_out, in_use, shipped)


def _error(markings: Sequence[Mapping[int, Marking]]) -> float | None:
    """The share of the scored milliseconds in which any type is wrong."""
    scored = wrong = 0
    for place in {place for its in markings for place in its}:
        own = [its[place] for its in markings if place in its]
        scored += np.logical_or.reduce([each.scored for each in own]).sum()
        wrong += np.logical_or.reduce([each.wrong for each in own]).sum()
    return float(wrong / scored) if scored else None
