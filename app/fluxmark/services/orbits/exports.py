"""The tables of orbits that users take away."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from sqlalchemy import select

from fluxmark.errors import passing_over_damage
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.finding import Finding
from fluxmark.services.datasets import in_use
from fluxmark.services.exports.tables import HISTORY, Batches, Export, Row, Selection, in_batches
from fluxmark.services.orbits.files.classifications import feature_columns
from fluxmark.services.orbits.plot_results import FEATURES, plot_results
from fluxmark.services.orbits.plots import derived_orbit, derived_query
from fluxmark.services.orbits.predictions import PROBABILITY_COLUMNS
from fluxmark.storage import label_log
from fluxmark.storage.database import Query, Record
from fluxmark.storage.schema import datasets, derived_orbits, labels, models, orbits, plots

_NAMES = ("dataset", "plot", "orbit", "points")


def _named(selection: Selection, events: Any, *columns: Any) -> Query:
    """Events of the log, with the names of their orbits."""
    return (
        select(datasets.c.name.label("dataset"), plots.c.name.label("plot"))
        .add_columns(orbits.c.name.label("orbit"), events.c.points, events.c.value.label("class"))
        .add_columns(*columns, plots.c.simulated)
        .join_from(events, orbits, orbits.c.id == events.c.subject_id)
        .join(plots, plots.c.id == orbits.c.plot_id)
        .join(datasets, datasets.c.id == plots.c.dataset_id)
        .where(events.c.domain == "orbits", in_use(plots, selection.dataset_id))
    )


def _labels(selection: Selection) -> Batches:
    heads = label_log.heads_query("orbits", selection.until).subquery()
    query = _named(selection, heads, *heads.c["source", "author", "time", "note"])
    in_force = query.where(heads.c.lane == label_log.MAIN_LANE, heads.c.value.is_not(None))
    rows = selection.rows(in_force.order_by(orbits.c.id, heads.c.points))
    return in_batches((row._mapping for row in rows), query.selected_columns.keys())


def _history(selection: Selection) -> Batches:
    query = _named(selection, labels, *HISTORY)
    return in_batches(selection.log_rows(query), query.selected_columns.keys())


def _derived(selection: Selection) -> Iterator[tuple[Record, list[Record]]]:
    for plot in selection.members(plots):
        mine = derived_query().where(derived_orbits.c.plot_id == plot.id)
        yield plot, list(selection.rows(mine.order_by(derived_orbits.c.id)))


def _names(plot: Record, row: Record) -> dict[str, Any]:
    names = dict(zip(_NAMES, (plot.dataset, plot.name, row.orbit, row.points), strict=True))
    return names | {"simulated": plot.simulated}


def _predictions(selection: Selection) -> Batches:
    trained = {
        row.name: row.created for row in selection.rows(select(models).filter_by(domain="orbits"))
    }
    rows = (
        {**row._mapping, **derived_orbit(row, plot).columns(), **_names(plot, row)}
        | {"source": "model", "trained": trained.get(row.model)}
        for plot, its in _derived(selection)
        for row in its
    )
    found = [field.name for field in fields(Finding) if field.name != "predicted"]
    provenance = "source", "model", "trained"
    return in_batches(
        rows, [*_NAMES, "class", *provenance, *found, *PROBABILITY_COLUMNS, "simulated"]
    )


def _feature_rows(selection: Selection) -> Iterator[Row]:
    for plot, its in _derived(selection):
        whole = {row.orbit_id: row.points for row in its}
        with selection.workspace.database.read() as connection:
            results = plot_results(selection.workspace, connection, plot.id)
        measured = []
        with passing_over_damage():
            measured = list(zip(its, results[FEATURES], strict=True))
        for row, values in measured:
            provenance = {
                "f0": f"{plot.name}/{row.orbit}",
                "f1": whole[row.orbit_id],
                "f2": row.points,
            }
            classes = {"label": row.label, "predicted": row.predicted, "model": row.model}
            yield _names(plot, row) | provenance | feature_columns(values, "all") | classes


def _features(selection: Selection) -> Batches:
    names = [*_NAMES, "f0", "f1", "f2", *FEATURE_NAMES, "label", "predicted", "model", "simulated"]
    return in_batches(_feature_rows(selection), names)


EXPORTS = {
    "labels": Export("The labels in force, with who gave them and when", _labels),
    "predictions": Export("The active model's classes, with the physics of each", _predictions),
    "features": Export("The paper's f0 to f16, and the further features", _features),
    "history": Export("Every event in the label log", _history),
}
