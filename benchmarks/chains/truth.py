"""The chains of a field, from its own map: periodic orbits by Newton's method, and their manifolds.

This shares no code with the method that it judges.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from benchmarks.chains.fields import LINES, Field
from benchmarks.chains.maps import State, branch, solve, tangent
from fluxmark.science.arrays import Floats

WEAKEST = 1e-7  # residue
SPLIT = 0.1  # of the width; branches that miss each other by more leave no separatrix to measure


@dataclass(frozen=True)
class TrueChain:
    o_points: np.ndarray
    residue: float
    covered: bool  # lines were started on both sides of it
    spacings: float = math.nan  # its width, in line spacings
    width: float | None = None
    area: float | None = None


class Truth:
    def __init__(self, field: Field) -> None:
        self.field, self.model = field, (field.family, field.parameters)
        self.actions = field.actions(3 * LINES)

    @cached_property
    def profile(self) -> tuple[Floats, Floats]:
        """The rotation number and mean radius of the line that starts at each of `actions`."""
        lines = np.array([self.field.trace(self.field.start_angle, a, 600) for a in self.actions])
        rotations = (lines[:, -1, 0] - lines[:, 0, 0]) / 599
        return rotations, self.field.radius(lines[..., 1]).mean(axis=1)

    def chains(self, period: int) -> list[TrueChain]:
        """Those whose lines are back in the same island after `period` steps."""
        rotations, found = self.profile[0], []
        low, high = np.nanmin(rotations) - 2e-3, np.nanmax(rotations) + 2e-3
        for turns in range(math.ceil(low * period), math.floor(high * period) + 1):
            if math.gcd(turns, period) == 1:
                offsets = rotations - turns / period
                near = np.flatnonzero(np.diff(offsets > 1e-3) | np.diff(offsets > -1e-3))
                starts = np.unique([*near, *((near[1:] + near[:-1]) // 2)]).astype(int)
                actions = (self.actions[starts] + self.actions[starts + 1]) / 2
                for centres, saddles in self._rings(turns, period, actions):
                    found.append(self._measured(centres, saddles, turns, period))
        return found

    def _rings(self, turns: int, period: int, actions: Floats) -> list[tuple[list, list]]:
        """The O- and X-orbits for each sign of the twist, so that twin chains stay apart."""
        field, known, rings = self.field, [], {True: ([], []), False: ([], [])}
        count = max(8, 24 // period)
        for action in actions:
            for angle in field.start_angle + (np.arange(count) / count - 0.5) / period:
                state = solve(*self.model, angle, action, period, float(turns), 0.0, 1.0)
                inside = 0.03 < field.radius(state[1]) < 1.1 and (field.span or state[1] > 0)
                if inside and not any(_passes(orbit, state) for orbit in known):
                    a, _, _, d = tangent(*self.model, *state, period)
                    known.append(field.trace(*state, period))
                    twist = sum(tangent(*self.model, *point, 1)[1] for point in known[-1])
                    centres, saddles = rings[twist > 0]
                    if (2 - a - d) / 4 > WEAKEST:
                        centres.append((known[-1], (2 - a - d) / 4))
                    elif (2 - a - d) / 4 < -WEAKEST:
                        saddles.append(known[-1])
        return [ring for ring in rings.values() if ring[0]]

    def _measured(
        self, centres: list[tuple[Floats, float]], saddles: Any, turns: int, period: int
    ) -> TrueChain:
        field = self.field
        states = np.concatenate([orbit for orbit, _ in centres])
        first, *_, last = self.profile[1][2::3]
        covered = bool(first < field.radius(states[:, 1]).mean() < last)
        known = field.points(states), max(residue for _, residue in centres), covered
        if not saddles:
            return TrueChain(*known)
        saddles = np.concatenate(saddles)
        islands = [self._island(orbit[0], saddles, turns, period) for orbit, _ in centres]
        if any(island is None for island in islands):
            return TrueChain(*known)
        sides = np.concatenate([sides for sides, _ in islands])
        spacing = np.diff(field.radius(field.actions(LINES))).mean()
        spacings = np.ptp(field.radius(sides[..., 1]), axis=1).max(axis=1).mean() / spacing
        if max(miss for _, miss in islands) > SPLIT or known[1] >= 1:
            return TrueChain(*known, spacings)
        inner, outer = np.moveaxis(field.points(sides), 1, 0)
        x, y = np.concatenate([inner, outer[:, ::-1]], axis=1).T
        areas = (x * np.roll(y, 1, axis=0) - y * np.roll(x, 1, axis=0)).sum(axis=0) / 2
        width = max(
            sum(KDTree(_dense(side)).query(centre)[0] for side in pair)
            for centre, *pair in zip(known[0], inner, outer, strict=True)
        )
        return TrueChain(*known, spacings, float(width), float(np.abs(areas).sum()))

    def _island(
        self, centre: Floats, saddles: Any, turns: int, period: int
    ) -> tuple[Floats, float] | None:
        """The sides of each image of one island, (images, 2, points, 2), and the branches' miss."""
        ahead, even, halves = (saddles[:, 0] - centre[0]) % 1, np.linspace(0, 1, 60), []
        for i, length in ((ahead.argmax(), 1 - ahead.max()), (ahead.argmin(), -ahead.min())):
            saddle = centre[0] - length, saddles[i, 1]
            matrix = np.reshape(tangent(*self.model, *saddle, period), (2, 2))
            values, vectors = np.linalg.eig(matrix)
            if values.real.min() <= 0:
                return None
            sides = []
            for rate, (along, across) in zip(np.log(values.real), vectors.real.T, strict=True):
                points = branch(*self.model, *saddle, length, across / along, rate, turns, period)
                progress = (points[:, 0] - saddle[0]) / length
                if not progress[-1] >= 1 or (np.diff(progress) < -1e-3).any():
                    return None
                sides.append([saddle[0] + length * even, np.interp(even, progress, points[:, 1])])
            halves.append(np.transpose(sorted(sides, key=lambda side: side[1][-1]), (0, 2, 1)))
        left, right = halves
        miss = np.abs(left[:, -1, 1] - right[:, -1, 1]).max() / np.ptp(left[:, -1, 1])
        sides = np.concatenate([left, right[:, ::-1]], axis=1)
        images = [[self.field.trace(*state, period) for state in side] for side in sides]
        return np.moveaxis(np.array(images), 2, 0), miss


def _passes(orbit: Floats, state: State) -> bool:
    apart = orbit - state
    return (np.abs(apart[:, 0] - apart[:, 0].round()) + np.abs(apart[:, 1])).min() < 1e-4


def _dense(curve: Floats) -> Floats:
    fine = np.linspace(0, len(curve) - 1, 2000)
    return np.column_stack([np.interp(fine, np.arange(len(curve)), each) for each in curve.T])
