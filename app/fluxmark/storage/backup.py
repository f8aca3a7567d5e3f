"""A workspace as one zip file: an SQLite database and the stored files, from either engine."""

import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from shutil import copyfileobj

from sqlalchemy import Connection, MetaData, exc, func, select

from fluxmark.errors import BadInput
from fluxmark.storage import schema
from fluxmark.storage.database import Database
from fluxmark.storage.files import FileStore, written_whole
from fluxmark.storage.migration import apply_migrations, migrate, revision_of

_DATABASE = "fluxmark.db"
_FILES = "files/"
_MANIFEST = "files.txt"
_ROWS_AT_ONCE = 5000

Track = Callable[[list[str]], Iterable[str]]


def back_up(database: Database, files: FileStore, target: Path, track: Track = iter) -> None:
    """Safe while others write: files never change, and each is stored before the row naming it."""
    with (
        written_whole(target) as output,
        zipfile.ZipFile(output, "w") as archive,
        tempfile.TemporaryDirectory(dir=target.parent) as scratch,
    ):
        copy = Path(scratch) / _DATABASE
        _copy_to_sqlite(database, copy)
        archive.write(copy, _DATABASE, zipfile.ZIP_DEFLATED)
        names = files.names()
        archive.writestr(_MANIFEST, "\n".join(names))
        for name in track(names):
            archive.write(files.path(name), _FILES + name)


def restore(
    source: Path, database: Database, files: FileStore, first: Callable[[], object], track: Track
) -> None:
    """Replace every row in one transaction, which a running server sees all at once.

    `first` is called once nobody else can write, and before anything is replaced.
    """
    with tempfile.TemporaryDirectory(dir=files.folder.parent) as scratch:
        copy = Path(scratch) / _DATABASE
        with closing(Database(copy)) as saved:
            try:
                _unpack(source, copy, files, track)
                migrate(saved)
            except (zipfile.BadZipFile, zlib.error, KeyError, exc.DatabaseError) as error:
                raise BadInput(f"{source.name} is damaged, or is no Fluxmark backup") from error
            with saved.read() as reading, database.write() as writing:
                first()
                present = writing.execute(select(*schema.reviewers.c[1:])).mappings().all()
                schema.metadata.drop_all(writing)
                writing.exec_driver_sql("DROP TABLE alembic_version")
                apply_migrations(writing, schema.REVISION)
                _copy_rows(schema.metadata, reading, writing)
                if not database.is_sqlite:
                    _continue_sequences(writing)
                for reviewer in present:  # or a token revoked since would work again
                    writing.execute(schema.reviewers.delete().filter_by(name=reviewer["name"]))
                    writing.execute(schema.reviewers.insert(), dict(reviewer))


def _unpack(source: Path, database_file: Path, files: FileStore, track: Track) -> None:
    with zipfile.ZipFile(source) as archive:
        with archive.open(_DATABASE) as packed, database_file.open("wb") as unpacked:
            copyfileobj(packed, unpacked)
        for name in track(archive.read(_MANIFEST).decode().split()):
            if files.put(archive.read(_FILES + name)) != name:
                raise zipfile.BadZipFile(name)


def _copy_to_sqlite(database: Database, target: Path) -> None:
    with database.read() as reading:
        revision = revision_of(reading)
        if database.is_sqlite:
            with closing(sqlite3.connect(target)) as copy:
                reading.connection.backup(copy)
            return
        assert revision is not None
        # The schema is rebuilt at the source's own revision, since migrations back up first.
        with closing(Database(target)) as saved, saved.write() as writing:
            apply_migrations(writing, revision)
            tables = MetaData()
            tables.reflect(writing, only=lambda name, _: name != "alembic_version")
            _copy_rows(tables, reading, writing)


def _copy_rows(tables: MetaData, reading: Connection, writing: Connection) -> None:
    for table in tables.sorted_tables:
        stored = [column for column in table.c if column.computed is None]
        rows = reading.execute(select(*stored).order_by(*table.primary_key)).mappings()
        for batch in rows.partitions(_ROWS_AT_ONCE):
            writing.execute(table.insert(), [dict(row) for row in batch])


def _continue_sequences(connection: Connection) -> None:
    for table in schema.metadata.sorted_tables:
        if "id" in table.c:
            sequence = func.pg_get_serial_sequence(table.name, "id")
            connection.execute(select(func.setval(sequence, func.max(table.c.id))))
