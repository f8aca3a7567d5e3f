"""Fit k-means to the workspace's shots, and report on the fit."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sqlalchemy import Connection, select

from fluxmark.errors import BadInput, NotFound
from fluxmark.jobs.task import Task
from fluxmark.science.shots.kmeans import analytic
from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.boundaries import Face, boundary_faces
from fluxmark.science.shots.kmeans.clusters import PUBLISHED, ClusterFit, Confusion, confusion
from fluxmark.science.shots.kmeans.fitting import SseCurve, fit_clusters, sse_curve
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, Samples
from fluxmark.science.shots.timeline import Interval
from fluxmark.services.datasets import in_use
from fluxmark.services.models import model_history
from fluxmark.services.shots import lanes
from fluxmark.services.shots.predictions import active_clustering, refresh_predictions
from fluxmark.services.shots.recordings import SAMPLES, with_results
from fluxmark.services.shots.review_log import EDITED, PARTIAL, REVIEWED
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, count, find, insert, now
from fluxmark.storage.schema import models, shots

_SCATTERED = 5000
_OUTGROWN = 1.25  # times as many shots as the last fit had; refitting after each would not scale


@dataclass(frozen=True)
class ClusterSettings:
    k: int = 3
    variables: Sequence[str] = PAPER_VARIABLES
    seed: int = 0
    dataset_id: int | None = None


@dataclass(frozen=True)
class ClusterReport:
    name: str
    settings: ClusterSettings
    simulated: bool
    fit: ClusterFit  # `train` and `test` are ids of shots
    raw_centres: list[list[float]]
    faces: list[Face]
    curve: SseCurve
    analytic: AnalyticModel | None
    analytic_agreement: float | None
    confusion: Confusion  # against the shots that are reviewed now


def fit(workspace: Workspace, task: Task, author: str, settings: ClusterSettings) -> str:
    """Reviewers' intervals name the clusters; the rest keep the names of the fit before."""
    with workspace.database.read() as connection:
        position = label_log.position(connection)
        query = select(shots).where(in_use(shots, settings.dataset_id)).order_by(shots.c.id)
        rows = connection.execute(query).all()
        marks = _marks(connection, rows, (PARTIAL, EDITED, REVIEWED))
        before = active_clustering(workspace.files, connection).fit
    reading = task.track(with_results(workspace, rows), "Reading shots", len(rows))
    samples = [results[SAMPLES] for _, results in reading]
    job = samples, settings, marks, None if before == PUBLISHED else before
    ((fitted, report),) = task.mapper("Fitting k-means")(_fit, [job])
    ids = {part: [rows[place].id for place in getattr(fitted, part)] for part in ("train", "test")}
    report |= {"fit": asdict(fitted) | ids, "simulated": any(row.simulated for row in rows)}
    report["shots"] = sum(not row.set_aside for row in rows)
    files = {
        "model_file": workspace.files.put(json.dumps(report).encode()),
        "run_file": workspace.files.put_arrays(_scatter(fitted, samples, rows)),
    }
    task.finish_regardless()
    with workspace.database.write() as connection:
        name = f"fit-{count(connection, select(models.c.id).filter_by(domain='clusters')) + 1}"
        insert(
            connection,
            models,
            domain="clusters",
            name=name,
            feature_versions={},
            features=list(settings.variables),
            settings=asdict(settings),
            label_position=position,
            labels_seen=len(marks),
            labels_changed=0,
            author=author,
            created=now(),
            **files,
        )
        model_history.set_active(connection, "clusters", name)
    refresh_predictions(workspace, task)
    return name


def _fit(job: tuple[list[Samples], ClusterSettings, Any, Any]) -> tuple[ClusterFit, Any]:
    samples, settings, marks, previous = job
    choice: dict[str, Any] = {"variables": settings.variables, "seed": settings.seed}
    fitted = fit_clusters(samples, k=settings.k, marks=marks, previous=previous, **choice)
    report: dict[str, Any] = {
        "curve": asdict(sse_curve(samples, **choice)),
        "analytic": None,
        "agreement": None,
    }
    with suppress(BadInput):  # it needs the paper's three variables and events
        model = analytic.analytic_model(fitted, samples)
        report |= {
            "analytic": asdict(model),
            "agreement": analytic.agreement(model, fitted, samples),
        }
    return fitted, report


def refit_if_outgrown(workspace: Workspace, task: Task) -> None:
    """After an import, so that the cluster colouring is always there and needs no set-up."""
    with workspace.database.read() as connection:
        current = active_clustering(workspace.files, connection)
        row = find(connection, models, domain="clusters", name=current.name)
        settings = ClusterSettings(**row.settings) if row else ClusterSettings()
        usable = select(shots.c.id).where(
            in_use(shots, settings.dataset_id), shots.c.set_aside == ""
        )
        number = count(connection, usable)
    before = json.loads(workspace.files.get(row.model_file))["shots"] if row else 0
    if number > _OUTGROWN * before:
        with suppress(BadInput):  # too little to cluster: the published centres stay
            fit(workspace, task, workspace.settings.author, settings)


def _marks(
    connection: Connection, rows: Sequence[Record], states: Sequence[str]
) -> dict[int, Sequence[Interval]]:
    """By place in `rows`."""
    marked = {row.id: place for place, row in enumerate(rows) if row.state in states}
    timelines = lanes.read_lanes(connection, list(marked), lanes.REVIEW, points=False)
    return {place: timelines[shot_id].intervals for shot_id, place in marked.items()}


def _scatter(fitted: ClusterFit, samples: list[Samples], rows: Sequence[Record]) -> dict[str, Any]:
    random, places = np.random.default_rng(fitted.seed), [*fitted.train, *fitted.test]
    each = -(-_SCATTERED // len(places))
    points, times, ids = [], [], []
    for place in places:
        its = fitted.points(samples[place])
        chosen = random.permutation(np.flatnonzero(np.isfinite(its).all(axis=1)))[:each]
        points.append(its[chosen])
        times.append(samples[place].times[chosen])
        ids.append(np.full(len(chosen), rows[place].id))
    columns = {"points": points, "times": times, "shot_ids": ids}
    return {name: np.concatenate(parts) for name, parts in columns.items()}


def _active_row(workspace: Workspace) -> Record:
    with workspace.database.read() as connection:
        name = model_history.active_name(connection, "clusters")
        if row := find(connection, models, domain="clusters", name=name):
            return row
    raise NotFound("No clusters have been fitted yet")


def report(workspace: Workspace) -> ClusterReport:
    row = _active_row(workspace)
    stored = json.loads(workspace.files.get(row.model_file))
    fitted = ClusterFit.from_dict(stored["fit"])
    with workspace.database.read() as connection:
        is_reviewed = in_use(shots) & (shots.c.state == REVIEWED)
        reviewed = connection.execute(select(shots).where(is_reviewed)).all()
        marks = _marks(connection, reviewed, [REVIEWED])
    trained_on = set(fitted.train)
    train = tuple(place for place, shot in enumerate(reviewed) if shot.id in trained_on)
    samples = [results[SAMPLES] for _, results in with_results(workspace, reviewed)]
    return ClusterReport(
        name=row.name,
        settings=ClusterSettings(**row.settings),
        simulated=stored["simulated"],
        fit=fitted,
        raw_centres=fitted.raw_centres.tolist(),
        faces=boundary_faces(fitted),
        curve=SseCurve(**stored["curve"]),
        analytic=stored["analytic"] and AnalyticModel.from_dict(stored["analytic"]),
        analytic_agreement=stored["agreement"],
        confusion=confusion(replace(fitted, train=train), samples, marks),
    )


def scatter(workspace: Workspace) -> dict[str, Any]:
    """Normalised `points` drawn from every clustered shot, with their `times` and `shot_ids`."""
    return workspace.files.arrays(_active_row(workspace).run_file)
