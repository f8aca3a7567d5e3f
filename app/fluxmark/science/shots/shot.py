"""A shot as every reader hands it over."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, PositiveFloat

from fluxmark.science.arrays import Floats

ROLES = (
    "sxr",
    "mirnov",
    "rotation",
    "ip",
    "rmp",
    "density",
    "locked_mode",
    "dalpha",
    "saddle",
    "ece",
)
SIGNAL_NAMES = {
    "dalpha": "Dα",
    "sxr": "soft X-ray",
    "rotation": "rotation",
    "mirnov": "Mirnov",
    "density": "density",
    "ip": "plasma current",
    "rmp": "RMP current",
    "locked_mode": "locked-mode",
}


@dataclass(frozen=True)
class Signal:
    """One sensor's samples. NaN marks a missing sample, and times are seconds."""

    values: Floats  # 1-D and not empty
    start: float
    rate: float  # samples per second; the typical rate if `uneven_times` is given
    uneven_times: Floats | None = None  # strictly increasing

    @property
    def times(self) -> Floats:
        return self.times_of(slice(None))

    def times_of(self, samples: slice) -> Floats:
        if self.uneven_times is not None:
            return self.uneven_times[samples]
        return self.start + np.arange(*samples.indices(len(self.values))) / self.rate

    @property
    def end(self) -> float:
        """One step past the last sample."""
        if self.uneven_times is not None:
            return float(self.uneven_times[-1]) + 1 / self.rate
        return self.start + len(self.values) / self.rate


@dataclass(frozen=True)
class Channel:
    """A signal in a role, and where its sensor sits. None is unknown."""

    signal: str  # its name in the file
    phi: float | None = None  # toroidal angle, in degrees
    theta: float | None = None  # poloidal angle from the outboard midplane, in degrees
    r: float | None = None  # metres
    z: float | None = None


Roles = Mapping[str, Sequence[Channel]]


def single_channels(names: Mapping[str, str]) -> Roles:
    """From one signal's name for each role."""
    return {role: (Channel(name),) for role, name in names.items()}


def _ascending(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] >= ends[1]:
        raise ValueError("the first number must be below the second")
    return ends


Range = Annotated[tuple[float, float], AfterValidator(_ascending)]
PositiveRange = Annotated[tuple[PositiveFloat, PositiveFloat], AfterValidator(_ascending)]


class Hints(BaseModel):
    """What a machine's profile tells the detectors. They need none of it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    pickup_lines: tuple[PositiveFloat, ...] = ()  # Hz
    mode_band: PositiveRange | None = None  # Hz
    sawtooth_periods: PositiveRange | None = None  # s
    plasma_window: Range | None = None  # s


@dataclass(frozen=True)
class Shot:
    name: str
    signals: Mapping[str, Signal]  # by their names in the file
    roles: Roles  # each with one channel or more, the main one first
    flat_top_start: float | None = None
    disruption_time: float | None = None
    simulated: bool = False  # made by Fluxmark's own simulator
    units: Mapping[str, str] = field(default_factory=dict)  # by role, where known
    hints: Hints = field(default_factory=Hints)

    def signal(self, role: str) -> Signal | None:
        """Of the role's main channel."""
        return self.signals[self.roles[role][0].signal] if role in self.roles else None

    def channels(self, role: str) -> list[tuple[Channel, Signal]]:
        return [(channel, self.signals[channel.signal]) for channel in self.roles.get(role, ())]

    @property
    def main_signals(self) -> dict[str, str]:
        """The name of each role's main channel."""
        return {role: channels[0].signal for role, channels in self.roles.items()}

    @property
    def role_of_signal(self) -> dict[str, str]:
        return {each.signal: role for role, channels in self.roles.items() for each in channels}

    @property
    def span(self) -> tuple[float, float]:
        signals = self.signals.values()
        return min(s.start for s in signals), max(s.end for s in signals)
