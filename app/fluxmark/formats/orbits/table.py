"""Tables of points, split into orbits by an id column, by ZONE lines or by empty lines."""

from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import listed
from fluxmark.formats.orbits.columns import (
    KNOWN_KEYS,
    Columns,
    distinct_texts,
    find_columns,
    stated_angle_unit,
)
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import NoPoints, PlotReader, Section
from fluxmark.formats.orbits.table_planes import (
    own_transforms,
    rows_on_plane,
    table_windings,
    toroidal_angles,
    turn_columns,
    with_constant_angle,
)
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.spelling import is_true
from fluxmark.formats.tables.table import Cells, Table
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.orbits.plot import FEWEST_POINTS, Orbit


class NoOrbitBoundaries(BadInput):
    """The table is either one orbit or many run together, and nothing in it tells which."""

    def __init__(self) -> None:
        super().__init__(
            "has no orbit column and no empty lines between orbits, so it cannot be split into "
            "orbits (ORBIT, MGTRC and older FLARE write such tables). Add a column named orbit, or "
            "say that it is a single orbit."
        )


def read_table(path: Path, options: PlotOptions) -> Section:
    return from_table(open_table(path, KNOWN_KEYS), options)


TABLE = PlotReader(
    "table",
    read_table,
    (".csv", ".tsv", ".txt", ".dat", ".parquet", ".pq"),
    lambda path: container_of(path) in ("text", "parquet"),
)


def from_table(table: Table, options: PlotOptions, may_be_one_orbit: bool = False) -> Section:
    columns = find_columns(table, options)
    # A title of two words above two columns passes for their header.
    extras = (table.find([key]) for key in ("plot", "simulated", "time"))
    plot, simulated, time = (None if c in (columns.first, columns.second) else c for c in extras)
    numbers = [columns.first, columns.second, columns.height, columns.toroidal_angle, time]
    numbers += turn_columns(table, columns)
    cells = table.load(
        [column for column in numbers if column is not None],
        [
            column
            for column in (columns.orbit, columns.plane, plot, simulated)
            if column is not None
        ],
        limits.POINTS_PER_PLOT,
    )
    if not cells.rows:
        raise NoPoints("has a header but no points.")
    columns = with_constant_angle(columns, cells, options)
    points = np.column_stack([cells.numbers(columns.first), cells.numbers(columns.second)])
    for column in (columns.first, columns.second):
        if np.isnan(cells.numbers(column)).all():
            raise BadInput(f"{table.title(column)} has no values.")
    if plot is not None and len(plots := distinct_texts(cells.texts[plot])[0]) > 1:
        raise BadInput(f"holds several plots, {listed(plots)}. Save each in a file of its own.")

    names, orbit_of_row = _orbits(table, columns, cells, points, options, may_be_one_orbit)
    limits.ORBITS_PER_PLOT.check(len(names))
    is_bout = table.headings[columns.first].key == "ipy"
    section = Section("BOUT++" if is_bout else table.format, [], columns.coordinates)
    section.constant_angle = columns.constant_angle
    is_slab = (options.coordinates or columns.coordinates) == "slab"
    angle = columns.first if is_slab else columns.second
    section.angle_unit = stated_angle_unit(table, angle)
    if not options.columns and table.headings[columns.first].key not in KNOWN_KEYS:
        first, second = table.title(columns.first), table.title(columns.second)
        section.notes.append(f"The coordinates were taken from {first} and {second}.")
    if time is not None and time not in cells.faults:
        section.time = _single_time(cells.numbers(time), len(names))
    section.simulated = simulated is not None and is_true(cells.texts[simulated][0])

    angles = toroidal_angles(table, columns, cells, points, options)
    kept = rows_on_plane(table, columns, cells, points, angles, options, section)
    by_orbit = np.flatnonzero(orbit_of_row >= 0)
    by_orbit = by_orbit[np.argsort(orbit_of_row[by_orbit], kind="stable")]
    counts = np.bincount(orbit_of_row[by_orbit], minlength=len(names))
    lines: list[Ints] = np.split(by_orbit, np.cumsum(counts)[:-1])
    windings = table_windings(points, angles, lines, section, options)
    section.lines = [
        Orbit(name, points[rows[kept[rows]]], lost=not len(rows), winding=winding)
        for name, rows, winding in zip(names, lines, windings, strict=True)
    ]
    periods = section.field_periods or options.field_periods
    section.transforms = own_transforms(table, columns, cells, [r[kept[r]] for r in lines], periods)
    return section


def _orbits(
    table: Table,
    columns: Columns,
    cells: Cells,
    points: Floats,
    options: PlotOptions,
    may_be_one_orbit: bool,
) -> tuple[list[str], Ints]:
    """The orbits' names in the order of the file, and each row's orbit, or -1 for none."""
    has_no_point = np.isnan(points[:, 0]) & np.isnan(points[:, 1])
    if columns.orbit is None:
        starts = [0] if options.single_orbit else _block_starts(cells, has_no_point)
        if columns.toroidal_angle is not None and not (options.single_orbit or cells.zones):
            starts = _restarts(cells.numbers(columns.toroidal_angle)) or starts
        if len(starts) == 1 and not (cells.zones or options.single_orbit or may_be_one_orbit):
            raise NoOrbitBoundaries
        limits.ORBITS_PER_PLOT.check(len(starts))
        block_of_row = np.searchsorted(starts, np.arange(cells.rows), side="right") - 1
        return [str(i) for i in range(len(starts))], block_of_row

    names, orbit_of_row = distinct_texts(cells.texts[columns.orbit])
    if columns.orbit_is_guessed:
        runs = 1 + np.count_nonzero(np.diff(orbit_of_row))
        if not (1 < runs == len(names) <= cells.rows / 2):
            raise BadInput(
                "has three columns and no header, and the first does not number orbits. If no "
                "column does, it cannot be split into orbits; otherwise head them orbit, R and Z."
            )
    elif len(names) == cells.rows > 2:
        raise BadInput(
            f"{table.title(columns.orbit)} differs on every row, so it cannot split the table "
            "into orbits. Give all points of an orbit the same id."
        )
    if (nameless := (orbit_of_row < 0) & ~has_no_point).any():
        place = cells.place(int(np.argmax(nameless)))
        raise BadInput(f"{place} has no orbit id. Fill in {table.title(columns.orbit)}.")
    return names, orbit_of_row


def _block_starts(cells: Cells, has_no_point: Bools) -> list[int]:
    """Blocks start at ZONE lines, or else after empty lines or rows of NaN."""
    if cells.zones:
        return cells.zones if cells.zones[0] == 0 else [0, *cells.zones]
    blanks = {row for row in cells.blanks if 0 < row < cells.rows}
    if blanks and len(blanks) < cells.rows - 1:  # not merely double-spaced
        return [0, *sorted(blanks)]
    resumes = np.flatnonzero(has_no_point[:-1] & ~has_no_point[1:]) + 1
    return [0, *resumes[int(has_no_point[0]) :].tolist()]


def _restarts(angles: Floats) -> list[int]:
    """MAFOT's φ grows by turns along a line, and starts again with the next. Else none."""
    restarts = np.flatnonzero(np.diff(np.abs(angles)) <= 0) + 1
    longest = np.diff([0, *restarts, len(angles)]).max()
    # An angle that counts within a turn starts again too, but never gets past 360°.
    goes_on = longest >= FEWEST_POINTS and np.nanmax(np.abs(angles)) > 2 * 360
    return [0, *restarts.tolist()] if goes_on and len(restarts) else []


def _single_time(times: Floats, orbits: int) -> float | None:
    """The time of the whole plot. A time that runs along each line is none."""
    distinct = np.unique(times[np.isfinite(times)])
    if 1 < len(distinct) < len(times) / (2 * orbits):
        raise BadInput(
            f"holds plots at {len(distinct)} different times. Save each in a file of its own."
        )
    return float(distinct[0]) if len(distinct) == 1 else None
