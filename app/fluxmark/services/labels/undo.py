"""Undo, for both domains."""

from collections.abc import Sequence

from sqlalchemy import Connection

from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.orbits import reviews as orbit_labelling
from fluxmark.services.shots import reviews as shot_labelling
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.label_log import Entry, LogRow


def undo(workspace: Workspace, person: Person, undone: str, action: str | None = None) -> Decision:
    """A new decision that brings back what was in force before the decision `undone`."""

    def draft(connection: Connection) -> list[Entry]:
        events = label_log.of_action(connection, undone)
        if any(event.author != person.name for event in events):
            person.require("owner")
        return label_log.reversal(connection, events, person.name)

    def follow(connection: Connection, events: Sequence[LogRow]) -> None:
        if events[0].domain == "orbits":
            orbit_labelling.copy_labels(connection, events)
        else:
            shot_labelling.copy_labels(workspace, connection, events)

    return decide(workspace, person, action, draft, follow)
