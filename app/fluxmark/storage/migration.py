"""Bring a database to this release's schema, atomically."""

import re
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from fluxmark.errors import Conflict, DatabaseDamaged
from fluxmark.settings import ASSETS
from fluxmark.storage.database import Database, translated_errors
from fluxmark.storage.schema import REVISION, metadata

SCRIPTS: Path = ASSETS / "migrations"

_SQLITE_GUARD = [
    f"CREATE TRIGGER IF NOT EXISTS labels_no_{change} BEFORE {change} ON labels "
    "BEGIN SELECT RAISE(ABORT, 'the label log is append-only'); END"
    for change in ("update", "delete")
]
_POSTGRES_GUARD = [
    "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
    "AS $$ BEGIN RAISE EXCEPTION 'the label log is append-only'; END $$",
    "CREATE OR REPLACE TRIGGER labels_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON labels "
    "EXECUTE FUNCTION refuse_change()",
]


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if not re.fullmatch("[0-9]{4}", str(revision)):
        raise DatabaseDamaged("it does not say which format it has")
    return str(revision)


def migrate(database: Database, back_up: Callable[[str], object] = lambda revision: None) -> None:
    """`back_up` is called with the old revision before a populated database is changed."""
    with database.read() as connection:
        revision = revision_of(connection)
    if revision == REVISION:
        return
    if revision is None:
        with database.write() as connection:
            if revision_of(connection) is None:  # or another process was quicker
                create_tables(connection)
        return
    if revision > REVISION:
        raise Conflict(
            f"This data was written by a newer Fluxmark (format {revision}; this release "
            f"reads up to {REVISION}). Upgrade Fluxmark to open it."
        )
    back_up(revision)
    with translated_errors(), database.engine.connect() as connection:
        if database.is_sqlite:
            # Alembic rebuilds a table to alter it, which foreign keys would refuse or cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        connection.detach()
        database.begin_writing(connection)
        apply_migrations(connection, REVISION)
        if database.is_sqlite and connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise Conflict("The migration would break links between rows; nothing was changed")
        connection.commit()


def create_tables(connection: Connection, revision: str | None = None) -> None:
    """In an empty database. The present format is made directly, which is many times quicker."""
    if revision not in (None, REVISION):
        return apply_migrations(connection, str(revision))
    metadata.create_all(connection)
    connection.exec_driver_sql("CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY)")
    connection.execute(text("INSERT INTO alembic_version VALUES (:it)"), {"it": REVISION})
    return _guard_labels(connection)


def apply_migrations(connection: Connection, revision: str) -> None:
    from alembic import command  # slow to import, and needed once per release
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
    command.upgrade(config, revision)
    _guard_labels(connection)  # after every migration, because rebuilding a table drops triggers


def lift_guard(connection: Connection) -> None:
    """Only for a scratch copy in SQLite."""
    for change in ("update", "delete"):
        connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS labels_no_{change}")


def _guard_labels(connection: Connection) -> None:
    for statement in _SQLITE_GUARD if connection.dialect.name == "sqlite" else _POSTGRES_GUARD:
        connection.exec_driver_sql(statement)
