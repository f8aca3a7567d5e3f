"""Refit the default method on reviewed shots, and choose among its runs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import select

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.events.runs import Refitted, Review, refit_models
from fluxmark.science.shots.timeline import disagreement
from fluxmark.services.datasets import in_use
from fluxmark.services.models import model_history
from fluxmark.services.models.model_history import Run
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.predictions import refresh_predictions
from fluxmark.services.shots.recordings import with_results
from fluxmark.services.shots.review_log import UNREVIEWED, read_review
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record
from fluxmark.storage.schema import shots


@dataclass(frozen=True)
class ChangedShot:
    shot_id: int
    name: str
    share: float  # of the time with an event


@dataclass(frozen=True)
class ShotComparison:
    changed: list[ChangedShot]  # the most changed first


def retrain(workspace: Workspace, task: Task, author: str, seed: int = 0) -> Run:
    """Each event type learns from the time that reviews covered for it."""
    with workspace.database.read() as connection:
        position = label_log.position(connection)
        labelled = select(shots).where(in_use(shots), shots.c.state != UNREVIEWED)
        rows = connection.execute(labelled.order_by(shots.c.id)).all()
    if not rows:
        raise BadInput("Accept at least one shot first: the model learns from reviewed shots.")
    result = _refit(workspace, task, rows, position, seed)
    seen = {
        "subjects": np.array([row.id for row in rows]),
        "labels": np.array([row.label_event for row in rows]),
    }
    settings = {"trained_on": "reviewed shots", "shots": result.shots, "seed": seed}
    trained = ModelSet(result.models, settings, position)
    task.finish_regardless()
    run = model_history.record_run(
        workspace, author, trained, seen, result.held_out_error, result.baseline_error
    )
    activate(workspace, task, run.name)
    return replace(run, active=True)


def refit_outdated(workspace: Workspace, task: Task) -> None:
    """A run whose features have changed is fitted again, to the labels that it saw."""
    with workspace.database.read() as connection:
        outdated = [run for run in model_history.outdated_runs(connection, "shots") if run.run_file]
    for run in outdated:
        seen = workspace.files.arrays(run.run_file, "subjects")["subjects"].tolist()
        with workspace.database.read() as connection:
            its = select(shots).where(shots.c.id.in_(seen)).order_by(shots.c.id)
            rows = connection.execute(its).all()
        result = Refitted({}, None, None, 0, 0)
        with suppress(BadInput):  # today's detectors may find nothing in them to learn from
            result = _refit(workspace, task, rows, run.label_position, run.settings.get("seed", 0))
        trained = ModelSet(result.models, run.settings, run.label_position)
        errors = {"error": result.held_out_error, "baseline_error": result.baseline_error}
        model_history.replace_model(workspace, run, trained, **errors)


def _refit(
    workspace: Workspace, task: Task, rows: Sequence[Record], position: int, seed: int
) -> Refitted:
    """To the labels as they stood at that position of the log."""
    reviews = []
    for row, results in task.track(with_results(workspace, rows), "Reading shots", len(rows)):
        with workspace.database.read() as connection:
            said = read_review(connection, row.id, until=position).judgement
        coverage = {event: said.covered(event) for event in said.types}
        reviews.append(Review(results, said.intervals, coverage))
    with workspace.database.read() as connection:
        types = vocabulary(connection).types
    return refit_models(types, reviews, seed, map=task.mapper("Growing trees"))


def activate(workspace: Workspace, task: Task, name: str) -> None:
    model_history.activate(workspace, task, "shots", name)
    refresh_predictions(workspace, task)


def compare(workspace: Workspace, before: str, after: str) -> ShotComparison:
    pair = [model_history.load_model(workspace, "shots", name) for name in (before, after)]
    with workspace.database.read() as connection:
        rows: Sequence[Record] = connection.execute(select(shots).where(in_use(shots))).all()
        types = vocabulary(connection)
    changed = []
    for row, results in with_results(workspace, rows):
        if share := disagreement(*(predict(types, results, trained.models) for trained in pair)):
            changed.append(ChangedShot(row.id, row.name, share))
    return ShotComparison(sorted(changed, key=lambda shot: -shot.share))
