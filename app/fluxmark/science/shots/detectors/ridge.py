"""The strongest coherent oscillation in a signal, followed from millisecond to millisecond."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy.ndimage import grey_opening, uniform_filter1d

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.detectors.pickup import Line
from fluxmark.science.shots.detectors.waveform import Waveform

WINDOW = 0.002  # s
BIN_WIDTH = 250.0  # Hz, roughly
# Below 1.5 kHz the soft X-ray signal holds the sawteeth's own harmonics.
LOWEST_FREQUENCY = {"mirnov": 1000.0, "sxr": 1500.0}
HIGHEST_FREQUENCY = 30e3
NEIGHBOURHOOD = 8e3  # Hz about a peak, whose mean level is its background
WIDEST_PEAK = 3.5e3  # Hz: a wider hump in the usual spectrum is the colour of the noise
FLANK_BELOW = 3e3  # Hz
FRAMES_AT_ONCE = 4096

# The track's scores are natural logarithms of power over background.
NOISE_PROMINENCE = 1.6  # noise passes it in under 1% of the bins
FULL_PROMINENCE = 4.0  # more is no surer, and must not let one loud frame outvote its neighbours
SWITCH_COST = 2.0  # of starting or ending a track
USUAL_DRIFT = (500.0, 0.1)  # a step costs 1 for this many Hz plus this share of the frequency


@dataclass(frozen=True)
class Ridge:
    """One value for each millisecond. The frequency is interpolated where nothing is `found`."""

    found: Bools
    frequency: Floats  # Hz
    amplitude: Floats  # in the signal's units
    harmonics: Floats  # the amplitude at twice and three times the frequency, together
    prominence: Floats  # ln of power over background
    background: Floats  # as an amplitude
    pickup: float  # the summed amplitude of the pickup lines


def follow_ridge(waveform: Waveform, times: Floats, blind: Bools, lines: list[Line]) -> Ridge:
    frequencies, power = _spectra(waveform, times)
    power += 1e-9 * power.mean() + np.finfo(np.float32).tiny
    lines = [line for line in lines if line.frequency < HIGHEST_FREQUENCY + WIDEST_PEAK]
    pickup = sum(line.amplitude for line in lines)
    unit = _unit(waveform)
    levels = np.log(power)
    background = _background(levels, frequencies, blind)
    for line in lines:
        # A Hann window spreads a line over about ±1 / WINDOW, with a tail.
        offsets = (frequencies - line.frequency) * WINDOW
        spread = np.exp(-1.2 * offsets**2) + 0.01 / (1 + offsets**4)
        background = np.logaddexp(background, np.log(spread * (line.amplitude / unit) ** 2))
    prominence = levels - background

    scores = _scores(prominence, levels, frequencies)
    scores[:, frequencies < LOWEST_FREQUENCY[waveform.role] - BIN_WIDTH / 2] = -np.inf
    scores[blind] = -np.inf
    step_costs = frequencies[1] / (USUAL_DRIFT[0] + USUAL_DRIFT[1] * frequencies)
    path = _best_path(scores, step_costs)
    found, frames = path >= 0, np.arange(len(times))
    if not found.any():
        nothing = np.zeros(len(times))
        return Ridge(found, nothing + BIN_WIDTH, nothing, nothing, nothing, nothing, pickup)

    peaks = np.interp(frames, frames[found], _peak_bins(levels[found], path[found]))
    bins = np.rint(peaks).astype(np.intp)
    overtones = np.rint(peaks * np.array([[2], [3]])).astype(np.intp)
    overtone_power = power[frames, np.minimum(overtones, len(frequencies) - 1)]
    overtone_power *= overtones < len(frequencies)
    return Ridge(
        found=found,
        frequency=np.maximum(peaks * frequencies[1], BIN_WIDTH),
        amplitude=unit * np.sqrt(power[frames, bins], dtype=np.float64),
        harmonics=unit * np.sqrt(overtone_power.sum(axis=0), dtype=np.float64),
        prominence=prominence[frames, bins],
        background=unit * np.exp(background[frames, bins] / 2, dtype=np.float64),
        pickup=pickup,
    )


def _unit(waveform: Waveform) -> float:
    """A scale that keeps the spectra of any units within the range of float32."""
    return float(np.sqrt(waveform.power.max(initial=0))) or 1.0


def _spectra(waveform: Waveform, times: Floats) -> tuple[Floats, Floats]:
    """The frequencies, and for each time the squared amplitude at each, in units of `_unit`."""
    length = 2 * round(WINDOW * waveform.rate / 2) + 1
    size = 16 * round(waveform.rate / BIN_WIDTH / 16)
    frequencies = np.fft.rfftfreq(size, 1 / waveform.rate)
    frequencies = frequencies[frequencies <= HIGHEST_FREQUENCY]
    window = np.hanning(length).astype(np.float32)
    slope = np.linspace(-1, 1, length, dtype=np.float32)
    trends = np.stack([np.ones_like(slope), slope])
    projections = (trends * window).T / (trends**2 @ window)

    scaled = ((waveform.values - waveform.values[0]) / _unit(waveform)).astype(np.float32)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(scaled, length // 2, "edge"), length)
    power = np.empty((len(times), len(frequencies)), dtype=np.float32)
    for first in range(0, len(times), FRAMES_AT_ONCE):
        chunk = slice(first, first + FRAMES_AT_ONCE)
        frames = windows[waveform.positions(times[chunk])]
        frames -= (frames @ projections) @ trends
        spectra = np.fft.rfft(frames * (2 * window / window.sum()), size)
        power[chunk] = np.abs(spectra[:, : len(frequencies)]) ** 2
    return frequencies, power


def _background(levels: Floats, frequencies: Floats, blind: Bools) -> Floats:
    """The ln power that noise has in each bin of each frame, whatever its colour and loudness."""
    step = frequencies[1]
    seen = levels if blind.all() else levels[~blind]
    usual = uniform_filter1d(np.sort(seen, axis=0)[len(seen) // 5], 3)
    # Removing each frame's trend dents the lowest bins, which would make red noise a peak.
    lowest = frequencies <= LOWEST_FREQUENCY["mirnov"]
    usual[lowest] = np.maximum.accumulate(usual[lowest][::-1])[::-1]
    colour = grey_opening(usual, round(WIDEST_PEAK / step) | 1, mode="nearest")
    whitened = levels - colour
    # Noise's mean power lies this far above its median, and its geometric mean, in ln.
    whole_band = np.sort(whitened, axis=1)[:, [len(frequencies) // 2]] - np.log(np.log(2))
    nearby = uniform_filter1d(whitened, round(NEIGHBOURHOOD / step) | 1) + np.euler_gamma
    # A peak lifts its own neighbourhood, so that counts only where it is clearly louder.
    return (colour + np.maximum(whole_band, nearby - 0.6)).astype(np.float32)


def _scores(prominence: Floats, levels: Floats, frequencies: Floats) -> Floats:
    """How much each bin speaks for a track. Of several peaks the fundamental is to win."""
    strength = levels - np.log(np.maximum(frequencies, BIN_WIDTH)).astype(np.float32)
    clear = prominence > NOISE_PROMINENCE + 0.5
    strongest = np.where(clear, strength, -np.inf).max(axis=1, keepdims=True)
    behind = np.clip(strongest - strength, 0, 4)
    scores = np.minimum(prominence, FULL_PROMINENCE) - NOISE_PROMINENCE - 0.4 * behind
    # The flank of a slow change in level is loud at low frequency, but it is no peak.
    low = int(np.searchsorted(frequencies, FLANK_BELOW))
    scores[:, 2:low] -= FULL_PROMINENCE * (levels[:, 2:low] < levels[:, : low - 2])
    return scores.astype(np.float32)


def _peak_bins(levels: Floats, bins: Ints) -> Floats:
    """The top of the parabola through each bin and its neighbours."""
    bins = np.clip(bins, 1, levels.shape[1] - 2)
    left, middle, right = (levels[np.arange(len(bins)), bins + offset] for offset in (-1, 0, 1))
    curvature = np.minimum(left - 2 * middle + right, -1e-6)
    return bins + np.clip((left - right) / (2 * curvature), -1, 1)


@njit(cache=True, nogil=True)
def _best_path(scores: Floats, step_costs: Floats) -> Ints:
    """Viterbi: each frame's bin on the best-scoring track, or -1 where no track is better."""
    frames, bins = scores.shape
    silent = bins
    origins = np.empty((frames, bins + 1), np.int16)
    totals = np.zeros(bins + 1)
    for frame in range(frames):
        best = silent
        for state in range(bins + 1):
            origins[frame, state] = state
            if totals[state] > totals[best]:
                best = state
        if totals[best] - SWITCH_COST > totals[silent]:
            totals[silent], origins[frame, silent] = totals[best] - SWITCH_COST, best
        # Steps cost in proportion to their length, so one sweep each way finds the best origin.
        for sweep in range(2 * bins - 2):
            state = sweep + 1 if sweep < bins - 1 else 2 * bins - 3 - sweep
            neighbour = state - 1 if sweep < bins - 1 else state + 1
            if totals[neighbour] - step_costs[state] > totals[state]:
                totals[state] = totals[neighbour] - step_costs[state]
                origins[frame, state] = origins[frame, neighbour]
        for state in range(bins):
            if totals[silent] - SWITCH_COST > totals[state]:
                totals[state] = totals[silent] - SWITCH_COST
                origins[frame, state] = origins[frame, silent]
            totals[state] += scores[frame, state]

    path = np.empty(frames, np.int64)
    state = silent
    for other in range(bins):
        if totals[other] > totals[state]:
            state = other
    for frame in range(frames - 1, -1, -1):
        path[frame] = -1 if state == silent else state
        state = int(origins[frame, state])
    return path
