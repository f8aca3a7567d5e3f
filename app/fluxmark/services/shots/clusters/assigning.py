"""Each shot's milliseconds, assigned to the clusters of a fit."""

from collections.abc import Mapping, Sequence

from sqlalchemy import Connection, func, select

from fluxmark.jobs.task import Task
from fluxmark.science.shots.kmeans.clusters import ClusterFit, cluster_colouring, cluster_timeline
from fluxmark.science.shots.kmeans.samples import Samples
from fluxmark.science.shots.signals.thinning import thinned
from fluxmark.science.shots.timeline import Interval, Timeline, doubt
from fluxmark.services.shots import lanes
from fluxmark.services.shots.recordings import SAMPLES, with_results
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, insert_rows, update_rows
from fluxmark.storage.schema import shot_intervals, shots

_SHOTS_PER_WRITE = 100  # so that a reviewer's label never waits long for its turn


def recluster(
    workspace: Workspace,
    task: Task,
    name: str,
    fit: ClusterFit,
    at_hand: Mapping[int, Samples] | None = None,
) -> None:
    """Brings the k-means lane and the doubt of every shot up to this fit. No detector runs."""
    with workspace.database.read() as connection:
        stale = connection.execute(select(shots.c.id).where(shots.c.cluster_fit != name)).all()
    known = at_hand or {}
    starts = range(0, len(stale), _SHOTS_PER_WRITE)
    for first in task.track(starts, "Clustering shots") if stale else ():
        batch = stale[first : first + _SHOTS_PER_WRITE]
        samples = {row.id: known[row.id] for row in batch if row.id in known}
        samples |= read_samples(workspace, [row for row in batch if row.id not in known])
        timelines = {shot_id: cluster_timeline(fit, its) for shot_id, its in samples.items()}
        reasons = {shot_id: its.unusable_for(fit.variables) for shot_id, its in samples.items()}
        with workspace.database.write() as connection:
            _write(connection, name, timelines, reasons)


def _write(
    connection: Connection, name: str, timelines: dict[int, Timeline], set_aside: dict[int, str]
) -> None:
    ids, row = list(timelines), shot_intervals.c
    events = _events_for_doubt(connection, ids)
    connection.execute(
        shot_intervals.delete().where(row.shot_id.in_(ids), row.lane == lanes.KMEANS)
    )
    new = [
        (shot_id, lanes.KMEANS, *values)
        for shot_id, timeline in timelines.items()
        for values in lanes.rows_of(timeline)
    ]
    insert_rows(connection, shot_intervals, lanes.COLUMNS, new)
    changes = [(name, doubt(events[each], timelines[each]), set_aside[each], each) for each in ids]
    update_rows(connection, shots, ("cluster_fit", "doubt", "set_aside"), changes)


def _events_for_doubt(connection: Connection, ids: Sequence[int]) -> dict[int, Timeline]:
    """Doubt takes a type's point events by their mean confidence, so one stands for them all."""
    row, events = shot_intervals.c, lanes.read_lanes(connection, ids, lanes.DEFAULT, points=False)
    points = select(row.shot_id, row.event, func.min(row.start), func.avg(row.confidence))
    points = points.where(row.shot_id.in_(ids), row.lane == lanes.DEFAULT, lanes.IS_POINT)
    for shot_id, event, time, mean in connection.execute(points.group_by(row.shot_id, row.event)):
        intervals = *events[shot_id].intervals, Interval(time, time, event, mean)
        events[shot_id] = Timeline(intervals, events[shot_id].cannot_tell)
    return events


def read_samples(workspace: Workspace, rows: Sequence[Record]) -> dict[int, Samples]:
    return {row.id: results[SAMPLES] for row, results in with_results(workspace, rows, [SAMPLES])}


def colourings(
    workspace: Workspace, fit: ClusterFit, shot_ids: Sequence[int], width: int
) -> dict[int, Timeline]:
    """Each cluster under its own label, for `width` pixels."""
    with workspace.database.read() as connection:
        rows = connection.execute(select(shots.c.id).where(shots.c.id.in_(shot_ids))).all()
    return {
        shot_id: thinned(cluster_colouring(fit, samples), samples.span, width)
        for shot_id, samples in read_samples(workspace, rows).items()
    }
