"""Bounds on a chain's size: the hard ones that the lines set, and an estimate within them."""

import math
from dataclasses import dataclass

import numpy as np

from fluxmark.science.orbits.chains.fourier import sampled
from fluxmark.science.orbits.chains.loops import Loops, families
from fluxmark.science.orbits.chains.section import ROUND_POINTS, width_between
from fluxmark.science.orbits.chains.surfaces import Nest

SLACK = 0.02  # in the measured sizes of the loops and surfaces themselves
LOOSEST_ESTIMATE = 0.25  # with bounds further than this share to either side, no value is given


@dataclass(frozen=True)
class Bounded:
    value: float | None  # None where the punctures allow only bounds
    low: float
    high: float | None  # None where nothing limits it


def hard_bounds(nest: Nest, radius: float, loops: list[Loops]) -> tuple[Bounded, Bounded]:
    """Of the area and the width: above its loops, and below the gap between the next surfaces."""
    least_area = sum(max(each.area for each in group) for group in families(loops))
    least_width = max((each.width for each in loops), default=0.0)
    most_area = most_width = None
    gap = int(np.searchsorted(nest.radii, radius))
    if 0 < gap < len(nest.surfaces):
        inner, outer = nest.section.enclosed_area(nest.radii[gap - 1 : gap + 1]).tolist()
        curves = sampled(nest.spectra[gap - 1 : gap + 1], ROUND_POINTS)
        inside, outside = nest.section.curve(np.hstack([curves, curves[:, :1]]))
        most_area = max(outer - inner, least_area) * (1 + SLACK)
        most_width = max(width_between(inside, outside), least_width) * (1 + SLACK)
    return (
        Bounded(None, least_area * (1 - SLACK), most_area),
        Bounded(None, least_width * (1 - SLACK), most_width),
    )


def within(estimate: float, spread: float, hard: Bounded, given: object = True) -> Bounded:
    """The estimate keeps its value if its bounds are close, and it is `given`."""
    most = hard.high or math.inf
    if not hard.low / (1 + spread) <= estimate <= most * (1 + spread):
        hard, most = Bounded(None, 0.0, None), math.inf  # a loop's shape was misread
    value = min(max(estimate, hard.low), most)
    low, high = max(value / (1 + spread), hard.low), min(value * (1 + spread), most)
    close = high < low * (1 + LOOSEST_ESTIMATE) ** 2
    return Bounded(value if close and given else None, low, high)
