"""The one shape of every list."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import Connection

from fluxmark.storage.database import Query, Record, count

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    total: int
    limit: int
    offset: int


@dataclass(frozen=True)
class Window:
    limit: int = 100
    offset: int = 0

    def rows(self, connection: Connection, query: Query) -> Sequence[Record]:
        return connection.execute(query.limit(self.limit).offset(self.offset)).all()

    def page(self, items: Sequence[Item], total: int) -> Page[Item]:
        return Page(list(items), total, self.limit, self.offset)

    def of_query(
        self, connection: Connection, query: Query, build: Callable[[Record], Item]
    ) -> Page[Item]:
        items = [build(row) for row in self.rows(connection, query)]
        return self.page(items, count(connection, query))

    def of_list(self, items: Sequence[Item]) -> Page[Item]:
        return self.page(items[self.offset : self.offset + self.limit], len(items))


EVERYTHING = Window(limit=2**31 - 1)
