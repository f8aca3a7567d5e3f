"""The fast signals of a crowded shot, while they are being put together."""

from dataclasses import dataclass, field

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.signals.demodulation import Course
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.scenario import Scenario
from fluxmark.science.shots.simulation.waveforms import oscillation
from fluxmark.science.shots.timeline import Interval


@dataclass
class Scene:
    """The signals on the fast time base, to which each happening adds its traces."""

    random: np.random.Generator
    conditions: Conditions
    scenario: Scenario
    times: Floats
    crash_times: Floats
    sxr: Floats
    mirnov: Floats
    dalpha: Floats  # its baseline is about 1
    density: Floats  # about 1 too
    truth: list[Interval]
    elm_times: Floats = field(default_factory=lambda: np.empty(0))
    modes: list[Course] = field(default_factory=list)  # beside the scenario's own

    @property
    def rate(self) -> float:
        return self.conditions.rates[0]

    def draw(self, low: float, high: float) -> float:
        return draw(self.random, (low, high))

    def window(self, least_share: float) -> tuple[float, float]:
        """Some part of the flat-top."""
        start, end = self.scenario.start, self.scenario.end
        length = (end - start) * self.random.uniform(least_share, 1)
        start = self.random.uniform(start, end - length)
        return start, start + length

    def series(self, period: float, jitter: float, least_share: float) -> Floats:
        """Times that repeat over some part of the flat-top."""
        start, end = self.window(least_share)
        waits = period * np.exp(
            jitter * self.random.standard_normal(int((end - start) / period) + 1)
        )
        times = start + np.cumsum(waits) - waits[0]
        return times[times < end - 0.002]

    def pulses(self, at: Floats, heights: Floats | float, rise: float, decay: float) -> Floats:
        """Each rises steadily from its time, and then decays exponentially."""
        since = np.arange(min(int((rise + 7 * decay) * self.rate) + 2, len(self.times))) / self.rate
        shape = np.minimum(since / rise, np.exp(np.minimum(rise - since, 0) / decay))
        total = np.zeros(len(self.times), np.float32)
        firsts = np.searchsorted(self.times, at)
        for first, height in zip(firsts, np.broadcast_to(heights, len(at)), strict=True):
            total[first : first + len(shape)] += height * shape[: len(total) - first]
        return total

    def noise(self) -> Floats:
        return self.random.standard_normal(len(self.times), dtype=np.float32)

    def add_wave(self, size: Floats, frequency: Floats, in_sxr: float) -> None:
        turns = np.cumsum(frequency) / self.rate
        self.mirnov += size * (oscillation(turns) + self.draw(0.01, 0.4) * oscillation(2 * turns))
        self.sxr *= 1 + in_sxr * size / (size.max() or 1) * oscillation(
            turns + self.random.random()
        )

    def add_mode_to_truth(self, start: float, end: float, frequency: Floats) -> None:
        times = np.linspace(start, end, 200)
        self.modes.append(Course(times, np.interp(times, self.times, frequency)))
        met = [i for i in self.truth if i.event == "RTM" and i.start <= end and start <= i.end]
        start, end = min([start, *(i.start for i in met)]), max([end, *(i.end for i in met)])
        self.truth = [*(i for i in self.truth if i not in met), Interval(start, end, "RTM")]
