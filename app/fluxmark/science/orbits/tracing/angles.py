"""Recognise from the points alone that a coordinate is an angle, and in which unit."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import FEWEST_POINTS

TURN = {"rad": math.tau, "deg": 360.0, "turns": 1.0, "half-turns": 2.0}

MOST_LINES, MOST_POINTS = 200, 1000  # that are looked at
ROUNDING = 2e-3  # of a turn, as when 2π is written 6.29
SEAM = 0.04  # of a turn, at each end of the range
WIDE_SEAM = 0.7  # of the other coordinate's range; a disc's top and bottom span 0.4 of it
JUMP = 0.1  # of a turn: the steps of neighbouring points differ by less, unless some are missing
STEADY = 0.9  # of an unwrapped angle's travel is in one direction
SMOOTH = 0.3  # the roughness of a curve folded at its period, where shuffled points give 1


class Angle(NamedTuple):
    column: int
    unit: str  # a key of TURN
    other_turn: float | None = None  # the period of the other coordinate, if that wraps too


def find_angle(lines: Sequence[Floats]) -> Angle | None:
    """None for points in a plane. The lines may hold missing values."""
    lines = _sample(lines)
    if not lines:
        return None
    first, second = (_wrapped_unit(lines, column) for column in (0, 1))
    if first and second:
        column = int(_coverage(lines, 1, TURN[second]) > 1.15 * _coverage(lines, 0, TURN[first]))
        return Angle(column, (first, second)[column], TURN[(second, first)[column]])
    if unit := first or second:
        return Angle(0 if first else 1, unit)
    growing = [column for column in (0, 1) if _keeps_growing(lines, column)]
    return Angle(growing[0], angle_unit(lines, growing[0])) if len(growing) == 1 else None


def angle_unit(lines: Sequence[Floats], column: int) -> str:
    """The unit of a column that is known to be an angle; radians unless the points tell."""
    lines = _sample(lines)
    if not lines:
        return "rad"
    angles = np.concatenate([line[:, column] for line in lines])
    if unit := _filled_turn(angles) or _folding_unit(lines, column):
        return unit
    # Degrees pass 2π in leaps; radians pass it only by growing steadily.
    leap = max(np.abs(np.diff(line[:, column])).max() for line in lines)
    return "deg" if leap > 10 * math.tau and np.abs(angles).max() > 2 * math.tau else "rad"


def windings(lines: Sequence[Floats], column: int, unit: str) -> list[float | None]:
    """Each line's turns per puncture, if the angle was saved with its whole turns."""
    turns = [line[:, column] / TURN[unit] for line in lines]
    steps = [np.diff(each)[np.isfinite(np.diff(each))] for each in turns]
    if not any(abs(each.sum()) > 2 for each in steps):
        return [None] * len(lines)
    return [float(each.mean()) if len(each) else None for each in steps]


def in_one_piece(values: Floats, period: float) -> Floats:
    """One line's values of a coordinate that wraps, cut where the line leaves the widest gap."""
    ordered = np.sort(values[np.isfinite(values)])
    gaps = np.diff(ordered)
    if not len(gaps) or gaps.max() <= max(period - (ordered[-1] - ordered[0]), JUMP * period):
        return values
    upper = values > ordered[gaps.argmax()]
    # The smaller part moves, so that the line stays beside its neighbours.
    return values - period * upper if upper.mean() < 0.5 else values + period * ~upper


def skips_punctures(along: Floats) -> bool:
    """Whether the step to the next puncture jumps between neighbouring points of a curve.

    `along` runs from 0 to 1 across the curve. A line that is saved only inside a window comes back
    after different numbers of turns, and so by different steps.
    """
    steps = np.diff(along)[along[:-1].argsort()]
    changes = np.abs((np.diff(steps) + 0.5) % 1 - 0.5)
    return bool(changes.max() > JUMP and np.mean(changes > JUMP) < 0.05)


def _sample(lines: Sequence[Floats]) -> list[Floats]:
    lines = [line[:MOST_POINTS] for line in lines[:: math.ceil(len(lines) / MOST_LINES) or 1]]
    lines = [
        line if (finite := np.isfinite(line)).all() else line[finite.all(axis=1)] for line in lines
    ]
    return [line for line in lines if len(line) >= FEWEST_POINTS]


def _filled_turn(angles: Floats) -> str | None:
    """The unit in which the values fill one turn, from 0 or about 0."""
    low, high = angles.min(), angles.max()
    slack = ROUNDING + min(40 / len(angles), SEAM - 2 * ROUNDING)
    for unit, turn in TURN.items():
        for start in (0.0, -turn / 2, -turn):
            margins = (low - start) / turn, (start + turn - high) / turn
            if all(-ROUNDING < margin < slack for margin in margins):
                return unit
    return None


def _wrapped_unit(lines: list[Floats], column: int) -> str | None:
    """A section of radius 1 fills such a range too, but with closed curves."""
    points = np.concatenate(lines)
    if (unit := _filled_turn(points[:, column])) is None:
        return None
    low, other = points[:, column].min(), points[:, 1 - column]
    shares = [(line[:, column] - low) / TURN[unit] for line in lines]
    across = [i for i, share in enumerate(shares) if share.min() < SEAM and share.max() > 1 - SEAM]
    is_common_length = TURN[unit] <= 2
    if is_common_length and 2 * sum(skips_punctures(shares[i]) for i in across) > len(across):
        return None
    curves = [i for i in across if _is_single_valued(shares[i], lines[i][:, 1 - column])]
    if any(_turns_one_way(shares[i]) for i in curves):
        return unit
    from_seam = 0.5 - np.abs(np.concatenate(shares) - 0.5)
    if np.ptp(other[from_seam < SEAM]) <= WIDE_SEAM * np.ptp(other):
        return None
    is_filled = np.diff(np.sort(points[:, column])).max() < SEAM * TURN[unit]
    is_crossed = len(across) > 1 or len(lines) == 1
    return unit if (is_filled and is_crossed) or not is_common_length else None


def _is_single_valued(share: Floats, other: Floats) -> bool:
    order = share.argsort()
    is_whole = np.diff(share[order]).max() < JUMP
    return bool(is_whole and np.abs(np.diff(other[order])).mean() <= SMOOTH * other.std())


def _turns_one_way(share: Floats) -> bool:
    """A thin bean is nearly single-valued too, but its Z goes to and fro."""
    steps = np.exp(1j * math.tau * np.diff(share))
    mean = np.angle(steps.mean())
    low, high = np.quantile(mean + np.angle(steps * np.exp(-1j * mean)), [0.02, 0.98])
    return bool(low * high > 0 and high - low < math.pi)


def _coverage(lines: list[Floats], column: int, turn: float) -> float:
    """How many sectors of the turn a line visits, on average."""
    return float(np.mean([len(np.unique(line[:, column] // (turn / 32))) for line in lines]))


def _keeps_growing(lines: list[Floats], column: int) -> bool:
    """Whether most lines run one way for turn after turn, while the other coordinate stays."""
    growing = 0
    for line in lines:
        travel = abs(line[-1, column] - line[0, column])
        # Points that are sorted by a coordinate also run one way, but no farther than the other.
        far = travel > 2 * math.tau and travel > 20 * np.ptp(line[:, 1 - column])
        growing += far and travel > STEADY * np.abs(np.diff(line[:, column])).sum()
    return 2 * growing > len(lines)


def _folding_unit(lines: list[Floats], column: int) -> str | None:
    """The shortest turn at which the lines of an unwrapped angle fold into smooth curves."""
    for unit, turn in sorted(TURN.items(), key=lambda item: item[1]):
        roughness = [
            np.abs(np.diff(line[(line[:, column] % turn).argsort(), 1 - column])).mean() / spread
            for line in lines
            if np.ptp(line[:, column]) > 3 * turn and (spread := line[:, 1 - column].std()) > 0
        ]
        if roughness and np.median(roughness) < SMOOTH:
            return unit
    return None
