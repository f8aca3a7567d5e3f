"""Stored evidence and samples through the active models, into the stored lanes."""

import json
from dataclasses import dataclass

from sqlalchemy import Connection, select

from fluxmark.jobs.task import Task
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.events.finding import find_events
from fluxmark.science.shots.kmeans.analytic import AnalyticModel, analytic_model, analytic_timeline
from fluxmark.science.shots.kmeans.clusters import (
    PUBLISHED,
    ClusterFit,
    cluster_timeline,
    nothing_told,
)
from fluxmark.science.shots.kmeans.samples import Samples
from fluxmark.science.shots.timeline import Timeline, doubt
from fluxmark.services.models import model_history
from fluxmark.services.shots import lanes
from fluxmark.services.shots.recordings import Analysis, evidence_of, samples_of
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import find, update
from fluxmark.storage.schema import models, shots

_SHOTS_PER_WRITE = 10  # so that a reviewer's label never waits long for its turn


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
    model: str
    cluster_fit: str
    events: Timeline
    clusters: Timeline
    evidence: Evidence

    def write(self, connection: Connection, shot_id: int) -> None:
        lanes.write_lane(connection, shot_id, lanes.DEFAULT, self.events)
        lanes.write_lane(connection, shot_id, lanes.KMEANS, self.clusters)
        by = {"model": self.model, "cluster_fit": self.cluster_fit}
        update(connection, shots, shot_id, doubt=doubt(self.events, self.clusters), **by)
        lanes.settle(connection, shot_id, self.evidence)


@dataclass(frozen=True)
class Predictor:
    name: str
    model: Model
    clustering: Clustering

    def predict(self, analysis: Analysis) -> Prediction:
        samples, evidence = analysis
        events = find_events(evidence, self.model)
        clusters = cluster_timeline(self.clustering.fit, samples)
        return Prediction(self.name, self.clustering.name, events, clusters, evidence)


def active_clustering(workspace: Workspace) -> Clustering:
    with workspace.database.read() as connection:
        name = model_history.active_name(connection, "clusters")
        row = find(connection, models, domain="clusters", name=name)
    if row is None:
        return Clustering(name, PUBLISHED, analytic_model(PUBLISHED))
    stored = json.loads(workspace.files.get(row.model_file))
    analytic = stored["analytic"] and AnalyticModel.from_dict(stored["analytic"])
    return Clustering(name, ClusterFit.from_dict(stored["fit"]), analytic)


def predictor(workspace: Workspace) -> Predictor:
    with workspace.database.read() as connection:
        name = model_history.active_name(connection, "shots")
    model = model_history.load_model(workspace, "shots", name)
    return Predictor(name, model, active_clustering(workspace))


def refresh_predictions(workspace: Workspace, task: Task) -> None:
    """Each shot names its models, so whatever a crash leaves behind is done next time."""
    active, files = predictor(workspace), workspace.files
    is_stale = (shots.c.model != active.name) | (shots.c.cluster_fit != active.clustering.name)
    with workspace.database.read() as connection:
        stale = connection.execute(select(shots).where(is_stale).order_by(shots.c.id)).all()
    pending = []
    for shot in task.track(stale, "Predicting"):
        pending.append(
            (shot.id, active.predict((samples_of(files, shot), evidence_of(files, shot))))
        )
        if len(pending) == _SHOTS_PER_WRITE or shot is stale[-1]:
            with workspace.database.write() as connection:
                for shot_id, prediction in pending:
                    prediction.write(connection, shot_id)
            pending.clear()
