"""At a server's start: close what a crash left open, and redo what a new release measures anew."""

from functools import partial

from sqlalchemy import Connection, select

from fluxmark.jobs.task import Task
from fluxmark.science.orbits import features as orbit_features
from fluxmark.science.shots import evidence as shot_evidence
from fluxmark.services import model_history, uploads
from fluxmark.services.jobs import fail_interrupted_jobs, start_job
from fluxmark.services.orbits import predicting as orbit_predicting
from fluxmark.services.orbits.storing import remeasure
from fluxmark.services.reviewers import owner
from fluxmark.services.shots import predicting as shot_predicting
from fluxmark.services.shots.storing import reanalyse
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import find
from fluxmark.storage.schema import derived_orbits, models, plots, shots

_VERSIONS = {"orbits": orbit_features.FEATURE_VERSION, "shots": shot_evidence.FEATURE_VERSION}


def start_upkeep(workspace: Workspace) -> None:
    fail_interrupted_jobs(workspace)
    uploads.discard_old(workspace)
    for domain, update in (("orbits", _update_orbits), ("shots", _update_shots)):
        if _is_behind(workspace, domain):
            title = f"Updating the predictions of {domain}"
            work = partial(update, workspace)
            start_job(workspace, owner(workspace), f"{domain}.upkeep", title, work)


def catch_up(workspace: Workspace, task: Task) -> None:
    """The same, at once: a command must not read features of another version."""
    for domain, update in (("orbits", _update_orbits), ("shots", _update_shots)):
        if _is_behind(workspace, domain):
            update(workspace, task)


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
        return is_behind or _has_outdated_model(connection, domain)


def _has_outdated_model(connection: Connection, domain: str) -> bool:
    name = model_history.active_name(connection, domain)
    run = find(connection, models, domain=domain, name=name)
    return run is not None and run.feature_version != _VERSIONS[domain]


def _retire_outdated_model(workspace: Workspace, domain: str) -> None:
    with workspace.database.write() as connection:
        if _has_outdated_model(connection, domain):
            model_history.set_active(connection, domain, "default")


def _update_orbits(workspace: Workspace, task: Task) -> None:
    _retire_outdated_model(workspace, "orbits")
    with workspace.database.read() as connection:
        outdated = select(plots).where(plots.c.feature_version != _VERSIONS["orbits"])
        rows = connection.execute(outdated).all()
    for plot in rows:
        remeasure(workspace, task, plot.id, tuple(plot.frame["axis"]) if plot.axis_given else None)
    orbit_predicting.refresh_predictions(workspace, task)


def _update_shots(workspace: Workspace, task: Task) -> None:
    _retire_outdated_model(workspace, "shots")
    with workspace.database.read() as connection:
        outdated = select(shots.c.id).where(shots.c.feature_version != _VERSIONS["shots"])
        shot_ids = connection.scalars(outdated).all()
    for shot_id in task.track(shot_ids, "Analysing shots"):
        reanalyse(workspace, shot_id)
    shot_predicting.refresh_predictions(workspace, task)
