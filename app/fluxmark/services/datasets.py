"""Named collections: a plot or a series of plots, or a campaign of shots."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, Table, func, select

from fluxmark.errors import NotFound
from fluxmark.services.names import checked_name, new_name, numbered_names
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Query, Record, fetch, find, insert, now, shaped, update
from fluxmark.storage.label_log import Domain
from fluxmark.storage.schema import bin_items, datasets, plots, shots


@dataclass(frozen=True)
class Dataset:
    id: int
    domain: Domain
    name: str
    archived: bool
    created: str
    size: int  # plots or shots
    simulated: bool


def in_use(members: Table, dataset_id: int | None = None) -> ColumnElement[bool]:
    """Picks the plots or shots of one dataset, or else of all that are not archived."""
    if dataset_id is not None:
        return members.c.dataset_id == dataset_id
    return members.c.dataset_id.in_(select(datasets.c.id).where(~datasets.c.archived))


def outside_bin(dataset_id: ColumnElement[int]) -> ColumnElement[bool]:
    return dataset_id.not_in(select(bin_items.c.holder_id))


def fetch_dataset(connection: Connection, dataset_id: int) -> Record:
    if find(connection, bin_items, holder_id=dataset_id):
        raise NotFound("That is in the bin; restore it first")
    return fetch(connection, datasets, dataset_id)


def dataset_named(connection: Connection, domain: Domain, name: str) -> int:
    """Made if it is new. An archived one takes no members, so "name (2)" stands in for it."""
    wanted = checked_name(name)
    for name in numbered_names(wanted):
        if not (row := find(connection, datasets, domain=domain, name=name)):
            break
        if not row.archived:
            return row.id
    return insert(connection, datasets, domain=domain, name=name, archived=False, created=now())


def diverted(connection: Connection, dataset_id: int, wanted: str) -> str:
    """For an import's report, if `dataset_named` gave another dataset than the one named."""
    name = fetch(connection, datasets, dataset_id).name
    return f"The dataset “{wanted}” is archived, so it is in “{name}”." * (name != wanted.strip())


def dataset_id_of(workspace: Workspace, domain: Domain, name: str | None) -> int | None:
    if name is None:
        return None
    with workspace.database.read() as connection:
        if row := find(connection, datasets, domain=domain, name=name):
            return row.id
    raise NotFound(f"There is no dataset of {domain} named “{name}”")


def _listing() -> Query:
    def members(table: Table, *conditions: ColumnElement[bool]) -> ColumnElement[int]:
        mine = select(func.count()).where(table.c.dataset_id == datasets.c.id, *conditions)
        return mine.scalar_subquery()

    simulated = members(plots, plots.c.simulated) + members(shots, shots.c.simulated)
    return (
        select(
            datasets,
            (members(plots) + members(shots)).label("size"),
            (simulated > 0).label("simulated"),
        )
        .where(outside_bin(datasets.c.id))
        .order_by(datasets.c.id)
    )


def list_datasets(workspace: Workspace, window: Window, domain: Domain | None) -> Page[Dataset]:
    query = _listing().where(datasets.c.domain == domain) if domain else _listing()
    with workspace.database.read() as connection:
        return window.of_query(connection, query, lambda row: shaped(Dataset, row))


def change_dataset(
    workspace: Workspace, dataset_id: int, name: str | None = None, archived: bool | None = None
) -> Dataset:
    """An archived dataset keeps its labels, but leaves the lists, queues, training and exports."""
    with workspace.database.write() as connection:
        row = fetch_dataset(connection, dataset_id)
        if name is not None and name.strip() != row.name:
            name = new_name(connection, datasets, name, domain=row.domain)
            update(connection, datasets, dataset_id, name=name)
        if archived is not None:
            update(connection, datasets, dataset_id, archived=archived)
        changed = connection.execute(_listing().where(datasets.c.id == dataset_id)).one()
        return shaped(Dataset, changed)
