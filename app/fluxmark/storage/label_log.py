"""The append-only log of labels, for orbits and shots alike.

An event labels an extent of a subject, and may supersede one earlier event. The events that
nothing supersedes are the heads; the heads with a value are the labels in force.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import Literal

from sqlalchemy import Connection, bindparam, exists, func, select

from fluxmark.errors import Conflict, NotFound
from fluxmark.storage.database import Query, find, matching, now, shaped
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
    """An event that is yet to be written."""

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


@dataclass(frozen=True, kw_only=True)
class LogRow(Entry):
    id: int
    action: str
    time: str


@dataclass(frozen=True, kw_only=True)
class Head(Entry):
    """The end of a chain. After an undo it has the author, source and time of what came back."""

    id: int
    origin: int
    time: str


def append(connection: Connection, action: str, entries: Sequence[Entry]) -> list[LogRow]:
    if not entries:
        return []
    stamp = {"action": action, "time": now()}
    connection.execute(labels.insert(), [vars(entry) | stamp for entry in entries])
    return of_action(connection, action)


def of_action(connection: Connection, action: str) -> list[LogRow]:
    rows = connection.execute(matching(labels, "action"), {"action": action})
    return sorted((shaped(LogRow, row) for row in rows), key=lambda event: event.id)


def position(connection: Connection) -> int:
    return connection.scalar(select(func.max(labels.c.id))) or 0


def history(domain: str, subject_id: int) -> Query:
    mine = (labels.c.domain == domain) & (labels.c.subject_id == subject_id)
    return select(labels).where(mine).order_by(labels.c.id.desc())


_later, _origin = labels.alias("later"), labels.alias("origin")
_WITH_ORIGIN = select(
    *labels.c["id", "domain", "subject_id", "lane", "points", "start", "end", "value"],
    *_origin.c["author", "source", "note", "time"],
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
    return [shaped(Head, row) for row in connection.execute(query.order_by(labels.c.id))]


def heads_of(
    connection: Connection, domain: str, subject_id: int, lane: str, until: int | None = None
) -> list[Head]:
    rows = connection.execute(_lane_query(domain, until), {"subject": subject_id, "lane": lane})
    return [shaped(Head, row) for row in rows]


@lru_cache(maxsize=8)
def _lane_query(domain: str, until: int | None) -> Query:
    mine = labels.c.subject_id == bindparam("subject"), labels.c.lane == bindparam("lane")
    return heads_query(domain, until).where(*mine).order_by(labels.c.id)


def second_opinions(domain: str) -> Query:
    return heads_query(domain).where(labels.c.lane > MAIN_LANE, labels.c.value.is_not(None))


def reversal(connection: Connection, events: Sequence[LogRow], author: str) -> list[Entry]:
    """The entries that undo `events`, provided that each of them is still what is in force."""
    if not events:
        raise NotFound("There is no such decision to undo")
    return [_reverse(connection, event, author) for event in events]


def _reverse(connection: Connection, event: LogRow, author: str) -> Entry:
    head = event
    while later := _event(connection, supersedes=head.id):
        head = later
    # A later decision that was itself undone is no obstacle: that is how undo goes several deep.
    if (head.restores or head.id) != (event.restores or event.id):
        raise Conflict(
            f"{head.author} has changed this label since, so it cannot be undone",
            current=asdict(head),
        )
    before = _event(connection, id=event.supersedes) if event.supersedes else None
    extent = before or event
    return Entry(
        domain=event.domain,
        subject_id=event.subject_id,
        lane=event.lane,
        points=extent.points,
        start=extent.start,
        end=extent.end,
        value=before.value if before else None,
        author=author,
        source=UNDO,
        supersedes=head.id,
        restores=(before.restores or before.id) if before else None,
    )


def _event(connection: Connection, **equal: int) -> LogRow | None:
    row = find(connection, labels, **equal)
    return shaped(LogRow, row) if row else None
