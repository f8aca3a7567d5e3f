"""Cutting a shot at every change, so that each stretch can be judged as a whole."""

from bisect import bisect, insort
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.rotating_mode.episodes import Episode
from fluxmark.science.shots.events.sawteeth.reach import Sawteeth
from fluxmark.science.shots.signals.resampling import median
from fluxmark.science.shots.timeline import STEP, millisecond_edges

SAME_CHANGE = 0.005  # s: a level that shifts this near a known change shifts because of it


@dataclass(frozen=True)
class Stretches:
    """Apart from `changes`, `bounds` and `of_time`, the arrays have one value for each stretch."""

    changes: Floats  # the exact time of each of the bounds
    bounds: Ints  # the first millisecond of each stretch, and one past the last of all
    episode: Ints  # the index of the mode that rotates in it, or -1
    sawteeth: Ints  # the index of its run of sawteeth, or -1

    @property
    def of_time(self) -> Ints:
        """Each millisecond's stretch."""
        return np.repeat(np.arange(len(self.episode)), np.diff(self.bounds))

    @property
    def active(self) -> Bools:
        return (self.episode >= 0) | (self.sawteeth >= 0)

    def medians(self, values: Floats, start: float = 0.0, end: float = 1.0) -> Floats:
        """Of the values present, between the given shares of each stretch's length."""
        medians = np.full(len(self.episode), np.nan)
        bounds = [] if np.isnan(values).all() else self.bounds.tolist()
        for index, (first, last) in enumerate(pairwise(bounds)):
            length = last - first
            part = values[first + int(start * length) : first + int(np.ceil(end * length))]
            medians[index] = median(part)
        return medians


def cut_stretches(
    times: Floats,
    episodes: list[Episode],
    sawteeth: list[Sawteeth],
    limits: Iterable[float],
    shifts: Mapping[int, Iterable[float]],
) -> Stretches:
    """Cut at modes and sawteeth, and at those `limits` and `shifts` that tell something new.

    The shifts are listed by their pace, as a slow one is timed less closely.
    """
    modes = [(episode.onset.time, episode.end.time) for episode in episodes]
    teeth = [(span.start, span.end) for span in sawteeth]
    start, end = millisecond_edges(times)[[0, -1]].tolist()
    changes = sorted([start, end, *(edge for span in modes + teeth for edge in span)])
    for cuts, nearest in [
        (limits, STEP / 2),
        *((shifts[pace], pace * SAME_CHANGE) for pace in shifts),
    ]:
        for cut in cuts:
            place = bisect(changes, cut)
            if (
                min(abs(change - cut) for change in changes[max(place - 1, 0) : place + 1])
                > nearest
            ):
                insort(changes, cut)
    exact = np.unique(np.clip(changes, start, end))
    bounds, kept = np.unique(np.searchsorted(times, exact), return_index=True)
    firsts = times[bounds[:-1]]
    return Stretches(exact[kept], bounds, _containing(modes, firsts), _containing(teeth, firsts))


def _containing(parts: spans.Spans, times: Floats) -> Ints:
    """Of parts that overlap, the one that ends last."""
    indices = np.full(len(times), -1)
    for index in sorted(range(len(parts)), key=lambda index: parts[index][1]):
        indices[slice(*np.searchsorted(times, parts[index]))] = index
    return indices
