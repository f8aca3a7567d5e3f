"""A second shot simulator, for judging the detectors. No shipped model is trained on it.

It shares no code with Fluxmark's own simulator. A seed gives the same plasma and the same main
signals with or without the arrays.

    shot, truth = simulate(seed, arrays=False)
    print(score_events(truth, intervals, cannot_tell) + score_events(...))
"""

import numpy as np

from benchmarks.independent_shots.machine import draw_machine
from benchmarks.independent_shots.plasma import draw_pulses
from benchmarks.independent_shots.recording import record
from benchmarks.independent_shots.scoring import EventScore, ModeScore, score_events, score_modes
from benchmarks.independent_shots.truth import Truth, truth_of
from fluxmark.science.shots.shot import Shot

__all__ = ["EventScore", "ModeScore", "Truth", "score_events", "score_modes", "simulate"]


def simulate(seed: int, *, arrays: bool = False) -> tuple[Shot, Truth]:
    story, sensors = np.random.default_rng(seed).spawn(2)
    machine = draw_machine(story)
    pulses = draw_pulses(story, machine)
    recording = record(sensors, machine, pulses, arrays=arrays)
    shot = Shot(f"independent-{seed}", recording.signals, recording.roles, simulated=True)
    return shot, truth_of(machine, pulses, recording)
