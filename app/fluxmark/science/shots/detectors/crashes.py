"""Sawtooth crashes: sudden steps that repeat, with a slow return between them."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import binary_dilation

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.detectors.steps import Steps, find_steps, relative_sizes
from fluxmark.science.shots.detectors.trains import find_trains, sift
from fluxmark.science.shots.detectors.waveform import Waveform
from fluxmark.science.shots.timeline import millisecond_edges


@dataclass(frozen=True)
class Crashes:
    times: Floats
    sizes: Floats  # the drop as a share of the level; negative for inverted sawteeth
    significance: Floats  # standard deviations of the noise
    trains: Ints  # which unbroken run of sawteeth each belongs to, from 0

    def train_slices(self) -> list[slice]:
        bounds = np.flatnonzero(np.diff(self.trains, prepend=-1, append=-1)).tolist()
        return list(map(slice, bounds[:-1], bounds[1:]))


NO_CRASHES = Crashes(np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.intp))


def detect_crashes(emission: Waveform, times: Floats, blind: Bools) -> Crashes:
    """`emission` is zero without plasma. `blind` marks the milliseconds of `times` it hides."""
    sums = np.concatenate(([0], np.cumsum(emission.values)))
    # A step into or out of a blind stretch is the amplifier's, not the plasma's.
    hidden = np.concatenate(([True], binary_dilation(blind), [True]))
    edges = millisecond_edges(times)
    candidates = []
    for sign, steps in zip((1, -1), find_steps(sums, emission.rate), strict=True):
        seen = steps.pick(~hidden[np.searchsorted(edges, _times(emission, steps))])
        steps = sift(seen, sign * sums)
        hidden_so_far = np.cumsum(hidden)[np.searchsorted(edges, _times(emission, steps))]
        trains = find_trains(steps, np.diff(hidden_so_far) == 0, sign * sums, emission.rate)
        candidates += [(sign, train) for train in trains]

    # Falls and rises can both look like teeth for a while: the clearer account wins.
    kept: list[tuple[int, Steps]] = []
    for sign, train in sorted(candidates, key=lambda pair: -pair[1].significance.sum()):
        first, last = train.positions[[0, -1]]
        if all(last < other.positions[0] or first > other.positions[-1] for _, other in kept):
            kept.append((sign, train))
    if not kept:
        return NO_CRASHES
    kept.sort(key=lambda pair: pair[1].positions[0])
    return Crashes(
        times=np.concatenate([_times(emission, train) for _, train in kept]),
        sizes=np.concatenate([sign * relative_sizes(train, sums) for sign, train in kept]),
        significance=np.concatenate([train.significance for _, train in kept]),
        trains=np.repeat(np.arange(len(kept)), [len(train.positions) for _, train in kept]),
    )


def _times(waveform: Waveform, steps: Steps) -> Floats:
    return waveform.start + (steps.positions - 0.5) / waveform.rate
