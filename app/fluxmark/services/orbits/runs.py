"""Retrain on the labels, and choose among the runs."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from sqlalchemy import func, select

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.arrays import Floats
from fluxmark.science.learning.agreement import confusion_matrix
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier import retraining
from fluxmark.science.orbits.classifier.labelled import UNLABELLED
from fluxmark.science.orbits.classifier.retraining import FINAL, TrainingSettings
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.domains import Keys
from fluxmark.services.models import model_history, simulated_labels
from fluxmark.services.models.model_history import Run
from fluxmark.services.models.options import OrbitTraining
from fluxmark.services.models.simulated_labels import UNASKED
from fluxmark.services.orbits.files.stored_plots import remeasure
from fluxmark.services.orbits.predictions import (
    Measured,
    Predictor,
    measured,
    plot_ids,
    predictor,
    probabilities_of,
    refresh_predictions,
    store_predictions,
)
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, find, update
from fluxmark.storage.label_log import MAIN_LANE
from fluxmark.storage.schema import datasets, derived_orbits, labels, models, orbits, plots

UPGRADE = "upgrade"  # the author of a run that a new release repeated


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


def retrain(workspace: Workspace, task: Task, author: str, options: OrbitTraining) -> Run:
    """The run becomes active unless it is worse than the active one on held-out labels.

    The queues then follow its out-of-fold predictions.
    """
    refresh_predictions(workspace, task)  # the new run is held against the stored answers
    with workspace.database.read() as connection:
        position = label_log.position(connection)
        allowed = options.with_simulated or not simulated_labels.holds_real_data(connection, plots)
        simulated = set(connection.scalars(select(plots.c.id).where(plots.c.simulated)))
    in_use = plot_ids(workspace)
    every = _as_at(workspace, [p for p in in_use if allowed or p not in simulated], position)
    is_labelled = every.labels != UNLABELLED
    rows = every.where(is_labelled)
    of_simulated = _count_labels(workspace, simulated.intersection(in_use))
    if not len(rows.ids):
        raise BadInput(
            simulated_labels.ONLY_SIMULATED
            if of_simulated
            else "Label at least one orbit first; until then the default model is in use."
        )
    opinions = probabilities_of(task, predictor(workspace, "default"), rows)
    result = retraining.retrain(
        rows.features,
        rows.labels,
        rows.orbit_ids,
        rows.confirmed,
        TrainingSettings(**options.model_dump(exclude={"with_simulated"})),
        map=task.mapper("Growing trees"),
        opinions=opinions,
    )
    task.finish_regardless()
    model = replace(result.model, label_position=position)
    with ThreadPoolExecutor() as packers:  # compressing them takes as long as growing them
        _, *fold_files = packers.map(Model.to_bytes, (model, *result.fold_models))
    seen = {
        "subjects": rows.ids,
        "labels": rows.labels,
        "folds": result.fold_of_row,
        "fold_files": [workspace.files.put(content) for content in fold_files],
    }
    objection = _objection(workspace, rows, result.probabilities)
    notes = [objection, "" if allowed else simulated_labels.left_out_note(of_simulated, "orbits")]
    run = model_history.record_run(
        workspace,
        author,
        model,
        seen,
        result.error,
        float(np.mean(opinions.argmax(axis=1) != rows.labels)),
        note=" ".join(filter(None, notes)),
        with_simulated=options.with_simulated,
        **{UNASKED: bool(of_simulated) and allowed and not options.with_simulated},
    )
    if objection:
        return run
    with workspace.database.write() as connection:
        model_history.set_active(connection, "orbits", run.name)
    folds = result.fold_models, rows.ids, rows.labels, result.fold_of_row
    trained = Predictor(run.name, model, position, *folds)
    probabilities = np.empty((len(every.ids), len(CLASSES)))
    probabilities[is_labelled] = result.probabilities
    probabilities[~is_labelled] = probabilities_of(task, trained, every.where(~is_labelled))
    store_predictions(workspace, trained, every, probabilities)
    refresh_predictions(workspace, task)  # the plots that it did not learn from
    return replace(run, active=True)


def _objection(workspace: Workspace, rows: Measured, held_out: Floats) -> str:
    """Why the new run is not to take the active one's place, if it is not."""
    with workspace.database.read() as connection:
        active = model_history.active_name(connection, "orbits")
        run = find(connection, models, domain="orbits", name=active)
    fair = np.ones(len(rows.ids), bool)
    if run and run.run_file:
        # Since a plot's axis was moved, the active run has no held-out answer for its orbits.
        seen = workspace.files.arrays(run.run_file, "subjects", "folds")
        fair = ~np.isin(rows.ids, seen["subjects"][seen["folds"] == FINAL])
    ours = (held_out.argmax(axis=1) != rows.labels)[fair].sum()
    theirs = (rows.likeliest != rows.labels)[fair].sum()
    if ours <= theirs:
        return ""
    return (
        f"It gets {ours:,} of {fair.sum():,} held-out labels wrong, and {active} gets "
        f"{theirs:,} wrong, so {active} stays active."
    )


def _count_labels(workspace: Workspace, of_plots: Collection[int]) -> int:
    row = derived_orbits.c
    with workspace.database.read() as connection:
        count = select(func.count(row.label)).where(row.plot_id.in_(of_plots))
        return connection.scalar(count) or 0


def _as_at(workspace: Workspace, of_plots: Sequence[int], position: int) -> Measured:
    """With the labels as they stood at that position, though reviewers go on while it reads."""
    rows = measured(workspace, of_plots)
    later = select(labels.c.subject_id).where(labels.c.id > position, labels.c.domain == "orbits")
    with workspace.database.read() as connection:
        for orbit_id in connection.scalars(later.distinct()).all():
            heads = label_log.heads_of(connection, "orbits", orbit_id, MAIN_LANE, position)
            then = {head.points: head for head in heads if head.value}
            for place in np.flatnonzero(rows.orbit_ids == orbit_id):
                head = then.get(int(rows.points[place]))
                rows.labels[place] = CLASSES.index(head.value) if head else UNLABELLED
                rows.confirmed[place] = head is not None and head.source == label_log.REVIEW
    return rows


def repeat_run(workspace: Workspace, task: Task, run: Record) -> None:
    """After an upgrade: the same settings on today's features and labels, if there are any."""
    kept = {name: run.settings[name] for name in OrbitTraining.model_fields if name in run.settings}
    with suppress(BadInput):
        retrain(workspace, task, UPGRADE, OrbitTraining(**kept))


def move_axis(
    workspace: Workspace, task: Task, plot_id: int, axis: tuple[float, float] | None
) -> str:
    """Says if the active run learned from this plot. Only a person starts a new run."""
    ids = measured(workspace, [plot_id]).ids
    with workspace.database.read() as connection:
        trained = model_history.trained_runs(connection, "orbits")
    for run in trained:
        seen = dict(workspace.files.arrays(run.run_file))
        if (moved := np.isin(seen["subjects"], ids)).any():
            # A fold's trees hold only the branches that these orbits took as they were measured.
            file = workspace.files.put_arrays(
                seen | {"folds": np.where(moved, FINAL, seen["folds"])}
            )
            with workspace.database.write() as connection:
                update(connection, models, run.id, run_file=file)
    remeasure(workspace, task, plot_id, axis)
    active = predictor(workspace)
    if not np.isin(ids, active.seen_ids).any():
        return ""
    return f"{active.name} learned from this plot with its former axis. Train again to update it."


def labels_seen(workspace: Workspace, subjects: Sequence[int]) -> Keys:
    row = derived_orbits.c
    names = (
        select(row.id, datasets.c.name, plots.c.name, orbits.c.name, row.points)
        .join_from(derived_orbits, orbits, orbits.c.id == row.orbit_id)
        .join(plots, plots.c.id == row.plot_id)
        .join(datasets)
    )
    with workspace.database.read() as connection:
        named = {each[0]: each[1:] for each in connection.execute(names)}
    return Keys(("dataset", "plot", "orbit", "points"), {named.get(each) for each in subjects})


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
