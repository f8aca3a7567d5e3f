"""Save and bring back a whole workspace, also while a server is using it."""

import shutil
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, Conflict, Damaged, DatabaseDamaged
from fluxmark.jobs.task import Task
from fluxmark.services.jobs import fail_interrupted_jobs
from fluxmark.services.safekeeping.damage import Damage, all_references, damaged_files
from fluxmark.services.workspace import DATABASE_FILE, Workspace
from fluxmark.storage import backup, recovery
from fluxmark.storage.database import Database, find
from fluxmark.storage.migration import migrate, revision_of
from fluxmark.storage.references import references
from fluxmark.storage.schema import datasets, labels, reviewers
from fluxmark.storage.transfer import copy_to_sqlite, drop_tables, replace_rows


@dataclass(frozen=True)
class Restored:
    kept: Path | None  # where the data that it replaced was saved, if there was any
    damage: list[Damage]  # what the backup lacks too


def back_up(workspace: Workspace, task: Task, target: Path) -> list[Damage]:
    """Saves all that is sound, and returns what is not."""
    if target.exists():
        raise Conflict(f"{target} exists already; choose a new name for the backup")
    damage, files = [], workspace.files
    undisturbed = workspace.lock("backup") if workspace.is_writable else nullcontext()
    with undisturbed, workspace.scratch() as scratch:
        copy = scratch / DATABASE_FILE
        if fault := recovery.fault_of(workspace.database, workspace.copies):
            source = recovery.rebuild(workspace.database, workspace.copies, copy)
            remedy = f"Its copy {source} was saved, with every label. Run `fluxmark check`."
            damage.append(Damage("the database", fault, False, remedy))
        else:
            migrate(workspace.database, lambda old: workspace.keep_backup(f"format-{old}"))
            copy_to_sqlite(workspace.database, copy)
        saved = backup.write(copy, files, target, partial(task.track, stage="Copying files"))
        with closing(Database(copy, journal=False)) as database, database.read() as connection:
            lacking = [each for each in references(connection, files) if each.file not in saved]
    return damage + [Damage.of(*each) for each in damaged_files(workspace, lacking).items()]


def restore(
    workspace: Workspace, task: Task, source: Path, replace: bool, salvage: bool = False
) -> Restored:
    """`salvage` takes what can be read of a backup that has itself been damaged."""
    kept = None

    def is_in_use() -> bool:
        with workspace.database.read() as connection:
            in_use = revision_of(connection) and any(
                find(connection, table) for table in (datasets, labels)
            )
        if in_use and not replace:
            raise _would_replace()
        return bool(in_use)

    def keep_the_present(writing: Connection) -> Callable[[], None]:
        nonlocal kept
        kept = workspace.keep_backup("before-restore") if is_in_use() else kept
        workspace.renew_identity()
        present = revision_of(writing) and writing.execute(select(*reviewers.c[1:])).all()

        def keep_tokens() -> None:  # or one that was revoked since would work again
            for reviewer in present or ():
                writing.execute(reviewers.delete().filter_by(name=reviewer.name))
                writing.execute(reviewers.insert(), reviewer._asdict())

        return keep_tokens

    with (
        workspace.turn(task, "orbits", "shots"),
        workspace.scratch() as scratch,
        backup.saved_database(source, scratch) as saved,
    ):
        kept = _make_writable(workspace, replace)
        is_in_use()
        track = partial(task.track, stage="Unpacking files")
        if (unreadable := backup.unpack_files(source, workspace.files, track)) and not salvage:
            raise BadInput(
                f"{source.name} is damaged: {len(unreadable):,} of its files cannot be read. "
                "Nothing was restored; --salvage restores its labels and all else that is sound."
            )
        with workspace.copies.starting_afresh():
            replace_rows(saved, workspace.database, keep_the_present)
    workspace.open_database()
    fail_interrupted_jobs(workspace)
    lacking = damaged_files(workspace, all_references(workspace))
    return Restored(kept, [Damage.of(*each) for each in lacking.items()])


def _would_replace() -> Conflict:
    return Conflict(
        "This workspace holds data. Restore into a new one, or pass --replace to put the "
        "backup in its place (the present data is backed up first)."
    )


def _make_writable(workspace: Workspace, replace: bool) -> Path | None:
    """A damaged database is rebuilt, so that its newest labels are backed up like any others.

    Returns where its remains were put, if it could not be.
    """
    database, copies = workspace.database, workspace.copies
    is_empty = False
    with suppress(DatabaseDamaged), database.read() as connection:
        is_empty = revision_of(connection) is None
    if is_empty and not (database.is_sqlite and copies.newest_first()):
        migrate(database)
        return _copies_put_aside(workspace)
    if recovery.fault_of(database, copies) is None:
        workspace.open_database()
        return None
    if not replace:
        raise _would_replace()
    with suppress(Damaged), workspace.scratch() as scratch:
        recovery.recover(database, copies, scratch, workspace.kept_path("damaged.db"))
        return None
    recovery.set_aside(database, remains := workspace.kept_path("damaged.db"))
    with database.write() as connection:
        drop_tables(connection)
    migrate(database)
    _copies_put_aside(workspace)
    return remains


def _copies_put_aside(workspace: Workspace) -> Path | None:
    """They are of another database, and may be all that is left of it."""
    if not any(workspace.copies.folder.glob("*.db")):
        return None
    return Path(shutil.copytree(workspace.copies.folder, workspace.kept_path("copies")))
