"""A second copy of the label log, in a file of its own, which follows every decision.

It is written after the database and never waits for the disk, so it can be behind but not ahead.
"""

import json
import logging
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import bindparam, select

from fluxmark.storage.database import Database
from fluxmark.storage.schema import labels

Row = dict[str, Any]

log = logging.getLogger(__name__)

_ROWS_AT_ONCE = 5000
_AFTER = (
    select(labels)
    .where(labels.c.id > bindparam("position"))
    .order_by(labels.c.id)
    .limit(_ROWS_AT_ONCE)
)


class LabelMirror:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = FileLock(path.parent.parent / "locks" / "mirror")

    def follow(self, database: Database) -> None:
        with self.lock:
            try:
                self._append_news(database)
            except sqlite3.Error as error:
                if error.sqlite_errorname.startswith(
                    ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY")
                ):
                    raise
                log.warning("The mirror of the labels was damaged, and is made again: %s", error)
                self.path.unlink()
                self._append_news(database)

    def _append_news(self, database: Database) -> None:
        self.path.parent.mkdir(exist_ok=True)
        self.path.touch(mode=0o600)
        with self._opened() as mirror:
            mirror.execute(
                "CREATE TABLE IF NOT EXISTS log (id INTEGER PRIMARY KEY, row BLOB, crc INTEGER)"
            )
            while True:
                with database.read() as connection:
                    rows = connection.execute(_AFTER, {"position": _position(mirror)}).all()
                texts = [(row.id, json.dumps(row._asdict()).encode()) for row in rows]
                with mirror:
                    summed = [(row_id, text, zlib.crc32(text)) for row_id, text in texts]
                    mirror.executemany("INSERT INTO log VALUES (?, ?, ?)", summed)
                if len(rows) < _ROWS_AT_ONCE:
                    return

    def position(self) -> int:
        """Of its newest row that is sound."""
        with suppress(sqlite3.Error), self._opened() as mirror:
            newest = mirror.execute("SELECT row, crc FROM log ORDER BY id DESC")
            return next((row["id"] for row in map(_verified, newest) if row), 0)
        return 0

    def rows(self) -> dict[int, Row]:
        """By id: as many as can be read, less those that have been altered."""
        found = {}
        with suppress(sqlite3.Error), self._opened() as mirror:
            for row in filter(None, map(_verified, mirror.execute("SELECT row, crc FROM log"))):
                found[row["id"]] = row
        return found

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(f"{self.path.as_uri()}?mode=rw", uri=True)) as mirror:
            mirror.execute("PRAGMA synchronous=OFF")
            yield mirror


def _position(mirror: sqlite3.Connection) -> int:
    return mirror.execute("SELECT max(id) FROM log").fetchone()[0] or 0


def _verified(stored: tuple[Any, Any]) -> Row | None:
    text, crc = stored
    return json.loads(text) if isinstance(text, bytes) and zlib.crc32(text) == crc else None
