"""Simulated shots with kinds of event that no detector was designed for.

A campaign is one imaginary machine: its signals have names that say nothing, and each kind of
event shows in one or two of them. The same seed and index always give the same shot.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.signal import lfilter

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.timeline import Interval

Random = np.random.Generator
# What an event adds to a signal, in units of its noise, from the time since the event began,
# its length, and a number from 0 to 1 that the campaign fixes for this kind.
Waveform = Callable[[Random, Floats, float, float], Floats]

RATES = (200e3, 100e3, 50e3, 50e3, 20e3, 20e3, 10e3, 5e3)  # Hz
AFTERMATH = 0.15  # s for which an event's waveform is drawn after its end
CLEARANCE = 0.012  # s between two events in one signal


@dataclass(frozen=True)
class Kind:
    waveform: Waveform
    length: tuple[float, float]  # s; zero for an instant
    count: tuple[int, int]  # in a shot, at least and at most
    slowest_rate: float  # Hz, of a signal that can show it

    @property
    def instant(self) -> bool:
        return self.length[1] == 0


@dataclass(frozen=True)
class UnseenShot:
    shot: Shot
    truth: list[Interval]  # an instant starts and ends at the same time


def _gate(since: Floats, length: float, edge: float) -> Floats:
    return np.clip(np.minimum(since, length - since) / edge + 0.5, 0, 1)


def _chirp(random: Random, since: Floats, length: float, style: float) -> Floats:
    first = (7e3 + 6e3 * style) * random.uniform(0.85, 1.15)
    frequency = first * (1 + random.uniform(0.35, 0.6) * np.clip(since / length, 0, 1))
    turns = np.cumsum(frequency) * (since[1] - since[0])
    return 4 * _gate(since, length, length / 8) * np.sin(2 * np.pi * turns)


def _dip(random: Random, since: Floats, length: float, style: float) -> Floats:
    sag = 1 + random.uniform(-0.2, 0.2) * np.clip(since / length, 0, 1)
    return -(6 + 4 * style) * sag * _gate(since, length, random.uniform(5e-4, 2e-3))


def _noisy_spell(random: Random, since: Floats, length: float, style: float) -> Floats:
    return (2.2 + style) * _gate(since, length, 1e-3) * random.standard_normal(len(since))


def _slow_oscillation(random: Random, since: Floats, length: float, style: float) -> Floats:
    frequency = (120 + 130 * style) * random.uniform(0.8, 1.25)
    turns = frequency * since + random.random()
    return 4 * _gate(since, length, 3e-3) * np.sin(2 * np.pi * turns)


def _spike_train(random: Random, since: Floats, length: float, style: float) -> Floats:
    period = (8e-4 + 7e-4 * style) * random.uniform(0.8, 1.25)
    return 9 * _gate(since, length, 2e-4) * np.exp(-5 * (since / period % 1))


def _step(random: Random, since: Floats, length: float, style: float) -> Floats:
    risen = np.clip(since / random.uniform(1e-4, 5e-4) + 0.5, 0, 1)
    return (7 + 4 * style) * risen * np.exp(-np.maximum(since, 0) / random.uniform(0.02, 0.04))


def _ringing(random: Random, since: Floats, length: float, style: float) -> Floats:
    after = np.maximum(since, 0)
    frequency = (1500 + 1500 * style) * random.uniform(0.85, 1.15)
    return 12 * np.sin(2 * np.pi * frequency * after) * np.exp(-after / random.uniform(6e-4, 1e-3))


def _doublet(random: Random, since: Floats, length: float, style: float) -> Floats:
    scaled = since / ((3e-4 + 3e-4 * style) * random.uniform(0.8, 1.25))
    return 14 * scaled * np.exp(-(scaled**2) / 2)


KINDS = {
    "chirp": Kind(_chirp, (0.004, 0.012), (2, 7), 100e3),
    "dip": Kind(_dip, (0.008, 0.035), (1, 4), 5e3),
    "noisy_spell": Kind(_noisy_spell, (0.02, 0.07), (1, 3), 20e3),
    "slow_oscillation": Kind(_slow_oscillation, (0.04, 0.09), (1, 2), 5e3),
    "spike_train": Kind(_spike_train, (0.012, 0.04), (1, 3), 20e3),
    "step": Kind(_step, (0, 0), (2, 5), 5e3),
    "ringing": Kind(_ringing, (0, 0), (2, 7), 20e3),
    "doublet": Kind(_doublet, (0, 0), (2, 7), 10e3),
}
ABSENT_CHANCE = 0.12  # that a shot has none of a kind


class Campaign:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        random = np.random.default_rng(seed)
        self.rates = {f"ch{at + 1:02d}": float(r) for at, r in enumerate(random.permutation(RATES))}
        self._gains = {
            name: random.choice([-1, 1]) * 10 ** random.uniform(-3, 3) for name in self.rates
        }
        self._styles = {kind: random.random() for kind in KINDS}
        self.signals_of: dict[str, list[str]] = {}  # for each kind, the clearest first
        for name, kind in KINDS.items():
            able = [signal for signal, rate in self.rates.items() if rate >= kind.slowest_rate]
            chosen = random.choice(able, random.integers(1, 3), replace=False)
            self.signals_of[name] = chosen.tolist()

    def right_signal(self, kind: str) -> str:
        return self.signals_of[kind][0]

    def shot(self, index: int) -> UnseenShot:
        random = np.random.default_rng([self.seed, index])
        duration = random.uniform(0.5, 0.7)
        truth = self._schedule(random, duration)
        signals = {}
        for name, rate in self.rates.items():
            times = np.arange(int(duration * rate)) / rate
            values = _background(random, times, duration)
            for event in truth:
                if name in self.signals_of[event.event]:
                    self._add(random, event, name, times, values)
            _spoil(random, times, values)
            gain = self._gains[name] * random.uniform(0.7, 1.4)
            signals[name] = Signal((gain * values).astype(np.float32), 0.0, rate)
        return UnseenShot(Shot(f"unseen-{index:04d}", signals, {}, simulated=True), truth)

    def _schedule(self, random: Random, duration: float) -> list[Interval]:
        """Events overlap freely, unless they share a signal."""
        events: list[Interval] = []
        for name, kind in sorted(KINDS.items(), key=lambda item: -item[1].length[1]):
            if random.random() < ABSENT_CHANCE:
                continue
            own = set(self.signals_of[name])
            for _ in range(random.integers(*kind.count, endpoint=True)):
                length = random.uniform(*kind.length)
                rivals = [each for each in events if own & set(self.signals_of[each.event])]
                for start in random.uniform(0.06, duration - 0.06 - length, 20).tolist():
                    if all(
                        start > each.end + CLEARANCE or start + length < each.start - CLEARANCE
                        for each in rivals
                    ):
                        events.append(Interval(start, start + length, name))
                        break
        return sorted(events, key=lambda event: event.start)

    def _add(
        self, random: Random, event: Interval, signal: str, times: Floats, values: Floats
    ) -> None:
        near = slice(*np.searchsorted(times, (event.start - 0.005, event.end + AFTERMATH)))
        size = random.uniform(0.65, 1.5) * (1 if signal == self.right_signal(event.event) else 0.5)
        values[near] += size * KINDS[event.event].waveform(
            random, times[near] - event.start, event.end - event.start, self._styles[event.event]
        )


def _background(random: Random, times: Floats, duration: float) -> Floats:
    """Noise of unit size on a level that rises, wanders and falls with the pulse."""
    pulse = _gate(times - 0.025, duration - 0.05, 0.04)
    knots = np.arange(0, duration + 0.1, 0.05)
    level = random.uniform(10, 40) + np.interp(times, knots, random.normal(0, 2, len(knots)))
    memory = np.exp(-times[1] / 1e-3)
    slow = lfilter([np.sqrt(1 - memory**2)], [1, -memory], random.standard_normal(len(times)))
    noise = random.standard_normal(len(times)) + random.uniform(0.1, 0.4) * slow
    return pulse * level + random.uniform(0.8, 1.25) * noise


def _spoil(random: Random, times: Floats, values: Floats) -> None:
    """Faults and unlabelled events, none of which is in the truth."""
    rate, duration = 1 / times[1], times[-1]
    if random.random() < 0.3:  # pickup that comes and goes
        gate = _gate(times - random.uniform(0, duration), random.uniform(0.05, 0.4), 0.02)
        turns = random.uniform(0.1, 0.4) * rate * times
        values += random.uniform(0.5, 2) * gate * np.sin(2 * np.pi * turns)
    if random.random() < 0.25:  # mains hum
        values += random.uniform(0.3, 1) * np.sin(2 * np.pi * (50 * times + random.random()))
    if random.random() < 0.3:  # a smooth bump
        middle, width = random.uniform(0, duration), random.uniform(0.008, 0.02)
        values += random.uniform(4, 10) * np.exp(-(((times - middle) / width) ** 2))
    if random.random() < 0.35:
        spikes = random.integers(len(values), size=random.integers(1, 8))
        values[spikes] += random.uniform(-30, 30, len(spikes))
    if random.random() < 0.15:  # a coarse digitiser
        values[:] = np.round(values)
    if random.random() < 0.1:  # the record stops early
        values[times > duration - random.uniform(0.01, 0.04)] = np.nan
