"""How the fields beside this file were traced. It needs simsopt 1.11, which Fluxmark does not.

    python trace.py FOLDER [TOLERANCE PUNCTURES]

The default tolerance is loose on purpose: it gives the scatter and drift that users bring. The
classes in test_real_fields.py are model-labelled, from a run with the arguments 1e-11 3000.
"""

import sys
from pathlib import Path

import numpy as np
from simsopt import field
from simsopt.configs import get_data

LINES = 24
# How far outside the axis lines start, the grid's R and Z, and 1 for the half-period plane.
MACHINES = {
    "w7x": (0.33, (4.4, 6.5), 1.25, 0),
    "hsx": (0.095, (0.85, 1.62), 0.38, 1),
    "giuliani": (0.2, (0.6, 1.5), 0.4, 0),
}


def trace(name, tolerance=1e-8, punctures=1100):
    """(lines, points, 2) padded with NaN."""
    reach, (inner, outer), top, plane = MACHINES[name]
    _, _, axis, periods, coils = get_data(name)
    grid = (inner, outer, 18), (0, 2 * np.pi / periods, 14), (0, top, 10)
    interpolated = field.InterpolatedField(coils, 4, *grid, True, nfp=periods, stellsym=True)
    axis_r = axis.gamma()[0, 0]
    coils.set_points(axis.gamma()[:1].copy())
    starts = axis_r + reach * (np.arange(LINES) + 0.6) / LINES
    _, hits = field.compute_fieldlines(
        interpolated,
        starts,
        0 * starts,
        tmax=punctures * 2 * np.pi * axis_r / periods / coils.AbsB()[0, 0],
        tol=tolerance,
        phis=np.arange(2 * periods) * np.pi / periods,
        stopping_criteria=[
            field.MinRStoppingCriterion(inner + 0.01),
            field.MaxRStoppingCriterion(outer - 0.01),
            field.MinZStoppingCriterion(0.01 - top),
            field.MaxZStoppingCriterion(top - 0.01),
        ],
    )
    lines = [line[(line[:, 1] >= 0) & (line[:, 1] % 2 == plane)] for line in hits]
    points = np.full((LINES, max(map(len, lines)), 2), np.nan, np.float32)
    for row, line in zip(points, lines, strict=True):
        row[: len(line)] = np.column_stack([np.hypot(line[:, 2], line[:, 3]), line[:, 4]])
    return points


if __name__ == "__main__":
    for machine in MACHINES:
        points = trace(machine, *map(float, sys.argv[2:]))
        np.savez_compressed(Path(sys.argv[1]) / f"{machine}.npz", points=points)
