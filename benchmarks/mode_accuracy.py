"""Mode numbers and events from arrays, on the second simulator; and the time for 36 probes.

python -m benchmarks.mode_accuracy [FIRST_SEED] [SHOTS]
"""

import sys
import time
from dataclasses import replace

import numpy as np

from benchmarks.independent_shots import EventScore, ModeScore, score_events, score_modes, simulate
from fluxmark.science.results import Results
from fluxmark.science.shots.arrays.modes import Mode, find_modes
from fluxmark.science.shots.arrays.simulation import Wave, record_probes
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.simulation.campaign import simulate_shot
from fluxmark.science.shots.timeline import Timeline

LARGE_ARRAY = (*((phi * 22.5, 0) for phi in range(12)), *((45, theta * 15) for theta in range(24)))


def analyse(shot: Shot) -> tuple[Timeline, list[Mode]]:
    results = Results.of(shot)
    events = predict(BUILT_IN, results, {})
    return events, find_modes(results, events)


def large_shot() -> Shot:
    """36 probes at 500 kHz for 0.6 s, beside a simulated shot's other signals."""
    random = np.random.default_rng(0)
    simulated = simulate_shot(0, 0)
    shot, plasma = simulated.shot, simulated.plasma
    waves = [
        Wave(2, 1, plasma.times, plasma.mode_size, plasma.mode_phase, 0.2),
        Wave(3, 2, plasma.times, 0.3 * plasma.heat, 11e3 * plasma.times * (1 + plasma.times / 9)),
    ]
    times = plasma.times[0] + np.arange(300_000) / 500e3
    probes = record_probes(random, waves, times, 0.05, LARGE_ARRAY)
    signals = {name: signal for name, signal in shot.signals.items() if name != "mirnov"}
    return replace(
        shot,
        signals=signals | {channel.signal: signal for channel, signal in probes},
        roles={**shot.roles, "mirnov": tuple(channel for channel, _ in probes)},
    )


def main(first_seed: int = 1000, shots: int = 300) -> None:
    numbers, events = ModeScore(), {False: EventScore(), True: EventScore()}
    for seed in range(first_seed, first_seed + shots):
        for arrays in events:
            shot, truth = simulate(seed, arrays=arrays)
            found, modes = analyse(shot)
            events[arrays] += score_events(truth, found.intervals, found.cannot_tell)
        numbers += score_modes(truth, modes)
    print(f"Mode numbers: {numbers}", f"One probe: {events[False]}", sep="\n")
    print(f"Arrays: {events[True]}")

    shot, times = large_shot(), []
    for _ in range(5):
        start = time.process_time()
        analyse(shot)
        times.append(time.process_time() - start)
    print(f"Events and modes of 36 probes at 500 kHz for 0.6 s: {np.median(times):.2f} s of CPU")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
