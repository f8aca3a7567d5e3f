"""Automatic copies of the database and of the labels, for those who never made a backup.

The labels are mirrored after each decision. All else changes seldom, and is copied whole when it
has. A failure to copy never fails the work that caused it.
"""

import logging
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from sqlalchemy import select

from fluxmark.errors import DatabaseDamaged, FluxmarkError
from fluxmark.storage.database import Database, count, now
from fluxmark.storage.label_mirror import LabelMirror
from fluxmark.storage.schema import labels
from fluxmark.storage.transfer import copy_to_sqlite, read_everything

log = logging.getLogger(__name__)

_NEWEST_KEPT = 2
_DAYS_KEPT = 3  # the last copy of each
_UNNOTICED_SECONDS = 0.1  # a copy that is this quick is made at once, and otherwise soon
_REST_FACTOR = 20  # between copies, times what the last one took
_LEAST_REST_SECONDS = 2.0


class Copies:
    def __init__(self, workspace: Path, database: Database) -> None:
        self.folder = workspace / "copies"
        self.mirror = LabelMirror(self.folder / "labels.db")
        self._database = database
        self._lock = FileLock(workspace / "locks" / "copies")
        self._timing = threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_due = False
        self._seconds = 0.0

    def newest_first(self) -> list[Path]:
        return sorted(self.folder.glob("2*.db"), reverse=True)

    def note_change(self) -> None:
        with self._timing:
            self._is_due = True
            if self._timer is None:
                rest = max(_LEAST_REST_SECONDS, _REST_FACTOR * self._seconds)
                self._timer = threading.Timer(rest, self.take_if_due)
                self._timer.daemon = True
                self._timer.start()

    def keep_up(self) -> None:
        """After a decision or a job."""
        with _failing_quietly():
            self.mirror.follow(self._database)
        if self._is_due and self._seconds < _UNNOTICED_SECONDS:
            self.take_if_due()

    def take_if_due(self) -> None:
        with self._timing:
            is_due, self._is_due = self._is_due, False
            if self._timer:
                self._timer.cancel()
                self._timer = None
        if is_due:
            with _failing_quietly():
                self.take()

    def take(self) -> None:
        with self._lock:
            started, partial = time.monotonic(), self.folder / "partial.db"
            self.folder.mkdir(exist_ok=True)
            partial.unlink(missing_ok=True)
            try:
                copy_to_sqlite(self._database, partial, derived=False)
                partial.replace(self.folder / f"{now().replace(':', '')}.db")
            finally:
                partial.unlink(missing_ok=True)
            self._thin_out()
            self._seconds = time.monotonic() - started

    def _thin_out(self) -> None:
        copies = self.newest_first()
        last_of_day = {path.name[:10]: path for path in reversed(copies)}
        kept = {*copies[:_NEWEST_KEPT], *list(last_of_day.values())[-_DAYS_KEPT:]}
        for path in set(copies) - kept:
            path.unlink()

    def renew(self) -> list[tuple[str, str]]:
        """From a database that is known to be sound. Returns each part that was not, and why."""
        faults = []
        with self._lock, self.mirror.lock:
            for path in self.newest_first():
                try:
                    with closing(Database(path, journal=False)) as copy:
                        read_everything(copy)
                except DatabaseDamaged as error:
                    faults.append((f"the automatic copy {path.name}", error.cause))
                    path.unlink()
            self.take()
            self.mirror.follow(self._database)
            with self._database.read() as connection:
                lacking = count(connection, select(labels.c.id)) - len(self.mirror.rows())
            if lacking > 0:
                self.mirror.path.unlink()
                self.mirror.follow(self._database)
                faults.append(("the mirror of the labels", f"{lacking:,} of its rows were lost"))
        return faults

    @contextmanager
    def starting_afresh(self) -> Iterator[None]:
        """Around a restore, after which the ids in the earlier copies mean something else."""
        with self._lock, self.mirror.lock:
            yield
            for path in self.folder.glob("*.db"):
                path.unlink()
        self.note_change()
        self.keep_up()

    def close(self) -> None:
        timer = self._timer
        self.take_if_due()
        if timer:
            timer.join()


@contextmanager
def _failing_quietly() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, FluxmarkError) as error:
        log.warning("The automatic copy of the labels could not be made: %s", error)
