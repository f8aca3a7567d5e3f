"""Names that users choose."""

import unicodedata
from collections.abc import Iterator
from functools import partial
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


def numbered_names(name: str) -> Iterator[str]:
    """`name`, and then "name (2)", "name (3)" and so on."""
    return (name if number == 1 else f"{name} ({number})" for number in count(1))


def free_name(connection: Connection, table: Table, name: str, **scope: object) -> str:
    taken = partial(find, connection, table, **scope)
    return next(free for free in numbered_names(name) if not taken(name=free))
