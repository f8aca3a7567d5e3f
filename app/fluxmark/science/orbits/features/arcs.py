"""Features of a line that was saved only inside a window, and so is a few arcs.

Its punctures follow each other after unknown numbers of turns, so they give no rotation. But
neighbours on a regular line still stay together, and an island still shows its tips.
"""

import math

import numpy as np
from numpy.typing import NDArray

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.geometry.nearest import nearest_neighbours
from fluxmark.science.orbits.kernels import SMALLEST, decades
from fluxmark.science.orbits.physics.fourier import largest_gap

Places = NDArray[np.complex128]

MOST_POINTS = 1000
NEIGHBOURS = 6
DIRECTIONS = 18  # over half a turn
STRAIGHT = 0.3  # a neighbourhood that is thinner than this has a direction
SLIPS = np.arange(-2, 3)  # punctures by which one neighbour may get ahead, if the other misses some
SHORT_WAIT = 10
TOGETHER = 4.0  # times the distance one puncture on


def arc_features(centred: Floats, axis_is_known: bool) -> dict[str, float]:
    """`centred` is about the axis, or about what stands in for it."""
    points = centred[:MOST_POINTS]
    z, nearest = points[:, 0] + 1j * points[:, 1], nearest_neighbours(points, NEIGHBOURS)
    around = np.column_stack([z, z[nearest]])
    around -= around.mean(axis=1, keepdims=True)
    # Squaring makes opposite directions equal: this is 1 in size on a straight line.
    doubled = (around**2).sum(axis=1) / ((np.abs(around) ** 2).sum(axis=1) + SMALLEST**2)
    thinness = np.sqrt(np.maximum(1 - np.abs(doubled), SMALLEST**2) / (1 + np.abs(doubled)))
    straight = thinness <= max(STRAIGHT, float(np.median(thinness)))
    directions = np.angle(doubled[straight]) / math.tau
    across = np.abs(np.cos(np.angle(doubled) / 2 - np.angle(z)))[straight]
    return {
        "arc_scatter": float(np.log10(thinness).mean()),
        "arc_turning": 1 - largest_gap(directions),
        "arc_directions": len(np.unique(np.floor(directions * DIRECTIONS))) / DIRECTIONS,
        "arc_crossing": float(np.quantile(across, 0.98)) if axis_is_known else math.nan,
        "arc_round_axis": 1 - largest_gap(np.angle(z) / math.tau) if axis_is_known else math.nan,
        **_parting(z, nearest[:, 0]),
    }


def _parting(z: Places, nearest: Ints) -> dict[str, float]:
    waits = (1, min(SHORT_WAIT, len(z) // 3), len(z) // 3)
    first, short, long = (_distances(z, nearest, wait) for wait in waits)
    start = float(np.median(first))
    return {
        "arc_divergence_short": decades(float(np.quantile(short, 0.75)), start),
        "arc_divergence_long": decades(float(np.median(long)), start),
        "arc_together": float(np.mean(long <= TOGETHER * np.quantile(first, 0.75))),
    }


def _distances(z: Places, nearest: Ints, wait: int) -> Floats:
    """Between nearest neighbours, this many punctures later or earlier."""
    shifts = np.repeat([wait, -wait], len(z))
    one, other = np.tile(np.arange(len(z)), 2) + shifts, np.tile(nearest, 2) + shifts
    followed = (np.minimum(one, other) >= 0) & (np.maximum(one, other) < len(z))
    slipped = (other[followed, None] + SLIPS).clip(0, len(z) - 1)
    distances = np.abs(z[slipped] - z[one[followed], None])
    # A line that is its own neighbour a few punctures on would be matched with itself.
    least: Floats = np.where(slipped == one[followed, None], np.inf, distances).min(axis=1)
    return least
