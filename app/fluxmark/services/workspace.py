"""A user's or a group's data, opened."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Self

from fluxmark.errors import Conflict, NotFound, Unavailable
from fluxmark.jobs.runner import Runner
from fluxmark.jobs.task import Task
from fluxmark.jobs.workers import Workers
from fluxmark.services.group.leases import Leases
from fluxmark.settings import Settings
from fluxmark.storage import backup
from fluxmark.storage.database import Database, now
from fluxmark.storage.files import FileStore, written_whole
from fluxmark.storage.migration import migrate

DATABASE_FILE = "fluxmark.db"


class Workspace:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.folder = settings.workspace
        url, database_file = settings.database_url, self.folder / DATABASE_FILE
        try:
            # Home directories on clusters are often readable by everyone.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if url is None and not database_file.exists():
                database_file.touch(mode=0o600)
        except OSError as error:
            raise Unavailable(f"Cannot open {self.folder}: {error.strerror}") from error
        self.database = Database(url.get_secret_value() if url else database_file)
        self.files = FileStore(self.folder / "files")
        self.workers = Workers(settings.scheduler)
        self.runner = Runner(self.workers)
        self.leases = Leases()
        migrate(self.database, lambda revision: self.keep_backup(f"format-{revision}"))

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
        path = self.folder / file_name
        if not path.exists() or not path.read_text().strip():
            with written_whole(path) as file:
                file.write(secrets.token_urlsafe(24).encode())
        return path.read_text().strip()

    @contextmanager
    def sole_server(self) -> Iterator[None]:
        """Jobs and leases live in one server's memory. SQLite's lock ends with its process."""
        with closing(sqlite3.connect(self.folder / "server.lock", timeout=1)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.OperationalError:
                raise Conflict(f"{self.folder} is already being served; open that page.") from None
            yield

    def task(self) -> Task:
        """For long work that nobody watches."""
        return Task(self.workers)

    def keep_backup(self, reason: str) -> Path:
        target = self.folder / "backups" / f"{now().replace(':', '')}-{reason}.zip"
        backup.back_up(self.database, self.files, target)
        return target

    def close(self) -> None:
        self.runner.close()
        self.workers.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()


def existing_workspace(why: str) -> Workspace:
    """For work that only reads, and must not leave an empty workspace behind."""
    settings = Settings()
    if not (settings.database_url or (settings.workspace / DATABASE_FILE).exists()):
        raise NotFound(f"{why}, and there is no workspace in {settings.workspace}.")
    return Workspace(settings)
