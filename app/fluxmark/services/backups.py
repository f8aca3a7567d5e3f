"""Save and bring back a whole workspace, also while a server is using it."""

from functools import partial
from pathlib import Path

from fluxmark.errors import Conflict
from fluxmark.jobs.task import Task
from fluxmark.services.jobs import fail_interrupted_jobs
from fluxmark.services.workspace import Workspace
from fluxmark.storage import backup
from fluxmark.storage.database import find
from fluxmark.storage.schema import datasets


def back_up(workspace: Workspace, task: Task, target: Path) -> None:
    if target.exists():
        raise Conflict(f"{target} exists already; choose a new name for the backup")
    track = partial(task.track, stage="Copying files")
    backup.back_up(workspace.database, workspace.files, target, track)


def restore(workspace: Workspace, task: Task, source: Path, replace: bool) -> Path | None:
    """Returns where the data that it replaced was saved, if there was any."""
    kept = None

    def is_in_use() -> bool:
        with workspace.database.read() as connection:
            in_use = find(connection, datasets) is not None
        if in_use and not replace:
            raise Conflict(
                "This workspace holds data. Restore into a new one, or pass --replace to put the "
                "backup in its place (the present data is backed up first)."
            )
        return in_use

    def keep_the_present() -> None:
        nonlocal kept
        kept = workspace.keep_backup("before-restore") if is_in_use() else None
        workspace.renew_identity()

    is_in_use()
    track = partial(task.track, stage="Unpacking files")
    backup.restore(source, workspace.database, workspace.files, keep_the_present, track)
    fail_interrupted_jobs(workspace)
    return kept
