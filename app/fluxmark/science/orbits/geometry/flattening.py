"""An orbit laid flat: each point's position round a smooth curve, and its distance from it."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.geometry.splines import evaluate_periodic, fit_periodic, knot_limit
from fluxmark.science.orbits.geometry.straightening import (
    LENGTH,
    MIDLINE,
    MIDLINE_TERMS,
    WIDTH,
    straighten,
)
from fluxmark.science.orbits.kernels import SMALLEST, kernel

OUTLINE_TURNS = np.arange(64) / 64


class Flattened(NamedTuple):
    """The arrays of points keep the order of the orbit."""

    ring: Floats  # (n, 2) straightened, and scaled to a mean distance of 1 from the origin
    turns: Floats  # the position round the ring, anticlockwise, from -0.5 to 0.5
    rise: Floats  # the ring's radius less the smooth curve's
    offset: Floats  # the distance from the smooth curve before straightening, positive outwards
    order: Ints  # sorts `turns`
    outline: Floats  # the smooth curve's straightened radius at OUTLINE_TURNS
    radius: float  # of the circle with the smooth curve's area, before straightening
    at_axis: bool  # the orbit is so near the axis that its own middle stands in for it


def flatten(
    points: Floats, shape: Floats, at_axis: bool = False, for_display: bool = False
) -> Flattened:
    knots = knot_limit(len(points), for_display)
    ring, turns, rise, offset, outline, radius = _flatten(points, shape, knots, OUTLINE_TURNS)
    return Flattened(ring, turns, rise, offset, turns.argsort(), outline, radius, at_axis)


@kernel
def _flatten(
    points: Floats, shape: Floats, most_knots: int, outline_turns: Floats
) -> tuple[Floats, Floats, Floats, Floats, Floats, float]:
    ring = straighten(points, shape)
    turns, distances, scale = _to_polar(ring)
    curve = fit_periodic(turns, distances, most_knots)
    smooth, slopes = evaluate_periodic(curve, turns)
    rise, offset = _distances_from_curve(ring, distances, smooth, slopes, shape, scale)
    # Across the gaps of an island chain the curve is a guess; the points bound it.
    lowest = highest = smooth[0]
    for distance in smooth:
        lowest, highest = min(lowest, distance), max(highest, distance)
    outline, _ = evaluate_periodic(curve, outline_turns)
    area = 0.0
    for i in range(len(outline)):
        outline[i] = min(max(outline[i], lowest), highest) * scale
        area += outline[i] ** 2 / len(outline)
    return ring, turns, rise, offset, outline, math.sqrt(area * shape[LENGTH] * shape[WIDTH])


@kernel
def _to_polar(ring: Floats) -> tuple[Floats, Floats, float]:
    """Scales `ring` in place, and returns the scale with the polar coordinates."""
    count = len(ring)
    turns, distances = np.empty(count), np.empty(count)
    scale = SMALLEST**2
    for i in range(count):
        turns[i] = math.atan2(ring[i, 1], ring[i, 0]) / math.tau
        distances[i] = math.sqrt(ring[i, 0] ** 2 + ring[i, 1] ** 2)
        scale += distances[i] / count
    for i in range(count):
        distances[i] /= scale
        ring[i, 0] /= scale
        ring[i, 1] /= scale
    return turns, distances, scale


@kernel
def _distances_from_curve(
    ring: Floats, distances: Floats, smooth: Floats, slopes: Floats, shape: Floats, scale: float
) -> tuple[Floats, Floats]:
    """The rise, and the rise divided by the length of its gradient in the section's own plane."""
    rise, offset = np.empty(len(ring)), np.empty(len(ring))
    for i in range(len(ring)):
        rise[i] = distances[i] - smooth[i]
        distance = max(distances[i], SMALLEST)
        cosine, sine = ring[i, 0] / distance, ring[i, 1] / distance
        lean = slopes[i] / (math.tau * max(smooth[i], SMALLEST))
        per_u, per_v = cosine + lean * sine, (sine - lean * cosine) / shape[WIDTH]
        bend = 0.0
        for power in range(MIDLINE_TERMS - 1, 0, -1):
            bend = bend * ring[i, 0] * scale + power * shape[MIDLINE + power]
        per_along = (per_u - per_v * bend) / shape[LENGTH]
        offset[i] = rise[i] * scale / max(math.sqrt(per_along**2 + per_v**2), SMALLEST)
    return rise, offset
