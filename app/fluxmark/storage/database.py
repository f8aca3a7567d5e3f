"""Transactions on SQLite or PostgreSQL, and the small queries that every table shares."""

import dataclasses
import json
import re
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    URL,
    Connection,
    Row,
    Select,
    Table,
    Update,
    bindparam,
    create_engine,
    event,
    exc,
    func,
    select,
)
from sqlalchemy.engine import make_url

from fluxmark.errors import BadInput, DatabaseDamaged, NotFound, Unavailable
from fluxmark.storage.schema import MOSTLY_DERIVED, UNCOPIED

Record = Row[*tuple[Any, ...]]
Query = Select[*tuple[Any, ...]]
Rows = Sequence[tuple[Any, ...]]
Part = TypeVar("Part")
Shape = TypeVar("Shape")

CHANGED = "changed"  # in a connection's `info`

_DAMAGE = re.compile(
    "malformed|not a database|unsupported file format|no such (table|column)|Could not decode"
    r"|^(relation|column) .* does not exist|invalid page"
)
_WRITERS_LOCK = 0x464C5558  # any number that no other program on the database uses
_BUSY_SECONDS = 60
_USUAL_CACHE_KB, _LARGE_CACHE_KB = 2000, 32_000
_LONGEST_TURN_SECONDS = 0.25
_SQLITE_PRAGMAS = (
    "journal_size_limit=4000000",
    "synchronous=FULL",
    "foreign_keys=ON",
)


class Database:
    """Writes take turns, so ids in the label log are in the order of their commits."""

    def __init__(self, url: str | Path, journal: bool = True) -> None:
        """Without `journal`, SQLite leaves no second file and risks a crash: for scratch copies."""
        self.is_sqlite = isinstance(url, Path) or url.startswith("sqlite")
        address = _address(url)
        try:
            self.engine = create_engine(
                address,
                pool_size=8,
                max_overflow=40,
                pool_pre_ping=not self.is_sqlite,
                hide_parameters=True,
                json_deserializer=_stored_json,
                connect_args={"timeout": _BUSY_SECONDS} if self.is_sqlite else {},
            )
        except ImportError as error:
            raise BadInput('PostgreSQL needs the extra: pip install ".[postgres]"') from error
        self.file = Path(address.database) if self.is_sqlite and address.database else None
        if self.is_sqlite:
            event.listen(self.engine, "connect", partial(_configure_sqlite, journal))
        event.listen(self.engine, "after_execute", _note_change)
        # Called after a write to anything but the labels and what is derived.
        self.on_change: Callable[[], None] = lambda: None
        # SQLite's own waiting is by polling, which starves some writers of a busy server.
        self._turn = threading.Lock()
        self._waiting: set[int] = set()  # the threads that want their turn

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view."""
        with translated_errors(), self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All or nothing, and on the disk when the block ends."""
        with self._in_turn(), translated_errors(), self.engine.begin() as connection:
            self.begin_writing(connection)
            connection.info.pop(CHANGED, None)
            yield connection
            has_changed = connection.info.pop(CHANGED, False)
        if has_changed:
            self.on_change()

    def write_each(self, parts: Iterable[Part], write: Callable[[Connection, Part], None]) -> None:
        """Long work whose parts need not be saved together. A reviewer's label waits for one part.

        Writers in other processes cannot be seen, so they wait a quarter of a second at most.
        """
        left = deque(parts)
        while left:
            with self.write() as connection, self._with_large_cache(connection):
                deadline = time.monotonic() + _LONGEST_TURN_SECONDS
                write(connection, left.popleft())
                while left and not self._waiting and time.monotonic() < deadline:
                    write(connection, left.popleft())
            # The lock is not fair, so this thread would take it straight back.
            waiting = set(self._waiting)
            while left and waiting & self._waiting:
                time.sleep(0.001)

    @contextmanager
    def _with_large_cache(self, connection: Connection) -> Iterator[None]:
        """Pages that spill from SQLite's cache are written twice, and lock the readers out."""
        if self.is_sqlite:
            connection.exec_driver_sql(f"PRAGMA cache_size=-{_LARGE_CACHE_KB}")
        yield
        if self.is_sqlite:
            connection.exec_driver_sql(f"PRAGMA cache_size=-{_USUAL_CACHE_KB}")

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        self._waiting.add(thread := threading.get_ident())
        with self._turn:
            self._waiting.remove(thread)
            yield

    def verify(self) -> None:
        """PostgreSQL looks after its own pages."""
        if self.is_sqlite:
            with self.read() as connection:
                verdict = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
            if verdict != "ok":
                raise DatabaseDamaged(verdict.splitlines()[-1])

    def begin_writing(self, connection: Connection) -> None:
        if self.is_sqlite:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        else:
            connection.execute(select(func.pg_advisory_xact_lock(_WRITERS_LOCK)))

    def close(self) -> None:
        self.engine.dispose()


def _address(url: str | Path) -> URL:
    if isinstance(url, Path):
        return URL.create("sqlite", database=str(url))
    if not url.startswith(("sqlite:", "postgres")) or "://" not in url:
        raise BadInput("The database address must start with postgresql:// or sqlite://")
    address = make_url(url)
    return address if url.startswith("sqlite") else address.set(drivername="postgresql+psycopg")


def _stored_json(text: str | bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise DatabaseDamaged("a stored value cannot be read") from None


def _note_change(connection: Connection, statement: Any, *_: Any) -> None:
    if getattr(statement, "is_dml", False):
        _note_write(connection, statement.table.name, statement.is_update)


def _note_write(connection: Connection, table: str, is_update: bool) -> None:
    if not (table in UNCOPIED or (is_update and table in MOSTLY_DERIVED)):
        connection.info[CHANGED] = True


def _configure_sqlite(journal: bool, connection: Any, _: Any) -> None:
    connection.isolation_level = None  # the driver's own BEGIN skips reads and schema changes
    # Not WAL, which needs shared memory that clusters' network disks lack.
    connection.execute(f"PRAGMA journal_mode={'PERSIST' if journal else 'MEMORY'}")
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


@contextmanager
def translated_errors() -> Iterator[None]:
    try:
        yield
    except (exc.DataError, OverflowError, UnicodeEncodeError) as error:
        raise BadInput("A number is too large, or a text holds a forbidden character") from error
    except (exc.DBAPIError, sqlite3.Error) as error:
        original = getattr(error, "orig", error)
        cause = str(original).splitlines()[0]
        if _DAMAGE.search(cause):
            raise DatabaseDamaged(cause) from error
        if isinstance(error, exc.OperationalError | sqlite3.OperationalError):
            raise Unavailable(f"The database failed, and nothing was saved: {cause}") from error
        raise


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def insert(connection: Connection, table: Table, **values: Any) -> int:
    return connection.execute(table.insert().returning(table.c.id), values).scalar_one()


def update(connection: Connection, table: Table, row_id: int, **values: Any) -> None:
    connection.execute(_update_by_id(table), values | {"row": row_id})


@cache
def _update_by_id(table: Table) -> Update:
    return table.update().where(table.c.id == bindparam("row"))


def find(connection: Connection, table: Table, **equal: Any) -> Record | None:
    return connection.execute(matching(table, *equal), equal).first()


@cache
def matching(table: Table, *names: str) -> Query:
    """With a parameter for each name. Building a statement costs more than running it."""
    return select(table).where(*(table.c[name] == bindparam(name) for name in names))


def fetch(connection: Connection, table: Table, row_id: int) -> Record:
    if (row := find(connection, table, id=row_id)) is None:
        raise NotFound(f"There is no {table.name.removesuffix('s')} {row_id}")
    return row


def count(connection: Connection, query: Query) -> int:
    counted = select(func.count()).select_from(query.order_by(None).subquery())
    return connection.execute(counted).scalar_one()


def shaped(shape: type[Shape], row: Record, **more: Any) -> Shape:
    """The dataclass `shape`, filled from the columns that have its fields' names."""
    columns = row._mapping
    names = (field.name for field in dataclasses.fields(shape))  # type: ignore[arg-type]
    return shape(**{name: columns[name] for name in names if name in columns} | more)


def insert_rows(connection: Connection, table: Table, names: Sequence[str], rows: Rows) -> None:
    """Rows of plain numbers and text, in a third of the time that SQLAlchemy needs for many."""
    columns = ", ".join(f'"{table.c[name].name}"' for name in names)
    marks = ", ".join(_mark(connection) for _ in names)
    _execute_many(connection, f"INSERT INTO {table.name} ({columns}) VALUES ({marks})", rows)
    _note_write(connection, table.name, is_update=False)


def update_rows(connection: Connection, table: Table, names: Sequence[str], rows: Rows) -> None:
    """The same for changes. Each row ends with its id."""
    mark = _mark(connection)
    changes = ", ".join(f'"{table.c[name].name}" = {mark}' for name in names)
    _execute_many(connection, f"UPDATE {table.name} SET {changes} WHERE id = {mark}", rows)
    _note_write(connection, table.name, is_update=True)


def _mark(connection: Connection) -> str:
    return "?" if connection.dialect.paramstyle == "qmark" else "%s"


def _execute_many(connection: Connection, statement: str, rows: Rows) -> None:
    if rows:
        connection.exec_driver_sql(statement, rows)
