"""What the exports of orbits and of shots share."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sqlalchemy import Table, select

from fluxmark.services.datasets import in_use
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Query, Record
from fluxmark.storage.schema import datasets, labels

Columns = dict[str, Any]
Batches = Iterator[Columns]  # a table, a few rows at a time; even an empty one has a batch
Row = Mapping[Any, Any]

ROWS_PER_BATCH = 500

HISTORY = labels.c[
    "author", "source", "time", "note", "lane", "id", "action", "supersedes", "restores"
]


@dataclass(frozen=True)
class Selection:
    workspace: Workspace
    dataset_id: int | None = None
    until: int | None = None  # a position in the label log; for labels only

    def rows(self, query: Query) -> Sequence[Record]:
        with self.workspace.database.read() as connection:
            return connection.execute(query).all()

    def log_rows(self, query: Query) -> Iterator[Row]:
        """Those that the log held at the start, in its order. No read holds up a label for long."""
        with self.workspace.database.read() as connection:
            last = label_log.position(connection)
        in_order = query.where(labels.c.id <= last).order_by(labels.c.id).limit(ROWS_PER_BATCH)
        after = 0
        while rows := self.rows(in_order.where(labels.c.id > after)):
            yield from (row._mapping for row in rows)
            after = rows[-1].id

    def members(self, table: Table) -> Sequence[Record]:
        """The plots or the shots, each with the name of its `dataset`."""
        listing = select(table, datasets.c.name.label("dataset")).join(datasets)
        return self.rows(listing.where(in_use(table, self.dataset_id)).order_by(table.c.id))


@dataclass(frozen=True)
class Export:
    description: str
    build: Callable[[Selection], Batches]
    # Formats of its own, beside those of every table.
    writers: Mapping[str, Callable[[Selection], Iterable[bytes]]] = field(default_factory=dict)

    @property
    def formats(self) -> tuple[str, ...]:
        return "csv", "parquet", *self.writers


def as_columns(rows: Sequence[Row], names: Iterable[str]) -> Columns:
    return {name: [row.get(name) for row in rows] for name in names}


def in_batches(rows: Iterable[Row], names: Sequence[str]) -> Batches:
    remaining = iter(rows)
    yield as_columns(list(islice(remaining, ROWS_PER_BATCH)), names)
    while batch := list(islice(remaining, ROWS_PER_BATCH)):
        yield as_columns(batch, names)
