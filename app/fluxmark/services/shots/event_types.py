"""A workspace's event types: those that are installed, and its users' own."""

from dataclasses import dataclass
from itertools import count, cycle

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, Conflict
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.events.vocabulary import Vocabulary, installed
from fluxmark.services.names import checked_name
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, insert
from fluxmark.storage.schema import event_types

LONGEST_EVENT_NAME = 40
# They are words or columns of the exports.
_RESERVED = {
    "none",
    "cannot tell",
    "time",
    "shot",
    "dataset",
    "source",
    "state",
    "simulated",
    "model",
}
_OWN_COLOURS = ("#009e73", "#f0e442", "#d55e00", "#9a9ae0", "#a6761d", "#8fd1bd")
_OWN = select(event_types).order_by(event_types.c.id)


@dataclass(frozen=True)
class SummaryFacts:
    name: str
    words: str
    unit: str


@dataclass(frozen=True)
class EventTypeFacts:
    name: str
    words: str
    key: str | None
    colour: str
    instant: bool
    needs: tuple[str, ...]  # with none of these roles, it cannot be told
    built_in: bool  # declared by Fluxmark or a plugin, and not in this workspace
    summaries: list[SummaryFacts]

    @classmethod
    def of(cls, kind: EventType) -> "EventTypeFacts":
        summaries = [SummaryFacts(each.name, each.words, each.unit) for each in kind.summaries]
        looks = kind.name, kind.words, kind.key, kind.colour
        return cls(*looks, kind.instant, kind.needs, kind in installed().types, summaries)


def vocabulary(connection: Connection) -> Vocabulary:
    own = map(_own_type, connection.execute(_OWN), count(1), cycle(_OWN_COLOURS))
    return Vocabulary([*installed(), *own])


def _own_type(row: Record, number: int, colour: str) -> EventType:
    key = str(number) if number < 10 else None
    return EventType(row.name, row.name, colour, key, row.instant, aliases=tuple(row.aliases))


def insert_event_type(connection: Connection, name: str, instant: bool = False) -> str:
    name = checked_name(name)
    if len(name) > LONGEST_EVENT_NAME or "," in name or name.casefold() in _RESERVED:
        raise BadInput(
            f"An event's name has at most {LONGEST_EVENT_NAME} characters and no comma, and is "
            f"none of: {', '.join(sorted(_RESERVED))}"
        )
    if known := vocabulary(connection).get(name):
        raise Conflict(f"The event type “{known.name}” exists already")
    insert(connection, event_types, name=name, instant=instant, aliases=[])
    return name


def list_event_types(workspace: Workspace) -> list[EventTypeFacts]:
    with workspace.database.read() as connection:
        return [EventTypeFacts.of(kind) for kind in vocabulary(connection)]


def add_event_type(workspace: Workspace, name: str, instant: bool = False) -> EventTypeFacts:
    with workspace.database.write() as connection:
        name = insert_event_type(connection, name, instant)
        return EventTypeFacts.of(vocabulary(connection)[name])
