"""Whole plots: their list, their orbits' classes, and their settings."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, case, func, select

from fluxmark.errors import BadInput
from fluxmark.science.orbits.finding import Course, Finding, class_counts, finding
from fluxmark.science.orbits.geometry.frame import Frame, frame_notes
from fluxmark.science.orbits.geometry.given_axis import is_among_points
from fluxmark.science.orbits.physics.transform import Candidate, Source
from fluxmark.science.orbits.plot import UNKNOWN, Anchor, Geometry, Plot, SectionAngle
from fluxmark.services.datasets import in_use
from fluxmark.services.names import new_name
from fluxmark.services.orbits.plot_results import load_plot, stored_transform
from fluxmark.services.orbits.predictions import PROBABILITY_COLUMNS
from fluxmark.services.paging import EVERYTHING, Page, Window
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Query, Record, count, fetch, shaped, update
from fluxmark.storage.schema import datasets, derived_orbits, orbits, plots

_row = derived_orbits.c
IS_WHOLE = (_row.orbit_id == orbits.c.id) & (_row.points == orbits.c.points)


@dataclass(frozen=True)
class PlotSummary:
    id: int
    name: str
    dataset_id: int
    dataset: str
    simulated: bool
    geometry: Geometry
    axis: list[float]  # R and Z
    axis_given: bool
    field_periods: int | None  # punctures per toroidal turn
    section: SectionAngle
    anchor: Anchor | None
    added_turns: int | None  # of the candidate that a reviewer chose
    iota_source: Source | None  # None while ι is not settled
    iota_note: str
    iota_candidates: list[Candidate]
    second_axis: list[float] | None  # of a doublet
    notes: list[str]
    time: float | None
    classes: dict[str, int]  # whole orbits, by their label or else their prediction
    labelled: int


@dataclass(frozen=True)
class DerivedOrbit(Finding):
    orbit_id: int
    orbit: str
    points: int
    probabilities: list[float] | None  # in the order Q, S, I, R
    model: str | None
    label: str | None
    label_source: str | None
    base: int | None  # the newest event for this derived orbit


def derived_query() -> Query:
    lost_after = case((orbits.c.lost, orbits.c.points + orbits.c.left_out)).label("lost_after")
    of_orbit = orbits.c.name.label("orbit"), *orbits.c["start_r", "start_z", "lost"], lost_after
    return select(derived_orbits, *of_orbit).join_from(derived_orbits, orbits)


def derived_orbit(row: Record, plot: Record) -> DerivedOrbit:
    probabilities = [row._mapping[name] for name in PROBABILITY_COLUMNS] if row.judged else None
    found = finding(
        row,
        Course(row.start_r, row.start_z, row.lost, row.lost_after),
        np.array(probabilities) if row.judged else None,
        row.turns,
        stored_transform(plot),
        row.label,
    )
    return shaped(
        DerivedOrbit, row, **vars(found), probabilities=probabilities, base=row.label_event
    )


def list_plots(workspace: Workspace, window: Window, dataset_id: int | None) -> Page[PlotSummary]:
    query = _with_dataset().where(in_use(plots, dataset_id)).order_by(plots.c.id)
    with workspace.database.read() as connection:
        summaries = _summaries(connection, list(window.rows(connection, query)))
        return window.page(summaries, count(connection, query))


def get_plot(workspace: Workspace, plot_id: int) -> PlotSummary:
    with workspace.database.read() as connection:
        return plot_summary(connection, plot_id)


def plot_summary(connection: Connection, plot_id: int) -> PlotSummary:
    fetch(connection, plots, plot_id)
    row = connection.execute(_with_dataset().where(plots.c.id == plot_id)).one()
    return _summaries(connection, [row])[0]


def change_plot(workspace: Workspace, plot_id: int, **changes: Any) -> PlotSummary:
    """Its `name`, `time` in a series, `field_periods`, `section`, `anchor` or `added_turns`."""
    with workspace.database.write() as connection:
        plot = fetch(connection, plots, plot_id)
        if changes.get("name", plot.name) != plot.name:
            changes["name"] = new_name(
                connection, plots, changes["name"], dataset_id=plot.dataset_id
            )
        if changes:
            update(connection, plots, plot_id, **_as_columns(changes))
        return plot_summary(connection, plot_id)


def change_dataset(workspace: Workspace, dataset_id: int, **changes: Any) -> Page[PlotSummary]:
    """The `field_periods`, `section` or `anchor` of all its plots."""
    with workspace.database.write() as connection:
        if fetch(connection, datasets, dataset_id).domain != "orbits":
            raise BadInput("That dataset holds shots, not plots.")
        if changes:
            its = plots.update().filter_by(dataset_id=dataset_id)
            connection.execute(its.values(_as_columns(changes)))
    return list_plots(workspace, EVERYTHING, dataset_id)


def _as_columns(changes: dict[str, Any]) -> dict[str, Any]:
    """A new rough value is a newer decision than a candidate that was chosen."""
    if anchor := changes.get("anchor"):
        return {"added_turns": None} | changes | {"anchor": asdict(anchor)}
    return changes


def check_axis(workspace: Workspace, plot_id: int, axis: tuple[float, float]) -> None:
    with workspace.database.read() as connection:
        plot = load_plot(workspace, connection, plot_id)
    if plot.geometry == "toroidal":
        is_among_points(plot, axis)


def list_orbits(workspace: Workspace, plot_id: int, window: Window) -> Page[DerivedOrbit]:
    """Each orbit at its whole length, in the order of its file."""
    with workspace.database.read() as connection:
        plot = fetch(connection, plots, plot_id)
        return window.of_query(
            connection, whole_orbits(plot_id), lambda row: derived_orbit(row, plot)
        )


def plot_with_orbits(workspace: Workspace, plot_id: int) -> tuple[Plot, list[DerivedOrbit]]:
    with workspace.database.read() as connection:
        plot = fetch(connection, plots, plot_id)
        whole = [derived_orbit(row, plot) for row in connection.execute(whole_orbits(plot_id))]
        return load_plot(workspace, connection, plot_id), whole


def whole_orbits(plot_id: int) -> Query:
    return derived_query().where(orbits.c.plot_id == plot_id, IS_WHOLE).order_by(orbits.c.id)


def _with_dataset() -> Query:
    return select(plots, datasets.c.name.label("dataset")).join_from(plots, datasets)


def _summaries(connection: Connection, rows: list[Record]) -> list[PlotSummary]:
    kind = orbits.c.plot_id, _row.label, _row.predicted
    tallies = connection.execute(
        select(*kind, func.count())
        .join_from(orbits, derived_orbits, IS_WHOLE)
        .where(orbits.c.plot_id.in_([row.id for row in rows]))
        .group_by(*kind)
    )
    classes: dict[int, dict[str, int]] = defaultdict(lambda: class_counts([]))
    labelled: dict[int, int] = defaultdict(int)
    for plot_id, label, predicted, number in tallies:
        classes[plot_id][label or predicted or UNKNOWN] += number
        labelled[plot_id] += number if label else 0
    return [_summary(row, classes[row.id], labelled[row.id]) for row in rows]


def _summary(row: Record, classes: dict[str, int], labelled: int) -> PlotSummary:
    frame, transform = Frame.from_dict(row.frame), stored_transform(row)
    return shaped(
        PlotSummary,
        row,
        geometry=frame.geometry,
        axis=list(frame.axis),
        anchor=transform.settings.anchor,
        iota_source=transform.source,
        iota_note=transform.note,
        iota_candidates=list(transform.candidates),
        second_axis=frame.second_axis and list(frame.second_axis),
        notes=frame_notes(frame),
        classes=classes,
        labelled=labelled,
    )
