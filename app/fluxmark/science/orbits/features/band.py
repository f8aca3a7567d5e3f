"""Features of the band that an orbit's points fill. None needs their order or a round section."""

import math
from typing import Any, NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel

SHORT_STRETCH = 10  # neighbouring points that are looked at together
LONG_STRETCH = 32
SEA_STRETCH = 125  # enough to tell a hollow layer from the chance holes of a sea
WIDE_GAP = 8.0  # times the mean gap; among random points one gap in 3,000 is wider
GAPS_COMPARED = 4
# For Gaussian noise, the standard deviation over the geometric mean of the jumps in `_jumps`.
NOISE_PER_JUMP = 1.45


class Band(NamedTuple):
    """`scatter` and `width` are in the units of the offsets, other lengths in ring radii."""

    points: int
    scatter: float  # the standard deviation of noise that would make the orbit this rough
    width: float  # the widest step across the band from one point to the next round the curve
    jumps: tuple[float, float, float, float]
    largest_gap: float
    empty_share: float
    gap_disorder: float
    short_stretches: tuple[float, float, float, float]
    long_stretches: tuple[float, float, float, float]
    thickness: float
    kurtosis: float


def find_band(flat: Flattened) -> Band:
    return Band(*_band(flat.turns, flat.rise, flat.offset, flat.order))


def sea_features(flat: Flattened) -> dict[str, float]:
    size = min(SEA_STRETCH, len(flat.rise))
    count = len(flat.rise) // size
    heights = np.sort(flat.rise[flat.order[: count * size]].reshape(count, size))
    holes = (heights[:, 1:] - heights[:, :-1]).max(axis=1)
    widths = heights[:, -1] - heights[:, 0] + SMALLEST
    return {
        "sea_hole": float(holes.max() / widths.max()),
        "sea_hollowness": float(np.sort(holes / widths)[count // 2]),
    }


def scatter_of(flat: Flattened) -> float:
    """The band's `scatter` alone."""
    return NOISE_PER_JUMP * _jumps(flat.turns, flat.offset, flat.order)[0]


def count_clusters(flat: Flattened) -> int | None:
    """The number of separate pieces round the curve, if there is a clear gap."""
    turns = flat.turns[flat.order]
    gaps = np.diff(turns, append=turns[0] + 1)
    # The gaps of one chain differ by a few times, and all are far wider than any in an island.
    widest = np.sort(gaps)[::-1][: len(gaps) // 4]
    pieces = int(np.argmax(widest[:-1] / np.maximum(widest[1:], 1 / len(gaps)))) + 1
    return pieces if widest[0] > WIDE_GAP / len(gaps) else None


def band_features(band: Band, plot_noise: float) -> dict[str, float]:
    """`plot_noise` is in the units of the offsets."""
    typical_jump, mean_jump, largest_jump, _ = band.jumps
    hollow, pinch, _, widest = band.short_stretches
    long_hollow, long_pinch, widest_hollow, _ = band.long_stretches
    return {
        "length": decades(band.points),
        "thickness": decades(band.thickness),
        "widest_stretch": decades(widest),
        "roughness": decades(typical_jump),
        "roughness_share": decades(mean_jump, band.thickness),
        "roughness_peak": decades(largest_jump, typical_jump),
        "above_plot_noise": decades(band.scatter, plot_noise),
        "tails": decades(band.kurtosis),
        "hollowness": hollow,
        "long_hollowness": long_hollow,
        "lobe_hollowness": widest_hollow,
        "pinch": pinch,
        "long_pinch": long_pinch,
        "largest_gap": decades(band.largest_gap),
        "gap_excess": decades(band.largest_gap * band.points),
        "empty_share": band.empty_share,
        "gap_disorder": decades(band.gap_disorder),
    }


@kernel
def _band(turns: Floats, rise: Floats, offset: Floats, order: Ints) -> tuple[Any, ...]:
    typical_jump, _, _, width = _jumps(turns, offset, order)
    return (
        len(order),
        NOISE_PER_JUMP * typical_jump,
        width,
        _jumps(turns, rise, order),
        *_gaps(turns, order),
        _stretches(rise, order, SHORT_STRETCH),
        _stretches(rise, order, LONG_STRETCH),
        *_moments(rise),
    )


@kernel
def _jumps(turns: Floats, heights: Floats, order: Ints) -> tuple[float, float, float, float]:
    """How far points lie off the line between their two neighbours round the curve.

    Returns the geometric mean, the mean and the largest of that, and the largest plain step.
    """
    count = len(order)
    logarithms = total = largest = largest_step = 0.0
    for i in range(1, count - 1):
        left, middle, right = order[i - 1], order[i], order[i + 1]
        share = (turns[middle] - turns[left] + SMALLEST) / (
            turns[right] - turns[left] + 2 * SMALLEST
        )
        step = heights[middle] - heights[left]
        jump = abs(step - share * (heights[right] - heights[left]))
        logarithms += math.log(jump + SMALLEST)
        total, largest, largest_step = (
            total + jump,
            max(largest, jump),
            max(largest_step, abs(step)),
        )
    inner = max(count - 2, 1)
    return math.exp(logarithms / inner) if count > 2 else 0.0, total / inner, largest, largest_step


@kernel
def _gaps(turns: Floats, order: Ints) -> tuple[float, float, float]:
    """The largest gap, the share of the turn in wide gaps, and how unlike neighbouring gaps are.

    A steady rotation leaves gaps of at most three sizes, so each has a near twin close by.
    """
    count = len(order)
    gaps = np.empty(count)
    largest = empty = disorder = 0.0
    for i in range(count):
        gaps[i] = turns[order[i]] - turns[order[i - 1]] + (i == 0) + SMALLEST
        largest = max(largest, gaps[i])
        empty += gaps[i] if gaps[i] * count > WIDE_GAP else 0.0
    for i in range(count):
        nearest = 1.0
        for back in range(1, min(GAPS_COMPARED, count) + 1):
            nearest = min(nearest, abs(gaps[i] - gaps[i - back]) / (gaps[i] + gaps[i - back]))
        disorder += nearest
    return largest, empty, disorder / count


@kernel
def _stretches(rise: Floats, order: Ints, size: int) -> tuple[float, float, float, float]:
    """Cut the band into stretches of `size` points, each with a width and a largest hole.

    Returns the holes' share of the widths, the mean width over the largest, the largest hole over
    the largest width, and that width.
    """
    size = min(size, len(order))
    heights = np.empty(size)
    holes = widths = largest_hole = 0.0
    widest = SMALLEST
    stretches = 0
    for start in range(0, len(order) - size + 1, (size + 1) // 2):
        for filled in range(size):
            height, place = rise[order[start + filled]], filled
            while place > 0 and heights[place - 1] > height:
                heights[place] = heights[place - 1]
                place -= 1
            heights[place] = height
        hole = 0.0
        for i in range(1, size):
            hole = max(hole, heights[i] - heights[i - 1])
        width = heights[-1] - heights[0]
        holes, widths, stretches = holes + hole, widths + width + SMALLEST, stretches + 1
        largest_hole, widest = max(largest_hole, hole), max(widest, width)
    return holes / widths, widths / stretches / widest, largest_hole / widest, widest


@kernel
def _moments(rise: Floats) -> tuple[float, float]:
    """The root mean square and the kurtosis."""
    second = fourth = 0.0
    for height in rise:
        square = height * height + SMALLEST**2
        second, fourth = second + square, fourth + square * square
    return math.sqrt(second / len(rise)), fourth * len(rise) / second**2
