"""Retrain on the labels, and choose among the runs."""

from contextlib import suppress
from dataclasses import dataclass, fields, replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.learning.agreement import confusion_matrix
from fluxmark.science.orbits.classifier import retraining
from fluxmark.science.orbits.classifier.labelled import UNLABELLED
from fluxmark.science.orbits.classifier.models import default_model
from fluxmark.science.orbits.classifier.retraining import TrainingSettings
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.models import model_history
from fluxmark.services.models.model_history import Run
from fluxmark.services.orbits.predictions import measured, plot_ids, predictor, refresh_predictions
from fluxmark.services.orbits.stored_plots import remeasure
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record


@dataclass(frozen=True)
class ChangedOrbit:
    orbit_id: int
    points: int
    before: str
    after: str


@dataclass(frozen=True)
class OrbitComparison:
    counts: list[list[int]]  # [class before][class after], in the order Q, S, I, R
    changed: list[ChangedOrbit]


def retrain(workspace: Workspace, task: Task, author: str, settings: TrainingSettings) -> Run:
    """The new run becomes active, and the queues follow its out-of-fold predictions."""
    with workspace.database.read() as connection:
        position = label_log.position(connection)
    rows = measured(workspace, plot_ids(workspace))
    rows = rows.where(rows.labels != UNLABELLED)
    if not len(rows.ids):
        raise BadInput("Label at least one orbit first; until then the default model is in use.")
    result = retraining.retrain(
        rows.features,
        rows.labels,
        rows.orbit_ids,
        rows.confirmed,
        settings,
        map=task.mapper("Growing trees"),
    )
    task.finish_regardless()
    seen = {
        "subjects": rows.ids,
        "labels": rows.labels,
        "folds": result.fold_of_row,
        "fold_files": [workspace.files.put(model.to_bytes()) for model in result.fold_models],
    }
    by_default = default_model().probabilities(rows.features, FEATURE_NAMES).argmax(axis=1)
    baseline = float(np.mean(by_default != rows.labels))
    model = replace(result.model, label_position=position)
    run = model_history.record_run(workspace, author, model, seen, result.error, baseline)
    activate(workspace, task, run.name)
    return replace(run, active=True)


def repeat_run(workspace: Workspace, task: Task, run: Record) -> None:
    """The same settings on today's features and labels, if there are still any to train on."""
    names = [field.name for field in fields(TrainingSettings)]
    settings = TrainingSettings(**{name: run.settings[name] for name in names})
    with suppress(BadInput):
        retrain(workspace, task, run.author, settings)


def move_axis(
    workspace: Workspace, task: Task, plot_id: int, axis: tuple[float, float] | None
) -> None:
    """A run that learnt from this plot is repeated, since what it learnt has just changed."""
    remeasure(workspace, task, plot_id, axis)
    task.finish_regardless()
    active = predictor(workspace)
    if np.isin(measured(workspace, [plot_id]).ids, active.seen_ids).any():
        with workspace.database.read() as connection:
            run = model_history.stored_run(connection, "orbits", active.name)
        repeat_run(workspace, task, run)


def activate(workspace: Workspace, task: Task, name: str) -> None:
    model_history.activate(workspace, task, "orbits", name)
    refresh_predictions(workspace, task)


def compare(workspace: Workspace, before: str, after: str) -> OrbitComparison:
    """What the queue would show under each: out of fold for the labels that a run saw."""
    rows = measured(workspace, plot_ids(workspace))
    old, new = (
        predictor(workspace, name).probabilities(rows.ids, rows.features).argmax(axis=1)
        for name in (before, after)
    )
    changed = [
        ChangedOrbit(
            int(rows.orbit_ids[at]), int(rows.points[at]), CLASSES[old[at]], CLASSES[new[at]]
        )
        for at in np.flatnonzero(old != new)
    ]
    return OrbitComparison(confusion_matrix(old, new, len(CLASSES)).tolist(), changed)
