"""The slowly varying state of a simulated plasma, from which each instrument takes its signal."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.scenario import Scenario

STATE_RATE = 20e3  # Hz
RECORD_START = -0.02  # s
RAMP_DOWN = 0.05  # s
# The paper's class centres, in km/s.
ROTATION_FREE, ROTATION_WITH_MODE, ROTATION_LOCKED = -13.6, -4.5, 14.9


@dataclass(frozen=True)
class Plasma:
    times: Floats
    current: Floats  # share of the flat-top's
    emission: Floats  # soft X-ray level, without sawteeth
    rotation: Floats  # km/s
    rmp: Floats  # kA
    mode_size: Floats  # as the Mirnov probe sees it
    mode_phase: Floats  # turns
    locked_field: Floats  # 0 to 1
    heat: Floats  # 0 without plasma, and 1 on the flat-top


def wander(random: np.random.Generator, times: Floats, time_scale: float) -> Floats:
    """Noise of about unit size that changes over `time_scale`."""
    knots = np.arange(times[0], times[-1] + 2 * time_scale, time_scale)
    return np.interp(times, knots, 1.2 * random.standard_normal(len(knots)))


def relax(times: Floats, level: float, changes: list[tuple[float, float, float]]) -> Floats:
    """From `level`, approach each (time, target, time constant) exponentially in turn."""
    values = np.full(len(times), level)
    for time, target, time_constant in changes:
        first = np.searchsorted(times, time)
        values[first:] += (level - target) * np.expm1((time - times[first:]) / time_constant)
        level = target
    return values


def evolve(random: np.random.Generator, conditions: Conditions, scenario: Scenario) -> Plasma:
    if conditions.crowded:
        times, current, warming, fading = _any_pulse(random, conditions.pace, scenario)
    else:
        times, current, warming, fading = _jtext_pulse(random, scenario)
    size, frequency = _rotating_mode(random, conditions, scenario, times)
    locked_changes = [
        (phase.start, float("LM" in phase.events), draw(random, (3e-4, 3e-3)))
        for phase in scenario.phases
    ]
    return Plasma(
        times=times,
        current=current,
        emission=_emission(random, conditions, scenario, times) * warming * fading,
        rotation=_rotation(random, conditions, scenario, times),
        rmp=_rmp(random, scenario, times),
        mode_size=size,
        mode_phase=np.cumsum(frequency) / STATE_RATE,
        locked_field=relax(times, 0.0, locked_changes) * fading,
        heat=warming * fading,
    )


def _jtext_pulse(random: np.random.Generator, scenario: Scenario) -> tuple[Floats, ...]:
    """The times, the current, and the shares of the emission left by its rise and by its fall."""
    times = np.arange(RECORD_START, scenario.end + RAMP_DOWN + 0.02, 1 / STATE_RATE)
    start, end = scenario.start, scenario.end
    if scenario.disrupts:
        quench = random.uniform(0.002, 0.007)
        spike = random.uniform(1.02, 1.2)
        ending, ending_current = [end + 3e-4, end + 8e-4, end + quench], [1, spike, 0]
        fading = np.interp(times, [end, end + random.uniform(1e-4, 6e-4)], [1, 0])
    else:
        ending, ending_current = [end, end + RAMP_DOWN], [1, 0]
        fading = np.interp(times, ending, ending_current) ** 2
    current = np.interp(times, [0, start, *ending], [0, 1, *ending_current])
    warming = np.clip(times / start, 0, 1) ** 2
    return times, current, warming, fading


def _any_pulse(random: np.random.Generator, pace: float, scenario: Scenario) -> tuple[Floats, ...]:
    """As `_jtext_pulse`, with any ramps and quenches. Events may reach into the ramps."""
    end, ramp_down = scenario.end, pace * draw(random, (0.035, 0.16))
    times = np.arange(RECORD_START * pace, end + ramp_down + 0.04 * pace, 1 / STATE_RATE)
    rise = np.clip(times / (scenario.start * random.uniform(0.5, 1.4)), 0, 1)
    overhang = random.uniform(0, 0.6) * (random.random() < 0.25)
    if not scenario.disrupts and "LM" in scenario.phases[-1].events:
        overhang = 0.9  # a lock lasts as long as the plasma
    ramp_down = min(ramp_down, 0.5 * end)
    fall = np.clip(1 - overhang + (end - times) / ramp_down, 0, 1)
    current = rise ** random.uniform(0.6, 1.2) * fall ** random.uniform(0.8, 1.3)
    current *= 1 + draw(random, (0.002, 0.04)) * wander(random, times, 0.1 * pace)
    fading = fall ** random.uniform(0.7, 2)
    if scenario.disrupts:
        thermal, quench = draw(random, (1e-4, 1.5e-3)), draw(random, (0.0015, 0.025)) * pace**0.5
        spike = end + random.uniform(0, thermal + 5e-4)
        top = spike + draw(random, (2e-4, 1.5e-3))
        since = np.maximum(times - top, 0) / quench
        decay = np.exp(-2.5 * since) if random.random() < 0.5 else np.maximum(1 - since, 0)
        height = 1 + draw(random, (0.02, 0.4)) * (random.random() < 0.85)
        current = np.where(times < end, current, np.interp(end, times, current))
        current *= np.interp(times, [spike, top], [1, height]) * decay
        left = random.uniform(0, 0.15) * decay
        fading *= left + (1 - left) * np.interp(times, [end, end + thermal], [1, 0])
    return times, current, rise ** random.uniform(1, 3), fading


def _emission(
    random: np.random.Generator, conditions: Conditions, scenario: Scenario, times: Floats
) -> Floats:
    rotating = random.uniform(*conditions.sxr_kept_rotating)
    locked = rotating * random.uniform(*conditions.sxr_kept_locked)
    changes = []
    for phase in scenario.phases:
        level = locked if "LM" in phase.events else rotating if "RTM" in phase.events else 1.0
        if not phase.events:
            level = random.uniform(0.82, 1.1)
            if conditions.crowded and random.random() < 0.2:  # the heating trips
                level = random.uniform(0.3, 0.85)
        changes.append((phase.start, level, draw(random, conditions.response_time)))
    emission = relax(times, changes[0][1], changes) * draw(random, conditions.sxr_level)
    emission = np.maximum(emission, 0.01)  # a quick fall can overtake a slow rise
    if random.random() < conditions.heating_chance:
        on, off = np.sort(random.uniform(scenario.start, scenario.end + 0.1, 2))
        gain, delay = draw(random, conditions.heating_gain), random.uniform(0.008, 0.025)
        if conditions.crowded and random.random() < 0.5:  # on from the start, and then lost
            on, off = 0.0, random.uniform(scenario.start, scenario.end)
        emission *= relax(times, 1.0, [(on, gain, delay), (off, 1.0, delay)])
    if random.random() < conditions.evolving_chance:
        emission *= np.exp(random.uniform(0.2, 0.7) * wander(random, times, 0.15 * conditions.pace))
    return emission * np.exp(
        draw(random, conditions.sxr_wander) * wander(random, times, 0.06 * conditions.pace)
    )


def _rotation(
    random: np.random.Generator, conditions: Conditions, scenario: Scenario, times: Floats
) -> Floats:
    free, dragged, locked = random.normal(
        (ROTATION_FREE, ROTATION_WITH_MODE, ROTATION_LOCKED), conditions.rotation_scatter
    )
    if conditions.free_sequence and random.random() < 0.25:
        locked = random.normal(0, 1)  # on most machines a locked plasma simply stops
    changes = [
        (
            phase.start,
            locked if "LM" in phase.events else dragged if "RTM" in phase.events else free,
            draw(random, conditions.braking_time),
        )
        for phase in scenario.phases
    ]
    return relax(times, changes[0][1], changes) + wander(random, times, 0.08)


def _rmp(random: np.random.Generator, scenario: Scenario, times: Floats) -> Floats:
    """Most locks are driven by the coils, and not every pulse of the coils locks a mode."""
    pulses = [
        (start - random.uniform(0.01, 0.09), end - random.uniform(-0.005, 0.025))
        for start, end in scenario.spans("LM")
        if random.random() < 0.85
    ]
    if random.random() < 0.25:
        pulses.append(tuple(np.sort(random.uniform(scenario.start, scenario.end, 2))))
    current = np.zeros(len(times))
    for on, off in pulses:
        rise, fall = (times - on) / random.uniform(0.005, 0.04), (off - times) / 0.005 + 1
        current = np.maximum(current, np.clip(np.minimum(rise, fall), 0, 1))
    return current * random.uniform(2, 6)


def _rotating_mode(
    random: np.random.Generator, conditions: Conditions, scenario: Scenario, times: Floats
) -> tuple[Floats, Floats]:
    """Size and frequency. A mode grows or spins up, and then decays or slows to a stop."""
    size, frequency = np.zeros((2, len(times)))
    usual_frequency = draw(random, conditions.mode_frequency)
    usual_size = draw(random, conditions.mode_size)
    # A probe measures dB/dt, which falls with the frequency unless the island grows meanwhile.
    pickup_power = random.uniform(0, 1)
    if conditions.crowded:
        pickup_power = min(1.4 * pickup_power**0.7, 1)
    lock_edges = {edge for span in scenario.spans("LM") for edge in span}
    for start, end in scenario.spans("RTM"):
        inside = slice(*np.searchsorted(times, (start, end)))
        own_times = times[inside]
        grown, speed = np.ones((2, len(own_times)))
        for edge, distance in ((start, own_times - start), (end, end - own_times)):
            longest = (end - start) / 2.5
            if edge in lock_edges:
                ramp = distance / min(random.uniform(*conditions.slowing_time), longest)
                speed *= np.minimum(ramp, 1) ** random.uniform(0.4, 1.2 + 0.4 * conditions.crowded)
            else:
                ramp = distance / min(draw(random, conditions.growth_time), longest)
                grown *= np.minimum(ramp, 1) ** random.uniform(0.5, 1.2)
        drift = draw(random, conditions.mode_wander) * wander(
            random, own_times, 0.03 * min(conditions.pace, 1)
        )
        if conditions.crowded:
            drift += random.choice([0, 0.1, 0.3]) * random.normal() * np.linspace(-1, 1, len(drift))
            grown *= np.exp(draw(random, (0.02, 0.4)) * wander(random, own_times, 0.03))
            if end in lock_edges and random.random() < 0.3:  # the island grows until it locks
                grown *= np.linspace(draw(random, (0.15, 0.7)), 1, len(grown))
        frequency[inside] = usual_frequency * np.exp(drift) * speed
        breathing = np.exp(0.07 * wander(random, own_times, 0.02))
        size[inside] = usual_size * breathing * grown * speed**pickup_power
    return size, frequency
