"""Whole simulated shots. The same seed, index and conditions always give the same shot."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Shot, Signal, single_channels
from fluxmark.science.shots.signals.demodulation import Course
from fluxmark.science.shots.simulation.conditions import JTEXT, Conditions, draw, on_some_machine
from fluxmark.science.shots.simulation.crowding import crowd
from fluxmark.science.shots.simulation.faults import slower, spoil_further, spoil_mirnov, spoil_sxr
from fluxmark.science.shots.simulation.plasma import Plasma, evolve
from fluxmark.science.shots.simulation.pulse import STATE_RATE
from fluxmark.science.shots.simulation.scenario import draw_scenario
from fluxmark.science.shots.simulation.slow_signals import slow_signals
from fluxmark.science.shots.simulation.waveforms import record
from fluxmark.science.shots.timeline import Interval

PAPER_CAMPAIGN = 236  # shots
SLOW_RATES = (1e3, 5e3)  # Hz
TOOTH_SAMPLES = 25  # that a slower soft X-ray signal keeps, at least
AUXILIARY_RATES = {"dalpha": (8e3, 2e5), "density": (1e3, 5e4)}  # Hz
UNITS = {
    "dalpha": "a.u.",
    "sxr": "a.u.",
    "mirnov": "a.u.",
    "rotation": "km/s",
    "ip": "kA",
    "rmp": "kA",
    "density": "10¹⁹ m⁻³",
    "locked_mode": "a.u.",
}


@dataclass(frozen=True)
class SimulatedShot:
    shot: Shot
    truth: list[Interval]  # the events that last
    crash_times: Floats
    plasma: Plasma
    elm_times: Floats = field(default_factory=lambda: np.empty(0))
    disruption: float | None = None
    modes: Sequence[Course] = ()  # the frequency of each one that rotates

    @property
    def point_events(self) -> list[Interval]:
        ending = np.array([] if self.disruption is None else [self.disruption])
        kinds = {"crash": self.crash_times, "ELM": self.elm_times, "disruption": ending}
        return [Interval(float(time), float(time), kind) for kind in kinds for time in kinds[kind]]


def simulate_shot(seed: int, index: int, conditions: Conditions = JTEXT) -> SimulatedShot:
    random = np.random.default_rng([seed, index])
    if conditions.crowded:
        conditions = on_some_machine(random, conditions)
    scenario = draw_scenario(random, conditions)
    plasma = evolve(random, conditions, scenario)
    start, end = float(plasma.times[0]), float(plasma.times[-1])
    if random.random() < conditions.cropped_chance:
        start, end = scenario.start, scenario.end
    rate = float(random.choice(conditions.rates))
    times = start + np.arange(int((end - start) * rate)) / rate
    waveforms = record(random, conditions, scenario, plasma, times)

    signals = slow_signals(random, conditions, plasma, start, end)
    truth, frequency = scenario.truth, np.gradient(plasma.mode_phase) * STATE_RATE
    modes = [
        Course(moments := np.linspace(*span, 200), np.interp(moments, plasma.times, frequency))
        for span in scenario.spans("RTM")
    ]
    elm_times: Floats = np.empty(0)
    sxr, mirnov = waveforms.sxr, waveforms.mirnov
    if conditions.crowded:
        scene = crowd(random, conditions, scenario, plasma, waveforms, times)
        sxr, mirnov, truth, elm_times = scene.sxr, scene.mirnov, scene.truth, scene.elm_times
        modes += scene.modes
        for role, values in (("dalpha", scene.dalpha), ("density", scene.density)):
            stride = max(1, round(rate / draw(random, AUXILIARY_RATES[role])))
            signals.pop(role, None)
            if random.random() >= conditions.missing_chance:
                signals[role] = Signal(values[::stride].copy(), start, rate / stride)
    sxr = spoil_sxr(random, conditions, sxr, times)
    mirnov = spoil_mirnov(random, conditions, mirnov, times)
    chance = conditions.missing_chance / 3
    absent = random.choice(["sxr", "mirnov", ""], p=[chance, chance, 1 - 2 * chance])
    for role, values in (("sxr", sxr), ("mirnov", mirnov)):
        slow = random.random() < conditions.slow_chance
        slow &= not (role == "mirnov" and conditions.pace > 4)
        stride = round(rate / draw(random, SLOW_RATES)) if slow else 1
        if role != absent:
            signals[role] = Signal(np.ascontiguousarray(values[::stride]), start, rate / stride)
    if conditions.crowded:
        if "sxr" in signals and "mirnov" in signals and random.random() < 0.4:
            signals["sxr"] = slower(
                random, signals["sxr"], TOOTH_SAMPLES / scenario.sawtooth_period
            )
        signals = spoil_further(random, signals)
    shot = Shot(
        name=f"sim-{index:04d}",
        signals=signals,
        roles=single_channels({role: role for role in signals}),
        simulated=True,
        units={role: UNITS[role] for role in signals},
    )
    disruption = scenario.end if scenario.disrupts else None
    return SimulatedShot(shot, truth, waveforms.crash_times, plasma, elm_times, disruption, modes)
