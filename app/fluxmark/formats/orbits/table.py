"""Tables of points, split into orbits by an id column, by ZONE lines or by empty lines."""

from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import listed
from fluxmark.formats.folders import natural_key
from fluxmark.formats.orbits.columns import KNOWN_KEYS, Columns, find_columns, stated_angle_unit
from fluxmark.formats.orbits.options import AngleUnit, PlotOptions
from fluxmark.formats.orbits.planes import choose_by_angle
from fluxmark.formats.orbits.section import FULL_TURN, NoPoints, PlotReader, Section, chosen_plane
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.spelling import MISSING, identifier, is_true
from fluxmark.formats.tables.table import Cells, Table
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.orbits.plot import Orbit


class NoOrbitBoundaries(BadInput):
    """The table is either one orbit or many run together, and nothing in it tells which."""

    def __init__(self) -> None:
        super().__init__(
            "has no orbit column and no empty lines between orbits, so it cannot be split into "
            "orbits (ORBIT, FLARE and MAFOT write such tables). Add a column named orbit, or "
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
    points = np.column_stack([cells.numbers(columns.first), cells.numbers(columns.second)])
    for column in (columns.first, columns.second):
        if np.isnan(cells.numbers(column)).all():
            raise BadInput(f"{table.title(column)} has no values.")
    if plot is not None and len(plots := _distinct(cells.texts[plot])[0]) > 1:
        raise BadInput(f"holds several plots, {listed(plots)}. Save each in a file of its own.")

    names, orbit_of_row = _orbits(table, columns, cells, points, options, may_be_one_orbit)
    limits.ORBITS_PER_PLOT.check(len(names))
    is_bout = table.headings[columns.first].key == "ipy"
    section = Section("BOUT++" if is_bout else table.format, [], columns.coordinates)
    angle = columns.first if options.coordinates == "slab" else columns.second
    section.angle_unit = stated_angle_unit(table, angle)
    if not options.columns and table.headings[columns.first].key not in KNOWN_KEYS:
        first, second = table.title(columns.first), table.title(columns.second)
        section.notes.append(f"The coordinates were taken from {first} and {second}.")
    if time is not None and time not in cells.faults:
        section.time = _single_time(cells.numbers(time), len(names))
    section.simulated = simulated is not None and is_true(cells.texts[simulated][0])

    kept = _on_plane(table, columns, cells, points, options, section) & (orbit_of_row >= 0)
    rows = np.flatnonzero(kept)
    rows = rows[np.argsort(orbit_of_row[rows], kind="stable")]
    counts = np.bincount(orbit_of_row[rows], minlength=len(names))
    lines = np.split(points[rows], np.cumsum(counts)[:-1])
    is_empty = np.bincount(orbit_of_row[orbit_of_row >= 0], minlength=len(names)) == 0
    section.lines = list(map(Orbit, names, lines, is_empty))
    section.place = lambda line, point: cells.place(int(rows[counts[:line].sum() + point]))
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
        if len(starts) == 1 and not (cells.zones or options.single_orbit or may_be_one_orbit):
            raise NoOrbitBoundaries
        limits.ORBITS_PER_PLOT.check(len(starts))
        block_of_row = np.searchsorted(starts, np.arange(cells.rows), side="right") - 1
        return [str(i) for i in range(len(starts))], block_of_row

    names, orbit_of_row = _distinct(cells.texts[columns.orbit])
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


def _distinct(texts: list[str]) -> tuple[list[str], Ints]:
    names: dict[str, int] = {}
    positions = {}
    for text in dict.fromkeys(texts):
        name = identifier(text)
        positions[text] = -1 if name.casefold() in MISSING else names.setdefault(name, len(names))
    return list(names), np.fromiter(map(positions.__getitem__, texts), np.int32, len(texts))


def _block_starts(cells: Cells, has_no_point: Bools) -> list[int]:
    """Blocks start at ZONE lines, or else after empty lines or rows of NaN."""
    if cells.zones:
        return cells.zones if cells.zones[0] == 0 else [0, *cells.zones]
    blanks = {row for row in cells.blanks if 0 < row < cells.rows}
    if blanks and len(blanks) < cells.rows - 1:  # not merely double-spaced
        return [0, *sorted(blanks)]
    resumes = np.flatnonzero(has_no_point[:-1] & ~has_no_point[1:]) + 1
    return [0, *resumes[int(has_no_point[0]) :].tolist()]


def _on_plane(
    table: Table,
    columns: Columns,
    cells: Cells,
    points: Floats,
    options: PlotOptions,
    section: Section,
) -> Bools:
    """The rows on the chosen plane. Points in space become (R, Z) in place."""
    angles = None
    if columns.height is not None and np.ptp(height := cells.numbers(columns.height)) != 0:
        angles = np.arctan2(points[:, 1], points[:, 0])
        points[:, 0], points[:, 1] = np.hypot(*points.T), height
    elif columns.toroidal_angle is not None:
        angles = cells.numbers(columns.toroidal_angle)
        unit = stated_angle_unit(table, columns.toroidal_angle)
        unit = unit or options.angle_unit or _toroidal_unit(angles)
        angles = np.radians(angles) if unit == "deg" else angles

    if columns.plane is not None and (angles is None or not options.field_periods):
        planes, plane_of_row = _distinct(cells.texts[columns.plane])
        if (planeless := (plane_of_row < 0) & np.isfinite(points[:, 0])).any():
            place = cells.place(int(planeless.argmax()))
            raise BadInput(f"{place} has no plane. Fill in {table.title(columns.plane)}.")
        section.planes = len(planes)
        in_order = sorted(planes, key=natural_key)
        return plane_of_row == planes.index(in_order[chosen_plane(options, len(planes))])
    kept = np.ones(cells.rows, bool)
    if angles is not None:
        if not (known := np.isfinite(angles)).any():
            return kept
        choice = choose_by_angle(angles[known], options)
        kept[known] = choice.on_plane
        points[~known] = np.nan
        section.planes = choice.planes
        section.field_periods = choice.merged if choice.merged > 1 else None
        section.notes += choice.notes
    return kept


def _toroidal_unit(angles: Floats) -> AngleUnit:
    """In radians, a line passes at most one turn between two punctures."""
    steps = np.abs(np.diff(angles[np.isfinite(angles)]))
    steps = steps[steps > 1]
    return "deg" if len(steps) and np.median(steps) > 1.01 * FULL_TURN else "rad"


def _single_time(times: Floats, orbits: int) -> float | None:
    """The time of the whole plot. A time that runs along each line is none."""
    distinct = np.unique(times[np.isfinite(times)])
    if 1 < len(distinct) < len(times) / (2 * orbits):
        raise BadInput(
            f"holds plots at {len(distinct)} different times. Save each in a file of its own."
        )
    return float(distinct[0]) if len(distinct) == 1 else None
