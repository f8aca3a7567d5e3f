"""Whole plots: their list, their orbits' classes, and their settings."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, func, select

from fluxmark.science.orbits.plot import UNKNOWN, Geometry, Plot
from fluxmark.services.datasets import in_use
from fluxmark.services.names import new_name
from fluxmark.services.orbits.findings import Finding, class_counts, finding
from fluxmark.services.orbits.plot_results import load_plot
from fluxmark.services.orbits.predictions import PROBABILITY_COLUMNS
from fluxmark.services.paging import Page, Window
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
    added_turns: int  # whole poloidal turns per puncture, where the default ι is off by these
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
    return select(derived_orbits, orbits.c.name.label("orbit")).join_from(derived_orbits, orbits)


def derived_orbit(row: Record, plot: Record) -> DerivedOrbit:
    probabilities = [row._mapping[name] for name in PROBABILITY_COLUMNS] if row.judged else None
    turns = None if row.turns is None else row.turns + plot.added_turns
    found = finding(
        row, np.array(probabilities) if row.judged else None, turns, plot.field_periods, row.label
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
    """Its `name`, `field_periods`, `added_turns`, or `time` in a series."""
    with workspace.database.write() as connection:
        plot = fetch(connection, plots, plot_id)
        if changes.get("name", plot.name) != plot.name:
            changes["name"] = new_name(
                connection, plots, changes["name"], dataset_id=plot.dataset_id
            )
        if changes:
            update(connection, plots, plot_id, **changes)
        return plot_summary(connection, plot_id)


def list_orbits(workspace: Workspace, plot_id: int, window: Window) -> Page[DerivedOrbit]:
    """Each orbit at its whole length, in the order of its file."""
    with workspace.database.read() as connection:
        plot = fetch(connection, plots, plot_id)
        return window.of_query(connection, _whole(plot_id), lambda row: derived_orbit(row, plot))


def plot_with_orbits(workspace: Workspace, plot_id: int) -> tuple[Plot, list[DerivedOrbit]]:
    with workspace.database.read() as connection:
        plot = fetch(connection, plots, plot_id)
        whole = [derived_orbit(row, plot) for row in connection.execute(_whole(plot_id))]
        return load_plot(workspace, connection, plot_id), whole


def _whole(plot_id: int) -> Query:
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
    return [
        shaped(
            PlotSummary,
            row,
            geometry=row.frame["geometry"],
            axis=row.frame["axis"],
            classes=classes[row.id],
            labelled=labelled[row.id],
        )
        for row in rows
    ]
