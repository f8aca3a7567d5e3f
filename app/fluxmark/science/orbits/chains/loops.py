"""What the lines inside a chain show by themselves: its least size, its centres and its residue."""

import math
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.candidates import Resonance
from fluxmark.science.orbits.chains.section import (
    ROUND_POINTS,
    Places,
    turns_of,
)
from fluxmark.science.orbits.chains.surfaces import Nest, Trace
from fluxmark.science.orbits.physics.rotation import find_rotation

FEWEST_RETURNS = 6
SIDE_POINTS = 25
ALIKE = 0.6
SMALL_LOOP = 0.12  # of the largest loop's area; its frequency is within 4% of the O-point's


@dataclass(frozen=True, eq=False)
class Loops:
    """The loop that one line draws in each island."""

    trace: Trace
    centres: Places
    reach: float  # in polar angle, from the first centre
    area: float  # of all together, in the plot's units
    width: float
    frequency: float  # turns round the centre for each return
    closed: bool  # the line went all the way round, as no line on a surface does


def loops_of(nest: Nest, trace: Trace, resonance: Resonance) -> Loops | None:
    period, radius = resonance.period, nest.radius[trace]
    returns = len(trace.places) // period
    if returns < FEWEST_RETURNS:
        return None
    places = trace.places[: returns * period].reshape(returns, period).T
    turns = turns_of(np.hstack([places[:, :1], places[:, 1:] * places[:, :-1].conj()])).cumsum(
        axis=1
    )
    # Against the curve that the chain follows, a loop is nearly an ellipse.
    heights = np.abs(places) / nest.outline_at(radius, turns)
    along, out = (each - each.mean(axis=1, keepdims=True) for each in (turns, heights))
    out -= along * ((along * out).sum(axis=1) / ((along**2).sum(axis=1) + 1e-30))[:, None]
    angles = np.arctan2(out[0] * along[0].std(), along[0] * out[0].std()) / math.tau
    frequency = abs(math.remainder(find_rotation(angles).number, 1.0))
    closed = bool(frequency * returns > 1 and np.ptp(turns, axis=1).sum() < 1.1)
    if frequency * returns > 4:  # a line that strays into an island draws two unlike halves
        shorter, longer = sorted(map(np.ptp, np.array_split(turns[0], 2)))
        closed &= bool(shorter > ALIKE * longer)
    count = max(SIDE_POINTS, ROUND_POINTS // period)
    even = np.linspace(turns[:, 1:-1].min(axis=1), turns[:, 1:-1].max(axis=1), count, axis=1)
    sides = np.array(list(map(_sides, turns, heights, even))).swapaxes(0, 1)
    sides = sides * nest.outline_at(radius, even) * np.exp(1j * math.tau * even)
    centres = sides[:, :, count // 2].mean(axis=0)
    _, area, widths = nest.section.islands(np.hstack([sides[0], sides[1, :, ::-1]]), centres)
    return Loops(
        trace=trace,
        centres=centres,
        reach=float(np.ptp(turns[0])) / 2,
        area=area if closed else 0.0,
        width=max(widths) if closed else 0.0,
        frequency=frequency,
        closed=closed,
    )


def _sides(turns: Floats, heights: Floats, even: Floats) -> list[Floats]:
    """The heights of the inner and outer side at even angles. A line runs along one and back."""
    order = turns[1:-1].argsort() + 1
    onwards = turns[order + 1] - turns[order - 1]
    onwards[[0, -1]] = 0.0
    turns, heights = turns[order], heights[order]
    sides = [np.interp(even, turns[side], heights[side]) for side in (onwards <= 0, onwards >= 0)]
    return sorted(sides, key=np.sum)


def families(loops: list[Loops]) -> list[list[Loops]]:
    """The loops that share their centres, largest first, for each set of islands."""
    groups: list[list[Loops]] = []
    for each in sorted(loops, key=lambda each: -each.reach):
        for group in groups:
            apart = np.abs(turns_of(each.centres / group[0].centres[0])).min()
            if apart <= group[0].reach + 1e-3:
                group.append(each)
                break
        else:
            groups.append([each])
    return groups


def residue_from_loops(loops: list[Loops]) -> float | None:
    """From the frequency of a small loop, carried on to the centre."""
    family = families(loops)[0] if loops else []
    closed = sorted((each for each in family if each.closed), key=lambda each: each.area)
    if len(closed) < 2 or closed[0].area > SMALL_LOOP * closed[-1].area:
        return None
    near = [each for each in closed if each.area <= closed[-1].area / 2]
    frequency = closed[0].frequency
    if near[-1].area > 2 * near[0].area:
        areas, frequencies = zip(*((each.area, each.frequency) for each in near), strict=True)
        frequency = np.polyfit(areas, frequencies, 1)[1]
    return math.sin(math.pi * frequency) ** 2
