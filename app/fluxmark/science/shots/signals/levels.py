"""Lasting shifts in a slow level, and the moment at which each began."""

import numpy as np
from numba import njit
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
    errors = values @ values - _explained_by_knees(times, values, trials, RESPONSE_TIMES)
    variance = max(errors.min(), 1e-6 * (values @ values)) / len(values)
    centred = times - times.mean()
    straight_error = values @ values - (centred @ values) ** 2 / (centred @ centred)
    if straight_error - errors.min() <= KNEE_SIGNIFICANCE * variance:
        return None
    # A change that is under way can also pass for a trend with a later, lesser turn.
    return float(trials[np.argmax(errors <= errors.min() + KNEE_TOLERANCE * variance)])


@njit(cache=True, nogil=True)
def _explained_by_knees(times: Floats, values: Floats, trials: Floats, taus: Floats) -> Floats:
    """For each trial t₀, the sum of squares that the trend and the best response explain.

    `values` have no mean. Sums of the decay from each point onwards serve every trial.
    """
    count = len(times)
    decay, squared, weighted = np.zeros((3, len(taus), count + 1))
    for row, tau in enumerate(taus):
        for point in range(count - 1, -1, -1):
            step = np.exp((times[point] - times[min(point + 1, count - 1)]) / tau)
            decay[row, point] = 1 + step * decay[row, point + 1]
            squared[row, point] = 1 + step**2 * squared[row, point + 1]
            weighted[row, point] = values[point] + step * weighted[row, point + 1]
    explained = np.zeros(len(trials))
    for trial, onset in enumerate(trials):
        first, total, energy, on_trend, later_values = 0, 0.0, 0.0, 0.0, 0.0
        while first < count and times[first] <= onset:
            since, value = times[first] - onset, values[first]
            total, energy, on_trend = total + since, energy + since**2, on_trend + since * value
            first, later_values = first + 1, later_values - value
        length = np.sqrt(max(energy - total**2 / count, 0.0))
        scale = 1 / length if length > 1e-9 else 0.0
        on_trend, later, best = on_trend * scale, count - first, 0.0
        for row in range(len(taus) if later else 0):
            left = np.exp((onset - times[first]) / taus[row])
            response = later - left * decay[row, first]
            turn = later - 2 * left * decay[row, first] + left**2 * squared[row, first]
            # The turn is the part of the response that neither a level nor the trend explains.
            along_trend = -response * scale * total / count
            turn -= response**2 / count + along_trend**2
            on_turn = later_values - left * weighted[row, first] - along_trend * on_trend
            if turn > 1e-10:
                best = max(best, on_turn**2 / turn)
        explained[trial] = on_trend**2 + best
    return explained
