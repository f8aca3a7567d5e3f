"""Renaming, merging and retiring a workspace's own event types. The log is never rewritten."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, Conflict, NotFound
from fluxmark.jobs.task import Task
from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.vocabulary import installed
from fluxmark.services.models import model_history
from fluxmark.services.shots.event_types import checked_event_name, own_rows, row_named, vocabulary
from fluxmark.services.shots.labelling.review_copies import copy_review
from fluxmark.services.shots.models import MODELS
from fluxmark.services.shots.predictions import refresh_predictions
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, update
from fluxmark.storage.schema import event_types, models, shot_intervals, shots


@dataclass(frozen=True)
class OwnType:
    name: str
    instant: bool
    retired: bool
    former_names: list[str]  # with those of the types that were merged into it


def own_types(workspace: Workspace) -> list[OwnType]:
    with workspace.database.read() as connection:
        types, rows = vocabulary(connection), own_rows(connection)
    return [
        OwnType(row.name, row.instant, row.retired, list((types.get(row.name) or row).aliases))
        for row in rows
        if not row.merged_into
    ]


def rename(workspace: Workspace, task: Task, event: str, name: str) -> None:
    """Its labels and models follow, and files may still use the former name."""
    name = checked_event_name(name)
    task.finish_regardless()
    with workspace.database.write() as connection:
        row, types = _own(connection, event), vocabulary(connection)
        taken, other = types.get(name), row_named(connection, name)
        if (taken and taken.name != row.name) or (other and other.id != row.id):
            raise Conflict(f"The name “{name}” is taken. To make the two one type, merge them.")
        if installed().get(row.name):
            raise Conflict(
                f"A built-in type also goes by “{row.name}”, so its labels could not be told apart "
                "after renaming. Merge it into that type, or keep its name."
            )
        former = [each for each in (*row.aliases, row.name) if each != name]
        update(connection, event_types, row.id, name=name, aliases=former)
    _follow(workspace, task, row.name, name, keeps_model=True)


def merge(workspace: Workspace, task: Task, event: str, into: str) -> None:
    """They are one type from now on: time that was searched for either was searched for it."""
    task.finish_regardless()
    with workspace.database.write() as connection:
        row, target = _own(connection, event), vocabulary(connection)[into]
        if target.name == row.name:
            # A type of a user's stands in for a built-in one that came later with the same name.
            target = installed().get(into) or target
            if target not in installed().types:
                raise BadInput("Choose another type to merge it into.")
        if row.instant and not target.instant:
            raise BadInput(f"“{row.name}” is a point event, and “{target.name}” lasts.")
        update(connection, event_types, row.id, retired=True, merged_into=target.name)
        merged = event_types.update().filter_by(merged_into=row.name)
        connection.execute(merged.values(merged_into=target.name))
    _follow(workspace, task, row.name, target.name, keeps_model=False)


def set_retired(workspace: Workspace, task: Task, event: str, retired: bool) -> None:
    """A retired type keeps its labels, but is no longer drawn, offered, learned or predicted."""
    task.finish_regardless()
    with workspace.database.write() as connection:
        row = _own(connection, event)
        if retired and installed().get(row.name):
            raise Conflict(f"A built-in type also goes by “{row.name}”. Merge it into that type.")
        update(connection, event_types, row.id, retired=retired)
    refresh_predictions(workspace, task)


def _own(connection: Connection, event: str) -> Record:
    if row := row_named(connection, event):
        return row
    if built_in := vocabulary(connection).get(event):
        raise BadInput(f"“{built_in.name}” is built in. Only a workspace's own types can change.")
    raise NotFound(f"There is no event type named “{event}”")


def _follow(workspace: Workspace, task: Task, former: str, name: str, keeps_model: bool) -> None:
    """Brings the runs, the searchable copies of labels and the predictions up to date."""
    with workspace.database.read() as connection:
        runs = connection.execute(select(models).filter_by(domain="shots")).all()
        marked = select(shot_intervals.c.shot_id).filter_by(event=former).distinct()
        shot_ids: Sequence[int] = connection.scalars(
            select(shots.c.id).where(shots.c.id.in_(marked), shots.c.label_event.is_not(None))
        ).all()
    for run in runs:
        if not MODELS.is_outdated(run.feature_versions):  # those will be refitted
            _rename_in(workspace, run, former, name if keeps_model else None)
    for shot_id in task.track(shot_ids, "Updating labels"):
        with workspace.database.write() as connection:
            copy_review(workspace, connection, shot_id)
    refresh_predictions(workspace, task)


def _rename_in(workspace: Workspace, run: Record, former: str, name: str | None) -> None:
    """With no `name`, the run loses that type's model, which knew only part of the merged type."""
    trained = ModelSet.from_bytes(workspace.files.get(run.model_file))
    if former not in trained.models:
        return
    kept = {name if event == former else event: its for event, its in trained.models.items()}
    reports = [
        report | {"event": name} if report["event"] == former else report
        for report in run.settings.get("types", ())
    ]
    model_history.replace_model(
        workspace,
        run,
        replace(trained, models={event: its for event, its in kept.items() if event}),
        settings=run.settings | {"types": [report for report in reports if report["event"]]},
    )
