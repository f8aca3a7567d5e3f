"""When a shot had a plasma, when its current was steady, and when it disrupted."""

from dataclasses import dataclass

import numpy as np

from fluxmark.errors import TooLarge
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.resampling import per_millisecond
from fluxmark.science.shots.timeline import STEP, millisecond_edges, milliseconds, runs

LONGEST_RECORD = 3600.0  # s, twice the longest tokamak pulses
PLASMA_SHARE = 0.2  # of the peak current; pickup from the coils stays below it
FLAT_TOP_SHARE = 0.7  # low enough for a flat-top that steps from 160 to 200 kA
RAMP_SHARE = 0.3  # a current that changes at this share of its ramp's rate is still ramping
SHORTEST_FLAT_TOP = 0.02  # s
CURRENT_OVER_NOISE = 8
QUENCH_STEPS = 8  # ms in which a disruption takes more than half of the current
SPIKE_RISE = 1.03  # the current rises by a few percent as its profile flattens in a disruption


@dataclass(frozen=True)
class Discharge:
    plasma: tuple[float, float]
    flat_top: tuple[float, float]
    disruption: float | None = None
    failure: str = ""  # why the current counts as failed


def recorded_span(shot: Shot) -> tuple[float, float]:
    """The time covered by the signals that can show an event, or else by all."""
    signals = [
        signal
        for role in ("sxr", "mirnov", "locked_mode")
        if (signal := shot.signal(role)) is not None
    ]
    if not signals:
        return _bounded(*shot.span)
    return _bounded(min(signal.start for signal in signals), max(signal.end for signal in signals))


def find_discharge(shot: Shot) -> Discharge:
    """From the current, of either sign, and the file's own times. Without them, the record."""
    record = recorded_span(shot)
    found = _from_current(shot) or Discharge(record, record)
    disruption = shot.disruption_time if shot.disruption_time is not None else found.disruption
    start = max(found.plasma[0], record[0])
    end = max(start, min(found.plasma[1], record[1], np.inf if disruption is None else disruption))
    flat_start = found.flat_top[0] if shot.flat_top_start is None else shot.flat_top_start
    flat_start = min(max(flat_start, start), end)
    flat_end = max(flat_start, min(found.flat_top[1], end))
    failure = found.failure
    if not failure and flat_end - flat_start < min(SHORTEST_FLAT_TOP, (record[1] - record[0]) / 10):
        failure = f"the current failed: its flat-top lasts {(flat_end - flat_start) * 1e3:.0f} ms"
    return Discharge((start, end), (flat_start, flat_end), disruption, failure)


def _bounded(start: float, end: float) -> tuple[float, float]:
    if end - start > LONGEST_RECORD:
        raise TooLarge(
            f"The shot lasts {end - start:,.0f} s, and the limit is {LONGEST_RECORD:,.0f} s. "
            "Are its times in seconds?"
        )
    return start, end


def _from_current(shot: Shot) -> Discharge | None:
    signal = shot.signal("ip")
    if signal is None:
        return None
    times = milliseconds(*_bounded(signal.start, signal.end))
    current = per_millisecond(signal, times)
    present = np.isfinite(current)
    if np.count_nonzero(present) < QUENCH_STEPS:
        return None
    current = np.abs(np.interp(times, times[present], current[present]))
    # A plain maximum would be the spike of a disruption.
    peak = float(np.quantile(current[current >= 0.25 * current.max()], 0.8))
    if peak <= CURRENT_OVER_NOISE * np.median(np.abs(np.diff(current))):
        record = recorded_span(shot)
        return Discharge(record, record, failure="the current failed: it never rose above noise")

    first, last = max(runs(current > PLASMA_SHARE * peak), key=lambda run: run[1] - run[0])
    edges = millisecond_edges(times)[first : last + 1].tolist()
    current, ended = current[first:last], last < len(current)
    peak = min(peak, current.max())
    quench = _quench(current) if ended else None
    flat_start = _ramp_length(current, peak)
    flat_end = len(current[:quench]) - _ramp_length(current[:quench][::-1], peak)
    # Where the current's own record starts or stops with the plasma on, it sets no limit.
    edges[0] = edges[0] if first else -np.inf
    edges[-1] = edges[-1] if ended else np.inf
    return Discharge(
        plasma=(edges[0], edges[-1]),
        flat_top=(edges[flat_start], edges[flat_end]),
        disruption=None if quench is None else edges[quench],
    )


def _ramp_length(current: Floats, peak: float) -> int:
    """How many milliseconds the current ramps before it levels off."""
    high = int(np.argmax(current >= FLAT_TOP_SHARE * peak))
    if high == 0:
        return 0
    rate = (current[high] - current[0]) / high
    reach = max(1, high // 10)
    level = (current[high + reach :] - current[high:-reach]) / reach < RAMP_SHARE * rate
    return high + int(np.argmax(level)) + int(RAMP_SHARE * reach) if level.any() else high


def _quench(current: Floats) -> int | None:
    """The millisecond at which a current that ends abruptly began to spike or to fall."""
    lead = 4 * QUENCH_STEPS
    # On a small machine the whole pulse is as short as a large one's quench.
    if len(current) * STEP < 3 * SHORTEST_FLAT_TOP:
        return None
    level = np.median(current[-lead:-QUENCH_STEPS])
    held = np.flatnonzero(current >= 0.95 * level)[-1] + 1
    if len(current) - held > QUENCH_STEPS or level < 2 * PLASMA_SHARE * np.median(current):
        return None
    spike = np.flatnonzero(
        current[held - QUENCH_STEPS : held]
        > SPIKE_RISE * current[held - QUENCH_STEPS - 2 : held - 2]
    )
    return int(held - QUENCH_STEPS + spike[0]) if len(spike) else int(held)
