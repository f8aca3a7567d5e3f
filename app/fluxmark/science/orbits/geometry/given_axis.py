"""Check an axis that a user gives against the points."""

import math

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.orbits.plot import Plot

FARTHEST = 30.0  # times the extent of the points; a small island is that far from the axis
OUTBOARD = 3.0  # times the largest R

OUTSIDE_NOTE = (
    "The given axis lies outside all the points, so no orbit circles it and surfaces will pass for "
    "islands. Check that it is R,Z in the file's units."
)


def is_among_points(plot: Plot, axis: tuple[float, float]) -> bool:
    """An axis beside the points may be right, as for a lone island. One far away is refused."""
    filled = [orbit.points for orbit in plot.orbits if len(orbit.points)]
    low = np.min([points.min(axis=0) for points in filled], axis=0)
    high = np.max([points.max(axis=0) for points in filled], axis=0)
    distance = math.dist(axis, np.clip(axis, low, high))
    # In a torus no point is farther from the axis than the axis is from R = 0.
    in_torus = low[0] > 0 and any(axis)
    impossible = in_torus and (distance > axis[0] or axis[0] > OUTBOARD * high[0])
    if impossible or distance > FARTHEST * math.dist(low, high) > 0:
        raise BadInput(
            f"The axis {axis[0]:g}, {axis[1]:g} is far outside the points, which lie between "
            f"R = {low[0]:.4g} and {high[0]:.4g}, and Z = {low[1]:.4g} and {high[1]:.4g}. "
            "Give it as R,Z in the file's units, or leave it out to have it estimated."
        )
    return distance == 0
