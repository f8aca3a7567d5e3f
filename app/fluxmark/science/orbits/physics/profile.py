"""The rotation numbers of a whole plot, made continuous in radius."""

import math
from collections.abc import Sequence
from statistics import median

from fluxmark.science.orbits.measurement import Measurement

_ANCHORS = 3  # the median of this many outer neighbours, so that one stray orbit shifts no other


def continuous_turns(measurements: Sequence[Measurement]) -> list[float | None]:
    """Poloidal turns from one puncture to the next, with the whole turns that punctures hide.

    Punctures show a rotation only modulo 1, so q = 1.5 looks like q = −3. The outermost surface
    is taken to make less than half a turn (q > 2 at a tokamak's edge, ι < N/2 with N punctures per
    toroidal turn), and whole turns are added inwards to keep the profile continuous.
    """
    resolved = [
        (each.radius, index, each.rotation_number)
        for index, each in enumerate(measurements)
        if each.radius is not None and each.rotation_number is not None
    ]
    turns: list[float | None] = [None] * len(measurements)
    outer: list[float] = []
    for _, index, number in sorted(resolved, reverse=True):
        anchor = median(outer[-_ANCHORS:]) if outer else 0.0
        outer.append(anchor + math.remainder(number - anchor, 1.0))
        turns[index] = outer[-1]
    # Counted along the outermost surface's own sense, so that ι is positive there.
    sense = math.copysign(1.0, median(outer[:_ANCHORS])) if outer else 1.0
    return [None if each is None else sense * each for each in turns]
