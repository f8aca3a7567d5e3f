"""The events that an interval may be labelled with."""

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, Conflict
from fluxmark.science.shots.shot import EVENTS
from fluxmark.services.names import checked_name
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import insert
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


def known_events(connection: Connection) -> list[str]:
    return [*EVENTS, *connection.scalars(select(event_types.c.name).order_by(event_types.c.id))]


def spelled_as_known(known: list[str], name: str) -> str:
    for event in known:
        if event.casefold() == name.strip().casefold():
            return event
    raise BadInput(f"“{name}” is no known event; use {', '.join(known)}, or add it as a new type")


def insert_event_type(connection: Connection, name: str) -> str:
    name = checked_name(name)
    if len(name) > LONGEST_EVENT_NAME or "," in name or name.casefold() in _RESERVED:
        raise BadInput(
            f"An event's name has at most {LONGEST_EVENT_NAME} characters and no comma, and is "
            f"none of: {', '.join(sorted(_RESERVED))}"
        )
    if name.casefold() in map(str.casefold, known_events(connection)):
        raise Conflict(f"The event type “{name}” exists already")
    insert(connection, event_types, name=name, label_position=label_log.position(connection))
    return name


def list_event_types(workspace: Workspace) -> list[str]:
    with workspace.database.read() as connection:
        return known_events(connection)


def add_event_type(workspace: Workspace, name: str) -> str:
    with workspace.database.write() as connection:
        return insert_event_type(connection, name)
