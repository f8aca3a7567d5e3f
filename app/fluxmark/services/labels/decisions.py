"""A decision is the log rows of one key press: written at most once, and undone as one."""

import uuid
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass

from sqlalchemy import Connection

from fluxmark.errors import Conflict
from fluxmark.services.group.people import Person
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import shaped
from fluxmark.storage.label_log import Domain, Entry, LogRow

_MOST_LISTED = 5000

Draft = Callable[[Connection], Sequence[Entry]]
Follow = Callable[[Connection, Sequence[LogRow]], object]


@dataclass(frozen=True)
class Decision:
    id: int | None  # of its newest row in the log; null if nothing needed to change
    action: str  # names the decision, for undo
    events: list[LogRow]  # its rows, or the newest 5,000 of them
    written: int


def decide(
    workspace: Workspace,
    person: Person,
    action: str | None,
    draft: Draft,
    follow: Follow,
    subjects: Set[int] | None = None,
) -> Decision:
    """Append what `draft` returns, and let `follow` update the copies, in one transaction.

    A client that names its `action` may send it again, and gets the first answer back.
    """
    action = action or uuid.uuid4().hex
    with workspace.database.write() as connection:
        events = label_log.of_action(connection, action)
        for event in events:
            if event.author != person.name or (subjects and event.subject_id not in subjects):
                raise Conflict("Another decision has this action name; choose a new one")
        if not events:
            events = label_log.append(connection, action, draft(connection))
            follow(connection, events)
    workspace.copies.keep_up()
    return Decision(events[-1].id if events else None, action, events[-_MOST_LISTED:], len(events))


def history(workspace: Workspace, domain: Domain, subject_id: int, window: Window) -> Page[LogRow]:
    with workspace.database.read() as connection:
        query = label_log.history(domain, subject_id)
        return window.of_query(connection, query, lambda row: shaped(LogRow, row))
