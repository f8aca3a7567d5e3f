"""Undo, for both domains."""

from collections.abc import Sequence

from sqlalchemy import Connection

from fluxmark.services.domains import domain_named
from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.label_log import Entry, LogRow


def undo(workspace: Workspace, person: Person, undone: str, action: str | None = None) -> Decision:
    """A new decision that brings back what was in force before the decision `undone`."""

    def draft(connection: Connection) -> list[Entry]:
        rows = label_log.of_action(connection, undone)
        if any(row.author != person.name for row in rows):
            person.require("owner")
        return label_log.reversal(connection, rows, person.name)

    def follow(connection: Connection, rows: Sequence[LogRow]) -> None:
        domain_named(rows[0].domain).copy_labels(workspace, connection, rows)

    return decide(workspace, person, action, draft, follow)
