"""Oscillations followed from frame to frame, any number of them at once."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.events.rotating_mode.spectra import Frames, Peaks
from fluxmark.science.shots.signals.demodulation import Course

# A track's score adds up its peaks' prominence over that of noise, less the costs of its steps.
NOISE_PROMINENCE = 1.75
FULL_PROMINENCE = 4.0  # more is no surer, and must not let one loud frame outvote its neighbours
LEAST_SCORE = 4.0
SETTLED_SCORE = 6.0  # tracks that have reached it compete for a peak by their nearness alone
LONGEST_GAP = 6  # frames
GAP_COST = 0.6  # of each frame
LARGEST_STEP_COST = 4.5
FEWEST_PEAKS = 3
MOST_AT_ONCE = 8  # tracks among which harmonics are looked for
HIGHEST_HARMONIC = 8
HARMONIC_SHARE = 0.7  # of its peaks, that make a track a harmonic
SHORTEST_HEIR = 12  # peaks


@dataclass(frozen=True)
class Tracks:
    """The peaks of each track in the order of time, one track after another."""

    frames: Frames
    peaks: Peaks
    numbers: Ints  # each peak's track, ascending from 0
    lines: Ints  # the pickup line on which each peak lies, or -1

    @cached_property
    def bounds(self) -> Ints:
        return np.flatnonzero(np.diff(self.numbers, prepend=-1, append=-2))[: self.count + 1]

    @property
    def count(self) -> int:
        return int(self.numbers[-1]) + 1 if len(self.numbers) else 0

    @cached_property
    def times(self) -> Floats:
        return self.frames.start + self.frames.step * self.peaks.frames

    @cached_property
    def starts(self) -> Floats:
        return self.times[self.bounds[:-1]] - self.frames.step / 2

    @cached_property
    def ends(self) -> Floats:
        return self.times[self.bounds[1:] - 1] + self.frames.step / 2

    def part(self, track: int) -> slice:
        return slice(self.bounds[track], self.bounds[track + 1])

    def course(self, track: int, harmonic: int = 1) -> Course:
        part = self.part(track)
        return Course(self.times[part], harmonic * self.peaks.frequency[part])

    def means(self, values: np.ndarray) -> Floats:
        return np.bincount(self.numbers, values) / np.diff(self.bounds)

    def highest(self, values: Floats) -> Floats:
        return np.maximum.reduceat(values, self.bounds[:-1])

    def spread(self, values: Floats) -> Floats:
        return np.sqrt(self.means((values - self.means(values)[self.numbers]) ** 2))

    def cut(self, kept: Bools, breaks: Bools | bool = False) -> "Tracks":
        """With only the `kept` peaks, and a new track begun at each of the `breaks`."""
        pieces = np.cumsum(breaks | (np.diff(self.numbers, prepend=-1) > 0))
        kept = kept & (np.bincount(pieces, kept)[pieces] >= FEWEST_PEAKS)
        numbers = np.cumsum(np.diff(pieces[kept], prepend=-1) > 0) - 1
        return replace(self, peaks=self.peaks.pick(kept), numbers=numbers, lines=self.lines[kept])


def follow(peaks: Peaks, frames: Frames, lines: Ints) -> Tracks:
    """No track passes between a pickup line and what lies off it."""
    owners = _owners(peaks, frames, lines)
    order = np.flatnonzero(owners >= 0)
    order = order[np.argsort(owners[order], kind="stable")]
    tracks = Tracks(frames, peaks.pick(order), owners[order], lines[order])
    return tracks.cut(np.ones(len(order), dtype=bool))


def without_noise(peaks: Peaks, frames: Frames) -> Peaks:
    """Of a part of a record, the peaks that lie on tracks or may join those of the next parts."""
    inner = np.minimum(peaks.frames - peaks.frames[0], peaks.frames[-1] - peaks.frames)
    owners = _owners(peaks, frames, np.full(len(inner), -1))
    return peaks.pick((owners >= 0) | (inner < 4 * LONGEST_GAP))


def _owners(peaks: Peaks, frames: Frames, lines: Ints) -> Ints:
    scores = np.minimum(peaks.prominence, FULL_PROMINENCE) - NOISE_PROMINENCE
    bins, levels = peaks.frequency / frames.bin_width, np.log(peaks.amplitude)
    origins, totals = _link(peaks.frames, bins, levels, scores, lines)
    return _share_out(origins, totals, np.argsort(-totals))


def mark_harmonics(tracks: Tracks, rate: float) -> tuple[Tracks, Bools]:
    """The tracks, and which of them are harmonics.

    A mode may take over from a harmonic at its frequency, and then gets a track of its own.
    """
    on_multiple = _on_multiples(tracks, rate)
    breaks = np.zeros(len(on_multiple), dtype=bool)
    long = np.diff(tracks.bounds) > SHORTEST_HEIR
    for track in np.flatnonzero(long & (tracks.means(on_multiple) > HARMONIC_SHARE)).tolist():
        part = tracks.part(track)
        first, last = part.start + np.flatnonzero(on_multiple[part])[[0, -1]]
        breaks[first] = first - part.start >= SHORTEST_HEIR
        if part.stop - last > SHORTEST_HEIR:
            breaks[last + 1] = True
    tracks = tracks.cut(tracks.numbers >= 0, breaks)
    return tracks, tracks.means(on_multiple) > HARMONIC_SHARE


def _on_multiples(tracks: Tracks, rate: float) -> Bools:
    """Which peaks lie at a multiple of another's frequency, or at its alias."""
    order = np.lexsort((tracks.peaks.frequency, tracks.peaks.frames))
    frames, frequency, amplitude, prominence, _ = tracks.peaks.pick(order)
    noise = tracks.frames.bin_width * (0.04 + 0.4 * np.exp(-prominence / 2))
    harmonic = np.zeros(len(order), dtype=bool)
    for lag in range(1, MOST_AT_ONCE):
        if not len(low := np.flatnonzero(frames[lag:] == frames[:-lag])):
            break
        high = low + lag
        multiple = np.clip(np.rint(frequency[high] / frequency[low]), 2, HIGHEST_HARMONIC)
        fits = (
            np.abs(frequency[high] - multiple * frequency[low])
            < noise[high] + multiple * noise[low]
        )
        harmonic[high[fits & (amplitude[high] < 3 * amplitude[low])]] = True
        for base, other in ((low, high), (high, low)):
            for order_ in (2, 3):
                alias = np.abs((order_ * frequency[base] + rate / 2) % rate - rate / 2)
                fits = np.abs(frequency[other] - alias) < noise[other] + order_ * noise[base]
                harmonic[other[fits & (amplitude[other] < 0.8 * amplitude[base])]] = True
    harmonic[order] = harmonic.copy()
    return harmonic


@njit(cache=True, nogil=True)
def _link(
    frames: Ints, bins: Floats, levels: Floats, scores: Floats, lines: Ints
) -> tuple[Ints, Floats]:
    """Each peak's best predecessor or -1, and the score of the track that ends in it."""
    count = len(frames)
    origins, totals = np.empty(count, np.int64), np.empty(count)
    settled, slopes = np.empty(count), np.empty(count)
    leeway = np.sqrt(np.sqrt(np.arange(LONGEST_GAP + 1.0)))
    for peak in range(count):
        best, origin, best_cost = 0.0, -1, 0.0
        allowance = 0.55 + min(0.06 * bins[peak], 1.2)
        for other in range(peak - 1, -1, -1):
            gap = frames[peak] - frames[other]
            if gap > LONGEST_GAP:
                break
            if gap == 0 or settled[other] <= best or lines[other] != lines[peak]:
                continue
            step = bins[peak] - bins[other]
            step = min(abs(step), abs(step - slopes[other] * gap) + 0.1) / (allowance * leeway[gap])
            cost = (
                step**2 / (0.7 + step)
                + GAP_COST * (gap - 1)
                + min(0.5 * abs(levels[peak] - levels[other]), 1.5)
            )
            if step < LARGEST_STEP_COST and settled[other] - cost > best:
                best, origin, best_cost = settled[other] - cost, other, cost
        origins[peak], totals[peak], slopes[peak] = origin, scores[peak], 0.0
        settled[peak] = min(best + scores[peak], SETTLED_SCORE)
        if origin >= 0:
            totals[peak] += totals[origin] - best_cost
            slope = (bins[peak] - bins[origin]) / (frames[peak] - frames[origin])
            slopes[peak] = (slopes[origin] + 2 * slope) / 3 if totals[peak] > 1.5 else 0.0
    return origins, totals


@njit(cache=True, nogil=True)
def _share_out(origins: Ints, totals: Floats, best_first: Ints) -> Ints:
    """Each peak's track, or a negative number. The best track takes its peaks first."""
    free, noise, count = -1, -2, 0
    owners = np.empty(len(origins), np.int64)
    for peak in range(len(owners)):
        owners[peak] = free
    for last in best_first:
        peak = last
        while peak >= 0 and owners[peak] == free:
            peak = origins[peak]
        owner = noise
        if peak != last and totals[last] - (totals[peak] if peak >= 0 else 0.0) >= LEAST_SCORE:
            owner, count = count, count + 1
        while last != peak:
            owners[last] = owner
            last = origins[last]
    return owners
