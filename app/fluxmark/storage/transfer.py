"""Every row of one database into another, between SQLite and PostgreSQL in either direction."""

import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, MetaData, func, select, text

from fluxmark.errors import DatabaseDamaged
from fluxmark.storage import schema
from fluxmark.storage.database import Database
from fluxmark.storage.migration import create_tables, revision_of

_ROWS_AT_ONCE = 5000


def copy_to_sqlite(database: Database, target: Path, derived: bool = True) -> None:
    """A new file, checked. Without `derived`, it may lack what can be worked out again."""
    target.touch(mode=0o600)
    with database.read() as reading:
        if (revision := revision_of(reading)) is None:
            raise DatabaseDamaged("it is empty")
        if database.is_sqlite:
            with closing(sqlite3.connect(target)) as copy:
                reading.connection.backup(copy)
        else:
            # At the source's own revision, since a migration backs up first.
            with closing(Database(target, journal=False)) as saved, saved.write() as writing:
                create_tables(writing, revision)
                copy_rows(tables_of(writing), reading, writing, () if derived else schema.DERIVED)
    with closing(Database(target, journal=False)) as saved:
        saved.verify()


def read_everything(database: Database) -> None:
    database.verify()
    with database.read() as connection:
        if revision_of(connection) is None:
            raise DatabaseDamaged("it is empty")
        for table in tables_of(connection).sorted_tables:
            rows = connection.execute(
                select(table).limit(1 if table.name in schema.DERIVED else None)
            )
            for _ in rows.partitions(5000):
                pass


def tables_of(connection: Connection) -> MetaData:
    if revision_of(connection) == schema.REVISION:
        return schema.metadata
    tables = MetaData()
    tables.reflect(connection, only=lambda name, _: name != "alembic_version")
    return tables


def replace_rows(
    source: Database, target: Database, first: Callable[[Connection], Callable[[], None] | None]
) -> None:
    """In one transaction, which a running server sees all at once.

    `first` is called once nobody else can write. What it returns is called before the commit.
    """
    with source.read() as reading, target.write() as writing:
        last = first(writing)
        drop_tables(writing)
        create_tables(writing)
        copy_rows(schema.metadata, reading, writing)
        if last:
            last()


def drop_tables(connection: Connection) -> None:
    schema.metadata.drop_all(connection)
    connection.exec_driver_sql("DROP TABLE IF EXISTS alembic_version")


def copy_rows(
    tables: MetaData, reading: Connection, writing: Connection, left_out: Collection[str] = ()
) -> None:
    for table in tables.sorted_tables:
        if table.name in left_out:
            continue
        stored = [column for column in table.c if column.computed is None]
        rows = reading.execute(select(*stored).order_by(*table.primary_key)).mappings()
        for batch in rows.partitions(_ROWS_AT_ONCE):
            writing.execute(table.insert(), [dict(row) for row in batch])
    used = _highest_ids_used(reading)
    highest = {
        name: max(used.get(name, 0), writing.scalar(select(func.max(table.c.id))) or 0)
        for name, table in tables.tables.items()
        if "id" in table.c
    }
    reserve_ids(writing, highest)


def _highest_ids_used(connection: Connection) -> dict[str, int]:
    """Also by rows that are gone. The log names them still, so they must never be given again."""
    if connection.dialect.name != "sqlite":
        query = (
            "SELECT sequencename, last_value FROM pg_sequences WHERE schemaname = current_schema"
        )
        return {name.removesuffix("_id_seq"): n or 0 for name, n in connection.execute(text(query))}
    if not _has_sequences(connection):
        return {}
    return dict(connection.execute(text("SELECT name, seq FROM sqlite_sequence")).all())


def reserve_ids(connection: Connection, highest: Mapping[str, int]) -> None:
    """By table: new rows get ids above these."""
    used = _highest_ids_used(connection)
    for name, number in highest.items():
        if number <= used.get(name, 0):
            continue
        if connection.dialect.name != "sqlite":
            connection.execute(select(func.setval(func.pg_get_serial_sequence(name, "id"), number)))
        elif name in schema.NEVER_REUSING_IDS and _has_sequences(connection):
            given = {"name": name, "number": number}
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), given)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :number)"), given)


def _has_sequences(connection: Connection) -> bool:
    return bool(
        connection.scalar(text("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'"))
    )
