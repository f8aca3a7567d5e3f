"""A user's or a group's data, opened."""

import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from types import TracebackType
from typing import Literal, Self

from filelock import BaseFileLock, FileLock, Timeout

from fluxmark.errors import Conflict, DatabaseDamaged, FluxmarkError, NotFound, Unavailable
from fluxmark.jobs.runner import Runner
from fluxmark.jobs.task import Task
from fluxmark.jobs.workers import Workers
from fluxmark.services.group.leases import Leases
from fluxmark.settings import Settings
from fluxmark.storage import backup, label_log
from fluxmark.storage.copies import Copies
from fluxmark.storage.database import Database, now
from fluxmark.storage.files import FileStore, written_whole
from fluxmark.storage.migration import migrate, revision_of
from fluxmark.storage.references import references
from fluxmark.storage.transfer import copy_to_sqlite

DATABASE_FILE = "fluxmark.db"
_SHORTEST_SECRET = 16
_COPY_AFTER_SECONDS = 24 * 3600

# The last two leave the database unread, for those who are about to mend or replace it.
Opening = Literal["create", "existing", "repair", "replace"]


class Workspace:
    def __init__(self, settings: Settings, opening: Opening = "create") -> None:
        self.settings = settings
        self.folder = settings.workspace
        url, database_file = settings.database_url, self.folder / DATABASE_FILE
        self.files = FileStore(self.folder / "files")
        is_there = self.folder.is_dir() if url else database_file.exists()
        if opening in ("existing", "repair") and not (is_there or self.was_used):
            raise self._absent()
        try:
            # Home directories on clusters are often readable by everyone.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if url is None and not database_file.exists():
                database_file.touch(mode=0o600)
        except OSError as error:
            raise Unavailable(f"Cannot open {self.folder}: {error.strerror}") from error
        self.database = Database(url.get_secret_value() if url else database_file)
        self.copies = Copies(self.folder, self.database)
        self.workers = Workers(settings.scheduler)
        self.runner = Runner(self.workers)
        self.leases = Leases()
        self.lock = cache(self._lock)
        try:
            if opening in ("create", "existing"):
                self.open_database(create=opening == "create")
            elif opening == "repair" and not self.was_used:
                with suppress(DatabaseDamaged):
                    self.open_database()
        except BaseException:
            self.database.close()
            raise

    def _absent(self) -> NotFound:
        return NotFound(
            f"There is no workspace in {self.folder}. Check its name, or start one by importing."
        )

    @property
    def was_used(self) -> bool:
        return any(self.folder.glob("files/??/*")) or any(self.folder.glob("copies/2*.db"))

    @property
    def is_writable(self) -> bool:
        return os.access(self.folder, os.W_OK)

    def open_database(self, create: bool = False) -> None:
        mirrored = self.copies.mirror.position()
        with self.database.read() as connection:
            is_empty = revision_of(connection) is None
        if is_empty and self.was_used:
            raise DatabaseDamaged(f"it is empty or missing, yet {self.folder} holds data")
        if is_empty and not create:
            raise self._absent()
        migrate(self.database, lambda revision: self.keep_backup(f"format-{revision}"))
        with self.database.read() as connection:
            logged = label_log.position(connection)
        if logged < mirrored:
            raise DatabaseDamaged("it lacks the newest labels that were saved")
        self.database.on_change = self.copies.note_change
        if not is_empty and self.is_writable:
            copied = max((path.stat().st_mtime for path in self.copies.newest_first()), default=0)
            if copied < time.time() - _COPY_AFTER_SECONDS:
                self.copies.note_change()
            if mirrored < logged:
                self.copies.keep_up()

    @cached_property
    def owner_token(self) -> str:
        """Kept between runs, so that an open page can still save after a restart."""
        if self.settings.token:
            return self.settings.token.get_secret_value()
        return self._random_word("token")

    @property
    def identity(self) -> str:
        """Names this set of ids, so that a page's waiting decisions can never reach another."""
        return self._random_word("identity")

    def renew_identity(self) -> None:
        (self.folder / "identity").unlink(missing_ok=True)

    def _random_word(self, file_name: str) -> str:
        """A file that was cut short would hold a weak secret, so it gets a new one."""
        path = self.folder / file_name
        word = path.read_bytes().strip().decode(errors="replace") if path.exists() else ""
        if len(word) < _SHORTEST_SECRET or not (word.isascii() and word.isprintable()):
            word = secrets.token_urlsafe(24)
            with written_whole(path) as file:
                file.write(word.encode())
        return word

    def _lock(self, name: str) -> BaseFileLock:
        """Between processes and between threads. It ends with the process that holds it."""
        return FileLock(self.folder / "locks" / name)

    @contextmanager
    def sole_server(self) -> Iterator[None]:
        """Jobs and leases live in one server's memory."""
        if not self._acquired("server", seconds=1):
            raise Conflict(f"{self.folder} is already being served; open that page.")
        try:
            yield
        finally:
            self.lock("server").release()

    def _acquired(self, name: str, seconds: float) -> bool:
        try:
            self.lock(name).acquire(timeout=seconds)
        except Timeout:
            return False
        except OSError as error:
            raise Unavailable(f"Cannot write to {self.folder}: {error.strerror}") from error
        return True

    @contextmanager
    def turn(self, task: Task, *lines: str) -> Iterator[None]:
        """Long work on one domain takes turns, also between a command and a server's jobs.

        The files that it stores and then does not use, as after a failed import, are removed.
        """
        held: list[str] = []
        try:
            for line in sorted(lines):
                while not self._acquired(line, seconds=0.2):
                    task.wait(f"Waiting for other work on {line}")
                held.append(line)
            with self.files.noting_writes() as written:
                try:
                    yield
                finally:
                    self._remove_unused(written)
        finally:
            for line in held:
                self.lock(line).release()

    def _remove_unused(self, written: list[str]) -> None:
        if written:
            with suppress(FluxmarkError, OSError), self.database.read() as connection:
                used = {each.file for each in references(connection, self.files)}
                for name in set(written) - used:
                    self.files.path(name).unlink(missing_ok=True)

    def task(self) -> Task:
        """For long work that nobody watches."""
        return Task(self.workers)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A folder for a database's copy. Its next user clears away what a killed one left."""
        if not self.is_writable:
            with tempfile.TemporaryDirectory(prefix="fluxmark-") as elsewhere:
                yield Path(elsewhere)
            return
        with self.lock("scratch"):
            if self.lock("scratch").lock_counter == 1:
                shutil.rmtree(self.folder / "scratch", ignore_errors=True)
            (self.folder / "scratch").mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder / "scratch") as folder:
                yield Path(folder)

    def kept_path(self, name: str) -> Path:
        """For what Fluxmark itself puts aside."""
        return self.folder / "backups" / f"{now().replace(':', '')}-{name}"

    def keep_backup(self, reason: str) -> Path:
        target = self.kept_path(f"{reason}.zip")
        with self.scratch() as scratch:
            copy_to_sqlite(self.database, scratch / DATABASE_FILE)
            backup.write(scratch / DATABASE_FILE, self.files, target)
        return target

    def close(self) -> None:
        self.runner.close()
        self.workers.close()
        self.copies.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()


def existing_workspace(why: str) -> Workspace:
    """For a name that may be of something in the workspace."""
    try:
        return Workspace(Settings(), "existing")
    except NotFound:
        raise NotFound(f"{why}, and there is no workspace in {Settings().workspace}.") from None
