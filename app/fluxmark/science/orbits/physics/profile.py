"""The rotation numbers of a whole plot, joined into one profile that is continuous in radius."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median, mode
from typing import NamedTuple

import numpy as np

from fluxmark.science.orbits.measurement import Measurement
from fluxmark.science.orbits.plot import Plot

OUTER_LINES = 3  # their median is the outer end, so that one stray orbit shifts no other
# In turns per puncture. A line joins the profile if it is this near its neighbour or the trend;
# more than half a turn from its neighbour, it must be on the trend.
JOINS, ON_TREND = 0.35, 0.15
# A change of sign means a line traced backwards if it is this many times the steps beside it.
ABRUPT, CLEAR_JUMP = 4.0, 0.08
RELUCTANCE = 3.0  # a lone reversal must fit this many times better than going on
NEAR_ZERO = 0.2  # a file that shows so slow a winding may well change its sign once
AGREES = 0.3  # turns per puncture, between a line and what the file says of it
QUIETER = 3.0  # surfaces ripple least at the axis; by this factor it counts as evidence


@dataclass(frozen=True)
class Span:
    """What is needed to settle a profile's whole turns. Values are in its turns per puncture."""

    inner: float
    outer: float
    lowest: float
    highest: float
    innermost: str  # the name of that orbit
    ends_certain: bool = True  # a slab does not say which end is the inner one
    added_by_file: int | None = None  # the whole turns that the file shows
    sense: int = 1  # -1 if the profile's turns count clockwise


class Profile(NamedTuple):
    """`turns` has one value for each measurement, up to a whole number that is common to all.

    They are counted so that the outermost surfaces make from 0 to half a turn.
    """

    turns: list[float | None]
    span: Span | None  # None if no line has a rotation number


@dataclass
class _Line:
    index: int
    orbit: int
    radius: float
    number: float
    locked: bool  # in an island, where the profile is flat
    direction: int = 1
    turns: float | None = None


def find_profile(
    plot: Plot, measurements: Sequence[Measurement], orbits: Sequence[int] | None = None
) -> Profile:
    """`orbits` gives each measurement's place in the plot, if they are not one each."""
    cores: tuple[list[_Line], list[_Line]] = ([], [])
    for index, (each, orbit) in enumerate(
        zip(measurements, orbits or range(len(measurements)), strict=True)
    ):
        if each.radius is not None and each.rotation_number is not None:
            locked = each.rotation_error == 0
            cores[each.core].append(_Line(index, orbit, each.radius, each.rotation_number, locked))
    main, second = (sorted(lines, key=lambda line: line.radius) for lines in cores)
    if not main:
        main, second = second, []
    turns: list[float | None] = [None] * len(measurements)
    if not main:
        return Profile(turns, None)

    _join(main, any(abs(orbit.winding or 1) < NEAR_ZERO for orbit in plot.orbits), bool(second))
    _join_second_core(second, main)
    added = _take_windings(main + second, plot)
    joined = {line.index: line.turns for line in main + second if line.turns is not None}
    main = [line for line in main if line.index in joined]
    outer = median(joined[line.index] for line in main[-OUTER_LINES:])
    whole = round(outer)
    sense = -1 if outer < whole else 1
    for index, value in joined.items():
        turns[index] = sense * (value - whole)

    inward, certain = _runs_inwards(plot, main)
    first, last = (main[0], main[-1])[:: -1 if inward else 1]
    values = [each for each in turns if each is not None]
    span = Span(
        sense * (joined[first.index] - whole),
        sense * (joined[last.index] - whole),
        min(values),
        max(values),
        plot.orbits[first.orbit].name,
        certain,
        None if added is None else sense * (added + whole),
        sense,
    )
    return Profile(turns, span)


def _nearest(number: float, target: float) -> float:
    return target + math.remainder(number - target, 1.0)


def _join(lines: list[_Line], may_pass_zero: bool = False, in_doublet: bool = False) -> None:
    """Outwards, give each line the whole turns and direction that continue the profile.

    A doublet's ι dips to 0 at the figure of eight and rises again, so no trend leads across it.
    """
    reversals = _reversals([line.number for line in lines if not _is_own_mirror(line)])
    mixed = reversals > may_pass_zero
    last = lines[0]
    last.turns = value = last.number
    surfaces = [] if last.locked else [(last.radius, value)]
    for line in lines[1:]:
        trend = _trend(surfaces, line.radius) if surfaces and not in_doublet else value
        direction = last.direction
        onward, reversed_ = (_nearest(d * line.number, trend) for d in (direction, -direction))
        reluctance = RELUCTANCE if reversals == 1 else 1.0
        if mixed and reluctance * abs(reversed_ - trend) < abs(onward - trend) - 1e-12:
            onward, direction = reversed_, -direction
        off_trend, step = abs(onward - trend), abs(onward - value)
        if min(off_trend, step) < JOINS and (step < 0.5 or off_trend < ON_TREND):
            line.turns, line.direction = onward, direction
            last, value = line, onward
            if not line.locked:
                surfaces.append((line.radius, onward))
    _mirror_strays([line for line in lines if not line.locked])


def _mirror_strays(lines: list[_Line]) -> None:
    """Beside a whole or half turn, a lone backward line is only a little off the profile."""
    for before, line, after in zip(lines, lines[1:], lines[2:], strict=False):
        if before.turns is None or line.turns is None or after.turns is None:
            continue
        expected = float(
            np.interp(line.radius, (before.radius, after.radius), (before.turns, after.turns))
        )
        mirror = _nearest(-line.turns, expected)
        if abs(line.turns - expected) > ABRUPT**2 * abs(mirror - expected):
            line.turns, line.direction = mirror, -line.direction


def _is_own_mirror(line: _Line) -> bool:
    return line.locked and (2 * line.number).is_integer()


def _reversals(numbers: list[float]) -> int:
    """How often the sign changes from one line to the next far faster than the size does."""
    if len(numbers) < 3:  # a lone step has none to be compared with
        return 0
    values = np.array(numbers)
    steps, folded = np.abs((np.diff(values) + 0.5) % 1 - 0.5), np.abs(np.diff(np.abs(values)))
    beside = np.pad(folded, 1)
    abrupt = steps > ABRUPT * np.maximum.reduce([beside[:-2], folded, beside[2:]]) + 1e-3
    return int(abrupt.sum() if abrupt.sum() > 2 else np.sum(abrupt & (steps > CLEAR_JUMP)))


def _trend(surfaces: list[tuple[float, float]], radius: float) -> float:
    """A straight line through the last surface and one that is far enough from it."""
    last_radius, last = surfaces[-1]
    gap = radius - last_radius
    for earlier_radius, earlier in reversed(surfaces[:-1]):
        if last_radius - earlier_radius > gap / 2:
            return last + (last - earlier) * gap / (last_radius - earlier_radius)
    first_radius, first = surfaces[0]
    if last_radius - first_radius > gap / 20:
        return last + (last - first) * gap / (last_radius - first_radius)
    return last


def _join_second_core(second: list[_Line], main: list[_Line]) -> None:
    """A doublet's cores meet at one separatrix, so lines of like size turn alike."""
    if not second:
        return
    _join(second)
    joined = [(line, line.turns) for line in second if line.turns is not None]
    outermost, its_turns = joined[-1]
    _, beside = min(
        (abs(line.radius - outermost.radius), line.turns) for line in main if line.turns is not None
    )
    shift = _nearest(its_turns, beside) - its_turns
    for line, turns in joined:
        line.turns = turns + shift if abs(its_turns + shift - beside) < JOINS else None


def _take_windings(lines: list[_Line], plot: Plot) -> int | None:
    """The whole turns that most lines' windings add. Where a line has one, it is followed."""
    shown = {}
    for line in lines:
        if (winding := plot.orbits[line.orbit].winding) is not None:
            turns = _nearest(line.number, winding)
            shown[line.index] = turns if abs(turns - winding) < AGREES else None
    shifts = [
        (line.radius, round(line.direction * value - line.turns))
        for line in lines
        if (value := shown.get(line.index)) is not None
        and line.turns is not None
        and not _is_own_mirror(line)
    ]
    if 2 * sum(value is not None for value in shown.values()) <= len(shown):
        return None
    shifts = shifts or [
        (line.radius, round(value - line.turns))
        for line in lines
        if (value := shown.get(line.index)) is not None and line.turns is not None
    ]
    if not shifts:
        return None
    added = mode(shift for _, shift in shifts)
    radii = np.array([radius for radius, _ in shifts])
    for line in lines:
        if (value := shown.get(line.index)) is not None and not _is_own_mirror(line):
            line.turns = line.direction * value - added
        elif line.turns is not None:
            line.turns += shifts[int(np.abs(radii - line.radius).argmin())][1] - added
    return added


def _runs_inwards(plot: Plot, lines: list[_Line]) -> tuple[bool, bool]:
    """Whether a slab's coordinate rises towards the axis, and whether all the signs agree on it.

    Usually it rises outwards, users trace from the inside, and the innermost line ripples least.
    """
    if plot.geometry != "slab" or lines[0].orbit == lines[-1].orbit:
        return False, True
    order = np.corrcoef(np.arange(len(lines)), [line.orbit for line in lines])[0, 1]
    low, high = (np.ptp(plot.orbits[line.orbit].points[:, 1]) for line in (lines[0], lines[-1]))
    by_ripple = int(high > QUIETER * low) - int(low > QUIETER * high)
    by_order = 1.1 * np.sign(order) * (abs(order) > 0.5)
    return bool(1 + by_order + by_ripple < 0), bool(by_order > 0 and by_ripple >= 0)
