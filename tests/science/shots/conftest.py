"""Shots written down from their formulas, independent of the simulator."""

import numpy as np
import pytest

from fluxmark.science.results import Results
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.kmeans.samples import sample_shot
from fluxmark.science.shots.shot import Shot, Signal, single_channels
from fluxmark.science.shots.simulation.campaign import simulate_shot

RATE = 200e3


class Make:
    """Waveforms over 0.3 s at 200 kHz."""

    times = np.arange(60_000) / RATE

    def __init__(self):
        self.random = np.random.default_rng(0)

    def noise(self, size):
        return size * self.random.standard_normal(len(self.times))

    def during(self, start, end):
        return (start <= self.times) & (self.times < end)

    def sine(self, frequency):
        return np.sin(2 * np.pi * frequency * self.times)

    def teeth(self, period, start=0.0, end=1.0):
        """From 0 up to 1 in each period, with a crash at `start` + k × `period`."""
        return (self.times - start) / period % 1 * self.during(start, end)

    def mode(self, start, end, frequency=4e3, spin_up=1e-9, slowing=1e-9):
        speed = np.clip(
            np.minimum((self.times - start) / spin_up, (end - self.times) / slowing), 0, 1
        )
        drift = 1 + 0.01 * np.sin(2 * np.pi * self.times / 0.07)  # only pickup holds its frequency
        return np.sin(2 * np.pi * np.cumsum(frequency * drift * speed) / RATE) * np.sqrt(speed)

    def approach(self, start, time_constant=0.003):
        """From 0 to 1, beginning at `start`."""
        return -np.expm1(-np.maximum(self.times - start, 0) / time_constant)

    @staticmethod
    def shot(**signals):
        signals = {
            role: values if isinstance(values, Signal) else Signal(values, 0.0, RATE)
            for role, values in signals.items()
        }
        return Shot("made", signals, single_channels({role: role for role in signals}))

    def results(self, **signals):
        return Results.of(self.shot(**signals))

    def timeline(self, **signals):
        """Of the events that last."""
        return predict([kind for kind in BUILT_IN if not kind.instant], self.results(**signals), {})

    def spans(self, **signals):
        """The start and end of each interval, by event."""
        spans = {}
        for interval in self.timeline(**signals).intervals:
            spans.setdefault(interval.event, []).extend((interval.start, interval.end))
        return spans


@pytest.fixture
def make():
    return Make()


@pytest.fixture(scope="session")
def campaign():
    """The samples, results and true events of 60 J-TEXT-like shots."""
    shots = (simulate_shot(3, index) for index in range(60))
    rows = [(sample_shot(made.shot), Results.of(made.shot), made.truth) for made in shots]
    return tuple(map(list, zip(*rows, strict=True)))
