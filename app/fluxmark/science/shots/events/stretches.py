"""Cutting a shot at every change, so that each stretch can be judged as a whole."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.detectors.modes import Episode
from fluxmark.science.shots.detectors.sawteeth import Sawteeth
from fluxmark.science.shots.timeline import STEP, millisecond_edges

SAME_CHANGE = 0.005  # s: a level that shifts this near a known change shifts because of it


@dataclass(frozen=True)
class Stretches:
    """Apart from `changes` and `of_time`, the arrays have one value for each stretch."""

    changes: Floats  # every cut in seconds, with both ends of the plasma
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
        for index, (first, last) in enumerate(pairwise(self.bounds.tolist())):
            length = last - first
            part = values[first + int(start * length) : first + int(np.ceil(end * length))]
            medians[index] = present_median(part)
        return medians


def present_median(values: Floats) -> float:
    """The median of the values that are not NaN, or NaN if there are none."""
    present = np.sort(values[~np.isnan(values)])
    return float(present[len(present) // 2]) if len(present) else np.nan


def cut_stretches(
    times: Floats,
    episodes: list[Episode],
    sawteeth: list[Sawteeth],
    limits: Iterable[float],
    shifts: Iterable[float],
) -> Stretches:
    """Cut at modes and sawteeth, and at those `limits` and `shifts` that tell something new."""
    modes = [(episode.onset.time, episode.end.time) for episode in episodes]
    teeth = [(span.start, span.end) for span in sawteeth]
    start, end = millisecond_edges(times)[[0, -1]].tolist()
    changes = [start, end, *(edge for span in modes + teeth for edge in span)]
    for cuts, nearest in ((limits, STEP), (shifts, SAME_CHANGE)):
        for cut in cuts:
            rotating = any(onset < cut < stop for onset, stop in modes)
            if not rotating and np.abs(np.subtract(changes, cut)).min() > nearest:
                changes.append(cut)
    exact = np.unique(np.clip(changes, start, end))
    bounds = np.unique(np.searchsorted(times, exact))
    firsts = times[bounds[:-1]]
    return Stretches(exact, bounds, _containing(modes, firsts), _containing(teeth, firsts))


def _containing(spans: list[tuple[float, float]], times: Floats) -> Ints:
    indices = np.full(len(times), -1)
    for index, (start, end) in enumerate(spans):
        indices[(start <= times) & (times < end)] = index
    return indices
