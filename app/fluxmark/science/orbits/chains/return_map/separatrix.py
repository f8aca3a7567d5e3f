"""The islands of one resonance in a fitted map: their O-points, X-points and outlines."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.candidates import Resonance
from fluxmark.science.orbits.chains.return_map.dynamics import (
    Matrix,
    evenly,
    manifold,
    periodic_orbit,
)
from fluxmark.science.orbits.chains.section import ROUND_POINTS, wrapped

SAME_POINT = 1e-3
HALF_SIDE = 16  # points, at least, from an X-point to the O-point's angle
PENDULUM_DOUBT = 0.6  # stands for the splitting, where the branches could not be followed


class PeriodicOrbit(NamedTuple):
    points: Floats  # (period, 2): θ, counted on from the first, and x
    tangent: Matrix  # of the whole period, at the first point

    @property
    def residue(self) -> float:
        """Greene's. The fit does not quite keep areas, so the tangent map is scaled to do so."""
        a, b, c, d = self.tangent
        return float(2 - (a + d) / math.sqrt(max(a * d - b * c, 1e-12))) / 4


class Islands(NamedTuple):
    """In the band's coordinates, with θ and x on the last axis."""

    o_points: Floats  # (islands, 2)
    x_points: Floats
    outlines: Floats  # (islands, points, 2): along the inner side, and back along the outer
    width: float  # in x
    residue: float
    splitting: float  # how far the stable and unstable branches miss each other, over the width


def find_orbit(model: Floats, start: Floats, resonance: Resonance) -> PeriodicOrbit | None:
    found, points, tangent = periodic_orbit(model, float(start[0]), float(start[1]), *resonance)
    return PeriodicOrbit(points, tangent) if found else None


def find_orbits(model: Floats, starts: Floats, resonance: Resonance) -> list[PeriodicOrbit]:
    orbits: list[PeriodicOrbit] = []
    for start in starts:
        orbit = find_orbit(model, start, resonance)
        if orbit and not any(_passes(other, orbit.points[0]) for other in orbits):
            orbits.append(orbit)
    return orbits


def _passes(orbit: PeriodicOrbit, point: Floats) -> bool:
    turns, across = (orbit.points - point).T
    return bool((np.abs(wrapped(turns)) + np.abs(across) / 10).min() < SAME_POINT)


def find_islands(
    model: Floats, orbits: list[PeriodicOrbit], resonance: Resonance
) -> Islands | None:
    """None unless there are as many O-points as X-points. The widest set of islands is first."""
    centres = [orbit for orbit in orbits if orbit.residue > 0]
    saddles = [orbit.points for orbit in orbits if orbit.residue < 0]
    if not centres or len(centres) != len(saddles):
        return None
    x_points = np.concatenate(saddles)
    sets = sorted(
        (
            _followed(model, centre, x_points, resonance) or _pendulum(centre, len(x_points))
            for centre in centres
        ),
        key=lambda each: -each.width,
    )
    inner, outer = np.concatenate([each.sides for each in sets], axis=1)
    return Islands(
        o_points=np.concatenate([each.centre.points for each in sets]),
        x_points=x_points,
        outlines=np.concatenate([inner, outer[:, ::-1]], axis=1),
        width=sets[0].width,
        residue=sets[0].centre.residue,
        splitting=sum(each.miss for each in sets) / sum(each.width for each in sets),
    )


class _IslandSet(NamedTuple):
    """The islands that one O-point visits."""

    centre: PeriodicOrbit
    sides: Floats  # (inner or outer, islands, points, 2), each from one X-point to the next
    miss: float  # between the stable and the unstable branch

    @property
    def width(self) -> float:
        return float(np.diff(self.sides[:, :, self.sides.shape[2] // 2, 1], axis=0).mean())


def _followed(
    model: Floats, centre: PeriodicOrbit, x_points: Floats, resonance: Resonance
) -> _IslandSet | None:
    """Along the branches of the X-points on either side, which meet at the O-point's angle."""
    turns, across = centre.points[0]
    ahead = (x_points[:, 0] - turns) % 1
    halves = []
    for nearest, offset in ((ahead.argmax(), ahead.max() - 1), (ahead.argmin(), ahead.min())):
        saddle = find_orbit(model, np.array([turns + offset, x_points[nearest, 1]]), resonance)
        branches = _branches(model, saddle, -offset, resonance) if saddle else None
        if branches is None or not branches[0, 0, -1, 1] < across < branches[1, 0, -1, 1]:
            return None
        halves.append(branches)
    left, right = halves
    middle = (left[:, :, -1:] + right[:, :, -1:]) / 2
    sides = np.concatenate([left[:, :, :-1], middle, right[:, :, -2::-1]], axis=2)
    return _IslandSet(centre, sides, float(np.abs(left[:, 0, -1, 1] - right[:, 0, -1, 1]).max()))


def _pendulum(centre: PeriodicOrbit, islands: int) -> _IslandSet:
    """The islands of a pendulum whose small loops have the shape of those round this O-point."""
    residue = min(centre.residue, 0.99)
    slenderness = 2 * math.sqrt(residue * (1 - residue)) / (abs(centre.tangent[1]) or 1.0)
    half_width = slenderness / (math.pi * islands)
    along = np.linspace(-0.5, 0.5, 2 * _half_side(len(centre.points)) - 1)
    outer = np.column_stack([along / islands, half_width * np.cos(math.pi * along)])
    sides = centre.points[:, None] + np.array([outer * (1, -1), outer])[:, None]
    return _IslandSet(centre, sides, PENDULUM_DOUBT * 2 * half_width)


def _branches(
    model: Floats, saddle: PeriodicOrbit, length: float, resonance: Resonance
) -> Floats | None:
    """The inner and outer branch over `length` in θ, with shape (2, period, points, 2)."""
    a, b, _, d = saddle.tangent
    if saddle.residue >= 0 or b == 0:
        return None
    rate = math.acosh(1 - 2 * saddle.residue)
    root = (a + d) / 2 * math.tanh(rate)
    branches = []
    for sign in (1.0, -1.0):
        heading = length * np.array([1.0, ((d - a) / 2 + sign * root) / b])
        branch = manifold(model, saddle.points, heading, sign * rate, resonance.turns)
        if not len(branch):
            return None
        branches.append(evenly(branch, length, _half_side(resonance.period)))
    return np.array(sorted(branches, key=lambda branch: branch[0, -1, 1]))


def _half_side(period: int) -> int:
    return max(HALF_SIDE, ROUND_POINTS // (2 * period))
