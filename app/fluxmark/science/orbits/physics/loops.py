"""The loops that a line draws in the islands of a chain, from its own punctures alone.

Every p-th puncture comes back to the same island, a fixed share of a turn further round its loop.
A Fourier series in that angle traces the loop, however thin or bent it is.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import SMALLEST, kernel
from fluxmark.science.orbits.physics.fourier import harmonics, largest_gap, least_squares
from fluxmark.science.orbits.plot import Geometry

FEWEST_RETURNS, MOST_RETURNS = 10, 400  # to each island
FEWEST_HARMONICS = 3
STAGES = (1, 2, 4, 7, 12, 24)  # harmonics
MOST_LOOPS = 24  # of a longer chain, this many evenly spread loops are traced
HARMONIC_PRICE = 4.0  # more harmonics must each lower the squared error by this many points' share
SLOW_SWING = 0.03  # turns round the loop per return
LOCKED = 1.0  # spacings of a secondary chain by which a line in it slips over the trace, at most
LONGEST_MEMORY = 16  # punctures
EXACT = 1e-5  # of the loop's length
CORNERS = 96  # of a loop's outline
SAG, MOST_DIVIDED = 0.004, 16  # a side that cuts off more of the width is divided, up to this often


class Loops(NamedTuple):
    """Lengths are in the plot's units."""

    width: float  # of the widest loop: its largest inner circle, or in a slab its height
    misfit: float  # the root mean square distance of the points from the loops, across them
    growth: float  # the share by which the loops grow over the trace
    memory: float  # how well the misfit repeats itself a few punctures on; noise gives little
    frequency: float  # turns round the loop per return
    rounds: float  # the turns round it that were fitted


def find_loops(points: Floats, period: int, phase: Floats, geometry: Geometry) -> Loops | None:
    """`phase` is the slow phase of the resonance. None if the line has not been round its loops."""
    if len(points) // period < FEWEST_RETURNS:
        return None
    return _trace(points, period, period * _strongest_frequency(phase), geometry)


def secondary_loops(points: Floats, period: int, loops: Loops, geometry: Geometry) -> Loops | None:
    """Of a chain of smaller islands round the loop, if the line keeps step with one."""
    returns = len(points) // period
    fraction = Fraction(loops.frequency).limit_denominator(
        min(returns // FEWEST_RETURNS, MOST_LOOPS)
    )
    islets = fraction.denominator
    if islets < 2 or abs(loops.frequency - fraction) * islets * returns > LOCKED:
        return None
    one_islet = points[:: period * islets][:MOST_RETURNS]
    along = one_islet[:, np.ptp(one_islet, axis=0).argmax()].copy()
    return _trace(one_islet, 1, _strongest_frequency(along), geometry)


def _trace(points: Floats, period: int, frequency: float, geometry: Geometry) -> Loops | None:
    returns = len(points) // period
    # A slow swing is followed at every few returns, so that a long trace costs no more.
    stride = max(1, min(returns // MOST_RETURNS, int(SLOW_SWING / max(frequency, SMALLEST))))
    islands = points[: returns * period].reshape(returns, period, 2)
    islands = islands[::stride][:MOST_RETURNS, :: math.ceil(period / MOST_LOOPS)].copy()
    seen, returns = len(islands) * stride / returns, len(islands)
    if geometry == "slab":
        islands[..., 0] = np.unwrap(islands[..., 0], axis=0)
    islands -= islands.mean(axis=0)
    scales = islands.std(axis=(0, 1)) if geometry == "slab" else np.full(2, islands.std())
    if scales.min() <= SMALLEST * np.abs(points[0]).max():
        return None
    values = (islands / scales).reshape(returns, -1)
    fitted = _fit(values, stride * frequency)
    if fitted is None:
        return None
    turns, coefficients, residuals = fitted
    count = len(coefficients) // 2
    width = _widest(coefficients * np.tile(scales, islands.shape[1]), geometry == "slab")
    tangents = harmonics(turns, count) @ _derivative(coefficients)
    misfit, growth, memory = _across_loops(values - coefficients[0], residuals, tangents)
    frequency = float(turns[1] - turns[0]) / stride
    return Loops(
        width, misfit * float(scales[1]), growth / seen, memory, frequency, float(np.ptp(turns))
    )


def _widest(coefficients: Floats, upright: bool) -> float:
    """A long, thin crescent needs more corners, as straight sides would cut across it."""

    def outlines(corners: int) -> Floats:
        points = harmonics(np.arange(corners) / corners, len(coefficients) // 2) @ coefficients
        return np.ascontiguousarray(points.reshape(corners, -1, 2).transpose(1, 0, 2))

    coarse = outlines(CORNERS)
    width = max(_width(outline, upright) for outline in coarse)
    parts = math.ceil(math.sqrt(_sag(coarse) / (SAG * width + SMALLEST)))
    if parts <= 1:
        return width
    return max(_width(outline, upright) for outline in outlines(CORNERS * min(parts, MOST_DIVIDED)))


@kernel
def _sag(outlines: Floats) -> float:
    """How far the sides lie from the curve, on average along the loop where that is most."""
    most = 0.0
    for outline in outlines:
        areas = length = 0.0
        for i in range(len(outline)):
            x, y = outline[i - 1, 0] - outline[i - 2, 0], outline[i - 1, 1] - outline[i - 2, 1]
            areas += abs(
                x * (outline[i, 1] - outline[i - 1, 1]) - y * (outline[i, 0] - outline[i - 1, 0])
            )
            length += math.sqrt(x * x + y * y)
        most = max(most, areas / (8 * length + SMALLEST))
    return most


@kernel
def _across_loops(places: Floats, residuals: Floats, tangents: Floats) -> tuple[float, ...]:
    """The misfit, growth and memory. Rows are returns, with x and y of each loop in turn."""
    period = places.shape[1] // 2
    distances = np.empty(len(places) * period)  # in the order of the trace
    squares = swelling = reaches = 0.0
    for x in range(0, places.shape[1], 2):
        outwards = trend = 0.0
        for i in range(len(places)):
            speed = max(math.sqrt(tangents[i, x] ** 2 + tangents[i, x + 1] ** 2), SMALLEST)
            normal_x, normal_y = -tangents[i, x + 1] / speed, tangents[i, x] / speed
            across = residuals[i, x] * normal_x + residuals[i, x + 1] * normal_y
            reach = places[i, x] * normal_x + places[i, x + 1] * normal_y
            distances[i * period + x // 2] = across
            squares, reaches, outwards = squares + across**2, reaches + abs(reach), outwards + reach
            trend += across * (i / (len(places) - 1) - 0.5)
        swelling += trend if outwards > 0 else -trend
    count, memory = len(distances), 0.0
    for wait in range(1, LONGEST_MEMORY + 1):
        products = 0.0
        for i in range(wait, count):
            products += distances[i] * distances[i - wait]
        memory = max(memory, abs(products) / max(squares, SMALLEST**2))
    growth = 12 * swelling / max(reaches, SMALLEST * count)
    return math.sqrt(squares / count), growth, memory


def _strongest_frequency(series: Floats) -> float:
    size = 2 << len(series).bit_length()
    power = np.abs(np.fft.rfft(_tapered(series), size))
    peak = int(power[1:-1].argmax()) + 1
    below, top, above = np.log(power[peak - 1 : peak + 2] + SMALLEST**2).tolist()
    shift = (above - below) / (4 * top - 2 * below - 2 * above + SMALLEST)
    return (peak + min(max(float(shift), -1.0), 1.0)) / size


@kernel
def _tapered(series: Floats) -> Floats:
    """Less its mean, under a Hann window."""
    tapered, mean = np.empty(len(series)), 0.0
    for value in series:
        mean += value / len(series)
    for i, value in enumerate(series):
        tapered[i] = (value - mean) * math.sin(math.pi * i / (len(series) - 1)) ** 2
    return tapered


def _fit(values: Floats, frequency: float) -> tuple[Floats, Floats, Floats] | None:
    """Refine the turns per return by Gauss–Newton steps, as ever more harmonics are allowed.

    Returns each return's angle in turns, the coefficients and the residuals.
    """
    returns = len(values)
    time = np.arange(returns) - (returns - 1) / 2
    best, least_cost = None, math.inf
    for count in STAGES:
        turns = frequency * time
        most = min((returns - 2) // 3, int(0.6 / largest_gap(turns)))
        basis = harmonics(turns, max(min(count, most), 1))
        coefficients, residuals = least_squares(basis, values)
        if min(count, most) >= FEWEST_HARMONICS:
            spare = returns - len(coefficients)
            error = np.vdot(residuals, residuals) / spare + SMALLEST**2
            cost = math.log(error) + HARMONIC_PRICE * min(count, most) / returns
            if cost < least_cost:
                best, least_cost = (turns, coefficients, residuals * (returns / spare) ** 0.5), cost
            elif count > 2 * FEWEST_HARMONICS:
                break
            if error < EXACT**2 or count == STAGES[-1]:
                break
        slope = least_squares(basis, time[:, None] * (basis @ _derivative(coefficients)))[1]
        frequency += np.vdot(slope, residuals) / (np.vdot(slope, slope) + SMALLEST)
    return best


@kernel
def _derivative(coefficients: Floats) -> Floats:
    """The coefficients of the series' slope per turn."""
    slopes = np.zeros(coefficients.shape)
    for cosine in range(1, len(coefficients), 2):
        rate = math.pi * (cosine + 1)
        for column in range(coefficients.shape[1]):
            slopes[cosine, column] = rate * coefficients[cosine + 1, column]
            slopes[cosine + 1, column] = -rate * coefficients[cosine, column]
    return slopes


@kernel
def _width(outline: Floats, upright: bool) -> float:
    """The longest upright chord, or else the diameter of the largest circle inside the outline."""
    count = len(outline)
    area = widest = 0.0
    for i in range(count):
        area += outline[i - 1, 0] * outline[i, 1] - outline[i, 0] * outline[i - 1, 1]
    for i in range(0, count, count // CORNERS):
        before, after = outline[i - 1], outline[(i + 1) % count]
        inward_x, inward_y = (before[1] - after[1]) * area, (after[0] - before[0]) * area
        inward_x = 0.0 if upright else inward_x
        size = math.sqrt(inward_x**2 + inward_y**2) + 1e-300
        inward_x, inward_y = inward_x / size, inward_y / size
        chord = circle = 1e300
        last_depth = last_aside = 0.0
        for step in range(1, count):
            other = i + step - count
            x, y = outline[other, 0] - outline[i, 0], outline[other, 1] - outline[i, 1]
            depth, aside = x * inward_x + y * inward_y, x * inward_y - y * inward_x
            if x * x + y * y < circle * depth and not upright:
                circle = (x * x + y * y) / depth
                if circle < widest:
                    break
            # A circle slips between the corners of a thin outline; the chord does not.
            if aside * last_aside < 0 or (aside == 0 and step > 1):
                crossing = depth + (last_depth - depth) * aside / (aside - last_aside + 1e-300)
                chord = min(chord, crossing) if crossing > 0 else chord
            last_depth, last_aside = depth, aside
        if chord < 1e300:
            widest = max(widest, min(chord, circle))
    return widest
