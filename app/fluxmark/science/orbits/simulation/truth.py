"""The class of a line from what no classifier sees: a long run, and the tangent map."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.splines import evaluate_periodic, fit_periodic, knot_limit
from fluxmark.science.orbits.physics.rotation import find_rotation
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.science.orbits.simulation.maps import RENORMALISE_EVERY, Field

QUASIPERIODIC, SEPARATRIX, ISLAND, STOCHASTIC = CLASSES

LONG_RUN = 40_000
LONGEST_TRACE = 8000  # that is kept
EARLY_RUN = 2500
# The best real tracers err by this much per transit, which lets a line cross the finest layers.
TRACER_ERROR, INEXACT_SHARE = 3e-10, 0.7
# A regular line's tangent vector grows as the length. These are the logs of growth beyond that.
REGULAR_GROWTH, CHAOTIC_GROWTH, VISIBLE_GROWTH = 6.0, 15.0, 3.0
SETTLED_ROTATION = 1e-6
LARGEST_DENOMINATOR = 100
LOCKED_SLIP, FREE_SLIP = 0.02, 2.0  # island spacings gained on the rational over the long run
HOLLOW, FILLED = 0.75, 0.5  # the largest radial hole over the band's width
POINTS_PER_BIN, FEWEST_IN_BIN = 125, 20
NARROWEST_SEA = 0.01  # of the plot's radius: a thinner band may be a fine chain's separatrix
WIDEST_GAP = 60  # times the mean gap between the angles of a line that goes all the way round
STICKY_WIDTH = 0.03  # a clinging line that fills a wider band is taken for stochastic
SECTORS = 10  # a stochastic line has shown its class once it has visited them all
EACH_SIDE = 0.03  # the least share of the points beside the hole that lie on its rarer side
ESCAPE = 15  # the last points of a lost line, which are flying off


@dataclass(frozen=True)
class Line:
    """A traced line. Its class holds from `shown_from` points on; before, it is between classes."""

    states: Floats  # (points, 2)
    lost: bool
    label: str | None  # None: between classes at every length
    shown_from: int = 0
    encircles_axis: bool = True
    # A chaotic line that clings to an island or a layer has no clear class, but it is no island.
    sticky_label: str | None = None
    sticky_from: int = 0

    def label_at(self, length: int) -> str | None:
        return self.label if length >= self.shown_from else None

    def training_label_at(self, length: int) -> str | None:
        """Also the nearer chaotic class, once neighbouring lines have begun to diverge."""
        return self.label_at(length) or (self.sticky_label if length >= self.sticky_from else None)


def trace_lines(field: Field, starts: Floats, rng: Generator) -> list[Line]:
    errors = rng.normal(0, TRACER_ERROR * (rng.random() < INEXACT_SHARE), LONG_RUN)
    states, growth = field.trace_with_growth(starts, errors)
    return [
        _classified(field, until_wall(field, line), line_growth)
        for line, line_growth in zip(np.moveaxis(states, 2, 0), growth.T, strict=True)
    ]


def until_wall(field: Field, line: Floats) -> Floats:
    line = np.ascontiguousarray(line)
    outside = (line[:, 1] < field.walls[0]) | (line[:, 1] > field.walls[1])
    return line[: outside.argmax()] if outside.any() else line


def _classified(field: Field, line: Floats, growth: Floats) -> Line:
    count = len(line)
    kept, lost = line[:LONGEST_TRACE].copy(), count < LONGEST_TRACE
    lengths = RENORMALISE_EVERY * np.arange(1, count // RENORMALISE_EVERY + 1)
    excess = growth[: len(lengths)] - np.log(lengths)
    if count < 4 * ESCAPE:
        return Line(kept, lost, None)
    turns, radius = field.polar(line)
    if count == LONG_RUN and excess[-1] < REGULAR_GROWTH:
        label, encircles_axis = _regular_class(turns)
        return Line(kept, lost, label, encircles_axis=encircles_axis)
    if excess[-1] < (CHAOTIC_GROWTH if count == LONG_RUN else VISIBLE_GROWTH):
        return Line(kept, lost, None)

    turns, radius = turns[:-ESCAPE], radius[:-ESCAPE]
    chaotic_from = int(lengths[np.argmax(excess >= VISIBLE_GROWTH)])
    sticky = Line(kept, lost, None, sticky_label=SEPARATRIX, sticky_from=chaotic_from)
    if not _goes_round(turns[:EARLY_RUN]):
        return sticky  # chaos within the islands of a chain
    band = _band(turns, radius)
    if band.hole > HOLLOW and not lost:
        shown_from = _both_sides_from(band.sides[:LONGEST_TRACE])
        return replace(sticky, label=SEPARATRIX, shown_from=shown_from)
    # A line may cling to a thin layer long before it finds the sea; it is no stochastic band yet.
    early = _band(turns[:EARLY_RUN], radius[:EARLY_RUN])
    filled = band.hole < (HOLLOW if lost else FILLED) and early.hole < HOLLOW
    if filled and band.median_hole < FILLED and min(band.width, early.width) > NARROWEST_SEA:
        first_visits = np.unique((turns % 1 * SECTORS).astype(int), return_index=True)[1]
        shown_from = int(max(chaotic_from, first_visits.max() + 1))
        return replace(sticky, label=STOCHASTIC, shown_from=shown_from, sticky_label=STOCHASTIC)
    is_sea = early.hole < FILLED and early.width > STICKY_WIDTH
    return replace(sticky, sticky_label=STOCHASTIC) if is_sea else sticky


def _regular_class(turns: Floats) -> tuple[str | None, bool]:
    rotation = find_rotation(np.ascontiguousarray(turns))
    if rotation.disagreement > SETTLED_ROTATION:
        return None, True
    rational = Fraction(rotation.number).limit_denominator(LARGEST_DENOMINATOR)
    slip = abs(rotation.number - rational) * rational.denominator * len(turns)
    if slip < LOCKED_SLIP:
        return ISLAND, rational.denominator > 1
    return QUASIPERIODIC if slip > FREE_SLIP else None, True


def _goes_round(turns: Floats) -> bool:
    turns = np.sort(turns % 1)
    return bool(np.diff(turns, append=turns[0] + 1).max() < WIDEST_GAP / len(turns))


class _Band(NamedTuple):
    hole: float  # the largest radial hole over the largest width
    median_hole: float  # over the angles, of the hole over the width there
    width: float  # the median
    sides: Floats  # for each point, ±1 above or below the hole where that is wide; 0 elsewhere


def _band(turns: Floats, radius: Floats) -> _Band:
    turns, sample = np.ascontiguousarray(turns), (turns[::2].copy(), radius[::2].copy())
    curve = fit_periodic(*sample, knot_limit(len(sample[0])))
    height = radius - evaluate_periodic(curve, turns)[0]
    bins = math.ceil(len(turns) / POINTS_PER_BIN)
    bin_of = (turns % 1 * bins).astype(int) % bins
    order = np.argsort(bin_of * (1 + np.ptp(height)) + height)
    rising, members = height[order], np.bincount(bin_of)
    members = members[members > 0]
    starts = members.cumsum() - members
    holes = np.diff(rising, append=0.0)
    holes[starts + members - 1] = 0.0
    # The few points of a sparse bin leave holes by chance.
    largest = np.maximum.reduceat(holes, starts) * (members >= FEWEST_IN_BIN)
    widths = (rising[starts + members - 1] - rising[starts])[members >= FEWEST_IN_BIN]
    at_hole = holes == np.repeat(largest, members)
    floor = np.maximum.reduceat(np.where(at_hole, rising, -np.inf), starts)
    sides = np.empty(len(turns))
    wide = np.repeat(largest > largest.max() / 2, members)
    sides[order] = np.where(rising > np.repeat(floor, members), 1, -1) * wide
    median_hole = np.median(largest[members >= FEWEST_IN_BIN] / widths)
    return _Band(largest.max() / widths.max(), median_hole, np.median(widths), sides)


def _both_sides_from(sides: Floats) -> int:
    above, below = np.cumsum(sides > 0), np.cumsum(sides < 0)
    both = np.minimum(above, below) > np.maximum(2, EACH_SIDE * (above + below))
    return int(both.argmax()) + 1 if both.any() else LONG_RUN
