"""From a column of times to signals with a start and a rate."""

from dataclasses import replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.memory import as_floats
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Signal

PER_SECOND = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1e3),
    **dict.fromkeys(("us", "μs", "usec", "microsecond", "microseconds"), 1e6),
    **dict.fromkeys(("ns", "nanosecond", "nanoseconds"), 1e9),
}
# Without a stated unit. Events last milliseconds, so a recording that would take minutes at
# under 1 kHz is in ms, and one that would pass 5 MHz if it were in ms is in seconds.
LATEST_PLAIN_SECONDS = 30.0
EARLIEST_PLAIN_MILLISECONDS = 100.0
LATEST_PLAIN_MILLISECONDS = 60_000.0
STEP_UNDER_ONE_KILOHERTZ = 1.5e-3
STEP_OVER_FIVE_MEGAHERTZ = 2.1e-4

# A sample this close to an even grid is on it: rounded text and float32 move times a little.
JITTER_STEPS = 0.3
LARGEST_JITTER_SECONDS = 5e-5
MOST_GRID_PLACES_PER_SAMPLE = 4
LONE_SAMPLE_RATE = 1000.0


def in_seconds(times: Floats, unit: str | None, notes: list[str]) -> Floats:
    """`times` are finite and sorted. Their precision is kept, as it tells jitter from gaps."""
    if unit is None:
        unit = _guess_unit(times)
        notes.append(f"Time was taken to be in {'seconds' if unit == 's' else 'milliseconds'}.")
    if unit.casefold() not in PER_SECOND:
        raise BadInput(f"time is in {quoted(unit)}, which is not s or ms. Give the time unit.")
    return times / PER_SECOND[unit.casefold()]


def _guess_unit(times: Floats) -> str:
    latest = max(abs(times[0]), abs(times[-1]))
    step = np.median(np.diff(times)) if len(times) > 1 else 0.0
    if latest <= LATEST_PLAIN_SECONDS or step <= STEP_OVER_FIVE_MEGAHERTZ:
        return "s"
    if EARLIEST_PLAIN_MILLISECONDS < latest <= LATEST_PLAIN_MILLISECONDS and (
        step > STEP_UNDER_ONE_KILOHERTZ
    ):
        return "ms"
    raise BadInput(
        f"time runs from {times[0]:g} to {times[-1]:g} in steps of {step:g}, which could be s or "
        "ms. Give the time unit, or head the column time_s or time_ms."
    )


def clean(values: Floats) -> Floats | None:
    """Floats with NaN for whatever is not finite, or None if nothing is."""
    values = as_floats(values)
    finite = np.isfinite(values)
    if finite.all() and len(values):
        return values
    return np.where(finite, values, np.nan) if finite.any() else None


def from_samples(times: Floats, values: Floats) -> Signal | None:
    """A signal at its own rate, from a column that is NaN wherever it has no sample.

    `times` are sorted seconds. Gaps stay NaN on an even grid; otherwise the times are kept.
    """
    present = np.isfinite(values)
    if not present.all():
        times, values = times[present], values[present]
    values = as_floats(values)
    if len(values) < 2:
        return Signal(values, float(times[0]), LONE_SAMPLE_RATE) if len(values) else None
    rounding = float(np.spacing(max(abs(times[0]), abs(times[-1]))))
    times = times.astype(np.float64, copy=False)
    if rate := _even_rate(times, np.arange(len(times), dtype=float), rounding):
        return Signal(values, float(times[0]), rate)

    steps = np.diff(times)
    if not steps.all():
        raise RepeatedTime(float(times[steps.argmin()]))
    typical = np.median(steps)
    places = np.concatenate([[0], np.cumsum(np.maximum(np.round(steps / typical), 1))])
    fits = places[-1] < MOST_GRID_PLACES_PER_SAMPLE * len(values)
    if fits and (rate := _even_rate(times, places, rounding)):
        grid = np.full(int(places[-1]) + 1, np.nan, values.dtype)
        grid[places.astype(np.intp)] = values
        return Signal(grid, float(times[0]), rate)
    return Signal(values, float(times[0]), float(1 / typical), times)


class RepeatedTime(BadInput):
    def __init__(self, seconds: float) -> None:
        super().__init__(
            f"the time {seconds:.9g} s occurs twice. Remove the repeated row, save time with "
            "more digits, or give each shot a file of its own."
        )


def _even_rate(times: Floats, places: Floats, rounding: float) -> float | None:
    """The rate at which `times` fall on these places of an even grid, if there is one."""
    if (span := times[-1] - times[0]) <= 0:
        return None
    rate = float(places[-1] / span)
    tolerance = max(min(JITTER_STEPS / rate, LARGEST_JITTER_SECONDS), 2 * rounding)
    if np.abs(times - times[0] - places / rate).max() > tolerance:
        return None
    # Digitisers run at round rates; 499,999.98 Hz is rounding in the times.
    round_rate = float(f"{rate:.5g}")
    return round_rate if abs(places[-1] / round_rate - span) <= max(2 * rounding, 1e-9) else rate


def from_time_axis(times: Floats, values: Floats, notes: list[str], name: str) -> Signal | None:
    """A signal from a stored time axis in seconds, whose length may differ from the data's."""
    length = min(len(times), len(values))
    if len(times) != len(values):
        notes.append(
            f"{quoted(name)} has {len(values):,} samples but {len(times):,} times; "
            f"the first {length:,} were kept."
        )
    times, values = as_floats(times[:length]), values[:length]
    if not (known := np.isfinite(times)).all():
        times, values = times[known], values[known]
    if (times[1:] < times[:-1]).any():
        raise BadInput(f"the times of {quoted(name)} run backwards.")
    return from_samples(times, values)


def half_difference(first: Signal, second: Signal) -> Signal | None:
    """|first − second| / 2 at the first one's times: the n = 1 part of two opposite loops."""
    other = np.interp(first.times, second.times, second.values, left=np.nan, right=np.nan)
    values = clean((np.abs(first.values - other) / 2).astype(first.values.dtype))
    return None if values is None else replace(first, values=values)
