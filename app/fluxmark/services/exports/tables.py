"""What the exports of orbits and of shots share."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Table, select

from fluxmark.services.datasets import in_use
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Query, Record
from fluxmark.storage.schema import datasets, labels

Columns = dict[str, Any]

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

    def columns(self, query: Query) -> Columns:
        return as_columns([row._mapping for row in self.rows(query)], query.selected_columns.keys())

    def members(self, table: Table) -> Sequence[Record]:
        """The plots or the shots, each with the name of its `dataset`."""
        listing = select(table, datasets.c.name.label("dataset")).join(datasets)
        return self.rows(listing.where(in_use(table, self.dataset_id)).order_by(table.c.id))


@dataclass(frozen=True)
class Export:
    description: str
    build: Callable[[Selection], Columns]
    # Formats of its own, beside those of every table.
    writers: Mapping[str, Callable[[Selection], bytes]] = field(default_factory=dict)

    @property
    def formats(self) -> tuple[str, ...]:
        return "csv", "parquet", *self.writers


def as_columns(rows: Sequence[Mapping[Any, Any]], names: Iterable[str]) -> Columns:
    return {name: [row.get(name) for row in rows] for name in names}
