"""Tables as files, and snapshots that keep the labels' files for ever."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import compress

from sqlalchemy import select

from fluxmark.errors import BadInput, NotFound
from fluxmark.formats.tables.writing import table_parts, write_table
from fluxmark.services.domains import all_domains, domain_named
from fluxmark.services.exports.tables import Selection
from fluxmark.services.group.people import Person
from fluxmark.services.models import model_history
from fluxmark.services.names import new_name
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, fetch, insert, now, shaped
from fluxmark.storage.files import name_of
from fluxmark.storage.label_log import Domain
from fluxmark.storage.schema import datasets, snapshots

_SUFFIXES = {"toktagger": "json", "jddb": "zip"}


@dataclass(frozen=True)
class File:
    name: str
    parts: Iterable[bytes]  # made as they are drawn, so drawing one can fail


@dataclass(frozen=True)
class Snapshot:
    id: int
    name: str
    label_position: int
    author: str
    created: str
    files: list[str]


def export(selection: Selection, domain: Domain, table: str, format: str) -> File:
    tables = domain_named(domain).exports
    if (kind := tables.get(table)) is None:
        raise NotFound(f"The tables of {domain} are {', '.join(tables)}")
    if format not in kind.formats:
        raise BadInput(f"“{table}” can be exported as {', '.join(kind.formats)}")
    name = f"{domain.removesuffix('s')}-{table}.{_SUFFIXES.get(format, format)}"
    if format in kind.writers:
        return File(name, kind.writers[format](selection))
    return File(name, table_parts(kind.build(selection), "csv" if format == "csv" else "parquet"))


def labels_seen_by(workspace: Workspace, domain: Domain, model: str) -> File:
    """Exactly those that the run learned from, even if their dataset has since been archived."""
    with workspace.database.read() as connection:
        run = model_history.stored_run(connection, domain, model)
        dataset_ids = connection.scalars(select(datasets.c.id).filter_by(domain=domain)).all()
    if run.run_file is None:
        raise NotFound(f"“{model}” was trained in another workspace, which has its labels")
    services = domain_named(domain)
    subjects = workspace.files.arrays(run.run_file, "subjects")["subjects"].tolist()
    keys, seen = services.labels_seen(workspace, subjects), defaultdict[str, list](list)
    for dataset_id in sorted(dataset_ids):
        selection = Selection(workspace, dataset_id, run.label_position)
        for table in services.exports["labels"].build(selection):
            rows = zip(*map(table.get, keys.columns), strict=True)
            wanted = [key in keys.values for key in rows]
            for name, column in table.items():
                seen[name] += compress(column, wanted)
    return File(f"{model}-{domain.removesuffix('s')}-labels.csv", [write_table(seen, "csv")])


def freeze(workspace: Workspace, person: Person, name: str) -> Snapshot:
    """The files are kept as bytes, so no later rename, archiving or release can change them."""
    with workspace.database.read() as connection:
        new_name(connection, snapshots, name)
        selection = Selection(workspace, until=label_log.position(connection))
    stored = {file: workspace.files.put(content) for file, content in _frozen(selection).items()}
    with workspace.database.write() as connection:
        snapshot_id = insert(
            connection,
            snapshots,
            name=new_name(connection, snapshots, name),
            label_position=selection.until,
            files=stored,
            author=person.name,
            created=now(),
        )
        return _snapshot(fetch(connection, snapshots, snapshot_id))


def _frozen(selection: Selection) -> dict[str, bytes]:
    files = [
        export(selection, domain.name, "labels", format)
        for domain in all_domains()
        for format in ("csv", "parquet")
    ]
    return {file.name: b"".join(file.parts) for file in files}


def freeze_again(workspace: Workspace) -> None:
    """Mends a snapshot's damaged file, if the log still gives the very same bytes."""
    for snapshot in Selection(workspace).rows(select(snapshots)):
        if any(map(workspace.files.fault_of, snapshot.files.values())):
            frozen = _frozen(Selection(workspace, until=snapshot.label_position))
            for name, content in frozen.items():
                if name_of(content) == snapshot.files.get(name):
                    workspace.files.put(content)


def list_snapshots(workspace: Workspace, window: Window) -> Page[Snapshot]:
    with workspace.database.read() as connection:
        return window.of_query(connection, select(snapshots).order_by(snapshots.c.id), _snapshot)


def snapshot_file(workspace: Workspace, snapshot_id: int, name: str) -> File:
    with workspace.database.read() as connection:
        files = fetch(connection, snapshots, snapshot_id).files
    if name not in files:
        raise NotFound(f"This snapshot has the files {', '.join(files)}")
    return File(name, [workspace.files.get(files[name], f"snapshot {snapshot_id}")])


def _snapshot(row: Record) -> Snapshot:
    return shaped(Snapshot, row, files=list(row.files))
