"""STELLOPT's FIELDLINES: R_lines, Z_lines and PHI_lines, each of shape (steps + 1, lines)."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import (
    FULL_TURN,
    PlotReader,
    Section,
    chosen_plane,
    written_length,
)
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit
from fluxmark.science.orbits.tracing.winding import RETURNS_FOLLOWED, turns_in_stack


def read_fieldlines(path: Path, options: PlotOptions) -> Section:
    """There are `npoinc` steps to a field period, so plane k is every npoinc-th row from k."""
    with hdf5.open_file(path) as file:
        planes = int(hdf5.scalar(file, "npoinc") or 0)
        if planes < 1:
            raise BadInput("npoinc, the number of steps in a field period, is missing.")
        datasets = [hdf5.require(file, name, 2) for name in ("R_lines", "Z_lines")]
        steps, count = datasets[0].shape
        limits.ORBITS_PER_PLOT.check(count)
        plane = chosen_plane(options, planes)
        punctures = _rows(datasets, slice(plane, None, planes))
        ends = _rows(datasets, slice(max(steps - 2, 0), None))
        field_periods = _field_periods(file, planes)
        returns = min(steps // planes, RETURNS_FOLLOWED)
        stack = _rows(datasets, slice(returns * planes)).reshape(returns, planes, count, 2)
        starts = _rows(datasets, slice(1)).reshape(-1, 2).tolist() if plane else []
    windings = turns_in_stack(stack.transpose(2, 0, 1, 3), field_periods or 1)
    orbits = [
        replace(
            _orbit(str(i), punctures[:, i], ends[:, i]),
            start=(starts[i][0], starts[i][1]) if starts else None,
            winding=winding,
        )
        for i, winding in enumerate(windings)
    ]
    return Section("FIELDLINES", orbits, planes=planes, field_periods=field_periods)


FIELDLINES = PlotReader(
    "fieldlines", read_fieldlines, (".h5",), lambda path: "R_lines" in hdf5.members(path)
)


def _rows(datasets: list[Any], rows: slice) -> Floats:
    return np.stack([hdf5.read(d, limits.POINTS_PER_PLOT, (rows,)) for d in datasets], axis=-1)


def _orbit(name: str, points: Floats, last_steps: Floats) -> Orbit:
    """A line that leaves the grid stays where it left, which is on no plane."""
    length = written_length(points)
    # The very last row can stay unwritten for a line that was followed to the end.
    lost = length < len(points) - 1
    points = points[:length]
    for pair in (last_steps, points[-2:]):
        if written_length(pair) == 2 and (pair[0] == pair[1]).all():
            moving = np.flatnonzero((points != pair[0]).any(axis=1))
            return Orbit(name, points[: moving.max(initial=-1) + 1], lost=True)
    return Orbit(name, points, lost)


def _field_periods(file: Any, planes: int) -> int | None:
    dataset = hdf5.find(file, "PHI_lines")
    if not hdf5.is_numeric(dataset) or dataset.ndim != 2 or len(dataset) <= planes:
        return None
    start, end = hdf5.read(dataset, limits.POINTS_PER_PLOT, (slice(0, planes + 1, planes),))
    periods = np.abs(end - start)[(end != -1) & np.isfinite(end - start)]  # -1 is unwritten
    return round(FULL_TURN / periods.max()) or None if periods.any() else None
