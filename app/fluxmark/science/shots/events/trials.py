"""Each event type's new model, tried on held-out shots against the one in use."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.event_type import EventType, Example
from fluxmark.science.shots.events.outline import OUTLINE
from fluxmark.science.shots.events.predicting import predict, searched
from fluxmark.science.shots.events.scores import Marking, Score, mark_against
from fluxmark.science.shots.timeline import Interval, Timeline

FOLDS = 4
BROAD = 0.1  # of a record: a review that covers less gives no precision or recall

Models = Mapping[str, Model]  # by event type
# Against the model in use: "new" had none, and "unscored" had no second shot to be scored on.
Outcome = Literal["new", "better", "same", "worse", "unscored", "too few"]


@dataclass(frozen=True)
class TypeReport:
    event: str
    outcome: Outcome
    shots: int
    events: int  # that reviewers marked
    precision: float | None  # held out, in whole events
    recall: float | None


@dataclass(frozen=True)
class Trial:
    """One type's new model, and how it and its rivals do on each review that covers the type."""

    model: Model | None
    report: TypeReport
    held_out: dict[int, Marking]
    in_use: dict[int, Marking]
    shipped: dict[int, Marking]


def try_models(
    lessons: Mapping[EventType, Mapping[int, Example]],
    new: set[int],
    seed: int,
    in_use: Models | None,
    map: Callable[..., Iterable],
) -> list[Trial]:
    """`lessons` holds each type's examples by their review. The models in use missed the `new`."""
    shipped = {
        kind: {place: _find(kind, example, None) for place, example in examples.items()}
        for kind, examples in lessons.items()
    }
    faultless = {
        kind: trial
        for kind, examples in lessons.items()
        if in_use is not None and kind.name not in in_use
        if (trial := _if_faultless(kind, examples, shipped[kind]))
    }
    jobs = [
        (kind, examples, held_out)
        for kind, examples in lessons.items()
        if kind not in faultless
        for held_out in [[], *_folds(examples, seed)]
    ]
    models, found = {}, {kind: dict[int, Timeline]() for kind in lessons}
    learned = map(partial(_learn, seed), jobs)
    for (kind, _, held_out), (model, timelines) in zip(jobs, learned, strict=True):
        found[kind] |= timelines
        if not held_out:
            models[kind] = model
    rivals = in_use or {}
    return [
        faultless.get(kind)
        or _trial(kind, its, models[kind], found[kind], shipped[kind], rivals.get(kind.name), new)
        for kind, its in lessons.items()
    ]


def _if_faultless(
    kind: EventType, examples: Mapping[int, Example], shipped: Mapping[int, Timeline]
) -> Trial | None:
    """A shipped model that agrees with every review has nothing to learn from them."""
    if not searched([kind], {}):
        return None
    # Beside an account that examined everything, an event marked where it cannot tell is missed.
    marks = {p: mark_against(kind, e, [shipped[p], Timeline()])[0] for p, e in examples.items()}
    if any(each.wrong.any() for each in marks.values()):
        return None
    return Trial(None, _report(kind, "same", examples, marks.values()), marks, marks, marks)


def _report(
    kind: EventType, outcome: Outcome, examples: Mapping[int, Example], marks: Iterable[Marking]
) -> TypeReport:
    # Where a review covers little but the events themselves, no false alarm could show.
    total = sum((each.score for each in marks if each.scored.mean() >= BROAD), Score())
    events = sum(len(example.intervals) for example in examples.values())
    return TypeReport(kind.name, outcome, len(examples), events, total.precision, total.recall)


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
    by_shipped: Mapping[int, Timeline],
    rival: Model | None,
    new: set[int],
) -> Trial:
    held_out, in_use, shipped = {}, {}, {}
    for place, timeline in found.items():
        example = examples[place]
        by_rival = _find(kind, example, rival) if rival else by_shipped[place]
        accounts = timeline, by_rival, by_shipped[place]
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
    report = _report(kind, outcome, examples, held_out.values() if model else ())
    return Trial(model, report, held_out, in_use, shipped)
