"""The results that are kept with each plot. To keep another, list it in `PLOT_RESULTS`."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
from sqlalchemy import Connection, select

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, FEATURE_VERSION
from fluxmark.science.orbits.geometry.frame import Frame, find_frame
from fluxmark.science.orbits.measurement import Measurement
from fluxmark.science.orbits.physics.profile import Span
from fluxmark.science.orbits.physics.transform import Settings, Transform, find_transform
from fluxmark.science.orbits.plot import Anchor, Orbit, Plot
from fluxmark.science.results import Result, Results
from fluxmark.services import stored_results
from fluxmark.services.orbits.files.classifications import measure_plot
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, fetch
from fluxmark.storage.schema import derived_orbits, orbits, plots


@dataclass(frozen=True)
class MeasuredPlot:
    plot: Plot
    frame: Frame
    measurements: Sequence[Measurement]  # of each orbit at each of its lengths


# A row for each derived orbit. A new feature changes the version, and retires no model.
FEATURES: Result[MeasuredPlot, Floats] = Result(
    "features",
    zlib.crc32(f"{FEATURE_VERSION} {FEATURE_NAMES}".encode()),
    lambda results: np.array([each.features for each in results.subject.measurements]),
    to_arrays=lambda features: {"rows": features},
    from_arrays=lambda arrays: arrays["rows"],
)

PLOT_RESULTS = (FEATURES,)


def plot_results(
    workspace: Workspace, connection: Connection, plot_id: int
) -> Results[MeasuredPlot]:
    """Ask it for a result only once the transaction has ended, since that may take long."""

    def measure_again() -> MeasuredPlot:
        with workspace.database.read() as reading:
            plot = load_plot(workspace, reading, plot_id)
            lengths = stored_lengths(derived_rows(reading, plot_id))
            if not fetch(reading, plots, plot_id).axis_given:
                plot = replace(plot, axis=None)
        frame = find_frame(plot)
        return MeasuredPlot(plot, frame, measure_plot(workspace.task(), plot, frame, lengths))

    index = stored_results.indexes(connection, "orbits", [plot_id])[plot_id]
    return stored_results.opened(workspace.files, index, measure_again)


def derived_rows(connection: Connection, plot_id: int) -> Sequence[Record]:
    mine = select(*derived_orbits.c["id", "orbit_id", "points"]).filter_by(plot_id=plot_id)
    return connection.execute(mine.order_by(derived_orbits.c.id)).all()


def stored_lengths(rows: Sequence[Record]) -> list[list[int]]:
    return [[row.points for row in same] for _, same in groupby(rows, lambda row: row.orbit_id)]


def stored_points(workspace: Workspace, plot: Record) -> Floats:
    return workspace.files.array(plot.points_file, f"the points of plot “{plot.name}”")


def points_of(all_points: Floats, orbit: Record, length: int | None = None) -> Floats:
    return all_points[orbit.first_point :][: orbit.points if length is None else length]


def load_plot(workspace: Workspace, connection: Connection, plot_id: int) -> Plot:
    """With the axis that is in use, whether given or estimated."""
    row = fetch(connection, plots, plot_id)
    rows = connection.execute(select(orbits).filter_by(plot_id=plot_id).order_by(orbits.c.id)).all()
    points = stored_points(workspace, row).copy()  # the kernels take writable arrays
    return Plot(
        name=row.name,
        orbits=tuple(_orbit(orbit, points) for orbit in rows),
        geometry=row.frame["geometry"],
        axis=tuple(row.frame["axis"]),
        field_periods=row.field_periods,
        simulated=row.simulated,
        section=row.section,
        anchor=row.anchor and Anchor(**row.anchor),
        symmetry=row.symmetry,
    )


def _orbit(row: Record, all_points: Floats) -> Orbit:
    start = None if row.start_r is None else (row.start_r, row.start_z)
    return Orbit(row.name, points_of(all_points, row), row.lost, start, row.winding, row.left_out)


def stored_transform(plot: Record) -> Transform:
    """From the plot's row alone, so that a new setting needs no new measurement."""
    anchor = plot.anchor and Anchor(**plot.anchor)
    settings = Settings(plot.field_periods, plot.section, anchor, plot.added_turns, plot.symmetry)
    return find_transform(plot.profile and Span(**plot.profile), settings)
