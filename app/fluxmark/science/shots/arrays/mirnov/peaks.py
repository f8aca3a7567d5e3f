"""The lines in an array's summed spectrum, each with its phase on every probe."""

from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import next_fast_len, rfft
from scipy.ndimage import percentile_filter

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.arrays.mirnov.probes import ProbeArray
from fluxmark.science.shots.arrays.mirnov.unmixing import REACH, unit, unmix
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import runs

NYQUIST_SHARE = 0.94  # idle digitisers carry lines of their own above this
FEWEST_SAMPLES = 32  # in a window
BLOCK_SAMPLES = 2**20  # of all the probes together, transformed at once
NOISE_BINS = 64  # the lowest, from which a probe's noise is taken
STUCK_SHARE = 1e-7  # of a probe's usual noise; with less, it is saturated or in a gap
HUMP_FRAMES, HUMP_BINS = 16, 9
MOST_PEAKS = 8  # in one spectrum
ECHO_BINS, ECHO_LIKENESS = 8, 0.7  # a weaker peak so near and so alike is a sideband


@dataclass(frozen=True)
class Band:
    window: float  # s; spectra follow at half of this
    lowest: float  # Hz
    highest: float

    @property
    def step(self) -> float:
        return self.window / 2


FAST = Band(0.002, 900, 150e3)
SLOW = Band(0.012, 230, 1400)


@dataclass(frozen=True)
class Peaks:
    """In order of time, and the strongest first in each spectrum."""

    frames: Ints  # the middle of the window is at (frame + 0.5) steps
    frequencies: Floats
    contrasts: Floats  # power over the background's
    prominences: Floats  # power over that of any lasting broad hump on which it stands
    amplitudes: Floats  # (peaks, probes), in the probes' units
    clarities: Floats  # (peaks, probes): power over the probe's noise
    # (peaks, probes): the phase at the middle of the window. Its size is near 1 on a probe
    # that shows the line clearly, whatever the probe's gain, and near 0 on one that does not.
    phasors: np.ndarray

    def __getitem__(self, chosen: np.ndarray | slice) -> "Peaks":
        return Peaks(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.frames)

    @classmethod
    def joined(cls, parts: list["Peaks"]) -> "Peaks":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        return cls(*map(np.concatenate, columns))


def find_peaks(array: ProbeArray, band: Band) -> tuple[Peaks, list[Span]]:
    """With the time in which at least half of the probes were recording."""
    clock, first = array.clock, round(array.clock.start / band.step)
    frames = np.arange(first, max(round(clock.end / band.step), first + 1))
    count = min(1 + len(clock.values) * len(array.names) // BLOCK_SAMPLES, len(frames))
    peaks, working = zip(
        *(_peaks(array, band, b) for b in np.array_split(frames, count)), strict=True
    )
    recorded = (first + np.reshape(runs(np.concatenate(working) >= 0.5), (-1, 2))) * band.step
    return Peaks.joined(list(peaks)), [(start, end) for start, end in recorded.round(9).tolist()]


def _spectra(array: ProbeArray, band: Band, frames: Ints) -> tuple[np.ndarray, Floats, Floats]:
    """(probes, frames, bins) of amplitudes, the bins' frequencies, and each window's delay.

    A window begins on a sample, so its middle misses the frame's by that delay.
    """
    clock = array.clock
    stride = max(1, int(clock.rate / (16 * band.highest)))
    rate = clock.rate / stride
    length = 2 * next_fast_len(max(round(band.window * rate), FEWEST_SAMPLES) // 2, real=True)
    middles = ((frames + 0.5) * band.step - clock.start) * rate
    firsts = np.round(middles).astype(int) - length // 2
    samples = array.samples(firsts[0] * stride, (firsts[-1] + length) * stride)
    if stride > 1:
        samples = samples.reshape(len(samples), -1, stride) @ np.full(stride, 1 / stride, "f4")
    windows = sliding_window_view(samples, length, axis=1)[:, firsts - firsts[0]]
    sampled = windows[..., :: length // 13]
    windows[(sampled == sampled[..., :1]).all(axis=-1)] = 0  # saturated, or in a gap
    windows *= (np.hanning(length + 1)[:-1] * 4 / length).astype(np.float32)
    count = int(min(max(band.highest * length / rate + REACH + 2, NOISE_BINS), length // 2))
    spectra = rfft(windows, overwrite_x=True)[..., :count]
    spectra[..., 1] += spectra[..., 0] / 2  # takes out what the baseline leaks through the window
    spectra[..., 0] = 0
    return spectra, np.arange(count) * rate / length, (firsts + length // 2 - middles) / rate


def _peaks(array: ProbeArray, band: Band, frames: Ints) -> tuple[Peaks, Floats]:
    """With the share of the probes that work in each frame."""
    frames = np.arange(frames[0] - 1, frames[-1] + 2)  # a peak is read with the windows beside it
    spectra, bins, delays = _spectra(array, band, frames)
    power = spectra.real**2 + spectra.imag**2
    lowest = np.sort(power[..., 2:NOISE_BINS], axis=-1)
    # Each probe is weighed by its own noise in each window, so that gain and bursts drop out.
    noise = np.maximum(2 * lowest[..., lowest.shape[-1] * 2 // 5], 1e-7 * lowest[..., -1])
    stuck = noise <= STUCK_SHARE * np.quantile(noise, 0.75, axis=1, keepdims=True) + 1e-12
    weights = 1 / np.where(stuck, np.inf, noise)
    summed = np.einsum("ptf,pt->tf", power, weights) + 1e-6
    background = _background(summed)
    least = 1.4 + 7 / np.sqrt(len(power))
    highest = min(band.highest, NYQUIST_SHARE * array.clock.rate / 2)
    searched = (bins >= max(band.lowest, 1.5 * bins[1])) & (bins <= highest)
    at, line = _maxima(summed, (summed > least * background) & searched)

    scales = np.sqrt(weights[:, at].T)
    near = np.clip(line[:, None] + np.arange(-REACH, REACH + 1), 0, len(bins) - 1)
    blocks = spectra[:, at[:, None, None] + np.arange(-1, 2)[:, None], near[:, None]]
    source, line, values, sizes = _lines(
        blocks.swapaxes(0, 1) * scales[..., None, None], at, line, background[at, line], len(bins)
    )
    at, scales = at[source], scales[source]

    below, middle, above = sizes.T
    offset = np.clip(2 * (above - below) / (below + 2 * middle + above), -0.7, 0.7)  # for Hann
    frequencies = (line + offset) * bins[1]
    contrasts = middle**2 / background[at, line]
    # The probes' noise was taken at low frequencies, and the background has its colour.
    colour = np.sqrt(1.3 * background[at, line] / len(power))[:, None]
    values, scales = values / colour, scales / colour
    clarities = np.abs(values) ** 2
    clear = np.maximum(4, np.quantile(clarities, 0.8, axis=1, keepdims=True) / 3)
    centring = np.exp(1j * np.pi * (line - 2 * frequencies * delays[at]))
    scalloping = (1 - offset**2) / np.sinc(offset)
    peaks = Peaks(
        frames[at],
        frequencies,
        contrasts,
        middle**2 / np.maximum(background, _humps(summed))[at, line],
        np.abs(values) / np.maximum(scales, 1e-30) * scalloping[:, None] * array.scales,
        clarities,
        (values * centring[:, None] / np.sqrt(clarities + clear)).astype(np.complex64),
    )
    order = np.lexsort((-middle, at))
    peaks = peaks[order[(searched[line] & (contrasts > least))[order]]]
    return peaks[~_sidebands(peaks, bins[1])], 1 - stuck[:, 1:-1].mean(axis=0)


def _maxima(summed: Floats, allowed: Bools) -> tuple[Ints, Ints]:
    """The window and the bin of each inner window's strongest local maxima."""
    inner = summed[1:-1, 1:-1]
    is_peak = (inner > summed[1:-1, :-2]) & (inner >= summed[1:-1, 2:]) & allowed[1:-1, 1:-1]
    at, line = np.array(np.nonzero(is_peak)) + 1
    order = np.lexsort((-summed[at, line], at))
    at, line = at[order], line[order]
    strongest = np.arange(len(at)) - np.searchsorted(at, at) < MOST_PEAKS
    return at[strongest], line[strongest]


def _lines(
    blocks: np.ndarray, at: Ints, line: Ints, background: Floats, bin_count: int
) -> tuple[Ints, Ints, np.ndarray, Floats]:
    """One line for each maximum, or two where it is a mixture.

    Gives each line's maximum, its bin, its value on each probe, and its size in three bins.
    """
    mixed, patterns, spectra = unmix(blocks, background)
    own = np.abs(spectra).argmax(axis=-1)
    own_lines = line[mixed, None] + own - REACH
    # A neighbour that has a maximum of its own is listed already.
    places, own_places = at * 2**16 + line, at[mixed, None] * 2**16 + own_lines
    listed = sum(
        np.isin(own_places + side, places) & (own_places + side != places[mixed, None])
        for side in (-1, 0, 1)
    )
    inside = (own > 0) & (own < 2 * REACH) & (own_lines > 0) & (own_lines < bin_count)
    usable = inside & ((listed == 0) | (own == REACH))
    which, part = np.nonzero(usable)
    parted = spectra[which[:, None], part[:, None], own[usable][:, None] + np.arange(-1, 2)]
    plain = np.setdiff1d(np.arange(len(at)), mixed[which])
    plain_sizes = np.linalg.norm(blocks[plain, :, 1, REACH - 1 : REACH + 2], axis=1)
    return (
        np.concatenate([plain, mixed[which]]),
        np.concatenate([line[plain], own_lines[usable]]),
        np.vstack([blocks[plain, :, 1, REACH], patterns[usable] * parted[:, 1:2]]),
        np.vstack([plain_sizes, np.abs(parted)]),
    )


def _background(summed: Floats) -> Floats:
    """Of any colour: a low quantile in each of a few ranges of frequency, joined smoothly."""
    count = summed.shape[1]
    edges = [2, *(edge for edge in (22, 46, 80, 130, 200) if edge + 12 < count), count]
    ranges = list(pairwise(edges))
    levels = [np.sort(summed[:, low:high], axis=1)[:, (high - low) // 6] for low, high in ranges]
    middles = np.mean(ranges, axis=1)
    shares = [np.interp(np.arange(count), middles, row) for row in np.eye(len(ranges))]
    return np.exp(np.log(np.transpose(levels)) @ np.array(shares, dtype=np.float32))


def _humps(summed: Floats) -> Floats:
    """What is both broad and lasting, as turbulence is. A line is narrow, and a chirp is brief."""
    parts = np.array_split(summed, max(1, len(summed) // HUMP_FRAMES))
    lasting = np.array([np.sort(part, axis=0)[len(part) // 2] for part in parts])
    broad = percentile_filter(lasting, 40, size=(1, HUMP_BINS))
    return np.repeat(broad, [len(part) for part in parts], axis=0)


def _sidebands(peaks: Peaks, bin_width: float) -> np.ndarray:
    shapes, found = unit(peaks.phasors), np.zeros(len(peaks), dtype=bool)
    for lag in range(1, 2 * MOST_PEAKS):
        apart = np.abs(peaks.frequencies[lag:] - peaks.frequencies[:-lag]) / bin_width
        near = apart < ECHO_BINS
        alike = np.abs(np.sum(shapes[lag:] * shapes[:-lag].conj(), axis=1)) ** 2 > ECHO_LIKENESS
        # The same line may also have been parted from two maxima.
        faint = (peaks.contrasts[lag:] < 0.1 * peaks.contrasts[:-lag]) | (apart < 1)
        found[lag:] |= (peaks.frames[lag:] == peaks.frames[:-lag]) & near & alike & faint
    return found
