"""The surveys of stored plots. Each is kept until a label, a prediction or a setting changes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from pydantic_core import to_json

from fluxmark.errors import passing_over_damage
from fluxmark.science.orbits.chains.survey import VERSION, Survey
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.plot import Plot
from fluxmark.science.results import Result
from fluxmark.services import stored_results
from fluxmark.services.exports.tables import Batches, Export, Selection, in_batches
from fluxmark.services.orbits.chains.reports import ChainReport, line_facts, survey_plot
from fluxmark.services.orbits.chains.tables import TABLES, ChainTable
from fluxmark.services.orbits.plot_results import load_plot
from fluxmark.services.orbits.plots import derived_orbit, whole_orbits
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import fetch
from fluxmark.storage.files import name_of
from fluxmark.storage.schema import plots

_AS_JSON = TypeAdapter(Survey)


@dataclass(frozen=True)
class Series:
    """As the exports `chain-areas` and `chains` have them."""

    plots: list[dict[str, Any]]
    chains: list[dict[str, Any]]


def _survey_result(frame: dict[str, Any], facts: list[dict[str, Any]]) -> Result[Plot, Survey]:
    """Its version is that of all that it reads, apart from the points, which never change."""
    return Result(
        "chains",
        int(name_of(to_json([VERSION, frame, facts]))[:16], 16),
        lambda results: survey_plot(results.subject, Frame.from_dict(frame), facts),
        to_arrays=lambda survey: {"json": np.frombuffer(_AS_JSON.dump_json(survey), np.uint8)},
        from_arrays=lambda arrays: _AS_JSON.validate_json(arrays["json"].tobytes()),
    )


def plot_report(workspace: Workspace, plot_id: int) -> ChainReport:
    with workspace.database.read() as connection:
        plot = fetch(connection, plots, plot_id)
        orbits = connection.execute(whole_orbits(plot_id)).all()
        index = stored_results.indexes(connection, "orbits", [plot_id])[plot_id]
    facts = [line_facts(derived_orbit(row, plot), row.turns, row.label) for row in orbits]

    def load() -> Plot:
        with workspace.database.read() as reading:
            return load_plot(workspace, reading, plot_id)

    result = _survey_result(plot.frame, facts)
    survey = stored_results.opened(workspace.files, index, load)[result]
    if stored_results.missing(index, [result]):
        saved = stored_results.save(workspace.files, [result], {"chains": result.to_arrays(survey)})
        with workspace.database.write() as connection:
            saved.record(connection, "orbits", plot_id)
    return ChainReport(
        **vars(survey),
        plot=plot.name,
        orbits=[orbit.orbit for orbit in orbits],
        simulated=plot.simulated,
        time=plot.time,
        plot_id=plot_id,
    )


def series_of(workspace: Workspace, dataset_id: int) -> Series:
    members = Selection(workspace, dataset_id).members(plots)
    reports = _in_order(workspace, [plot.id for plot in members])
    areas, chains = (
        [
            {name: row.get(name) for name in ("plot_id", "position", *table.columns, "simulated")}
            for row in table.rows(reports)
        ]
        for table in (TABLES["areas"], TABLES["chains"])
    )
    return Series(areas, chains)


def _in_order(workspace: Workspace, plot_ids: Sequence[int]) -> list[ChainReport]:
    """Of time, if each has one."""
    reports = []
    for plot_id in plot_ids:
        with passing_over_damage():
            reports.append(plot_report(workspace, plot_id))
    if all(report.time is not None for report in reports):
        reports.sort(key=lambda report: report.time or 0.0)
    return reports


def _exported(table: ChainTable, selection: Selection) -> Batches:
    members = sorted(selection.members(plots), key=lambda plot: plot.dataset_id)
    rows = (
        row | {"dataset": dataset}
        for dataset, its in groupby(members, lambda plot: plot.dataset)
        for row in table.rows(_in_order(selection.workspace, [plot.id for plot in its]))
    )
    return in_batches(rows, ["dataset", *table.columns, "simulated"])


CHAIN_EXPORTS = {
    name if name == "chains" else f"chain-{name}": Export(
        table.description, partial(_exported, table)
    )
    for name, table in TABLES.items()
}
