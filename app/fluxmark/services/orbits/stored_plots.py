"""A plot into the workspace and back out of it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import accumulate
from typing import Any

import numpy as np
from sqlalchemy import Connection, bindparam, select

from fluxmark.jobs.task import Task
from fluxmark.science.arrays import Ints
from fluxmark.science.orbits.derived import derived_lengths
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.physics.profile import continuous_turns
from fluxmark.science.orbits.plot import Orbit, Plot
from fluxmark.science.results import Results
from fluxmark.services import stored_results
from fluxmark.services.datasets import dataset_named
from fluxmark.services.imports import sources
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.names import checked_name, free_name
from fluxmark.services.orbits.classifications import measure_plot
from fluxmark.services.orbits.plot_results import (
    FEATURES,
    PLOT_RESULTS,
    MeasuredPlot,
    derived_rows,
    load_plot,
    stored_lengths,
)
from fluxmark.services.orbits.predictions import (
    PROBABILITY_COLUMNS,
    prediction_columns,
    predictor,
)
from fluxmark.services.stored_results import Saved
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, find, insert, now, update
from fluxmark.storage.files import array_bytes, name_of
from fluxmark.storage.schema import derived_orbits, orbits, plots

_MEASURED = ("points", "judged", "note", "radius", "rotation_number")
_ISLANDS = ("island_count", "resonance", "island_width")
_PREDICTED = ("model", "model_position", "predicted", "confidence", "changes_with_length")
_NO_PREDICTION = dict.fromkeys(_PREDICTED + PROBABILITY_COLUMNS)


def store_plot(
    workspace: Workspace, task: Task, plot: Plot, dataset: str, file: str, time: float | None = None
) -> Outcome:
    """With its predictions, in one transaction. The same plot is never stored twice."""
    points = array_bytes(np.concatenate([orbit.points for orbit in plot.orbits]))
    layout = [plot.geometry, [(orbit.name, len(orbit.points)) for orbit in plot.orbits]]
    identity = {
        "original_name": checked_name(plot.name),
        "fingerprint": name_of(json.dumps(layout).encode() + points),
    }
    with workspace.database.read() as connection:
        known = find(connection, plots, **identity)
    if known:
        return _already_stored(workspace, task, known, plot, file)

    lengths = [derived_lengths(len(orbit.points)) for orbit in plot.orbits]
    plot_columns, derived, saved = _analysis(workspace, task, plot, lengths)
    plot_columns |= identity | {"points_file": workspace.files.put(points), "time": time}
    with workspace.database.write() as connection:
        if known := find(connection, plots, **identity):  # another process was quicker
            return Outcome(file, "unchanged", "", known.id, known.name)
        dataset_id = dataset_named(connection, "orbits", dataset)
        name = free_name(connection, plots, identity["original_name"], dataset_id=dataset_id)
        plot_id = insert(
            connection,
            plots,
            dataset_id=dataset_id,
            name=name,
            field_periods=plot.field_periods,
            added_turns=0,
            simulated=plot.simulated,
            created=now(),
            **plot_columns,
        )
        saved.record(connection, "orbits", plot_id)
        orbit_ids = _insert_orbits(connection, plot_id, plot.orbits)
        for row, orbit_id in zip(derived, _per_length(orbit_ids, lengths), strict=True):
            row |= {"plot_id": plot_id, "orbit_id": orbit_id}
        connection.execute(derived_orbits.insert(), derived)
    return sources.stored(file, plot_id, name, identity["original_name"])


def _already_stored(
    workspace: Workspace, task: Task, known: Record, plot: Plot, file: str
) -> Outcome:
    """The same points; but an axis or field periods that are given only now still count."""
    changes = []
    if plot.field_periods and known.field_periods is None:
        with workspace.database.write() as connection:
            update(connection, plots, known.id, field_periods=plot.field_periods)
        changes.append("field periods")
    if plot.axis is not None and not known.axis_given:
        remeasure(workspace, task, known.id, plot.axis)
        changes.append("axis")
    if changes:
        message = f"Already stored; took over the {' and '.join(changes)}"
        return Outcome(file, "updated", message, known.id, known.name)
    return Outcome(file, "unchanged", "", known.id, known.name)


def remeasure(
    workspace: Workspace, task: Task, plot_id: int, axis: tuple[float, float] | None
) -> None:
    """About `axis`, or about a fresh estimate. The lengths stay, and so do their labels."""
    with workspace.database.read() as connection:
        plot = replace(load_plot(workspace, connection, plot_id), axis=axis)
        rows = derived_rows(connection, plot_id)
    ids = np.array([row.id for row in rows])
    plot_columns, derived, saved = _analysis(workspace, task, plot, stored_lengths(rows), ids)
    with workspace.database.write() as connection:
        update(connection, plots, plot_id, **plot_columns)
        stored_results.forget(connection, "orbits", plot_id)
        saved.record(connection, "orbits", plot_id)
        connection.execute(
            derived_orbits.update().where(derived_orbits.c.id == bindparam("row")),
            [columns | {"row": row.id} for columns, row in zip(derived, rows, strict=True)],
        )


def _analysis(
    workspace: Workspace,
    task: Task,
    plot: Plot,
    lengths: Sequence[Sequence[int]],
    ids: Ints | None = None,
) -> tuple[dict[str, Any], list[dict[str, Any]], Saved]:
    """The columns of the plot and of each derived orbit, and the plot's results."""
    frame = find_frame(plot)
    measurements = measure_plot(task, plot, frame, lengths)
    results = Results.of(MeasuredPlot(plot, frame, measurements))
    features = results[FEATURES]
    derived = [
        {name: getattr(each, name) for name in _MEASURED + _ISLANDS}
        | {"turns": turns}
        | _NO_PREDICTION
        for each, turns in zip(measurements, continuous_turns(measurements), strict=True)
    ]
    judged = np.flatnonzero([each.judged for each in measurements])
    parents = _per_length(range(len(lengths)), lengths)
    active = predictor(workspace)
    ids = -1 - judged if ids is None else ids[judged]  # no model has seen a row that has no id
    predictions = prediction_columns(
        active,
        active.probabilities(ids, features[judged]),
        [parents[row] for row in judged],
        [measurements[row].points for row in judged],
    )
    for row, predicted in zip(judged, predictions, strict=True):
        derived[row] |= predicted
    saved = stored_results.save(workspace.files, PLOT_RESULTS, results.as_arrays(PLOT_RESULTS))
    return {"frame": asdict(frame), "axis_given": plot.axis is not None}, derived, saved


def _per_length(per_orbit: Sequence[int], lengths: Sequence[Sequence[int]]) -> list[int]:
    return [value for value, its in zip(per_orbit, lengths, strict=True) for _ in its]


def _insert_orbits(connection: Connection, plot_id: int, lines: Sequence[Orbit]) -> list[int]:
    starts = accumulate((len(orbit.points) for orbit in lines), initial=0)
    rows = [
        {"name": orbit.name, "first_point": start, "points": len(orbit.points), "lost": orbit.lost}
        for orbit, start in zip(lines, starts, strict=False)
    ]
    connection.execute(orbits.insert().values(plot_id=plot_id), rows)
    mine = select(orbits.c.id).filter_by(plot_id=plot_id).order_by(orbits.c.id)
    return list(connection.scalars(mine))
