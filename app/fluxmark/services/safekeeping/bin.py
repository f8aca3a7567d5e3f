"""Removing a plot, a shot or a dataset: to the bin first, and for good when that is emptied.

What is in the bin sits in an archived dataset of its own, so nothing else need know of the bin.
Its labels stay in the log for ever, and snapshots keep their bytes.
"""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Table, select

from fluxmark.errors import Conflict, NotFound
from fluxmark.jobs.task import Task
from fluxmark.services.datasets import outside_bin
from fluxmark.services.domains import DomainServices, domain_named
from fluxmark.services.group.people import Person
from fluxmark.services.members import MEMBERS, place
from fluxmark.services.names import LONGEST_NAME, free_name
from fluxmark.services.paging import Page, Window
from fluxmark.services.safekeeping.damage import all_references, clear_away
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Query, Record, count, fetch, find, insert, now, shaped, update
from fluxmark.storage.schema import bin_items, datasets, labels, metadata, results

Removable = Literal["plots", "shots", "datasets"]


@dataclass(frozen=True)
class Removal:
    kind: Removable
    name: str
    size: int  # plots or shots
    labels: int  # in force, second opinions too


@dataclass(frozen=True)
class BinItem(Removal):
    id: int
    dataset: str  # that it came from
    author: str
    created: str


@dataclass(frozen=True)
class Emptied:
    items: int
    freed_bytes: int


def what_goes(workspace: Workspace, kind: Removable, item_id: int) -> Removal:
    with workspace.database.read() as connection:
        item, dataset = _located(connection, kind, item_id)
        members = domain_named(dataset.domain).members
        chosen = members.c["dataset_id" if kind == "datasets" else "id"] == item_id
        return Removal(kind, item.name, *_counted(connection, dataset.domain, chosen))


def remove(workspace: Workspace, person: Person, kind: Removable, item_id: int) -> BinItem:
    with workspace.database.write() as connection:
        item, dataset = _located(connection, kind, item_id)
        wanted = f"Bin: {item.name}"[:LONGEST_NAME]
        holder = {"name": free_name(connection, datasets, wanted), "archived": True}
        if kind == "datasets":
            update(connection, datasets, holder_id := item_id, **holder)
        else:
            holder_id = insert(connection, datasets, domain=dataset.domain, created=now(), **holder)
            update(connection, MEMBERS[kind], item_id, dataset_id=holder_id)
        bin_id = insert(
            connection,
            bin_items,
            holder_id=holder_id,
            kind=kind,
            name=item.name,
            dataset=dataset.name,
            origin_id=dataset.id,
            was_archived=dataset.archived,
            author=person.name,
            created=now(),
        )
        return _described(connection, fetch(connection, bin_items, bin_id))


def list_bin(workspace: Workspace, window: Window) -> Page[BinItem]:
    with workspace.database.read() as connection:
        newest_first = select(bin_items).order_by(bin_items.c.id.desc())
        return window.of_query(connection, newest_first, lambda row: _described(connection, row))


def put_back(workspace: Workspace, bin_id: int) -> BinItem:
    """Where it was, with its labels; under a new name if its own has since been taken."""
    with workspace.database.write() as connection:
        row = _in_bin(connection, bin_id)
        item, domain = (
            _described(connection, row),
            fetch(connection, datasets, row.holder_id).domain,
        )
        connection.execute(bin_items.delete().filter_by(id=bin_id))
        if row.kind == "datasets":
            name = free_name(connection, datasets, row.name, domain=domain)
            update(connection, datasets, row.holder_id, name=name, archived=row.was_archived)
            return item
        members, home = MEMBERS[row.kind], _home_of(connection, row, domain)
        name = free_name(connection, members, row.name, dataset_id=home)
        member = find(connection, members, dataset_id=row.holder_id)
        assert member is not None
        place(connection, members, member.id, home, name)
        connection.execute(datasets.delete().filter_by(id=row.holder_id))
        return item


def _home_of(connection: Connection, row: Record, domain: str) -> int:
    """Its own dataset, or else one of that name."""
    present = select(datasets.c.id).where(outside_bin(datasets.c.id), datasets.c.domain == domain)
    for condition in (datasets.c.id == row.origin_id, datasets.c.name == row.dataset):
        if home := connection.scalar(present.where(condition)):
            return int(home)
    name = free_name(connection, datasets, row.dataset, domain=domain)
    return insert(connection, datasets, domain=domain, name=name, archived=False, created=now())


def empty(workspace: Workspace, task: Task, bin_id: int | None = None) -> Emptied:
    """One item, or all of them. This cannot be undone."""
    with workspace.turn(task, "orbits", "shots"):
        before = {each.file for each in all_references(workspace)}
        with workspace.database.write() as connection:
            everything = connection.execute(select(bin_items)).all()
            rows = everything if bin_id is None else [_in_bin(connection, bin_id)]
            for row in rows:
                domain = domain_named(fetch(connection, datasets, row.holder_id).domain)
                held = select(domain.members.c.id).filter_by(dataset_id=row.holder_id)
                theirs = results.c.domain == domain.name, results.c.member_id.in_(held)
                connection.execute(results.delete().where(*theirs))
                _delete(connection, datasets, datasets.c.id == row.holder_id)
        return Emptied(len(rows), clear_away(workspace, before))


def _delete(connection: Connection, table: Table, chosen: ColumnElement[bool]) -> None:
    """With every row that points to them."""
    for other in reversed(metadata.sorted_tables):
        for link in (link for link in other.foreign_keys if link.references(table)):
            _delete(connection, other, link.parent.in_(select(link.column).where(chosen)))
    connection.execute(table.delete().where(chosen))


def _located(connection: Connection, kind: Removable, item_id: int) -> tuple[Record, Record]:
    item = fetch(connection, (MEMBERS | {"datasets": datasets})[kind], item_id)
    dataset = item if kind == "datasets" else fetch(connection, datasets, item.dataset_id)
    if find(connection, bin_items, holder_id=dataset.id):
        raise Conflict(f"“{item.name}” is in the bin already")
    return item, dataset


def _in_bin(connection: Connection, bin_id: int) -> Record:
    if row := find(connection, bin_items, id=bin_id):
        return row
    raise NotFound(f"The bin holds no item {bin_id}")


def _described(connection: Connection, row: Record) -> BinItem:
    domain = fetch(connection, datasets, row.holder_id).domain
    held = domain_named(domain).members.c.dataset_id == row.holder_id
    size, number = _counted(connection, domain, held)
    return shaped(BinItem, row, size=size, labels=number)


def _counted(connection: Connection, name: str, chosen: ColumnElement[bool]) -> tuple[int, int]:
    domain = domain_named(name)
    members = select(domain.members.c.id).where(chosen)
    return count(connection, members), count(connection, _labels_on(domain, members))


def _labels_on(domain: DomainServices, members: Query) -> Query:
    """Those with an extent; a shot's mark of its state is no label."""
    return label_log.heads_query(domain.name).where(
        labels.c.subject_id.in_(domain.opinions.subjects_of(members)),
        labels.c.value.is_not(None),
        labels.c.points.is_not(None) | labels.c.start.is_not(None),
    )
