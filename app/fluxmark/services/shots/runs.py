"""Refit the default method on reviewed shots, and choose among its runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import select

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.shots.events.finding import find_events
from fluxmark.science.shots.events.refitting import refit
from fluxmark.science.shots.timeline import disagreement
from fluxmark.services.datasets import in_use
from fluxmark.services.models import model_history
from fluxmark.services.models.model_history import Run
from fluxmark.services.shots import lanes
from fluxmark.services.shots.predictions import refresh_predictions
from fluxmark.services.shots.recordings import evidence_of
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
    """Only accepted shots teach: in any other, time without a label says nothing."""
    with workspace.database.read() as connection:
        position = label_log.position(connection)
        accepted = select(shots).where(in_use(shots), shots.c.state == lanes.REVIEWED)
        rows = connection.execute(accepted.order_by(shots.c.id)).all()
        timelines = lanes.read_lanes(connection, [row.id for row in rows], lanes.REVIEW)
    if not rows:
        raise BadInput("Accept at least one shot first: the model learns from reviewed shots.")
    reviewed = [
        (evidence_of(workspace.files, row), timelines[row.id].intervals)
        for row in task.track(rows, "Reading shots")
    ]
    result = refit(reviewed, seed=seed, map=task.mapper("Growing trees"))
    seen = {
        "subjects": np.array([row.id for row in rows]),
        "labels": np.array([row.label_event for row in rows]),
    }
    model = replace(result.model, label_position=position)
    task.finish_regardless()
    run = model_history.record_run(
        workspace, author, model, seen, result.held_out_error, result.baseline_error
    )
    activate(workspace, task, run.name)
    return replace(run, active=True)


def activate(workspace: Workspace, task: Task, name: str) -> None:
    model_history.activate(workspace, task, "shots", name)
    refresh_predictions(workspace, task)


def compare(workspace: Workspace, before: str, after: str) -> ShotComparison:
    pair = [model_history.load_model(workspace, "shots", name) for name in (before, after)]
    with workspace.database.read() as connection:
        rows: Sequence[Record] = connection.execute(select(shots).where(in_use(shots))).all()
    changed = []
    for row in rows:
        evidence = evidence_of(workspace.files, row)
        if share := disagreement(*(find_events(evidence, model) for model in pair)):
            changed.append(ChangedShot(row.id, row.name, share))
    return ShotComparison(sorted(changed, key=lambda shot: -shot.share))
