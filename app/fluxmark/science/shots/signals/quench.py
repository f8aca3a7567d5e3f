"""How a pulse ends: by a ramp, or by the thermal and current quenches of a disruption."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import expit

from fluxmark.science.arrays import Floats
from fluxmark.science.large_arrays import every
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.signals.cleaning import bridged, single_precision
from fluxmark.science.shots.signals.resampling import (
    bin_statistics,
    median,
    quantiles,
    sample_indices,
    sample_times,
    scatter,
)
from fluxmark.science.shots.signals.waveform import TINY
from fluxmark.science.shots.timeline import STEP

FINE_STEP = 1e-4  # s
LEAST_CURRENT = 0.22  # of the peak: the last of a ramp-down is often lost at once
USUAL_SPEED = 4.0  # a current that falls this many times as fast as it rose is as likely a quench
SLOWEST_QUENCH = 0.4  # s, beyond that of the largest machines
THERMAL_WINDOW = 0.002  # s, in which a thermal quench takes half of the soft X-ray or more
SPIKE = 0.012  # the current rises by this share, or more, as its profile flattens
CLEAR = 6.0  # standard deviations
# Dα and the density outlast a thermal quench by up to this share of the pulse, and these seconds.
AFTERGLOW_SHARE, LONGEST_AFTERGLOW = 0.25, 0.2
LEAST_FALL = 0.04  # of the soft X-ray's range, for it alone to show a disruption
WITHOUT_CURRENT = 0.8  # the chance that soft X-ray which goes dark at once shows a disruption


@dataclass(frozen=True)
class Quench:
    """Seconds. NaN is what the signals do not show."""

    time: float  # of the thermal quench, or else of the current's spike or fall
    chance: float  # that it is a disruption
    end: float  # when the current is gone
    thermal_time: float = np.nan
    thermal_duration: float = np.nan  # from 80% to 20%, over 0.6, as is the current's
    current_time: float = np.nan  # when the current has fallen to 80%
    current_duration: float = np.nan
    spike: float = np.nan  # the current's rise, as a share


def find_quench(
    current: Floats, times: Floats, zero: Floats, ip: Signal, sxr: Signal | None
) -> Quench | None:
    """The steepest lasting fall in a pulse. `current` is its size in each millisecond of `times`.

    They go on a little past the pulse's end, and `zero` is the current's baseline in them.
    """
    peak, reach = float(current.max()), min(max(1, len(current) // 400), 10)
    still_to_come = np.maximum.accumulate(current[::-1])[::-1]
    falls = still_to_come[:-reach] - still_to_come[reach:]
    if not len(falls) or not falls.max() > 0:
        return None
    steepest = int(np.argmax(falls))
    top = steepest - int(np.argmax(np.append(falls[steepest::-1] < 0.2 * falls[steepest], True)))
    top = min(top + reach, steepest)
    halved = top + int(np.argmax(np.append(current[top:] < current[top] / 2, True)))
    lead = max(0.004, (halved - top) * STEP / 2)
    end = times[min(halved + 4 * (halved - top) + 5, len(times) - 1)]
    fine_times, fine = _finely(ip, times[top] - 3 * lead, end, max(FINE_STEP, lead / 100))
    fine = np.abs(fine - np.interp(fine_times, times, zero))
    before = fine[fine_times < times[top] - lead]
    level = median(before[len(before) // 2 :])
    if not level > LEAST_CURRENT * peak or not fine[-1] < level / 2:
        return None

    started, ended = (_last_above(fine, fine_times, share * level) for share in (0.8, 0.2))
    duration = max((ended - started) / 0.6, FINE_STEP)
    spike, onset = _spike(fine, fine_times, started, 2 * scatter(before))  # it has been smoothed
    onset = onset if spike else started - 0.2 * duration
    rise = STEP * (np.argmax(current > 0.7 * peak) - np.argmax(current > 0.1 * peak)) / 0.6
    lifetime = started - times[0]
    speed = min(rise or lifetime, lifetime / 4) / duration
    score = 2.2 * np.clip(np.log(max(speed, TINY) / USUAL_SPEED), -2.5, 1.8)
    score += (2.5 if spike else -0.5) - 4 * (duration > SLOWEST_QUENCH)
    quench = Quench(
        onset,
        0.0,
        ended + 0.2 * duration,
        current_time=started,
        current_duration=duration,
        spike=spike / level,
    )
    if sxr is not None:
        window = max(THERMAL_WINDOW, duration / 40)
        span = onset - max(0.006, min(duration, 0.03)) - window, ended + window
        share, thermal = _thermal(sxr, span, window, onset)
        score += 3.0 if share > 0.5 else -2.0 if share >= 0 else 0.0
        quench = replace(quench, **thermal) if share > 0.5 else quench
    return replace(quench, chance=float(expit(score)))


def find_thermal_quench(sxr: Signal, start: float, end: float) -> Quench | None:
    """Where there is no current to go by: whether the soft X-ray goes dark at once, near `end`."""
    afterglow = max(0.02, min(AFTERGLOW_SHARE * (end - start), LONGEST_AFTERGLOW))
    times, level = _finely(sxr, end - afterglow, end + 0.005, THERMAL_WINDOW / 2)
    if len(level) < 6:
        return None
    # The lock before it may have taken more, so the last large change is the one.
    changes = np.abs(level[3:] - level[:-3])
    large = changes >= max(changes.max() / 4, min(CLEAR * scatter(level), changes.max()))
    sudden = float(times[np.flatnonzero(large)[-1] + 1])
    share, thermal = _thermal(sxr, (sudden - 0.007, sudden + 0.006), THERMAL_WINDOW, -np.inf)
    if not share > 0.65:
        return None
    lowest, highest = quantiles(
        single_precision(every(sxr.values, len(sxr.values) // 4000 + 1)), 0.02, 0.98
    )
    before, after = np.interp(thermal["time"] + np.array([-0.002, 0.004]), times, level)
    fall, left = abs(before - after), abs(after - level[-1])
    if fall > LEAST_FALL * (highest - lowest) and left < fall / 3:
        return Quench(chance=WITHOUT_CURRENT, end=end, **thermal)
    return None


def _finely(signal: Signal, start: float, end: float, step: float) -> tuple[Floats, Floats]:
    """The times and means of short steps, with spikes levelled."""
    first, last = sample_indices(signal, np.array([start, end])).tolist()
    stride = max(1, round(step * signal.rate))
    edges = np.arange(0, last - first + 1, stride)
    if len(edges) < 3:
        return np.array([start, end]), np.zeros(2)
    means = bin_statistics(single_precision(signal.values[first:last]), edges)[1]
    times = sample_times(signal, first + edges[:-1]) + (stride - 1) / (2 * signal.rate)
    return times, median_filter(bridged(means), 3 if signal.rate > 3e3 else 1, mode="nearest")


def _last_above(values: Floats, times: Floats, level: float) -> float:
    """When the values, once they have reached their top, first fall through `level`."""
    top = int(np.argmax(values))
    under = top + int(np.argmax(np.append(values[top:] < level, True)))
    if under in (0, len(values)):
        return float(times[min(under, len(values) - 1)])
    return float(np.interp(level, values[[under, under - 1]], times[[under, under - 1]]))


def _spike(current: Floats, times: Floats, fall: float, noise: float) -> tuple[float, float]:
    """The rise of the current just before its fall, or 0, and when that began."""
    early = current[: max(int(np.searchsorted(times, fall)), 1)]
    rises = early - np.minimum.accumulate(early)
    top = int(np.argmax(rises))
    if not rises[top] > max(SPIKE * early[top], CLEAR * noise):
        return 0.0, fall
    foot = top - int(np.argmax(rises[top::-1] < max(0.15 * rises[top], 3 * noise)))
    # A slow swell is the control system's.
    sudden = times[top] - times[foot] < max(0.004, (times[-1] - times[0]) / 10)
    return (float(rises[top]), float(times[foot])) if sudden else (0.0, fall)


def _thermal(
    sxr: Signal, span: tuple[float, float], window: float, onset: float
) -> tuple[float, dict[str, float]]:
    """The share of the soft X-ray that goes within one window, or NaN, and that quench's times."""
    times, values = _finely(sxr, *span, window / 20)
    first, last = sample_indices(sxr, np.array(span))
    if len(values) < 6 or not np.isfinite(sxr.values[first:last]).mean() > 0.9:
        return np.nan, {}
    reach = int(np.clip(round(window / (times[1] - times[0])), 2, len(values) // 3))
    bright, dark = median(values[:reach]), median(values[-reach // 2 :])
    if not abs(bright - dark) > CLEAR * scatter(values):
        return np.nan, {}
    level = (values - dark) / (bright - dark)
    # The flash of a disruption is no part of the level that it takes.
    level = np.minimum(level, median_filter(level, 2 * reach + 1, mode="nearest").max())
    level = np.maximum.accumulate(level[::-1])[::-1]
    first = int(np.argmax(level[:-reach] - level[reach:]))
    near = slice(max(first - reach // 2, 0), first + reach * 3 // 2 + 1)
    high, low = level[near][[0, -1]]
    began, halved, ended = (
        _last_above(level[near], times[near], low + share * (high - low))
        for share in (0.8, 0.5, 0.2)
    )
    # Soft X-ray that had been sinking is dated by the current's spike, which follows at once.
    time = min(max(began, onset - STEP / 2), halved)
    found = {"time": time, "thermal_time": time, "thermal_duration": (ended - began) / 0.6}
    return float((level[first] - level[first + reach]) / max(level[0], TINY)), found
