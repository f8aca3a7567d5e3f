"""A signal made ready for the detectors, with the times at which it shows nothing."""

from dataclasses import dataclass, replace

import numpy as np
from numba import njit
from scipy.ndimage import grey_closing, grey_opening

from fluxmark.errors import TooLarge
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.large_arrays import batches, every, from_batches, transformed
from fluxmark.science.shots.shot import SIGNAL_NAMES, Shot, Signal
from fluxmark.science.shots.signals.cleaning import bridged, despike, single_precision
from fluxmark.science.shots.signals.resampling import (
    bin_statistics,
    compact,
    in_batches,
    interpolate,
    median,
    per_millisecond,
    quantiles,
    sample_indices,
)
from fluxmark.science.shots.timeline import STEPS_PER_SECOND, millisecond_edges

TINY = 1e-30  # keeps a ratio finite where a signal is exactly zero
MOST_SAMPLES = 600_000_000  # of a signal with uneven times, once they are made even
FLICKER = 5  # ms: noise takes a signal on and off its rail
RAILED_SHARE = 0.4  # of the samples in a millisecond
SHORTEST_VIEW = 21  # ms: a shorter dip out of saturation shows too little to judge
SHORTEST_SATURATION = 9  # ms: a shorter one only clips the top of a tooth or a burst
COARSE_LEVELS = 100  # with fewer, a quiet signal can rest on one level
SMOOTHING_BLOCKS = 4
GAP_SAMPLES = 64  # on each side of a batch, among which lies any neighbour that is near enough


@dataclass(frozen=True)
class Waveform:
    values: Floats  # evenly spaced float32 of about unit size, with gaps bridged
    start: float
    rate: float
    resolution: float = 0.0  # the digitiser's step, or 0 if it is too fine to matter

    def positions(self, times: Floats) -> Ints:
        """The nearest sample to each time."""
        flat = np.array(times, float).reshape(-1)
        nearest = _nearest(flat, float(self.start), float(self.rate), len(self.values) - 1)
        return nearest.reshape(np.shape(times))

    def between(self, start: float, end: float) -> "Waveform":
        first, last = self.positions(np.array([start, end])).tolist()
        values = self.values[first : last + 1]
        return replace(self, values=values, start=self.start + first / self.rate)

    def copy(self) -> "Waveform":
        return replace(self, values=transformed(np.array, self.values))

    def means(self, starts: Floats, ends: Floats) -> Floats:
        """From each start to its end, of one sample at least."""
        return _means(self.values, self.positions(starts), self.positions(ends))

    def averaged(self, rate: float) -> "Waveform":
        """Means of neighbouring samples, at between `rate` and twice that. Steps stay sharp."""
        stride = min(int(self.rate / rate), len(self.values))
        return self._weighted(stride, np.ones(stride)) if stride > 1 else self

    def filtered(self, rate: float) -> "Waveform":
        """As `averaged`, but so smoothly that nothing faster is aliased into it."""
        stride = min(int(self.rate / rate), len(self.values) // SMOOTHING_BLOCKS)
        weights = np.blackman(SMOOTHING_BLOCKS * stride)
        return self._weighted(stride, weights) if stride > 1 else self

    def _weighted(self, stride: int, weights: Floats) -> "Waveform":
        blocks = self.values[: len(self.values) // stride * stride].reshape(-1, stride)
        parts = (weights / weights.sum()).astype(np.float32).reshape(-1, stride)

        def weighted(batch: slice) -> Floats:
            values: Floats = blocks[batch] @ parts[0]
            for lag in range(1, len(parts)):
                values += blocks[lag:][batch] @ parts[lag]
            return values

        values = from_batches(weighted, len(blocks) - len(parts) + 1, stride)
        start = self.start + (len(weights) - 1) / (2 * self.rate)
        return replace(self, values=values, start=start, rate=self.rate / stride)


@dataclass(frozen=True)
class View:
    """What a role's main signal shows. The arrays have one value for each millisecond."""

    role: str
    waveform: Waveform | None  # None if there is no signal, or it has no samples
    unseen: dict[str, Bools]  # for each reason, the milliseconds that it hides
    power: Floats  # the variance of the waveform
    unit: float = 1.0  # of the waveform, in the signal's own units
    zero: float = 0.0  # where the waveform is when the signal is zero

    @property
    def blind(self) -> Bools:
        return np.logical_or.reduce(list(self.unseen.values()))

    @property
    def rate(self) -> float:
        return 0.0 if self.waveform is None else self.waveform.rate


def open_view(shot: Shot, role: str, times: Floats) -> View:
    """The signal of a role over the whole record, and what it hides of the given milliseconds."""
    name, everywhere, unknown = SIGNAL_NAMES[role], np.ones(len(times), bool), times * np.nan
    if (signal := shot.signal(role)) is None:
        return View(role, None, {f"there is no {name} signal": everywhere}, unknown)
    signal = compact(signal)
    # An ELM may be one sample wide.
    values = single_precision(signal.values) if role == "dalpha" else despike(signal.values)
    edges = sample_indices(signal, millisecond_edges(times))
    shares, _, variance, low, high = bin_statistics(values, edges)
    present = shares > 0.5
    if signal.rate < 2 * STEPS_PER_SECOND:
        present = ~np.isnan(per_millisecond(signal, times))
    if not present.any() or np.isnan(low).all():
        return View(role, None, {f"the {name} signal has no samples": everywhere}, unknown)

    bottom, top = float(np.nanmin(low)), float(np.nanmax(high))
    resolution = _resolution(values[edges[0] : edges[-1]])
    # A signal with less noise than its digitiser's step rests on one level without being dead.
    may_rest = top - bottom <= COARSE_LEVELS * resolution or (
        quantiles((high - low)[high > low], 0.1)[0] < 1.5 * resolution
    )
    stuck = (high == low) & (np.diff(edges) > 2) & (not may_rest)
    is_fine = top - bottom > COARSE_LEVELS / 2 * resolution
    if role != "mirnov" and is_fine:  # a clipped probe still oscillates, but a level does not
        for bins, part, its in in_batches(values, edges):
            touching = np.flatnonzero((high[bins] == top) | (low[bins] == bottom))
            stuck[bins][touching] |= _railed(part, its, touching, bottom, top) > RAILED_SHARE
    unseen = {
        f"the {name} signal has a gap": ~present,
        f"the {name} signal is saturated or dead": (_lasting(stuck) | (top == bottom)) & present,
    }
    # Scaled, as the square of a signal in small or large units can leave the range of float32.
    centre, unit = median(low), (top - bottom) or 1.0
    for part in (values[batch] for batch in batches(len(values))):
        part -= np.float32(centre)
        with np.errstate(over="ignore"):
            np.clip(np.divide(part, unit, out=part), -1e3, 1e3, out=part)
    waveform = Waveform(
        bridged(_evenly(signal, values)), signal.start, signal.rate, resolution / unit
    )
    return View(role, waveform, unseen, variance / unit**2, unit, -centre / unit)


def too_slow(role: str, rate: float) -> str:
    return f"the {SIGNAL_NAMES[role]} signal is sampled too slowly, at {rate / 1e3:.3g} kHz"


def _resolution(values: Floats) -> float:
    """The least step, if it is as common as only a digitiser's is, or divides all the others."""
    stride = len(values) // 4000 + 1
    steps = np.abs(every(values[1:], stride) - every(values[:-1], stride))
    least, common, large = quantiles(steps := steps[steps > 0], 0.02, 0.3, 0.9)
    if common < 1.01 * least:
        return common
    # A fast mode skips levels, and a signal that is quiet otherwise takes no other steps.
    is_coarse = large < COARSE_LEVELS / 4 * least
    return least if is_coarse and np.mean((steps / least + 0.02) % 1 < 0.04) > 0.9 else 0.0


def _lasting(stuck: Bools) -> Bools:
    stuck = grey_opening(grey_closing(stuck, FLICKER), SHORTEST_SATURATION)
    return grey_closing(np.pad(stuck, SHORTEST_VIEW), SHORTEST_VIEW)[SHORTEST_VIEW:-SHORTEST_VIEW]


def _evenly(signal: Signal, values: Floats) -> Floats:
    if signal.uneven_times is None:
        return values
    count = round((signal.end - signal.start) * signal.rate)
    if count > min(MOST_SAMPLES, 100 * len(values) + 10**6):
        raise TooLarge(
            f"A signal of {len(values):,} samples at {signal.rate:,.0f} Hz is spread over "
            f"{signal.end - signal.start:,.0f} s. Is one of its times wrong?"
        )
    times = signal.uneven_times

    def even(batch: slice) -> Floats:
        grid = signal.start + np.arange(batch.start, batch.stop) / signal.rate
        first, last = np.searchsorted(times, grid[[0, -1]])
        near = slice(max(first - GAP_SAMPLES, 0), last + GAP_SAMPLES)
        return interpolate(grid, times[near], values[near], 1 / signal.rate).astype(np.float32)

    return from_batches(even, max(count, 1))


@njit(cache=True, nogil=True)
def _railed(values: Floats, edges: Ints, bins: Ints, bottom: float, top: float) -> Floats:
    """In each of the bins, the share of the samples that lie on a rail."""
    shares = np.zeros(len(bins))
    for place in range(len(bins)):
        part = values[edges[bins[place]] : edges[bins[place] + 1]]
        for value in part:
            shares[place] += value in (top, bottom)
        shares[place] /= len(part)
    return shares


@njit(cache=True)
def _nearest(times: Floats, start: float, rate: float, last: int) -> Ints:
    positions = np.empty(len(times), np.intp)
    for place in range(len(times)):
        nearest = np.rint((times[place] - start) * rate)
        positions[place] = min(nearest, last) if nearest > 0 else min(0, last)
    return positions


@njit(cache=True)
def _means(values: Floats, firsts: Ints, lasts: Ints) -> Floats:
    means = np.empty(len(firsts))
    for place in range(len(firsts)):
        first, last = firsts[place], max(lasts[place], firsts[place] + 1)
        # A long mean needs few samples, and an odd stride seldom falls in step with a tone.
        stride, total, count = (last - first) // 512 | 1, 0.0, 0
        for index in range(first, last, stride):
            total, count = total + values[index], count + 1
        means[place] = total / count
    return means
