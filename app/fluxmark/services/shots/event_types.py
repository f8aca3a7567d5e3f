"""A workspace's event types: those that are installed, and its users' own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count, cycle

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, Conflict
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.vocabulary import Vocabulary, installed
from fluxmark.science.shots.teaching.declaration import taught_detector, taught_types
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
        return cls(*looks, kind.instant, kind.needs, not is_own(kind), summaries)


def vocabulary(connection: Connection) -> Vocabulary:
    rows = own_rows(connection)
    own = map(_own_type, rows, count(1), cycle(_OWN_COLOURS))
    live = (kind for kind, row in zip(own, rows, strict=True) if not row.retired)
    types = Vocabulary([*installed(), *live])
    retired = {
        former: row.name
        for row in rows
        if row.retired and not row.merged_into
        for former in (row.name, *row.aliases)
    }
    for row in rows:
        if row.merged_into in retired and not types.get(row.merged_into):
            retired |= dict.fromkeys((row.name, *row.aliases), retired[row.merged_into])
        elif row.merged_into and (target := types.get(row.merged_into)):
            merged = replace(target, aliases=(*target.aliases, row.name, *row.aliases))
            types = Vocabulary(merged if kind is target else kind for kind in types)
    return Vocabulary(types, retired)


def own_rows(connection: Connection) -> Sequence[Record]:
    """Retired and merged ones too, which keeps the keys and colours of the others as they were."""
    return connection.execute(_OWN).all()


def is_own(kind: EventType) -> bool:
    declared = installed().get(kind.name)
    return declared is None or declared.detector is not kind.detector


def _own_type(row: Record, number: int, colour: str) -> EventType:
    key, detector = str(number) if number < 10 else None, taught_detector(row.name, row.instant)
    aliases = tuple(row.aliases)
    return EventType(
        row.name, row.name, colour, key, row.instant, detector=detector, aliases=aliases
    )


def checked_event_name(name: str) -> str:
    name = checked_name(name)
    if len(name) > LONGEST_EVENT_NAME or "," in name or name.casefold() in _RESERVED:
        raise BadInput(
            f"An event's name has at most {LONGEST_EVENT_NAME} characters and no comma, and is "
            f"none of: {', '.join(sorted(_RESERVED))}"
        )
    return name


def row_named(connection: Connection, name: str) -> Record | None:
    """By its present or a former name, in any case."""
    wanted = name.strip().casefold()
    rows = (row for row in own_rows(connection) if not row.merged_into)
    return next((r for r in rows if wanted in map(str.casefold, (r.name, *r.aliases))), None)


def insert_event_type(connection: Connection, name: str, instant: bool = False) -> str:
    name = checked_event_name(name)
    if known := vocabulary(connection).get(name):
        raise Conflict(f"The event type “{known.name}” exists already")
    if retired := row_named(connection, name):
        raise Conflict(f"The event type “{retired.name}” is retired. Restore it to use it again.")
    insert(connection, event_types, name=name, instant=instant, aliases=[], retired=False)
    return name


def adopt_types_of(workspace: Workspace, trained: ModelSet) -> None:
    """Adds the taught types that the workspace lacks, and refuses those that clash with its own."""
    taught = {kind.name: kind for kind in taught_types(trained.models)}
    with workspace.database.write() as connection:
        types = vocabulary(connection)
        for event in trained.models:
            here, theirs = types.get(event), taught.get(event)
            if here is None and theirs and not row_named(connection, event):
                insert_event_type(connection, event, theirs.instant)
            elif here and here.name == event and is_own(here) != bool(theirs):
                raise Conflict(f"This model's “{event}” is not the type of that name here.")


def list_event_types(workspace: Workspace) -> list[EventTypeFacts]:
    with workspace.database.read() as connection:
        return [EventTypeFacts.of(kind) for kind in vocabulary(connection)]


def add_event_type(workspace: Workspace, name: str, instant: bool = False) -> EventTypeFacts:
    with workspace.database.write() as connection:
        name = insert_event_type(connection, name, instant)
        return EventTypeFacts.of(vocabulary(connection)[name])
