"""The append-only log of labels, for orbits and shots alike.

A row labels an extent of a subject, and may supersede one earlier row. The rows that nothing
supersedes are the heads; the heads with a value are the labels in force.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import lru_cache
from operator import attrgetter
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, Result, bindparam, exists, func, select

from fluxmark.errors import Conflict, NotFound
from fluxmark.storage.database import Query, Shape, insert_rows, matching, now
from fluxmark.storage.schema import labels

Domain = Literal["orbits", "shots"]

MAIN_LANE = ""

# Sources. Only REVIEW says that someone looked at this very item.
REVIEW = "review"
SPREAD = "spread"  # given along with another length of the same orbit
ADOPTED = "adopted"  # a model's interval, taken over unchanged
IMPORT = "import"
SIMULATED = "simulated"
SECOND_OPINION = "second_opinion"
UNDO = "undo"


@dataclass(frozen=True, kw_only=True)
class Entry:
    """A row that is yet to be written."""

    domain: str
    subject_id: int
    lane: str = MAIN_LANE
    points: int | None = None
    start: float | None = None
    end: float | None = None
    value: str | None
    author: str
    source: str
    note: str = ""
    supersedes: int | None = None
    restores: int | None = None
    adopted_from: str | None = None
    coverage: dict[str, Any] | None = None  # by event type, a list of [start, end]
    time: str | None = None  # by default, now; an imported label keeps its own


@dataclass(frozen=True, kw_only=True)
class LogRow(Entry):
    id: int
    action: str
    time: str = field()


@dataclass(frozen=True, kw_only=True)
class Head(Entry):
    """The end of a chain. After an undo it has the author, source and time of what came back."""

    id: int
    origin: int
    time: str = field()


_PLAIN = tuple(each.name for each in fields(Entry) if each.name not in ("coverage", "time"))
_plain = attrgetter(*_PLAIN)


def append(connection: Connection, action: str, entries: Sequence[Entry]) -> list[LogRow]:
    if not entries:
        return []
    time = now()
    rows = [
        (
            *_plain(each),
            None if each.coverage is None else json.dumps(each.coverage),
            each.time or time,
            action,
        )
        for each in entries
    ]
    insert_rows(connection, labels, (*_PLAIN, "coverage", "time", "action"), rows)
    return of_action(connection, action)


def of_action(connection: Connection, action: str) -> list[LogRow]:
    rows = connection.execute(matching(labels, "action"), {"action": action})
    return sorted(_as(LogRow, rows), key=lambda row: row.id)


def _as(shape: type[Shape], rows: Result[Any]) -> list[Shape]:
    """Quicker than `shaped`, for the 100,000 rows that one shot may have."""
    names = tuple(rows.keys())
    return [shape(**dict(zip(names, row, strict=True))) for row in rows.all()]


def position(connection: Connection) -> int:
    return connection.scalar(select(func.max(labels.c.id))) or 0


def history(domain: str, subject_id: int) -> Query:
    mine = (labels.c.domain == domain) & (labels.c.subject_id == subject_id)
    return select(labels).where(mine).order_by(labels.c.id.desc())


_later, _origin = labels.alias("later"), labels.alias("origin")
_WITH_ORIGIN = select(
    *labels.c["id", "domain", "subject_id", "lane", "points", "start", "end", "value"],
    *_origin.c["author", "source", "note", "time", "adopted_from", "coverage"],
    _origin.c.id.label("origin"),
).join_from(labels, _origin, _origin.c.id == func.coalesce(labels.c.restores, labels.c.id))


def heads_query(domain: str, until: int | None = None) -> Query:
    """The heads now, or as they stood at the log position `until`."""
    query = _WITH_ORIGIN.where(labels.c.domain == domain)
    superseded = exists().where(_later.c.supersedes == labels.c.id)
    if until is None:
        return query.where(~superseded)
    return query.where(labels.c.id <= until, ~superseded.where(_later.c.id <= until))


def heads(connection: Connection, query: Query) -> list[Head]:
    return _as(Head, connection.execute(query.order_by(labels.c.id)))


def heads_of(
    connection: Connection,
    domain: str,
    subject_id: int,
    lane: str,
    until: int | None = None,
    near: tuple[float, float] | None = None,
) -> list[Head]:
    """`near` leaves out the point events that are not between these two times."""
    given = {
        "subject": subject_id,
        "lane": lane,
        "first": near and near[0],
        "last": near and near[1],
    }
    return _as(Head, connection.execute(_lane_query(domain, until, near is not None), given))


@lru_cache(maxsize=8)
def _lane_query(domain: str, until: int | None, is_near: bool) -> Query:
    mine = labels.c.subject_id == bindparam("subject"), labels.c.lane == bindparam("lane")
    query = heads_query(domain, until).where(*mine).order_by(labels.c.id)
    start = labels.c.start
    near = start.between(bindparam("first"), bindparam("last"))
    return query.where(start.is_(None) | (start < labels.c.end) | near) if is_near else query


def second_opinions(domain: str) -> Query:
    return heads_query(domain).where(labels.c.lane > MAIN_LANE, labels.c.value.is_not(None))


def rows_where(connection: Connection, *conditions: ColumnElement[bool]) -> list[LogRow]:
    return _as(LogRow, connection.execute(select(labels).where(*conditions).order_by(labels.c.id)))


def newest_rows(connection: Connection, domain: str) -> list[LogRow]:
    """The heads as they were written, where `heads` gives what an undo brought back."""
    superseded = exists().where(_later.c.supersedes == labels.c.id)
    return rows_where(connection, labels.c.domain == domain, ~superseded)


def reversal(connection: Connection, undone: Sequence[LogRow], author: str) -> list[Entry]:
    """The entries that undo one decision, provided that all of it is still what is in force."""
    if not undone:
        raise NotFound("There is no such decision to undo")
    decided = labels.alias()
    subjects, replaced = (
        select(column).where(decided.c.action == undone[0].action)
        for column in (decided.c.subject_id, decided.c.supersedes)
    )
    related = rows_where(
        connection,
        labels.c.domain == undone[0].domain,
        labels.c.subject_id.in_(subjects),
        (labels.c.id >= undone[0].id) | labels.c.id.in_(replaced),
    )
    by_id = {row.id: row for row in related}
    successors = {row.supersedes: row for row in related}

    def head_of(row: LogRow) -> LogRow:
        while row.id in successors:
            row = successors[row.id]
        return row

    return [_reverse(row, by_id.get(row.supersedes or 0), head_of(row), author) for row in undone]


def _reverse(row: LogRow, before: LogRow | None, head: LogRow, author: str) -> Entry:
    # A later decision that was itself undone is no obstacle: that is how undo goes several deep.
    if (head.restores or head.id) != (row.restores or row.id):
        raise Conflict(
            f"{head.author} has changed this label since, so it cannot be undone",
            current=asdict(head),
        )
    extent = before or row
    return Entry(
        domain=row.domain,
        subject_id=row.subject_id,
        lane=row.lane,
        points=extent.points,
        start=extent.start,
        end=extent.end,
        value=before.value if before else None,
        author=author,
        source=UNDO,
        supersedes=head.id,
        restores=(before.restores or before.id) if before else None,
    )


def never_undone(chain: Sequence[LogRow]) -> list[LogRow]:
    """Of rows that each supersede the one before, the decisions that nobody has taken back."""
    by_id = {row.id: row for row in chain}
    standing: list[LogRow] = []
    for row in chain:
        restored = by_id.get(row.restores or 0)
        if row.source != UNDO:
            standing.append(row)
        elif restored is None or restored.source == UNDO:  # back to no label at all
            standing.clear()
        elif restored in standing:
            del standing[standing.index(restored) + 1 :]
        else:  # an undo was undone
            standing.append(restored)
    return standing
