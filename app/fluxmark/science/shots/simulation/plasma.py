"""The slowly varying state of a simulated plasma, from which each instrument takes its signal."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.curves import relax, wander
from fluxmark.science.shots.simulation.pulse import STATE_RATE, any_pulse, jtext_pulse
from fluxmark.science.shots.simulation.scenario import Scenario

# The paper's class centres, in km/s.
ROTATION_FREE, ROTATION_WITH_MODE, ROTATION_LOCKED = -13.6, -4.5, 14.9


@dataclass(frozen=True)
class Plasma:
    times: Floats
    current: Floats  # share of the flat-top's
    polarity: Floats  # of the current: 1, or -1 once it has reversed
    emission: Floats  # soft X-ray level, without sawteeth
    rotation: Floats  # km/s
    rmp: Floats  # kA
    mode_size: Floats  # as the Mirnov probe sees it
    mode_phase: Floats  # turns
    locked_field: Floats  # 0 to 1
    heat: Floats  # 0 without plasma, and 1 on the flat-top


def evolve(random: np.random.Generator, conditions: Conditions, scenario: Scenario) -> Plasma:
    if conditions.crowded:
        times, current, warming, fading = any_pulse(random, conditions.pace, scenario)
    else:
        times, current, warming, fading = jtext_pulse(random, scenario)
    heating, torque = _heating(random, scenario, times)
    size, frequency = _rotating_mode(random, conditions, scenario, times, torque)
    locked_changes = [
        (phase.start, float("LM" in phase.events), draw(random, (3e-4, 3e-3)) * conditions.inertia)
        for phase in scenario.phases
    ]
    return Plasma(
        times=times,
        current=np.abs(current),
        polarity=np.sign(current) + (current == 0),
        emission=_emission(random, conditions, scenario, times) * heating * warming * fading,
        rotation=_rotation(random, conditions, scenario, times, warming * fading) * torque,
        rmp=_rmp(random, conditions, scenario, times),
        mode_size=size,
        mode_phase=np.cumsum(frequency) / STATE_RATE,
        locked_field=relax(times, 0.0, locked_changes) * fading,
        heat=warming * fading,
    )


def _heating(random: np.random.Generator, scenario: Scenario, times: Floats) -> Floats:
    """The shares of the emission and of the rotation that a loss of heating leaves."""
    if (loss := scenario.heating_loss) is None:
        return np.ones((2, len(times)))
    changes = [(loss.start, 1.0, loss.response_time), (loss.end, 0.0, loss.response_time)]
    lost = relax(times, 0.0, changes, gently=random.random() < 0.5)
    return 1 - np.outer(random.uniform((0.2, 0), (0.8, 0.7)), lost)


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
        changes.append(
            (phase.start, level, draw(random, conditions.response_time) * conditions.inertia)
        )
    gently = conditions.crowded and random.random() < 0.4
    emission = relax(times, changes[0][1], changes, gently) * draw(random, conditions.sxr_level)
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
    random: np.random.Generator,
    conditions: Conditions,
    scenario: Scenario,
    times: Floats,
    heat: Floats,
) -> Floats:
    free, dragged, locked = random.normal(
        (ROTATION_FREE, ROTATION_WITH_MODE, ROTATION_LOCKED), conditions.rotation_scatter
    )
    if conditions.free_sequence and random.random() < 0.25:
        locked = random.normal(0, 1)  # on most machines a locked plasma simply stops
    driven = conditions.crowded and random.random() < 0.6  # by beams, and so far faster
    if driven:
        free = draw(random, (15, 200))
        dragged, locked = free * random.uniform((0.5, -0.05), (1, 0.3))
    changes = [
        (
            phase.start,
            locked if "LM" in phase.events else dragged if "RTM" in phase.events else free,
            draw(random, conditions.braking_time),
        )
        for phase in scenario.phases
    ]
    rotation = relax(times, changes[0][1], changes) + wander(random, times, 0.08)
    if driven:
        rotation *= np.exp(draw(random, (0.02, 0.2)) * wander(random, times, 0.1 * conditions.pace))
        rotation *= heat ** random.uniform(0, 0.7)
    return rotation


def _rmp(
    random: np.random.Generator, conditions: Conditions, scenario: Scenario, times: Floats
) -> Floats:
    """Most locks are driven by the coils, and not every pulse of the coils locks a mode."""
    pulses = [
        (start - random.uniform(0.01, 0.09), end - random.uniform(-0.005, 0.025))
        for start, end in scenario.spans("LM")
        if random.random() < 0.85
    ]
    if random.random() < (0.5 if conditions.crowded else 0.25):
        pulses.append(tuple(np.sort(random.uniform(scenario.start, scenario.end, 2))))
    current = np.zeros(len(times))
    for on, off in pulses:
        rise, fall = (times - on) / random.uniform(0.005, 0.04), (off - times) / 0.005 + 1
        current = np.maximum(current, np.clip(np.minimum(rise, fall), 0, 1))
    return current * random.uniform(2, 6)


def _rotating_mode(
    random: np.random.Generator,
    conditions: Conditions,
    scenario: Scenario,
    times: Floats,
    torque: Floats,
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
            longest, distance = (
                (end - start) / 2.5 / conditions.inertia,
                distance / conditions.inertia,
            )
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
        speed *= torque[inside]
        frequency[inside] = usual_frequency * np.exp(drift) * speed
        breathing = np.exp(0.07 * wander(random, own_times, 0.02))
        size[inside] = usual_size * breathing * grown * speed**pickup_power
    return size, frequency
