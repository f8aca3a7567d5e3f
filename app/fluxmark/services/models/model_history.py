"""Every training run, kept with its settings and the labels it saw; for orbits and shots."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from sqlalchemy import Connection, select

from fluxmark.errors import NotFound
from fluxmark.jobs.task import Task
from fluxmark.services.models.model_kinds import model_kind
from fluxmark.services.names import checked_name, free_name
from fluxmark.services.paging import Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, find, insert, now, shaped, update
from fluxmark.storage.files import FileStore
from fluxmark.storage.label_log import Domain
from fluxmark.storage.schema import active_models, models

_FIRST_ACTIVE = {"clusters": "published"}


class Trained(Protocol):
    """A model of either domain."""

    @property
    def domain(self) -> str: ...
    @property
    def features(self) -> Sequence[str]: ...
    @property
    def settings(self) -> Mapping[str, Any]: ...
    @property
    def label_position(self) -> int: ...
    def to_bytes(self) -> bytes: ...


@dataclass(frozen=True)
class Run:
    name: str
    active: bool
    built_in: bool
    features: list[str]
    settings: dict[str, Any] = field(default_factory=dict)
    label_position: int = 0
    labels_seen: int = 0
    labels_changed: int = 0  # since the run before
    error: float | None = None  # on labels held out of training
    baseline_error: float | None = None  # the default model's, on the same labels
    author: str | None = None
    created: str | None = None

    @property
    def note(self) -> str:
        """What it left out, and why it did not become active."""
        return str(self.settings.get("note", ""))


def active_name(connection: Connection, domain: str) -> str:
    row = find(connection, active_models, domain=domain)
    return row.name if row else _FIRST_ACTIVE.get(domain, "default")


def set_active(connection: Connection, domain: str, name: str) -> None:
    connection.execute(active_models.delete().where(active_models.c.domain == domain))
    connection.execute(active_models.insert().values(domain=domain, name=name))


def activate(workspace: Workspace, task: Task, domain: Domain, name: str) -> None:
    load_model(workspace, domain, name)
    task.finish_regardless()
    with workspace.database.write() as connection:
        set_active(connection, domain, name)


def annotate(connection: Connection, domain: str, name: str, **settings: Any) -> None:
    row = stored_run(connection, domain, name)
    update(connection, models, row.id, settings=row.settings | settings)


def stored_run(connection: Connection, domain: str, name: str) -> Record:
    if (row := find(connection, models, domain=domain, name=name)) is None:
        raise NotFound(f"There is no stored model of {domain} named “{name}”")
    return row


def load_model(workspace: Workspace, domain: str, name: str) -> Any:
    kind = model_kind(domain)
    if name in kind.built_in:
        return kind.built_in[name]()
    with workspace.database.read() as connection:
        row = stored_run(connection, domain, name)
    kind.refuse_outdated(row.feature_versions, name)
    return _read_model(workspace.files, domain, row.model_file)


@lru_cache(maxsize=4)
def _read_model(files: FileStore, domain: str, file: str) -> Any:
    return model_kind(domain).from_bytes(files.get(file))


def outdated_runs(connection: Connection, domain: str) -> list[Record]:
    """Those that were trained on other features than this release measures."""
    rows = connection.execute(select(models).filter_by(domain=domain).order_by(models.c.id))
    return [row for row in rows if model_kind(domain).is_outdated(row.feature_versions)]


def trained_runs(connection: Connection, domain: str) -> Sequence[Record]:
    """Those that were trained in this workspace, in order."""
    runs = select(models).filter_by(domain=domain).where(models.c.run_file.is_not(None))
    return connection.execute(runs.order_by(models.c.id)).all()


def retire_outdated(workspace: Workspace, domain: str) -> Record | None:
    """If the active run is outdated, the default takes its place. Returns that run."""
    with workspace.database.write() as connection:
        active = active_name(connection, domain)
        run = next((run for run in outdated_runs(connection, domain) if run.name == active), None)
        if run:
            set_active(connection, domain, "default")
    return run


def replace_model(workspace: Workspace, run: Record, model: Trained, **facts: Any) -> None:
    columns = _model_columns(workspace, model) | {"settings": run.settings} | facts
    with workspace.database.write() as connection:
        update(connection, models, run.id, **columns)


def list_runs(workspace: Workspace, domain: Domain, window: Window) -> Page[Run]:
    """The built-in models first, then the runs in order."""
    with workspace.database.read() as connection:
        active = active_name(connection, domain)
        rows = connection.execute(select(models).filter_by(domain=domain).order_by(models.c.id))
        runs = [shaped(Run, row, active=row.name == active, built_in=False) for row in rows]
    built_in = [
        Run(name, name == active, True, list(load_model(workspace, domain, name).features))
        for name in model_kind(domain).built_in
    ]
    return window.of_list(built_in + runs)


def record_run(
    workspace: Workspace,
    author: str,
    model: Trained,
    seen: Mapping[str, Any],
    error: float | None,
    baseline_error: float | None,
    **remarks: Any,
) -> Run:
    """`seen` holds `subjects` and their `labels` as numbers, and whatever else the domain keeps.

    `remarks` are about this workspace, so they join the run's settings and not the model's file.
    """
    with workspace.database.read() as connection:
        earlier = trained_runs(connection, model.domain)
    changed = 0
    if earlier:
        before = workspace.files.arrays(earlier[-1].run_file, "subjects", "labels")
        _, then, current = np.intersect1d(before["subjects"], seen["subjects"], return_indices=True)
        changed = int(np.count_nonzero(before["labels"][then] != seen["labels"][current]))
    return _store(
        workspace,
        author,
        model,
        f"run-{len(earlier) + 1}",
        run_file=workspace.files.put_arrays(seen),
        label_position=model.label_position,
        labels_seen=len(seen["subjects"]),
        labels_changed=changed,
        error=error,
        baseline_error=baseline_error,
        settings={**model.settings, **{key: value for key, value in remarks.items() if value}},
    )


def import_model(workspace: Workspace, author: str, domain: Domain, path: Path) -> Run:
    """Stored under the file's name, and not yet active."""
    model = model_kind(domain).read(path)
    file = workspace.files.put(model.to_bytes())
    with workspace.database.read() as connection:
        if known := find(connection, models, domain=domain, model_file=file):
            active = known.name == active_name(connection, domain)
            return shaped(Run, known, active=active, built_in=False)
    name = checked_name(path.stem)
    name = f"imported-{name}" if name in model_kind(domain).built_in else name
    # Its position is in another workspace's log, and means nothing here.
    return _store(workspace, author, model, name, label_position=0, labels_seen=0, labels_changed=0)


def _model_columns(workspace: Workspace, model: Trained) -> dict[str, Any]:
    return {
        "model_file": workspace.files.put(model.to_bytes()),
        "feature_versions": model_kind(model.domain).versions_of(model),
        "features": list(model.features),
        "settings": dict(model.settings),
    }


def _store(workspace: Workspace, author: str, model: Trained, name: str, **facts: Any) -> Run:
    facts = _model_columns(workspace, model) | facts | {"author": author, "created": now()}
    with workspace.database.write() as connection:
        name = free_name(connection, models, name, domain=model.domain)
        insert(connection, models, domain=model.domain, name=name, **facts)
        return shaped(Run, stored_run(connection, model.domain, name), active=False, built_in=False)
