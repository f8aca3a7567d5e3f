"""Lasting shifts in a slow level, and the moment at which each began."""

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.signals.resampling import bin_statistics
from fluxmark.science.shots.signals.waveform import Waveform
from fluxmark.science.shots.timeline import STEP

SHIFT_REACH = 9  # ms on each side whose medians are compared
MOST_SHIFTS, SHIFT_EVERY = 8, 500  # only the largest count: these, and one more in so many ms
RESPONSE_TIMES = np.geomspace(0.3, 24, 11) * STEP
KNEE_POINTS = 80
KNEE_TRIALS = 48
KNEE_SIGNIFICANCE = 60.0  # fall in the squared error, in variances of one point
KNEE_TOLERANCE = 6.0  # the same, within which the earlier of two fits is preferred


def shift_onsets(waveform: Waveform, level: Floats, times: Floats, least: Floats) -> list[float]:
    """When each lasting change of more than `least` began. `level` has a value at each time."""
    smooth = np.pad(median_filter(level, SHIFT_REACH, mode="nearest"), SHIFT_REACH, "edge")
    lag = SHIFT_REACH // 2 + 2
    places = np.arange(len(level)) + SHIFT_REACH
    changes = np.abs(smooth[places + lag] - smooth[places - lag])
    # The top of a sharp step is flat: the change over 2 ms picks its middle.
    ranks = changes + np.abs(smooth[places + 1] - smooth[places - 1])
    peaks = (changes > least) & (ranks == maximum_filter1d(ranks, 2 * SHIFT_REACH + 1))
    largest = np.flatnonzero(peaks & ~np.roll(peaks, 1))
    largest = largest[np.argsort(-changes[largest])][: MOST_SHIFTS + len(level) // SHIFT_EVERY]
    onsets = []
    for middle in times[np.sort(largest)].tolist():
        span = middle - 2 * SHIFT_REACH * STEP, middle + SHIFT_REACH * STEP
        knee = fit_knee(waveform, span, (middle - (SHIFT_REACH + 2) * STEP, middle + STEP))
        if knee is not None:
            onsets.append(knee)
    return onsets


def halfway_times(level: Floats, times: Floats, least: float) -> list[float]:
    """When a level crosses the middle of its range, if that range is wider than `least`."""
    present = ~np.isnan(level)
    level, times = level[present], times[present]
    if not len(level) or np.ptp(level) <= least:
        return []
    return (times[1:][np.diff(level > (level.min() + level.max()) / 2)] - STEP / 2).tolist()


def fit_knee(
    waveform: Waveform, span: tuple[float, float], onsets: tuple[float, float]
) -> float | None:
    """Fit a trend that turns at t₀ into a(1 − exp((t₀ − t) / τ)) over `span`, for t₀ in `onsets`.

    Gives the best t₀, or None if a straight line fits as well.
    """
    first, last = waveform.positions(np.array(span)).tolist()
    onsets = max(onsets[0], span[0]), min(onsets[1], span[1])
    if last - first < KNEE_POINTS / 4 or onsets[1] <= onsets[0]:
        return None
    edges = np.unique(np.linspace(first, last, KNEE_POINTS + 1).astype(np.intp))
    values = bin_statistics(waveform.values, edges)[1]
    times = waveform.start + (edges[:-1] + edges[1:] - 1) / (2 * waveform.rate)
    values -= values.mean()

    trials = np.linspace(*onsets, KNEE_TRIALS)
    since = times - trials[:, None]
    trend = _unit_rows(np.minimum(since, 0))
    response = 1 - np.exp(np.maximum(since, 0) * (-1 / RESPONSE_TIMES[:, None, None]))
    # The turn is the part of the response that neither a level nor the trend explains.
    along_trend = np.einsum("rtp,tp->rt", response, trend)
    energy = np.einsum("rtp,rtp->rt", response, response)
    turn_energy = energy - response.sum(axis=-1) ** 2 / len(values) - along_trend**2
    explained = (response @ values - along_trend * (trend @ values)) ** 2
    explained /= np.where(turn_energy > 1e-12 * energy, turn_energy, np.inf)
    errors = values @ values - (trend @ values) ** 2 - explained.max(axis=0)
    variance = max(errors.min(), 1e-6 * (values @ values)) / len(values)
    straight_error = values @ values - (_unit_rows(times) @ values) ** 2
    if straight_error - errors.min() <= KNEE_SIGNIFICANCE * variance:
        return None
    # A change that is under way can also pass for a trend with a later, lesser turn.
    return float(trials[np.argmax(errors <= errors.min() + KNEE_TOLERANCE * variance)])


def _unit_rows(rows: Floats) -> Floats:
    """Each row less its mean, at unit length; zero if it is constant."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    lengths = np.sqrt((centred**2).sum(axis=-1, keepdims=True))
    return centred / np.where(lengths > 1e-9, lengths, np.inf)
