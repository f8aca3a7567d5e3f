"""Refit the default method on reviewed shots, and choose among its runs."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace

import numpy as np
from sqlalchemy import select

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.arrays import Ints
from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.outline import evidence_of
from fluxmark.science.shots.events.predicting import predict, searched
from fluxmark.science.shots.events.runs import Refitted, Review, refit_models
from fluxmark.science.shots.events.trials import Models, Outcome
from fluxmark.science.shots.events.vocabulary import installed
from fluxmark.science.shots.timeline import disagreement
from fluxmark.services.datasets import in_use
from fluxmark.services.domains import Keys
from fluxmark.services.models import model_history, simulated_labels
from fluxmark.services.models.model_history import Run
from fluxmark.services.models.options import RetrainOptions
from fluxmark.services.models.simulated_labels import UNASKED
from fluxmark.services.shots.event_types import adopt_types_of, vocabulary
from fluxmark.services.shots.labelling.review_log import UNREVIEWED, read_review
from fluxmark.services.shots.predictions import refresh_predictions
from fluxmark.services.shots.recordings import with_results
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, find
from fluxmark.storage.schema import datasets, models, shots


@dataclass(frozen=True)
class ChangedShot:
    shot_id: int
    name: str
    share: float  # of the time with an event


@dataclass(frozen=True)
class ShotComparison:
    changed: list[ChangedShot]  # the most changed first


def retrain(workspace: Workspace, task: Task, author: str, options: RetrainOptions) -> Run:
    """Each event type learns from the time that reviews covered for it.

    The run becomes active unless it is worse than the active one on held-out shots.
    """
    with workspace.database.read() as connection:
        position = label_log.position(connection)
        labelled = select(shots).where(in_use(shots), shots.c.state != UNREVIEWED)
        everything = connection.execute(labelled.order_by(shots.c.id)).all()
        allowed = options.with_simulated or not simulated_labels.holds_real_data(connection, shots)
        active = model_history.active_name(connection, "shots")
        rival = find(connection, models, domain="shots", name=active)
    if not everything:
        raise BadInput("Accept at least one shot first: the model learns from reviewed shots.")
    rows = [row for row in everything if allowed or not row.simulated]
    if not rows:
        raise BadInput(simulated_labels.ONLY_SIMULATED)
    in_use_now = model_history.load_model(workspace, "shots", active).models
    seen, result = _refit(workspace, task, rows, position, options.seed, in_use_now, rival)
    settings = {"trained_on": "reviewed shots", "shots": len(result.used), "seed": options.seed}
    notes = [
        *_notes(result, active),
        simulated_labels.left_out_note(len(everything) - len(rows), "shots"),
    ]
    task.finish_regardless()
    run = model_history.record_run(
        workspace,
        author,
        ModelSet(result.models, settings, position),
        seen,
        result.held_out_error,
        result.baseline_error,
        note=" ".join(filter(None, notes)),
        types=[asdict(report) for report in result.reports],
        **{UNASKED: not options.with_simulated and any(row.simulated for row in rows)},
    )
    if result.is_worse:
        return run
    activate(workspace, task, run.name)
    return replace(run, active=True)


def _notes(result: Refitted, active: str) -> Iterator[str]:
    def named(outcome: Outcome, only_own: bool = False) -> str:
        events = (report.event for report in result.reports if report.outcome == outcome)
        return ", ".join(event for event in events if not (only_own and installed().get(event)))

    if worse := named("worse"):
        yield f"On held-out shots it finds {worse} less well than {active} does, " + (
            f"so {active} stays active."
            if result.is_worse
            else f"so it keeps the model of {active} for that."
        )
    if unscored := named("unscored"):
        yield f"Only one shot covers {unscored}, so it could not be scored."
    if untaught := named("too few", only_own=True):
        yield (
            f"Nothing was learned of {untaught}: mark every such event in a shot and accept it, "
            "or import the labels with --covers."
        )


def refit_outdated(workspace: Workspace, task: Task) -> None:
    """A run whose features have changed is fitted again, to the labels that it saw."""
    with workspace.database.read() as connection:
        outdated = [run for run in model_history.outdated_runs(connection, "shots") if run.run_file]
    for run in outdated:
        seen = workspace.files.arrays(run.run_file, "subjects")["subjects"].tolist()
        with workspace.database.read() as connection:
            its = select(shots).where(shots.c.id.in_(seen)).order_by(shots.c.id)
            rows = connection.execute(its).all()
        result, seed = Refitted({}, [], False, None, None, []), run.settings.get("seed", 0)
        with suppress(BadInput):  # today's detectors may find nothing in them to learn from
            _, result = _refit(workspace, task, rows, run.label_position, seed, {}, None)
        model_history.replace_model(
            workspace,
            run,
            ModelSet(result.models, {"seed": seed}, run.label_position),
            error=result.held_out_error,
            baseline_error=result.baseline_error,
            settings=run.settings | {"types": [asdict(report) for report in result.reports]},
        )


def _refit(
    workspace: Workspace,
    task: Task,
    rows: Sequence[Record],
    position: int,
    seed: int,
    in_use_now: Models,
    rival: Record | None,
) -> tuple[dict[str, Ints], Refitted]:
    """To the labels as they stood at that position of the log. Also gives the labels seen."""
    known = set()
    if rival and rival.run_file:
        known = set(workspace.files.arrays(rival.run_file, "labels")["labels"].tolist())
    reviews, seen = [], []
    with workspace.database.read() as connection:
        sound = with_results(workspace, rows, evidence_of(vocabulary(connection)))
    for row, results in task.track(sound, "Reading shots", len(rows)):
        with workspace.database.read() as connection:
            lane = read_review(connection, row.id, until=position)
        said = lane.judgement
        coverage = {event: said.covered(event) for event in said.types}
        reviews.append(Review(results, said.intervals, coverage, lane.base not in known))
        seen.append((row.id, lane.base or 0))
    with workspace.database.read() as connection:
        types = vocabulary(connection).types
    result = refit_models(types, reviews, seed, in_use_now, task.mapper("Growing trees"))
    subjects, labels = np.array(seen)[result.used].T
    return {"subjects": subjects, "labels": labels}, result


def activate(workspace: Workspace, task: Task, name: str) -> None:
    """A model from another workspace brings its taught event types with it."""
    adopt_types_of(workspace, model_history.load_model(workspace, "shots", name))
    model_history.activate(workspace, task, "shots", name)
    refresh_predictions(workspace, task)


def labels_seen(workspace: Workspace, subjects: Sequence[int]) -> Keys:
    with workspace.database.read() as connection:
        names = select(shots.c.id, datasets.c.name, shots.c.name).join(datasets)
        named = {row[0]: row[1:] for row in connection.execute(names)}
    return Keys(("dataset", "shot"), {named[each] for each in subjects})


def compare(workspace: Workspace, before: str, after: str) -> ShotComparison:
    pair = [model_history.load_model(workspace, "shots", name) for name in (before, after)]
    with workspace.database.read() as connection:
        rows: Sequence[Record] = connection.execute(select(shots).where(in_use(shots))).all()
        types = vocabulary(connection)
    changed = []
    evidence = evidence_of(searched(types, {**pair[0].models, **pair[1].models}))
    for row, results in with_results(workspace, rows, evidence):
        if share := disagreement(*(predict(types, results, trained.models) for trained in pair)):
            changed.append(ChangedShot(row.id, row.name, share))
    return ShotComparison(sorted(changed, key=lambda shot: -shot.share))
