"""Named reviewers and their tokens."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import select

from fluxmark.errors import Conflict, NotFound
from fluxmark.services.group.people import Person, Role
from fluxmark.services.names import checked_name
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import find, insert, now, shaped, update
from fluxmark.storage.schema import reviewers


@dataclass(frozen=True)
class Reviewer(Person):
    id: int
    created: str
    revoked: bool


@dataclass(frozen=True)
class Invitation(Person):
    token: str  # shown once, and never stored


def owner(workspace: Workspace) -> Person:
    return Person(workspace.settings.author, "owner")


def _hashed(token: str) -> str:
    # Tokens are long and random, so a slow, salted hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def authenticate(workspace: Workspace, token: str) -> Person | None:
    if secrets.compare_digest(_hashed(token), _hashed(workspace.owner_token)):
        return owner(workspace)
    with workspace.database.read() as connection:
        row = find(connection, reviewers, token_hash=_hashed(token))
    return shaped(Person, row) if row else None


def invite(workspace: Workspace, name: str, role: Role) -> Invitation:
    """Add a reviewer, or give a revoked one a new token."""
    name, token = checked_name(name), secrets.token_urlsafe(24)
    with workspace.database.write() as connection:
        known = find(connection, reviewers, name=name)
        if name == workspace.settings.author or (known and known.token_hash):
            raise Conflict(f"{name} already has a token")
        if known:
            update(connection, reviewers, known.id, role=role, token_hash=_hashed(token))
        else:
            insert(
                connection,
                reviewers,
                name=name,
                role=role,
                token_hash=_hashed(token),
                created=now(),
            )
    return Invitation(name, role, token)


def revoke(workspace: Workspace, name: str) -> None:
    """Their token stops working at once; their labels stay."""
    with workspace.database.write() as connection:
        if (row := find(connection, reviewers, name=name)) is None:
            raise NotFound(f"There is no reviewer named “{name}”")
        update(connection, reviewers, row.id, token_hash=None)


def list_reviewers(workspace: Workspace, window: Window) -> Page[Reviewer]:
    query = select(reviewers, reviewers.c.token_hash.is_(None).label("revoked"))
    with workspace.database.read() as connection:
        return window.of_query(
            connection, query.order_by(reviewers.c.id), lambda row: shaped(Reviewer, row)
        )
