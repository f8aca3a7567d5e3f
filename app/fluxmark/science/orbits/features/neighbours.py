"""How each point's nearest neighbours lie, and how fast they diverge from it."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel

QUERIES = 250  # points whose neighbours are found
REACH = 40  # candidates on each side, in order round the curve
NEIGHBOURS = 5
# Neighbours are sought with the band stretched until its root mean square is this share of a
# turn. The two branches of a thin separatrix are then as far apart as those of a wide one.
STRETCHED_BAND = 0.02
SHORT_WAIT, MEDIUM_WAIT = 6, 40  # punctures; the long wait is a third of the orbit


class Neighbours(NamedTuple):
    # After 1 puncture and after each wait: the mean and the geometric mean distance, in ring
    # radii, between points that were nearest neighbours.
    separations: tuple[tuple[float, float], ...]
    scattered: float  # the mean of (smaller / larger spread) of the neighbourhoods: 0 on a curve
    typically_scattered: float  # the geometric mean of the same


def find_neighbours(flat: Flattened) -> Neighbours:
    pairs, *scatters = _neighbourhoods(flat.turns, flat.rise, flat.order)
    return Neighbours(_separations(flat.ring, pairs), *scatters)


def neighbour_features(neighbours: Neighbours) -> dict[str, float]:
    return {
        "neighbour_scatter": neighbours.scattered,
        "typical_neighbour_scatter": decades(neighbours.typically_scattered),
    }


def divergence_features(neighbours: Neighbours) -> dict[str, float]:
    """Distances are compared with those one puncture on, since noise made the pairs look closer."""
    first, short, medium, long = neighbours.separations
    return {
        "neighbour_divergence_short": decades(short[0], first[0]),
        "neighbour_divergence_medium": decades(medium[0], first[0]),
        "neighbour_divergence_long": decades(long[0], first[0]),
        "neighbour_divergence_typical": decades(long[1], first[1]),
        "final_separation": decades(long[0]),
    }


@kernel
def _neighbourhoods(turns: Floats, rise: Floats, order: Ints) -> tuple[Ints, float, float]:
    count = len(order)
    square = SMALLEST**2
    for height in rise:
        square += height * height / count
    stretch = STRETCHED_BAND / math.sqrt(square)
    x, y = np.empty(count), np.empty(count)
    for i in range(count):
        x[i], y[i] = turns[order[i]], rise[order[i]] * stretch

    queries = min(QUERIES, count)
    pairs = np.empty((queries, 2), np.int64)
    nearest, distances = np.empty(NEIGHBOURS, np.int64), np.empty(NEIGHBOURS)
    total = logarithms = 0.0
    for query in range(queries):
        centre = query * count // queries
        for place in range(NEIGHBOURS):
            nearest[place], distances[place] = centre, 1e300
        too_far = 0  # candidates in a row; after one on each side, all the rest are farther
        for attempt in range(2 * REACH):
            other = centre + (attempt // 2 + 1) * (1 - attempt % 2 * 2)
            if not 0 <= other < count or (x[other] - x[centre]) ** 2 >= distances[-1]:
                too_far += 1
                if too_far == 2:
                    break
                continue
            too_far = 0
            distance = (x[other] - x[centre]) ** 2 + (y[other] - y[centre]) ** 2
            place = NEIGHBOURS - 1
            if distance < distances[place]:
                while place > 0 and distances[place - 1] > distance:
                    nearest[place], distances[place] = nearest[place - 1], distances[place - 1]
                    place -= 1
                nearest[place], distances[place] = other, distance
        pairs[query, 0], pairs[query, 1] = order[centre], order[nearest[0]]

        sum_x = sum_y = xx = xy = yy = 0.0
        for near in nearest:
            dx, dy = x[near] - x[centre], y[near] - y[centre]
            sum_x, sum_y, xx, xy, yy = sum_x + dx, sum_y + dy, xx + dx**2, xy + dx * dy, yy + dy**2
        members = NEIGHBOURS + 1
        xx, yy = xx - sum_x**2 / members, yy - sum_y**2 / members
        difference = math.sqrt((xx - yy) ** 2 + 4 * (xy - sum_x * sum_y / members) ** 2)
        ratio = math.sqrt(max(xx + yy - difference, 0.0) / (xx + yy + difference + SMALLEST**2))
        total, logarithms = total + ratio, logarithms + math.log(ratio + math.sqrt(SMALLEST))
    return pairs, total / queries, math.exp(logarithms / queries)


@kernel
def _separations(ring: Floats, pairs: Ints) -> tuple[tuple[float, float], ...]:
    long_wait = len(ring) // 3
    return (
        _separation(ring, pairs, min(1, long_wait)),
        _separation(ring, pairs, min(SHORT_WAIT, long_wait)),
        _separation(ring, pairs, min(MEDIUM_WAIT, long_wait)),
        _separation(ring, pairs, long_wait),
    )


@kernel
def _separation(ring: Floats, pairs: Ints, wait: int) -> tuple[float, float]:
    total = logarithms = 0.0
    followed = 0
    for pair in range(len(pairs)):
        for shift in (wait, -wait):
            one, other = pairs[pair, 0] + shift, pairs[pair, 1] + shift
            if min(one, other) >= 0 and max(one, other) < len(ring):
                dx, dy = ring[one, 0] - ring[other, 0], ring[one, 1] - ring[other, 1]
                distance = math.sqrt(dx * dx + dy * dy) + SMALLEST
                total, logarithms = total + distance, logarithms + math.log(distance)
                followed += 1
    return total / max(followed, 1), math.exp(logarithms / max(followed, 1))
