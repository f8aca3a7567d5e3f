"""A table's toroidal angles: which rows lie on the section, and how far a line turns between."""

from dataclasses import replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.folders import natural_key
from fluxmark.formats.orbits.columns import (
    POLOIDAL_KEYS,
    Columns,
    distinct_texts,
    stated_angle_unit,
)
from fluxmark.formats.orbits.options import AngleUnit, PlotOptions
from fluxmark.formats.orbits.planes import SAME_PLANE, choose_by_angle, windings_through_planes
from fluxmark.formats.orbits.section import FULL_TURN, Section, chosen_plane
from fluxmark.formats.tables.table import Cells, Table
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.orbits.tracing.angles import TURN, angle_unit, windings

IOTA_KEYS = ("iota", "ι")
CONSTANT = 1e-3  # of the radial coordinate's range, or of the unit of angle


def with_constant_angle(columns: Columns, cells: Cells, options: PlotOptions) -> Columns:
    """Where θ or Z is constant and φ is not, the plot is φ against the radial coordinate."""
    if columns.toroidal_angle is None:
        return columns
    is_slab = (options.coordinates or columns.coordinates) == "slab"
    radial, across = (columns.first, columns.second)[:: -1 if is_slab else 1]
    spread, radial_spread, phi_spread = (
        np.ptp(values[np.isfinite(values)]) if np.isfinite(values).any() else 0.0
        for values in map(cells.numbers, (across, radial, columns.toroidal_angle))
    )
    is_constant = spread < CONSTANT * min(radial_spread, 1.0) and phi_spread > 0.5
    if not (is_constant or options.section == "theta"):
        return columns
    cut = Columns(columns.toroidal_angle, radial, coordinates="slab", constant_angle="theta")
    return replace(cut, orbit=columns.orbit, orbit_is_guessed=columns.orbit_is_guessed)


def toroidal_angles(
    table: Table, columns: Columns, cells: Cells, points: Floats, options: PlotOptions
) -> Floats | None:
    """In radians. Points in space become (R, Z) in place."""
    if columns.height is not None and np.ptp(height := cells.numbers(columns.height)) != 0:
        angles: Floats = np.arctan2(points[:, 1], points[:, 0])
        points[:, 0], points[:, 1] = np.hypot(*points.T), height
        return angles
    if columns.toroidal_angle is None:
        return None
    angles = cells.numbers(columns.toroidal_angle)
    unit = stated_angle_unit(table, columns.toroidal_angle)
    return angles * (FULL_TURN / TURN[unit or options.angle_unit or _toroidal_unit(angles)])


def rows_on_plane(
    table: Table,
    columns: Columns,
    cells: Cells,
    points: Floats,
    angles: Floats | None,
    options: PlotOptions,
    section: Section,
) -> Bools:
    """Also tells `section` about its planes."""
    if columns.plane is not None and (angles is None or not options.field_periods):
        planes, plane_of_row = distinct_texts(cells.texts[columns.plane])
        if (planeless := (plane_of_row < 0) & np.isfinite(points[:, 0])).any():
            place = cells.place(int(planeless.argmax()))
            raise BadInput(f"{place} has no plane. Fill in {table.title(columns.plane)}.")
        section.planes = len(planes)
        in_order = sorted(planes, key=natural_key)
        return plane_of_row == planes.index(in_order[chosen_plane(options, len(planes))])
    kept = np.ones(cells.rows, bool)
    if angles is not None and (known := np.isfinite(angles)).any():
        choice = choose_by_angle(angles[known], options)
        kept[known] = choice.on_plane
        points[~known] = np.nan
        section.planes, section.field_periods = choice.planes, choice.punctures_per_turn
        section.notes += choice.notes
    return kept


def table_windings(
    points: Floats, angles: Floats | None, lines: list[Ints], section: Section, options: PlotOptions
) -> list[float | None]:
    """`lines` holds each orbit's rows, on all the planes."""
    if angles is None or (options.coordinates or section.coordinates) in ("polar", "slab"):
        return [None] * len(lines)
    lines = [rows[np.isfinite(angles[rows])] for rows in lines]
    periods = section.field_periods or options.field_periods
    return windings_through_planes([angles[r] for r in lines], [points[r] for r in lines], periods)


def turn_columns(table: Table, columns: Columns) -> list[int | None]:
    """The columns of ι and of θ, where they are there besides the coordinates."""
    found = table.find(IOTA_KEYS), table.find(POLOIDAL_KEYS[:2])
    return [None if column in (columns.first, columns.second) else column for column in found]


def own_transforms(
    table: Table, columns: Columns, cells: Cells, lines: list[Ints], periods: int | None
) -> list[float | None]:
    """Each line's turns per puncture, from a column of ι or of an unwrapped θ."""
    iota, theta = (c if c in cells.numeric else None for c in turn_columns(table, columns))
    if columns.constant_angle == "theta":
        return []
    if iota is not None and periods:
        return [cells.numeric[iota][rows[-1]] / periods if len(rows) else None for rows in lines]
    if theta is None:
        return []
    beside_r = np.column_stack([cells.numeric[theta], cells.numbers(columns.first)])
    angles = [beside_r[rows] for rows in lines]
    return windings(angles, 0, stated_angle_unit(table, theta) or angle_unit(angles, 0))


def _toroidal_unit(angles: Floats) -> AngleUnit:
    """In radians, a line passes at most one turn between two punctures."""
    steps = np.abs(np.diff(angles[np.isfinite(angles)]))
    leaps = steps[steps > 1]
    # An angle that keeps growing by small steps leaps only where the next line begins.
    grows_finely = len(leaps) < 0.05 * len(steps) and np.median(steps) > SAME_PLANE
    is_large = len(leaps) and np.median(leaps) > 1.01 * FULL_TURN
    return "deg" if is_large and not grows_finely else "rad"
