"""Small shots with events that no shipped detector knows, in signals without a role."""

from functools import cache

import numpy as np

from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.timeline import Interval

RATE, LENGTH = 20_000, 0.4


@cache
def lesson(seed):
    """`whistle` lasts and `puff` is an instant. Each signal also has the other's look-alike."""
    rng, times = np.random.default_rng(seed), np.arange(round(RATE * LENGTH)) / RATE
    coil, gauge, idle = rng.standard_normal((3, len(times)))
    gauge += 40 * np.sin(np.pi * times / LENGTH)
    starts = rng.permutation(0.04 + 0.04 * np.arange(8) + rng.uniform(0, 0.01, 8)).round(4)
    truth = []
    for start in starts[:3].tolist():
        end = round(start + rng.uniform(0.008, 0.016), 4)
        tone = np.sin(2 * np.pi * rng.uniform(4000, 6000) * times)
        coil += rng.uniform(5, 8) * tone * ((start <= times) & (times < end))
        truth.append(Interval(start, end, "whistle"))
    for time in starts[3:6].tolist():
        gauge += rng.uniform(8, 14) * (times >= time) * np.exp(-np.abs(times - time) / 0.02)
        truth.append(Interval(time, time, "puff"))
    coil += 12 * rng.standard_normal(len(times)) * (np.abs(times - starts[6]) < 0.0005)
    gauge += 15 * np.exp(-(((times - starts[7]) / 0.0005) ** 2))
    signals = {"ip": 1 + idle / 100, "coil": coil, "gauge": gauge * 10.0 ** rng.integers(-3, 19)}
    shot = Shot(f"L{seed}", {name: Signal(v, 0.0, RATE) for name, v in signals.items()}, {})
    return shot, sorted(truth, key=lambda event: event.start)


def truth(seed, event):
    return [each for each in lesson(seed)[1] if each.event == event]


def lesson_file(seed, without=()):
    signals = {name: s for name, s in lesson(seed)[0].signals.items() if name not in without}
    table = np.column_stack([signals["ip"].times, *(each.values for each in signals.values())])
    lines = (",".join(f"{value:.6g}" for value in row) for row in table)
    return "\n".join([",".join(["time", *signals]), *lines]).encode()


def labels_file(seeds, event):
    rows = (f"L{seed},{e.start},{e.end},{event}" for seed in seeds for e in truth(seed, event))
    return "\n".join(["shot,start,end,event", *rows]).encode()
