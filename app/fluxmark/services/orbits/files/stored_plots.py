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
from fluxmark.science.orbits.finding import Course
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.physics.profile import find_profile
from fluxmark.science.orbits.plot import Orbit, Plot
from fluxmark.science.results import Results
from fluxmark.services import stored_results
from fluxmark.services.datasets import dataset_named, diverted, in_use
from fluxmark.services.imports import sources
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.models.simulated_labels import withdraw_misplaced
from fluxmark.services.names import checked_name, free_name
from fluxmark.services.orbits.files.classifications import measure_plot
from fluxmark.services.orbits.plot_results import (
    FEATURES,
    PLOT_RESULTS,
    MeasuredPlot,
    derived_rows,
    load_plot,
    stored_lengths,
)
from fluxmark.services.orbits.predictions import (
    PREDICTED_COLUMNS,
    prediction_columns,
    predictor,
    refresh_predictions,
)
from fluxmark.services.stored_results import Saved
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, insert, now, update
from fluxmark.storage.files import array_bytes, name_of
from fluxmark.storage.schema import derived_orbits, orbits, plots

Lengths = Sequence[Sequence[int]]  # of each orbit's derived orbits

_MEASURED = ("points", "judged", "note", "radius", "rotation_number", "rotation_error", "drift")
_ISLANDS = ("island_count", "island_width")
_SETTINGS = {"field_periods": None, "symmetry": None, "section": "phi"}  # with their defaults
_NO_PREDICTION = dict.fromkeys(PREDICTED_COLUMNS)


def store_plot(
    workspace: Workspace,
    task: Task,
    plot: Plot,
    dataset: str,
    file: str,
    time: float | None = None,
    previewed: bool = False,
    measured: MeasuredPlot | None = None,
) -> Outcome:
    """With its predictions, in one transaction. The same plot is never in use twice."""
    points = _points(plot)
    identity = {"original_name": checked_name(plot.name), "fingerprint": fingerprint(plot)}
    twins = select(plots).filter_by(**identity).where(in_use(plots))
    with workspace.database.read() as connection:
        known = connection.execute(twins).first()
    if known:
        workspace.files.put(points)  # which mends the stored file, if it is damaged
        return _already_stored(workspace, task, known, plot, file, previewed)

    lengths = _lengths(plot)
    plot_columns, derived, saved = _analysis(workspace, measured or measure(task, plot), lengths)
    plot_columns |= identity | {"points_file": workspace.files.put(points), "time": time}
    with workspace.database.write() as connection:
        if known := connection.execute(twins).first():  # another process was quicker
            return Outcome(file, "unchanged", "", known.id, known.name)
        dataset_id = dataset_named(connection, "orbits", dataset)
        name = free_name(connection, plots, identity["original_name"], dataset_id=dataset_id)
        plot_id = insert(
            connection,
            plots,
            dataset_id=dataset_id,
            name=name,
            field_periods=plot.field_periods,
            section=plot.section,
            anchor=plot.anchor and asdict(plot.anchor),
            symmetry=plot.symmetry,
            simulated=plot.simulated,
            created=now(),
            **plot_columns,
        )
        saved.record(connection, "orbits", plot_id)
        orbit_ids = _insert_orbits(connection, plot_id, plot.orbits)
        for row, orbit_id in zip(derived, _per_length(orbit_ids, lengths), strict=True):
            row |= {"plot_id": plot_id, "orbit_id": orbit_id}
        connection.execute(derived_orbits.insert(), derived)
        remark = diverted(connection, dataset_id, dataset)
    if withdraw_misplaced(workspace, "orbits", plots):
        refresh_predictions(workspace, task)
    return sources.stored(file, plot_id, name, identity["original_name"], remark)


def fingerprint(plot: Plot) -> str:
    layout = [plot.geometry, [(orbit.name, len(orbit.points)) for orbit in plot.orbits]]
    return name_of(json.dumps(layout).encode() + _points(plot))


def stored_fingerprints(workspace: Workspace) -> set[str]:
    with workspace.database.read() as connection:
        return set(connection.scalars(select(plots.c.fingerprint).where(in_use(plots))))


def measure(task: Task, plot: Plot, lengths: Lengths | None = None) -> MeasuredPlot:
    frame = find_frame(plot)
    return MeasuredPlot(plot, frame, measure_plot(task, plot, frame, lengths or _lengths(plot)))


def _points(plot: Plot) -> bytes:
    return array_bytes(np.concatenate([orbit.points for orbit in plot.orbits]))


def _lengths(plot: Plot) -> Lengths:
    return [derived_lengths(len(orbit.points)) for orbit in plot.orbits]


def _already_stored(
    workspace: Workspace, task: Task, known: Record, plot: Plot, file: str, previewed: bool
) -> Outcome:
    """The same points, whose labels stay. What is given or read now replaces what was stored.

    Only a preview also takes back a setting that is now left out, since it showed the plot so.
    """
    old_axis = tuple(known.frame["axis"]) if known.axis_given else None
    axis = plot.axis if plot.axis is not None or previewed else old_axis
    settings = {
        name: value
        for name, default in _SETTINGS.items()
        if (value := getattr(plot, name)) != known._mapping[name]
        and (value != default or previewed)
    }
    changes = [name.replace("_", " ") for name in settings] + ["axis"] * (axis != old_axis)
    if plot.anchor and asdict(plot.anchor) != known.anchor:
        settings |= {"anchor": asdict(plot.anchor), "added_turns": None}
        changes.append("rough ι")
    with workspace.database.write() as connection:
        stored = load_plot(workspace, connection, known.id).orbits
        if any(_says_more(new, old) for new, old in zip(plot.orbits, stored, strict=True)):
            _update_orbits(connection, known.id, plot.orbits)
            changes.append("lines' losses and whole turns")
        if settings:
            update(connection, plots, known.id, **settings)
    if not changes:
        return Outcome(file, "unchanged", "", known.id, known.name)
    remeasure(workspace, task, known.id, axis)
    message = f"The points are the same, so it now has the new {' and '.join(changes)}."
    return Outcome(file, "updated", message, known.id, known.name)


def _says_more(read: Orbit, stored: Orbit) -> bool:
    is_wound_anew = read.winding is not None and read.winding != stored.winding
    return is_wound_anew or read.lost != stored.lost


def remeasure(
    workspace: Workspace, task: Task, plot_id: int, axis: tuple[float, float] | None
) -> None:
    """About `axis`, or about a fresh estimate. The lengths stay, and so do their labels."""
    with workspace.database.read() as connection:
        plot = replace(load_plot(workspace, connection, plot_id), axis=axis)
        rows = derived_rows(connection, plot_id)
    ids = np.array([row.id for row in rows])
    lengths = stored_lengths(rows)
    plot_columns, derived, saved = _analysis(workspace, measure(task, plot, lengths), lengths, ids)
    with workspace.database.write() as connection:
        update(connection, plots, plot_id, **plot_columns)
        _update_orbits(connection, plot_id, plot.orbits)
        stored_results.forget(connection, "orbits", plot_id)
        saved.record(connection, "orbits", plot_id)
        connection.execute(
            derived_orbits.update().where(derived_orbits.c.id == bindparam("row")),
            [columns | {"row": row.id} for columns, row in zip(derived, rows, strict=True)],
        )


def _analysis(
    workspace: Workspace, measured: MeasuredPlot, lengths: Lengths, ids: Ints | None = None
) -> tuple[dict[str, Any], list[dict[str, Any]], Saved]:
    """The columns of the plot and of each derived orbit, and the plot's results."""
    plot, frame, measurements = measured.plot, measured.frame, measured.measurements
    results = Results.of(measured)
    features = results[FEATURES]
    parents = _per_length(range(len(lengths)), lengths)
    profile = find_profile(plot, measurements, parents)
    derived = [
        {name: getattr(each, name) for name in _MEASURED + _ISLANDS}
        | {"turns": turns}
        | _NO_PREDICTION
        for each, turns in zip(measurements, profile.turns, strict=True)
    ]
    judged = np.flatnonzero([each.judged for each in measurements])
    active = predictor(workspace)
    ids = -1 - judged if ids is None else ids[judged]  # no model has seen a row that has no id
    predictions = prediction_columns(
        active,
        features[judged],
        active.probabilities(ids, features[judged]),
        [parents[row] for row in judged],
    )
    for row, predicted in zip(judged, predictions, strict=True):
        derived[row] |= predicted
    saved = stored_results.save(workspace.files, PLOT_RESULTS, results.as_arrays(PLOT_RESULTS))
    columns = {"frame": asdict(frame), "profile": profile.span and asdict(profile.span)}
    return columns | {"axis_given": plot.axis is not None}, derived, saved


def _per_length(per_orbit: Sequence[int], lengths: Lengths) -> list[int]:
    return [value for value, its in zip(per_orbit, lengths, strict=True) for _ in its]


def _insert_orbits(connection: Connection, plot_id: int, lines: Sequence[Orbit]) -> list[int]:
    starts = accumulate((len(orbit.points) for orbit in lines), initial=0)
    rows = [
        {"name": orbit.name, "first_point": start, "points": len(orbit.points)} | _course(orbit)
        for orbit, start in zip(lines, starts, strict=False)
    ]
    connection.execute(orbits.insert().values(plot_id=plot_id), rows)
    return _orbit_ids(connection, plot_id)


def _update_orbits(connection: Connection, plot_id: int, lines: Sequence[Orbit]) -> None:
    ids = _orbit_ids(connection, plot_id)
    rows = [_course(orbit) | {"row": row} for orbit, row in zip(lines, ids, strict=True)]
    connection.execute(orbits.update().where(orbits.c.id == bindparam("row")), rows)


def _course(orbit: Orbit) -> dict[str, Any]:
    r, z, lost, _ = Course.of(orbit)
    start = {"start_r": r, "start_z": z}
    return start | {"lost": lost, "winding": orbit.winding, "left_out": orbit.left_out}


def _orbit_ids(connection: Connection, plot_id: int) -> list[int]:
    mine = select(orbits.c.id).filter_by(plot_id=plot_id).order_by(orbits.c.id)
    return list(connection.scalars(mine))
