"""Names that users choose."""

import unicodedata
from itertools import count

from sqlalchemy import Connection, Table

from fluxmark.errors import BadInput, Conflict
from fluxmark.storage.database import find

LONGEST_NAME = 200


def checked_name(name: str) -> str:
    name = name.strip()
    # Python does not count a no-break or a full-width space as printable.
    is_printable = all(c.isprintable() or unicodedata.category(c) == "Zs" for c in name)
    if not name or len(name) > LONGEST_NAME or not is_printable:
        raise BadInput(f"A name needs 1 to {LONGEST_NAME} printable characters")
    return name


def new_name(connection: Connection, table: Table, name: str, **scope: object) -> str:
    name = checked_name(name)
    if find(connection, table, name=name, **scope):
        raise Conflict(f"The name “{name}” is already in use")
    return name


def free_name(connection: Connection, table: Table, name: str, **scope: object) -> str:
    """`name`, or else "name (2)", "name (3)" and so on."""
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(free for free in candidates if not find(connection, table, name=free, **scope))
