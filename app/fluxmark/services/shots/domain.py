"""Shots, as the shared services meet them."""

from sqlalchemy import select

from fluxmark.jobs.task import Task
from fluxmark.services.domains import DomainServices
from fluxmark.services.models import model_history, simulated_labels
from fluxmark.services.shots import exports, predictions, runs
from fluxmark.services.shots.labelling import review_copies
from fluxmark.services.shots.labelling.opinions import OPINIONS
from fluxmark.services.workspace import Workspace
from fluxmark.storage.schema import shots


def _is_behind(workspace: Workspace) -> bool:
    with workspace.database.read() as connection:
        if simulated_labels.is_misplaced(connection, "shots", shots):
            return True
        active = model_history.active_name(connection, "shots")
        outdated = model_history.outdated_runs(connection, "shots")
    if any(run.run_file or run.name == active for run in outdated):
        return True
    return bool(predictions.stale_shots(workspace, predictions.predictor(workspace), limit=1))


def _catch_up(workspace: Workspace, task: Task) -> None:
    simulated_labels.withdraw_misplaced(workspace, "shots", shots)
    runs.refit_outdated(workspace, task)
    model_history.retire_outdated(workspace, "shots")
    predictions.refresh_predictions(workspace, task)


def _rebuild(workspace: Workspace, task: Task) -> None:
    with workspace.database.write() as connection:
        connection.execute(shots.update().values(predicted_with=None))
        shot_ids = connection.scalars(select(shots.c.id)).all()
    for shot_id in task.track(shot_ids, "Copying the reviews"):
        with workspace.database.write() as connection:
            review_copies.copy_lane(connection, shot_id)
    _catch_up(workspace, task)


DOMAIN = DomainServices(
    name="shots",
    members=shots,
    exports=exports.EXPORTS,
    opinions=OPINIONS,
    copy_labels=review_copies.copy_labels,
    is_behind=_is_behind,
    catch_up=_catch_up,
    rebuild=_rebuild,
    activate=runs.activate,
    compare=runs.compare,
    changed_item=runs.ChangedShot,
    labels_seen=runs.labels_seen,
)
