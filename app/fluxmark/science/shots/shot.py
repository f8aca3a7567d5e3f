"""A shot as every reader hands it over."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from fluxmark.science.arrays import Floats

EVENTS = ("RTM", "ST", "LM")
ROLES = ("sxr", "mirnov", "rotation", "ip", "rmp", "density", "locked_mode")


@dataclass(frozen=True)
class Signal:
    """One channel. NaN marks a missing sample, and times are seconds."""

    values: Floats  # 1-D and not empty
    start: float
    rate: float  # samples per second; the typical rate if `uneven_times` is given
    uneven_times: Floats | None = None  # strictly increasing

    @property
    def times(self) -> Floats:
        if self.uneven_times is not None:
            return self.uneven_times
        return self.start + np.arange(len(self.values)) / self.rate

    @property
    def end(self) -> float:
        """One step past the last sample."""
        if self.uneven_times is not None:
            return float(self.uneven_times[-1]) + 1 / self.rate
        return self.start + len(self.values) / self.rate


@dataclass(frozen=True)
class Shot:
    name: str
    signals: Mapping[str, Signal]  # by their names in the file
    roles: Mapping[str, str]  # role -> name of its signal
    flat_top_start: float | None = None
    disruption_time: float | None = None
    simulated: bool = False  # made by Fluxmark's own simulator
    units: Mapping[str, str] = field(default_factory=dict)  # by role, where known

    def signal(self, role: str) -> Signal | None:
        return self.signals[self.roles[role]] if role in self.roles else None

    @property
    def span(self) -> tuple[float, float]:
        signals = self.signals.values()
        return min(s.start for s in signals), max(s.end for s in signals)
