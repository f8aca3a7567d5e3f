"""Stored evidence and samples through the active models, into the stored lanes."""

import json
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice

from sqlalchemy import Connection, select

from fluxmark.errors import passing_over_damage
from fluxmark.jobs.task import Task
from fluxmark.science.results import Arrays, Results
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.outline import evidence_of
from fluxmark.science.shots.events.predicting import predict, searched
from fluxmark.science.shots.events.vocabulary import Vocabulary
from fluxmark.science.shots.kmeans.analytic import AnalyticModel, analytic_model, analytic_timeline
from fluxmark.science.shots.kmeans.clusters import (
    PUBLISHED,
    ClusterFit,
    cluster_timeline,
    nothing_told,
)
from fluxmark.science.shots.kmeans.samples import Samples
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import Interval, Timeline, doubt
from fluxmark.services import stored_results
from fluxmark.services.models import model_history
from fluxmark.services.shots import lanes
from fluxmark.services.shots.clusters.assigning import recluster
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.labelling.review_log import read_review
from fluxmark.services.shots.recordings import SAMPLES, results_of, with_results
from fluxmark.services.stored_results import Wanted
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, find, update
from fluxmark.storage.files import FileStore, name_of
from fluxmark.storage.schema import models, shots

SHOTS_PER_WRITE = 8  # so that a reviewer's label never waits long for its turn


@dataclass(frozen=True)
class Clustering:
    """A stored fit, whose `train` and `test` hold ids of shots; or the paper's."""

    name: str
    fit: ClusterFit
    analytic: AnalyticModel | None

    def other_timelines(self, samples: Samples) -> dict[str, Timeline]:
        """Of the two methods that are quick enough not to be stored."""
        no_model = nothing_told(samples, "the clusters lack one of the paper's variables or events")
        return {
            "published": cluster_timeline(PUBLISHED, samples),
            "analytic": analytic_timeline(self.analytic, samples) if self.analytic else no_model,
        }


@dataclass(frozen=True)
class Prediction:
    events: Timeline
    clusters: Timeline


@dataclass(frozen=True)
class Predictor:
    """The active models, and the event types that they are asked for."""

    name: str
    trained: ModelSet
    model_file: str | None
    types: Vocabulary
    clustering: Clustering

    @cached_property
    def kept_results(self) -> Wanted:
        return [SAMPLES, *evidence_of(searched(self.types, self.trained.models))]

    @cached_property
    def stamp(self) -> str:
        """Changes with anything that a stored prediction or summary depends on."""
        detectors = [
            (kind.name, kind.needs, kind.detector and kind.detector.version)
            for kind in searched(self.types, self.trained.models)
        ]
        evidence = [(result.name, result.stamp) for result in self.kept_results]
        parts = self.name, self.model_file, detectors, evidence, list(self.types.summaries)
        return name_of(repr(parts).encode())[:16]

    def predict(self, results: ShotResults) -> Prediction:
        events = predict(self.types, results, self.trained.models)
        return Prediction(events, cluster_timeline(self.clustering.fit, results[SAMPLES]))

    def analyse(self, shot: Shot) -> tuple[dict[str, Arrays], Prediction]:
        """It predicts from the arrays as they are stored, as every later prediction will."""
        arrays = Results.of(shot).as_arrays(self.kept_results)
        return arrays, self.predict(from_arrays(shot, arrays))

    def write(
        self, connection: Connection, shot_id: int, prediction: Prediction, results: ShotResults
    ) -> None:
        events, clusters = prediction.events, prediction.clusters
        lanes.write_lane(connection, shot_id, lanes.DEFAULT, events)
        lanes.write_lane(connection, shot_id, lanes.KMEANS, clusters)
        update(
            connection,
            shots,
            shot_id,
            model=self.name,
            cluster_fit=self.clustering.name,
            predicted_with=self.stamp,
            searched=[kind.name for kind in searched(self.types, self.trained.models)],
            set_aside=results[SAMPLES].unusable_for(self.clustering.fit.variables),
            doubt=doubt(events, clusters),
        )
        lanes.settle(connection, shot_id, read_review(connection, shot_id), events, results)


def from_arrays(shot: Shot, arrays: dict[str, Arrays]) -> ShotResults:
    return Results.of(shot).including(arrays)


def active_clustering(files: FileStore, connection: Connection) -> Clustering:
    name = model_history.active_name(connection, "clusters")
    if (row := find(connection, models, domain="clusters", name=name)) is None:
        return Clustering(name, PUBLISHED, analytic_model(PUBLISHED))
    stored = json.loads(files.get(row.model_file))
    analytic = stored["analytic"] and AnalyticModel.from_dict(stored["analytic"])
    return Clustering(name, ClusterFit.from_dict(stored["fit"]), analytic)


def predictor(workspace: Workspace) -> Predictor:
    with workspace.database.read() as connection:
        name = model_history.active_name(connection, "shots")
        run = find(connection, models, domain="shots", name=name)
        types, clustering = vocabulary(connection), active_clustering(workspace.files, connection)
    trained = model_history.load_model(workspace, "shots", name)
    return Predictor(name, trained, run.model_file if run else None, types, clustering)


def suggestions_by_method(
    workspace: Workspace, connection: Connection, shot: Record
) -> dict[str, Sequence[Interval]]:
    """Of the paper's methods, each under the name that an adopted label keeps."""
    clustering = active_clustering(workspace.files, connection)
    others = clustering.other_timelines(results_of(workspace.files, connection, shot.id)[SAMPLES])
    return {
        "published": others["published"].intervals,
        f"analytic:{clustering.name}": others["analytic"].intervals,
        f"kmeans:{shot.cluster_fit}": lanes.read_lane(connection, shot.id, lanes.KMEANS).intervals,
    }


def stale_shots(workspace: Workspace, active: Predictor, limit: int | None = None) -> list[Record]:
    """Each shot names its models, so whatever a crash leaves behind is found next time."""
    is_stale = (
        shots.c.predicted_with.is_distinct_from(active.stamp)
        | (shots.c.cluster_fit != active.clustering.name)
        | stored_results.lacks_any(shots, "shots", active.kept_results)
    )
    with workspace.database.read() as connection:
        return list(
            connection.execute(select(shots).where(is_stale).order_by(shots.c.id).limit(limit))
        )


def refresh_predictions(workspace: Workspace, task: Task) -> None:
    active = predictor(workspace)
    recluster(workspace, task, active.clustering.name, active.clustering.fit)
    stale = stale_shots(workspace, active)
    waiting: deque[tuple[int, ShotResults]] = deque()

    def jobs() -> Iterator[tuple[ShotResults, list[str]]]:
        for shot, results in with_results(workspace, stale, ()):
            with workspace.database.read() as connection:
                index = stored_results.indexes(connection, "shots", [shot.id])[shot.id]
            waiting.append((shot.id, results))
            yield (
                results,
                [each.name for each in stored_results.missing(index, active.kept_results)],
            )

    # The results read the workspace's files, which Dask's workers may not see.
    work = partial(_predict_again, active)
    found = task.map_many(work, jobs(), len(stale)) if task.is_local else map(work, jobs())
    done = ((*waiting.popleft(), each) for each in task.track(found, "Predicting", len(stale)))
    sound = ((shot_id, results, *each) for shot_id, results, each in done if each)
    while batch := list(islice(sound, SHOTS_PER_WRITE)):
        _write(workspace, active, batch)


def _predict_again(
    active: Predictor, job: tuple[ShotResults, list[str]]
) -> tuple[dict[str, Arrays], Prediction] | None:
    """With the results that are not stored yet. None if the shot is too damaged."""
    results, missing = job
    with passing_over_damage():
        for result in active.kept_results:
            results[result]
        arrays = results.as_arrays(each for each in active.kept_results if each.name in missing)
        return arrays, active.predict(results.including(arrays))
    return None


def _write(
    workspace: Workspace,
    active: Predictor,
    batch: Sequence[tuple[int, ShotResults, dict[str, Arrays], Prediction]],
) -> None:
    new = {shot_id: arrays for shot_id, _, arrays, _ in batch if arrays}
    saved = stored_results.save_each(workspace.files, active.kept_results, new.values())
    with workspace.database.write() as connection:
        for shot_id, its in zip(new, saved, strict=True):
            its.record(connection, "shots", shot_id)
        for shot_id, results, arrays, prediction in batch:
            active.write(connection, shot_id, prediction, results.including(arrays))
