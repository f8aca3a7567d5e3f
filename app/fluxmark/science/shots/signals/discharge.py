"""When a shot had a plasma, when its current was steady, and when it disrupted."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.errors import TooLarge
from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.large_arrays import count_finite
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.presence import (
    Current,
    carries_current,
    measure_current,
    shows_plasma,
)
from fluxmark.science.shots.signals.quench import Quench, find_quench, find_thermal_quench
from fluxmark.science.shots.signals.resampling import quantiles
from fluxmark.science.shots.timeline import STEP, millisecond_edges, milliseconds, runs

LONGEST_RECORD = 3600.0  # s, twice the longest tokamak pulses
SHORTEST_PULSE = 4  # ms
RAMP_FOOT = 0.2  # of the peak current, from which a ramp's rate is measured
FLAT_TOP_SHARE = 0.7  # low enough for a flat-top that steps from 160 to 200 kA
RAMP_SHARE = 0.3  # a current that changes at this share of its ramp's rate is still ramping
SHORTEST_FLAT_TOP = 0.02  # s
SAME_DISRUPTION = 0.02  # s between the file's time of a disruption and the one that was found
STATED_CHANCE = 0.99

Span = tuple[float, float]


@dataclass(frozen=True)
class Discharge:
    pulses: list[Span]  # in whole milliseconds, each up to its disruption if it has one
    flat_tops: list[Span]  # one for each pulse, and one more for each reversal of its current
    quenches: list[Quench]  # the ends of pulses that may be disruptions
    failure: str = ""  # why the current counts as failed

    @property
    def plasma(self) -> Span:
        return (self.pulses[0][0], self.pulses[-1][1]) if self.pulses else (0.0, 0.0)

    @property
    def flat_top(self) -> Span:
        """The longest."""
        return max(self.flat_tops, key=lambda span: span[1] - span[0], default=(0.0, 0.0))

    @property
    def disruption(self) -> float | None:
        """The one that ends the last pulse."""
        times = [quench.time for quench in self.quenches if quench.chance > 0.5]
        return times[-1] if times and times[-1] > self.plasma[1] - 2 * STEP else None


def recorded_span(shot: Shot) -> Span:
    """The time covered by the signals that can show an event, or else by all."""
    signals = [
        signal
        for role in ("sxr", "mirnov", "locked_mode", "dalpha")
        if (signal := shot.signal(role)) is not None
    ]
    if not signals:
        return _bounded(*shot.span)
    return _bounded(min(signal.start for signal in signals), max(signal.end for signal in signals))


def find_discharge(shot: Shot) -> Discharge:
    """From the current, of either sign; where that fails, from the other signals."""
    record = recorded_span(shot)
    ip = shot.signal("ip")
    whole = record if ip is None else (min(ip.start, record[0]), max(ip.end, record[1]))
    times = milliseconds(*_bounded(*whole))
    if len(times) < SHORTEST_PULSE:
        return Discharge([], [], [], "the record is too short")
    current = measure_current(shot, times)
    present = (
        shows_plasma(shot, times) if current is None else carries_current(shot, current, times)
    )
    start, end = shot.hints.plasma_window or (-np.inf, np.inf)
    if shot.hints.plasma_window:
        present = np.ones(len(times), dtype=bool)

    edges = millisecond_edges(times).tolist()
    found = [run for run in runs(present) if run[1] - run[0] >= SHORTEST_PULSE]
    quenches = [_quench(shot, current, times, run) for run in found]
    pulses, flat_tops = [], []
    for (first, last), quench in zip(found, quenches, strict=True):
        limits = [end, record[1], edges[last], *_stated(shot)]
        limits += [quench.time] if quench and quench.chance > 0.5 and not _stated(shot) else []
        pulse = round(float(max(start, record[0], edges[first])), 3), round(float(min(limits)), 3)
        if pulse[1] - pulse[0] > (SHORTEST_PULSE - 0.5) * STEP:
            pulses.append(pulse)
            lobes = _between_reversals(current, times, pulse)
            flat_tops += [_flat_top(shot, current, times, lobe) for lobe in lobes]
    discharge = Discharge(pulses, flat_tops, _with_stated(shot, [q for q in quenches if q]))
    return replace(discharge, failure=_failure(shot, current, discharge.flat_top, record))


def _bounded(start: float, end: float) -> Span:
    if end - start > LONGEST_RECORD:
        raise TooLarge(
            f"The shot lasts {end - start:,.0f} s, and the limit is {LONGEST_RECORD:,.0f} s. "
            "Are its times in seconds?"
        )
    return start, end


def _stated(shot: Shot) -> list[float]:
    return [] if shot.disruption_time is None else [shot.disruption_time]


def _with_stated(shot: Shot, quenches: list[Quench]) -> list[Quench]:
    """The file's own time of the disruption wins."""
    if (time := shot.disruption_time) is None:
        return quenches
    same = next((q for q in quenches if abs(q.time - time) < SAME_DISRUPTION), Quench(0, 0, time))
    earlier = [quench for quench in quenches if quench.time <= time - SAME_DISRUPTION]
    return [*earlier, replace(same, time=time, chance=STATED_CHANCE, end=max(same.end, time))]


def _quench(
    shot: Shot, current: Current | None, times: Floats, run: tuple[int, int]
) -> Quench | None:
    (first, last), ip, sxr = run, shot.signal("ip"), shot.signal("sxr")
    if current and ip and current.known[max(last - SHORTEST_PULSE, 0) : last].any():
        part = slice(first, last + SHORTEST_PULSE)
        return find_quench(current.size[part], times[part], current.zero[part], ip, sxr)
    if sxr is None or last == len(times):
        return None
    return find_thermal_quench(sxr, float(times[first]), float(times[last - 1]))


def _failure(shot: Shot, current: Current | None, flat_top: Span, record: Span) -> str:
    if current is None and (ip := shot.signal("ip")) and count_finite(ip.values) >= 8:
        return "the current failed: it never rose above noise"
    length = flat_top[1] - flat_top[0]
    if length < min(SHORTEST_FLAT_TOP, (record[1] - record[0]) / 10):
        return f"the current failed: its flat-top lasts {length * 1e3:.0f} ms"
    return ""


def _between_reversals(current: Current | None, times: Floats, pulse: Span) -> list[Span]:
    if current is None:
        return [pulse]
    first, last = np.searchsorted(times, pulse).tolist()
    high = first + np.flatnonzero((current.known & (current.size > current.peak / 2))[first:last])
    turns = np.flatnonzero(np.diff(current.signs[high]))
    middles = (times[high[turns]] + times[high[turns + 1]]) / 2
    return list(pairwise([pulse[0], *middles.round(3).tolist(), pulse[1]]))


def _flat_top(shot: Shot, current: Current | None, times: Floats, pulse: Span) -> Span:
    start, end = pulse
    if current is not None:
        first, last = np.searchsorted(times, pulse).tolist()
        size = median_filter(current.size[first:last], 3)
        peak = min(quantiles(size, 0.8)[0] if len(size) else 0, current.peak)
        known: Bools = current.known[first:last]
        start += STEP * _ramp_length(size, peak) * known[0]
        end -= STEP * _ramp_length(size[::-1], peak) * known[-1]
    if shot.flat_top_start is not None:
        start = min(max(shot.flat_top_start, pulse[0]), pulse[1])
    return start, max(start, end)


def _ramp_length(current: Floats, peak: float) -> int:
    """How many milliseconds the current ramps before it levels off."""
    foot, high = (int(np.argmax(current >= share * peak)) for share in (RAMP_FOOT, FLAT_TOP_SHARE))
    if high == foot:
        return high
    rate = (current[high] - current[foot]) / (high - foot)
    reach = max(1, (high - foot) // 10)
    level = (current[high + reach :] - current[high:-reach]) / reach < RAMP_SHARE * rate
    return high + int(np.argmax(level)) + int(RAMP_SHARE * reach) if level.any() else high
