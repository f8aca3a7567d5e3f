"""The unit of a time axis: given, stated by the file, or plain from the numbers. Else we ask."""

import math

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.shots.options import ShotOptions

PER_SECOND = {
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1e3),
    **dict.fromkeys(("us", "μs", "usec", "microsecond", "microseconds"), 1e6),
    **dict.fromkeys(("ns", "nanosecond", "nanoseconds"), 1e9),
}
WORDS = {1.0: "seconds", 1e3: "milliseconds", 1e6: "microseconds"}

# A unit is ruled out if it would make a record that no machine takes.
SHORTEST_RECORD_SECONDS = 10e-3
FASTEST_RATE = 4.8e6
LONG_RECORD_SECONDS, SLOWEST_RATE_OF_A_LONG_RECORD = 100.0, 660.0
LONGEST_RECORD_IN_SMALL_UNITS = 60.0
# The signals of one shot end within this factor of one another; the units are 1,000 apart.
LIKE_SPANS = 20.0


class UnknownTimeUnit(BadInput):
    """Concerns the whole shot, where another fault may concern one signal."""


class TimeUnits:
    """For the time axes of one shot, each of which helps to settle the next."""

    def __init__(self, options: ShotOptions, notes: list[str]) -> None:
        self._options, self._notes = options, notes
        self._latest_seconds = 0.0

    def per_second(self, times: np.ndarray, stated: str | None = None) -> float:
        """`times` may be only the start of the axis, followed by its last time."""
        times = times[np.isfinite(times)]
        latest = float(np.abs(times).max(initial=0))
        unit = self._options.time_unit or (stated or "").strip() or self._options.machine.time_unit
        if not unit:
            found = self._guess(times, latest)
            self._notes.append(f"Time was taken to be in {WORDS[found]}.")
        elif not (found := PER_SECOND.get(unit.casefold(), 0)):
            raise UnknownTimeUnit(
                f"time is in {quoted(unit)}, which is not s, ms or us. Give the time unit."
            )
        self._latest_seconds = max(self._latest_seconds, latest / found)
        return found

    def _guess(self, times: np.ndarray, latest: float) -> float:
        step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
        smaller = [
            unit
            for unit in (1e3, 1e6)
            if SHORTEST_RECORD_SECONDS < latest / unit <= LONGEST_RECORD_IN_SMALL_UNITS
            and step * FASTEST_RATE > unit
        ]
        if self._latest_seconds and latest:
            for unit in (1.0, *smaller):
                if abs(math.log(latest / unit / self._latest_seconds)) < math.log(LIKE_SPANS):
                    return unit
        is_long_and_slow = latest > LONG_RECORD_SECONDS and step * SLOWEST_RATE_OF_A_LONG_RECORD > 1
        possible = smaller if is_long_and_slow else [1.0, *smaller]
        if len(possible) == 1:
            return possible[0]
        names = " or ".join({1.0: "s", 1e3: "ms", 1e6: "us"}[unit] for unit in possible or WORDS)
        raise UnknownTimeUnit(
            f"time runs from {times[0]:g} to {times[-1]:g} in steps of {step:g}, which could be "
            f"{names}. Give the time unit, or name the times time_s, time_ms or time_us."
        )
