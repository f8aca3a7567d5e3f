"""At a server's start: close what a crash left open, and redo what a new release measures anew."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput
from fluxmark.jobs.task import Task
from fluxmark.science.orbits.features import catalogue as orbit_features
from fluxmark.science.shots.events import evidence as shot_evidence
from fluxmark.services.group.reviewers import owner
from fluxmark.services.imports import uploads
from fluxmark.services.jobs import fail_interrupted_jobs, start_job
from fluxmark.services.models import model_history
from fluxmark.services.orbits import predictions as orbit_predicting
from fluxmark.services.orbits import runs as orbit_training
from fluxmark.services.orbits.stored_plots import remeasure
from fluxmark.services.shots import predictions as shot_predicting
from fluxmark.services.shots import runs as shot_training
from fluxmark.services.shots.stored_shots import reanalyse
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, find
from fluxmark.storage.schema import derived_orbits, models, plots, shots

_VERSIONS = {"orbits": orbit_features.FEATURE_VERSION, "shots": shot_evidence.FEATURE_VERSION}


def start_upkeep(workspace: Workspace) -> None:
    fail_interrupted_jobs(workspace)
    uploads.discard_old(workspace)
    for domain, update in _overdue(workspace).items():
        title = f"Updating the predictions of {domain}"
        start_job(workspace, owner(workspace), f"{domain}.upkeep", title, update)


def catch_up(workspace: Workspace, task: Task) -> None:
    """The same, at once: a command must not read features of another version."""
    for update in _overdue(workspace).values():
        update(task)


def _overdue(workspace: Workspace) -> dict[str, Callable[[Task], None]]:
    updates = {"orbits": _update_orbits, "shots": _update_shots}
    return {
        domain: partial(update, workspace)
        for domain, update in updates.items()
        if _is_behind(workspace, domain)
    }


def _is_behind(workspace: Workspace, domain: str) -> bool:
    with workspace.database.read() as connection:
        active = model_history.active_name(connection, domain)
        if domain == "orbits":
            checks = [
                select(plots.c.id).where(plots.c.feature_version != _VERSIONS[domain]),
                select(derived_orbits.c.id).where(derived_orbits.c.model != active),
            ]
        else:
            fit = model_history.active_name(connection, "clusters")
            behind = (shots.c.feature_version != _VERSIONS[domain]) | (shots.c.model != active)
            checks = [select(shots.c.id).where(behind | (shots.c.cluster_fit != fit))]
        is_behind = any(connection.execute(check.limit(1)).first() for check in checks)
        return is_behind or _outdated_run(connection, domain) is not None


def _outdated_run(connection: Connection, domain: str) -> Record | None:
    """The active run, if it was trained on other features than this release measures."""
    run = find(
        connection, models, domain=domain, name=model_history.active_name(connection, domain)
    )
    return run if run and run.feature_version != _VERSIONS[domain] else None


def _retire_outdated_run(workspace: Workspace, domain: str) -> Record | None:
    """Returns it if it was trained here, and so can be trained again."""
    with workspace.database.write() as connection:
        if run := _outdated_run(connection, domain):
            model_history.set_active(connection, domain, "default")
    return run if run and run.run_file else None


def _update_orbits(workspace: Workspace, task: Task) -> None:
    retired = _retire_outdated_run(workspace, "orbits")
    with workspace.database.read() as connection:
        outdated = select(plots).where(plots.c.feature_version != _VERSIONS["orbits"])
        rows = connection.execute(outdated).all()
    for plot in rows:
        remeasure(workspace, task, plot.id, tuple(plot.frame["axis"]) if plot.axis_given else None)
    if retired:
        orbit_training.repeat_run(workspace, task, retired)
    orbit_predicting.refresh_predictions(workspace, task)


def _update_shots(workspace: Workspace, task: Task) -> None:
    retired = _retire_outdated_run(workspace, "shots")
    with workspace.database.read() as connection:
        outdated = select(shots.c.id).where(shots.c.feature_version != _VERSIONS["shots"])
        shot_ids = connection.scalars(outdated).all()
    for shot_id in task.track(shot_ids, "Analysing shots"):
        reanalyse(workspace, shot_id)
    if retired:
        with suppress(BadInput):  # its shots may since have been archived
            shot_training.retrain(workspace, task, retired.author)
    shot_predicting.refresh_predictions(workspace, task)
