"""Fit k-means to the workspace's shots, rename a fit's clusters, and choose the fit in use."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, NotFound
from fluxmark.jobs.task import Task
from fluxmark.science.shots.kmeans import analytic
from fluxmark.science.shots.kmeans.clusters import ClusterFit
from fluxmark.science.shots.kmeans.fitting import fit_clusters, sse_curve
from fluxmark.science.shots.kmeans.naming import renamed
from fluxmark.science.shots.kmeans.samples import Samples
from fluxmark.science.shots.timeline import Interval
from fluxmark.services.datasets import in_use
from fluxmark.services.models import model_history
from fluxmark.services.names import checked_name
from fluxmark.services.paging import Page, Window
from fluxmark.services.shots import lanes
from fluxmark.services.shots.clusters.assigning import read_samples, recluster
from fluxmark.services.shots.labelling.review_log import UNREVIEWED
from fluxmark.services.shots.options import ClusterSettings
from fluxmark.services.shots.predictions import Clustering, active_clustering
from fluxmark.services.shots.recordings import SAMPLES, with_results
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, count, find, insert, now, shaped
from fluxmark.storage.schema import models, shots

_SCATTERED = 5000
_MOST_SCATTERED_SHOTS = 500
_OUTGROWN = 1.25  # times as many shots as the last fit had; refitting after each would not scale
_FITS = select(models).filter_by(domain="clusters").order_by(models.c.id)

Marks = dict[int, Sequence[Interval]]


@dataclass(frozen=True)
class StoredFit:
    name: str
    active: bool
    settings: dict[str, Any]
    author: str
    created: str


def fit(workspace: Workspace, task: Task, author: str, settings: ClusterSettings) -> str:
    with workspace.database.read() as connection:
        position = label_log.position(connection)
        query = select(shots).where(in_use(shots, settings.dataset_id)).order_by(shots.c.id)
        rows = connection.execute(query).all()
        before = active_clustering(workspace.files, connection).fit
    reading = task.track(with_results(workspace, rows, [SAMPLES]), "Reading shots", len(rows))
    by_id = {row.id: results[SAMPLES] for row, results in reading}
    rows, samples = [row for row in rows if row.id in by_id], list(by_id.values())
    with workspace.database.read() as connection:
        marks = read_marks(connection, rows)
    ((fitted, stored),) = task.mapper("Fitting k-means")(_fit, [(samples, settings, marks, before)])
    train, test = (tuple(rows[place].id for place in its) for its in (fitted.train, fitted.test))
    fitted = replace(fitted, train=train, test=test)
    stored |= {"simulated": any(row.simulated for row in rows), "shots": len(train) + len(test)}
    facts = {
        "run_file": workspace.files.put_arrays(_scatter(fitted, by_id)),
        "settings": settings.model_dump(mode="json"),
        "label_position": position,
        "labels_seen": len(marks),
    }
    return _store(workspace, task, author, fitted, stored, facts, by_id)


def _fit(job: tuple[list[Samples], ClusterSettings, Marks, ClusterFit]) -> tuple[ClusterFit, Any]:
    samples, settings, marks, previous = job
    choice: dict[str, Any] = {"variables": settings.variables, "seed": settings.seed}
    fitted = fit_clusters(samples, k=settings.k, marks=marks, previous=previous, **choice)
    return fitted, {"curve": asdict(sse_curve(samples, **choice)), **_analytic(fitted, samples)}


def _analytic(fitted: ClusterFit, samples: Sequence[Samples]) -> dict[str, Any]:
    with suppress(BadInput):  # it needs the paper's three variables and events
        model = analytic.analytic_model(fitted, samples)
        return {"analytic": asdict(model), "agreement": analytic.agreement(model, fitted, samples)}
    return {"analytic": None, "agreement": None}


def _scatter(fitted: ClusterFit, samples: Mapping[int, Samples]) -> dict[str, Any]:
    random = np.random.default_rng(fitted.seed)
    shot_ids = random.permutation([*fitted.train, *fitted.test])[:_MOST_SCATTERED_SHOTS].tolist()
    each = -(-_SCATTERED // len(shot_ids))
    points, times, ids = [], [], []
    for shot_id in shot_ids:
        its = fitted.points(samples[shot_id])
        chosen = random.permutation(np.flatnonzero(np.isfinite(its).all(axis=1)))[:each]
        points.append(its[chosen])
        times.append(samples[shot_id].times[chosen])
        ids.append(np.full(len(chosen), shot_id))
    columns = {"points": points, "times": times, "shot_ids": ids}
    return {name: np.concatenate(parts) for name, parts in columns.items()}


def rename(workspace: Workspace, task: Task, author: str, names: Sequence[str]) -> str:
    """The result is a new fit with the same centres, so the old names can be gone back to."""
    row, stored = active_fit(workspace)
    names = [name.strip() and checked_name(name) for name in names]
    before = ClusterFit.from_dict(stored["fit"])
    if (fitted := renamed(before, names)) == before:
        return str(row.name)
    with workspace.database.read() as connection:
        query = select(shots.c.id).where(in_use(shots, row.settings.get("dataset_id")))
        rows = connection.execute(query).all()
    samples = read_samples(workspace, rows)
    stored |= _analytic(fitted, list(samples.values()))
    kept = "run_file", "settings", "label_position", "labels_seen"
    facts = {column: getattr(row, column) for column in kept}
    return _store(workspace, task, author, fitted, stored, facts, samples)


def _store(
    workspace: Workspace,
    task: Task,
    author: str,
    fitted: ClusterFit,
    stored: dict[str, Any],
    facts: dict[str, Any],
    samples: Mapping[int, Samples],
) -> str:
    model_file = workspace.files.put(json.dumps(stored | {"fit": asdict(fitted)}).encode())
    task.finish_regardless()
    with workspace.database.write() as connection:
        name = f"fit-{count(connection, _FITS) + 1}"
        insert(
            connection,
            models,
            domain="clusters",
            name=name,
            model_file=model_file,
            feature_versions={},
            features=list(fitted.variables),
            labels_changed=0,
            author=author,
            created=now(),
            **facts,
        )
        model_history.set_active(connection, "clusters", name)
    recluster(workspace, task, name, fitted, samples)
    return name


def activate(workspace: Workspace, task: Task, name: str) -> str:
    task.finish_regardless()
    with workspace.database.write() as connection:
        model_history.stored_run(connection, "clusters", name)
        model_history.set_active(connection, "clusters", name)
    recluster(workspace, task, name, in_force(workspace).fit)
    return name


def refit_if_outgrown(workspace: Workspace, task: Task) -> None:
    """After an import, so that the cluster colouring is always there and needs no set-up."""
    settings, before = ClusterSettings(), 0
    with suppress(NotFound):
        row, stored = active_fit(workspace)
        settings, before = ClusterSettings(**row.settings), stored["shots"]
    usable = select(shots.c.id).where(in_use(shots, settings.dataset_id), shots.c.set_aside == "")
    with workspace.database.read() as connection:
        number = count(connection, usable)
    if number > _OUTGROWN * before:
        with suppress(BadInput):  # too little to cluster: the published centres stay
            fit(workspace, task, workspace.settings.author, settings)


def read_marks(connection: Connection, rows: Sequence[Record]) -> Marks:
    """Reviewers' intervals, by place in `rows`."""
    marked = {row.id: place for place, row in enumerate(rows) if row.state != UNREVIEWED}
    timelines = lanes.read_lanes(connection, list(marked), lanes.REVIEW, points=False)
    return {place: timelines[shot_id].intervals for shot_id, place in marked.items()}


def in_force(workspace: Workspace) -> Clustering:
    """The fit in use; before the first, the paper's."""
    with workspace.database.read() as connection:
        return active_clustering(workspace.files, connection)


def active_fit(workspace: Workspace) -> tuple[Record, dict[str, Any]]:
    """Its row, and the content of its file."""
    with workspace.database.read() as connection:
        name = model_history.active_name(connection, "clusters")
        if row := find(connection, models, domain="clusters", name=name):
            return row, json.loads(workspace.files.get(row.model_file))
    raise NotFound("No clusters have been fitted yet")


def list_fits(workspace: Workspace, window: Window) -> Page[StoredFit]:
    with workspace.database.read() as connection:
        active = model_history.active_name(connection, "clusters")
        return window.of_query(
            connection, _FITS, lambda row: shaped(StoredFit, row, active=row.name == active)
        )
