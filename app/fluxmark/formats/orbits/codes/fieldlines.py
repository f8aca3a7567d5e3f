"""STELLOPT's FIELDLINES: R_lines, Z_lines and PHI_lines, each of shape (steps + 1, lines)."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.failures import listed
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import (
    FEWEST_INTENDED_POINTS,
    FULL_TURN,
    PlotReader,
    Section,
    chosen_plane,
    written_length,
)
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.plot import Orbit
from fluxmark.science.orbits.tracing.winding import RETURNS_FOLLOWED, turns_in_stack

UNWRITTEN = -1  # in PHI_lines
PARTS_OF_A_STEP = 50  # starts that agree this finely are on one plane


@dataclass(frozen=True)
class _Starts:
    """Each line starts at its own angle, and may be followed either way."""

    field_periods: int | None
    places: Ints  # in steps from the first line's start
    directions: Ints
    families: Ints  # lines that start between the first line's planes have planes of their own


def read_fieldlines(path: Path, options: PlotOptions) -> Section:
    """There are `npoinc` steps to a field period, so a plane is every npoinc-th row of a line."""
    with hdf5.open_file(path) as file:
        steps = int(hdf5.scalar(file, "npoinc") or 0)
        if steps < 1:
            raise BadInput("npoinc, the number of steps in a field period, is missing.")
        datasets = [hdf5.require(file, name, 2) for name in ("R_lines", "Z_lines")]
        length, count = datasets[0].shape
        limits.ORBITS_PER_PLOT.check(count)
        limits.POINTS_PER_PLOT.check(length // steps * count)
        starts = _starts(file, steps, count)
        planes = steps * (int(starts.families.max(initial=0)) + 1)
        family, plane = divmod(chosen_plane(options, planes), steps)
        alike = defaultdict(list)
        for line in np.flatnonzero(starts.families == family).tolist():
            direction = starts.directions[line]
            alike[int(direction * (plane - starts.places[line]) % steps), direction].append(line)
        orbits: dict[int, Orbit] = {}
        for (first_row, _), lines in alike.items():
            orbits |= _orbits(datasets, lines, first_row, steps, starts.field_periods or 1)
    notes = []
    if elsewhere := [str(line) for line in range(count) if line not in orbits]:
        notes.append(f"The lines {listed(elsewhere)} start at other angles and miss this plane.")
    in_order = [orbits[line] for line in sorted(orbits)]
    return Section(
        "FIELDLINES", in_order, planes=planes, field_periods=starts.field_periods, notes=notes
    )


FIELDLINES = PlotReader(
    "fieldlines", read_fieldlines, (".h5",), lambda path: "R_lines" in hdf5.members(path)
)


def _rows(datasets: list[Any], rows: slice) -> Floats:
    return np.stack([hdf5.read(d, limits.POINTS_PER_PLOT, (rows,)) for d in datasets], axis=-1)


def _orbits(
    datasets: list[Any], lines: list[int], first_row: int, steps: int, periods: int
) -> dict[int, Orbit]:
    """Of lines that meet the plane in the same rows."""
    length, count = datasets[0].shape
    punctures = _rows(datasets, slice(first_row, None, steps))
    starts, ends = _rows(datasets, slice(1)), _rows(datasets, slice(max(length - 2, 0), None))
    returns = min(length // steps, RETURNS_FOLLOWED)
    stack = _rows(datasets, slice(returns * steps)).reshape(returns, steps, count, 2)
    windings = turns_in_stack(stack.transpose(2, 0, 1, 3)[lines], periods)
    written = {line: written_length(punctures[:, line]) for line in lines}
    # The very last row can stay unwritten for a line that was followed to the end.
    short = {
        line: _written_rows(datasets[0], line, first_row + steps * its, steps)
        for line, its in written.items()
        if its < len(punctures) - 1
    }
    # Each line has its own end angle, which is whole turns on or shared. A wall is met anywhere.
    last_row, shared = int(ends[-1:].any()), Counter(short.values())
    orbits = {}
    for line, winding in zip(lines, windings, strict=True):
        points, has_left = _until_it_leaves(punctures[: written[line], line], ends[:, line])
        rows = short.get(line)
        is_meant = rows is None or (
            len(points) >= FEWEST_INTENDED_POINTS
            and (not (rows - last_row) % (steps * periods) or shared[rows] > 1)
        )
        start = tuple(starts[0, line].tolist()) if first_row else None
        orbits[line] = Orbit(str(line), points, has_left or not is_meant, start, winding)
    return orbits


def _until_it_leaves(points: Floats, last_steps: Floats) -> tuple[Floats, bool]:
    """A line that leaves the grid stays where it left, which is on no plane."""
    for pair in (last_steps, points[-2:]):
        if written_length(pair) == 2 and (pair[0] == pair[1]).all():
            moving = np.flatnonzero((points != pair[0]).any(axis=1))
            return points[: moving.max(initial=-1) + 1], True
    return points, False


def _written_rows(radii: Any, line: int, beyond: int, steps: int) -> int:
    """Of a line that ends within the period before the row `beyond`."""
    first = max(beyond - steps, 0)
    last_period = hdf5.read(radii, limits.POINTS_PER_PLOT, (slice(first, beyond), line))
    return first + len(np.trim_zeros(last_period, "b"))


def _starts(file: Any, steps: int, count: int) -> _Starts:
    dataset, zeros = hdf5.find(file, "PHI_lines"), np.zeros(count, int)
    start = strides = np.zeros(count)
    if hdf5.is_numeric(dataset) and dataset.shape[1:] == (count,) and len(dataset) > 1:
        start, second = hdf5.read(dataset, limits.POINTS_PER_PLOT, (slice(2),))
        strides = np.where((second != UNWRITTEN) & np.isfinite(second - start), second - start, 0)
    if not strides.any():
        return _Starts(None, zeros, zeros + 1, zeros)
    first = int(np.flatnonzero(strides)[0])
    stride = np.abs(strides).max() * np.sign(strides[first])
    fine = np.round(np.where(strides != 0, (start - start[first]) / stride, 0) * PARTS_OF_A_STEP)
    places, between = np.divmod(fine.astype(int), PARTS_OF_A_STEP)
    return _Starts(
        round(FULL_TURN / abs(steps * stride)) or None,
        places,
        np.where(strides * stride < 0, -1, 1),
        np.unique(between, return_inverse=True)[1],
    )
