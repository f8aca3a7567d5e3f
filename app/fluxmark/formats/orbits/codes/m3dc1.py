"""M3D-C1's `trace`: files out0, out1, ... with the columns φ in degrees, R, Z, θ and ψ."""

import re
from pathlib import Path

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.containers import is_text_named
from fluxmark.formats.failures import reading
from fluxmark.formats.folders import walk
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.planes import choose_by_angle, windings_through_planes
from fluxmark.formats.orbits.section import PlotReader, Section, joins_in
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.layout import EmptyTable
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit

FILE_NAME = re.compile(r"out([0-9]+)")
# One run traces all lines equally far, so a much shorter one was lost. A folder can also gather
# several runs, so a line that is long enough to have been meant is not taken for lost.
LOST_BELOW_SHARE = 0.5
WHOLE_FROM_ROWS = 1000


def is_trace_file(path: Path) -> bool:
    return bool(FILE_NAME.fullmatch(path.name))


def read_m3dc1(path: Path, options: PlotOptions) -> Section:
    lines: dict[str, Floats] = {}
    if path.is_dir():
        total = 0
        files = next(walk(path, is_trace_file))[1]
        limits.ORBITS_PER_PLOT.check(len(files))
        for file in files:
            with reading(file):
                lines[file.name] = _rows(file, options)
            total += len(lines[file.name])
            limits.POINTS_PER_PLOT.check(total)
    else:
        lines[path.name if is_trace_file(path) else "out0"] = _rows(path, options)
    if not lines:
        raise BadInput("holds no files named out0, out1 and so on.")

    notes: list[str] = []
    lines = _split(_with_plane_angles(lines, notes), options, notes)
    lengths = [len(rows) for rows in lines.values()]
    angles = [np.radians(rows[:, 0]) for rows in lines.values()]
    choice = choose_by_angle(np.concatenate(angles), options)
    on_plane = np.split(choice.on_plane, np.cumsum(lengths)[:-1])
    shortest_whole = min(LOST_BELOW_SHARE * max(lengths), WHOLE_FROM_ROWS)
    periods = choice.punctures_per_turn
    points = [rows[:, 1:] for rows in lines.values()]
    windings = windings_through_planes(angles, points, periods or options.field_periods)
    orbits = [
        Orbit(name.removeprefix("out"), rows[kept, 1:], len(rows) < shortest_whole, winding=turns)
        for (name, rows), kept, turns in zip(lines.items(), on_plane, windings, strict=True)
    ]
    return Section(
        "M3D-C1", orbits, planes=choice.planes, field_periods=periods, notes=choice.notes + notes
    )


M3DC1 = PlotReader("m3dc1", read_m3dc1, recognises=lambda path: is_text_named(path, "out[0-9]+"))


def _with_plane_angles(lines: dict[str, Floats], notes: list[str]) -> dict[str, Floats]:
    """In a cylinder, `-adaptive` writes the axial length as φ. Its steps are no share of a turn."""
    steps = np.abs(np.diff(max(lines.values(), key=len)[:, 0]))
    if len(steps) < 2 or not (step := float(np.median(steps))) or np.ptp(steps) > 0.01 * step:
        return lines
    share = max(step / 360, 360 / step)
    if abs(share - round(share)) < 0.002 * share**0.5:
        return lines
    notes.append(f"The first column grows by {step:.6g}, so it was read as a length, on one plane.")
    return {name: rows * [0, 1, 1] for name, rows in lines.items()}


def _split(lines: dict[str, Floats], options: PlotOptions, notes: list[str]) -> dict[str, Floats]:
    """`-ds` puts several lines in a file. Those of out3 are then named 3.0, 3.1 and so on."""
    files = list(lines.values())
    choice = choose_by_angle(np.radians(np.concatenate([rows[:, 0] for rows in files])), options)
    on_plane = np.split(choice.on_plane, np.cumsum([len(rows) for rows in files])[:-1])
    punctures = [rows[kept, 1:] for rows, kept in zip(files, on_plane, strict=True)]
    split: dict[str, Floats] = {}
    for name, kept, joins in zip(lines, on_plane, joins_in(punctures, options, notes), strict=True):
        rows = np.flatnonzero(kept)
        parts = np.split(lines[name], rows[joins] - rows[0]) if joins else []
        split |= {f"{name}.{i}": part for i, part in enumerate(parts)} or {name: lines[name]}
    return split


def _rows(path: Path, options: PlotOptions) -> Floats:
    """φ and the two coordinates."""
    try:
        table = open_table(path, known=())
    except EmptyTable:
        return np.empty((0, 3))
    if len(table.headings) < 3:
        raise BadInput("has fewer columns than M3D-C1's φ, R and Z.")
    columns = [0, *(table.chosen(column) for column in (options.columns or (1, 2))[-2:])]
    cells = table.load(columns, [], limits.POINTS_PER_PLOT)
    rows = np.column_stack([cells.numbers(column) for column in columns])
    return rows[np.isfinite(rows[:, 0])]
