"""The plots and shots of datasets: renaming them, and moving them from one to another."""

import re
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, Table

from fluxmark.errors import Conflict
from fluxmark.services.datasets import dataset_named, fetch_dataset
from fluxmark.services.names import checked_name
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import CHANGED, fetch, find, update
from fluxmark.storage.schema import datasets, plots, shots

Members = Literal["plots", "shots"]
MEMBERS: dict[str, Table] = {"plots": plots, "shots": shots}

_NUMBER_WIDTH = 12


@dataclass(frozen=True)
class Place:
    id: int
    name: str
    dataset_id: int
    dataset: str


def sort_name(name: str) -> str:
    """So that shot 9 comes before shot 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(_NUMBER_WIDTH), name.lower())


def move(
    workspace: Workspace, kind: Members, member_id: int, name: str | None, dataset: str | None
) -> Place:
    """Gives it a new name, a new dataset or both. A dataset that does not exist is made."""
    members = MEMBERS[kind]
    with workspace.database.write() as connection:
        member = fetch(connection, members, member_id)
        home = fetch_dataset(connection, member.dataset_id)
        if dataset is not None:
            known = find(connection, datasets, domain=home.domain, name=dataset.strip())
            home_id = known.id if known else dataset_named(connection, home.domain, dataset)
            home = fetch_dataset(connection, home_id)
        name = member.name if name is None else checked_name(name)
        other = find(connection, members, dataset_id=home.id, name=name)
        if other and other.id != member_id:
            raise Conflict(f"“{home.name}” holds a {kind[:-1]} named “{name}” already")
        place(connection, members, member_id, home.id, name)
    return Place(member_id, name, home.id, home.name)


def place(connection: Connection, members: Table, row_id: int, dataset_id: int, name: str) -> None:
    sorting = {"sort_name": sort_name(name)} if "sort_name" in members.c else {}
    update(connection, members, row_id, dataset_id=dataset_id, name=name, **sorting)
    connection.info[CHANGED] = True  # most updates of these tables are to what is derived
