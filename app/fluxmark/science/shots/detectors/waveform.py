"""A fast signal made ready for the detectors, with the times at which it shows nothing."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_closing, grey_opening

from fluxmark.errors import TooLarge
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.kmeans.samples import SIGNAL_NAMES, too_slow
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.signals.resampling import (
    bin_means,
    compact,
    despike,
    interpolate,
    reduce_bins,
    sample_indices,
)
from fluxmark.science.shots.timeline import STEPS_PER_SECOND, millisecond_edges

TINY = 1e-300  # keeps a ratio finite where a signal is exactly zero
WORKING_RATE = 70e3  # Hz: faster signals are averaged down to between this and twice this
SLOWEST_WAVEFORM = 8e3  # Hz: ten samples in the shortest sawtooth
MOST_SAMPLES = 30_000_000  # at the working rate: over 200 s
FLICKER = 5  # ms: noise takes a signal on and off its rail
RAILED_SHARE = 0.4  # of the samples in a millisecond
SHORTEST_VIEW = 21  # ms: a shorter dip out of saturation shows too little to judge
SHORTEST_SATURATION = 9  # ms: a shorter one only clips the top of a tooth or a burst


@dataclass(frozen=True)
class Waveform:
    role: str
    values: Floats  # evenly spaced float64, with gaps bridged
    start: float
    rate: float
    power: Floats  # in each millisecond, the variance of the samples before they were averaged

    def positions(self, times: Floats) -> Ints:
        """The nearest sample to each time."""
        nearest = np.rint((times - self.start) * self.rate)
        return np.clip(nearest, 0, len(self.values) - 1).astype(np.intp)

    @property
    def times(self) -> Floats:
        return self.start + np.arange(len(self.values)) / self.rate


@dataclass(frozen=True)
class Channel:
    waveform: Waveform | None  # None if there is no signal fast enough
    unseen: dict[str, Bools]  # for each reason, the milliseconds that it hides
    gaps: Bools | None = None  # the milliseconds of the waveform that had no samples

    @property
    def blind(self) -> Bools:
        return np.logical_or.reduce(list(self.unseen.values()))


def open_channel(shot: Shot, role: str, times: Floats, slowest: float) -> Channel:
    """The signal of a role over the whole record, and what it hides of the given milliseconds."""
    name, everywhere = SIGNAL_NAMES[role], np.ones(len(times), dtype=bool)
    if (signal := shot.signal(role)) is None:
        return Channel(None, {f"there is no {name} signal": everywhere})
    signal = compact(signal)
    if signal.rate < 0.999 * slowest:
        return Channel(None, {too_slow(role, signal.rate): everywhere})

    values = despike(signal.values)
    edges = sample_indices(signal, millisecond_edges(times))
    present = np.nan_to_num(bin_means(np.isfinite(values).astype(np.float32), edges)) > 0.5
    if not present.any():
        return Channel(None, {f"the {name} signal has no samples": everywhere})
    high, low = reduce_bins(np.fmax, values, edges), reduce_bins(np.fmin, values, edges)
    stuck = high == low
    if role == "sxr":
        # A clipped Mirnov signal still oscillates, but a clipped level shows no crash.
        railed = (values == np.nanmax(high)) | (values == np.nanmin(low))
        stuck |= bin_means(railed.astype(np.float32), edges) > RAILED_SHARE
    stuck = grey_opening(grey_closing(stuck, FLICKER), SHORTEST_SATURATION)
    stuck = grey_closing(np.pad(stuck, SHORTEST_VIEW), SHORTEST_VIEW)[SHORTEST_VIEW:-SHORTEST_VIEW]
    unseen = {
        f"the {name} signal has a gap": ~present,
        f"the {name} signal is saturated or dead": stuck & present,
    }
    # Scaled, as the square of a signal in small or large units can leave the range of float32.
    scale = float(np.nanmax(high) - np.nanmin(low)) or 1.0
    centred = (values - np.float32(np.nanmedian(low))) / np.float32(scale)
    variance = (bin_means(centred**2, edges) - bin_means(centred, edges) ** 2) * scale**2
    waveform = Waveform(role, *_evenly(signal, values), np.nan_to_num(variance))
    return Channel(waveform, unseen, ~present)


def slow_waveform(role: str, values: Floats, times: Floats) -> Waveform:
    """A waveform of one value a millisecond."""
    return Waveform(role, _bridged(values), float(times[0]), STEPS_PER_SECOND, np.zeros(len(times)))


def _bridged(values: Floats) -> Floats:
    known = np.flatnonzero(~np.isnan(values))
    if len(known) == len(values):
        return values
    if not len(known):
        return np.zeros(len(values))
    return np.interp(np.arange(len(values)), known, values[known])


def _evenly(signal: Signal, values: Floats) -> tuple[Floats, float, float]:
    """Values, start and rate on an even time base at about the working rate."""
    stride = max(1, int(signal.rate / WORKING_RATE))
    rate, first = signal.rate / stride, float(signal.start)
    if (signal.end - first) * rate > MOST_SAMPLES:
        raise TooLarge(
            f"A fast signal lasts {signal.end - first:,.0f} s, "
            f"and the limit at its rate is {MOST_SAMPLES / rate:,.0f} s."
        )
    even: Floats
    if signal.uneven_times is None:
        stride = min(stride, len(values))
        blocks = values[: len(values) // stride * stride].reshape(-1, stride)
        even = (blocks @ np.full(stride, 1 / stride, dtype=np.float32)).astype(np.float64)
    else:
        grid = first + np.arange(int((signal.end - first) * rate) + 2) / rate
        if stride == 1:
            even = interpolate(grid, signal.uneven_times, values, 1 / rate)
        else:
            even = bin_means(values, sample_indices(signal, grid - 0.5 / signal.rate))
    return _bridged(even), first + (stride - 1) / (2 * signal.rate), rate
