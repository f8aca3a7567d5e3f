"""The fast signals of a simulated shot: soft X-ray and Mirnov."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.curves import wander
from fluxmark.science.shots.simulation.plasma import Plasma
from fluxmark.science.shots.simulation.scenario import Scenario
from fluxmark.science.shots.timeline import span_mask

RISE = np.array([0.08, 0.17, 0.28, 0.42, 0.6, 0.61, 0.8])  # the phases at which a tooth is drawn
NOISE_RATE = 500e3  # Hz, at which Conditions states the noise


@dataclass(frozen=True)
class Waveforms:
    sxr: Floats
    mirnov: Floats
    crash_times: Floats


def oscillation(turns: Floats) -> Floats:
    # Whole turns go first, so that the quick single-precision sine stays accurate.
    return np.sin((turns - np.floor(turns)).astype(np.float32) * np.float32(2 * np.pi))


def record(
    random: np.random.Generator,
    conditions: Conditions,
    scenario: Scenario,
    plasma: Plasma,
    times: Floats,
) -> Waveforms:
    def fast(slow: Floats) -> Floats:
        return np.interp(times, plasma.times, slow).astype(np.float32)

    teeth, precursor_size, crash_times = _sawteeth(random, conditions, scenario, times)
    precursor = precursor_size * oscillation(times * draw(random, (4e3, 16e3)))
    if conditions.crowded:
        precursor = precursor_size * oscillation(_kink_phase(random, conditions, times))
    phase = np.interp(times, plasma.times, plasma.mode_phase)
    harmonic = draw(random, conditions.harmonic_size)
    mode = oscillation(phase) + harmonic * oscillation(2 * phase + random.random())
    mode += harmonic**2 * oscillation(3 * phase + random.random())
    size = fast(plasma.mode_size)
    if conditions.crowded and random.random() < 0.45:
        mode, size = _restless(random, phase, size, harmonic, times)

    island = draw(random, conditions.mode_in_sxr) / max(float(size.max()), 1e-9)
    ripple = island * size * oscillation(phase + random.random())
    ripple += random.uniform(0, 0.04 + 0.04 * conditions.crowded) * precursor
    sxr = fast(plasma.emission) * (1 + teeth + ripple)
    sxr_noise = draw(random, conditions.sxr_noise) * float(np.median(plasma.emission))
    sxr += sxr_noise * _noise(random, conditions, times)

    mirnov = size * mode / np.float32(np.hypot(1, harmonic))
    mirnov += draw(random, conditions.precursor_size) * precursor
    turbulence = fast(draw(random, conditions.mirnov_noise) * (0.3 + 0.7 * plasma.current))
    turbulence += draw(random, conditions.mode_turbulence) * size
    mirnov += turbulence * _noise(random, conditions, times)
    # Each crash also jolts the probe.
    jolts = np.searchsorted(times, crash_times)[:, None] + np.arange(3)
    mirnov[np.minimum(jolts, len(times) - 1)] += random.uniform(0, 0.15)
    return Waveforms(sxr, mirnov, crash_times)


def _restless(
    random: np.random.Generator, phase: Floats, size: Floats, harmonic: float, times: Floats
) -> tuple[Floats, Floats]:
    """A mode as real ones are: peaked, and with a phase and a size that never hold still."""
    cycle = 1 / max(float(np.diff(phase).max()) / (times[1] - times[0]), 300)
    phase += draw(random, (0.02, 0.25)) * wander(random, times, cycle * draw(random, (3, 20)))
    swell = draw(random, (0.05, 0.6)) * wander(random, times, cycle * draw(random, (2, 30)))
    visible = int(np.clip(cycle / (times[1] - times[0]) / 2, 2, 6))
    mode = sum(harmonic ** (k / 2) * oscillation((k + 1) * phase + 0.25) for k in range(visible))
    return np.asarray(mode), size * np.exp(swell, dtype=np.float32)


def _kink_phase(random: np.random.Generator, conditions: Conditions, times: Floats) -> Floats:
    rate = conditions.rates[0]
    frequency = draw(random, (min(2e3, rate / 8), min(18e3, 0.4 * rate)))
    return np.cumsum(frequency * (1 + 0.03 * wander(random, times, 0.03))) / rate


def _noise(random: np.random.Generator, conditions: Conditions, times: Floats) -> Floats:
    """White noise, and two slower kinds that averaging does not remove."""
    step = float(times[1] - times[0])
    noise = random.standard_normal(len(times), dtype=np.float32) / (step * NOISE_RATE) ** 0.25
    coarse = times[:: max(1, round(2e-5 / step))]
    coloured = 2 * wander(random, coarse, draw(random, (2e-5, 1e-4)))
    coloured += wander(random, coarse, draw(random, (2e-4, 2e-3)))
    coloured *= draw(random, conditions.coloured_noise)
    return noise + np.interp(times, coarse, coloured).astype(np.float32)


def _sawteeth(
    random: np.random.Generator, conditions: Conditions, scenario: Scenario, times: Floats
) -> tuple[Floats, Floats, Floats]:
    """The relative change in emission, the size of the precursor (0 to 1), and the crash times."""
    period = scenario.sawtooth_period
    drop = draw(random, conditions.sawtooth_drop)
    if random.random() < conditions.inverted_chance:
        drop = -drop
    fall = min(draw(random, conditions.crash_duration), period / 6)
    bulge = random.uniform(0, 0.2)  # the rise flattens as the core reheats
    lead, tail = random.uniform(0.1, 0.5) * period, random.uniform(0.02, 0.15) * period
    jitter, drift, unevenness = random.uniform(0.02, 0.12), 0.0, 0.15
    if conditions.crowded:
        jitter, unevenness = draw(random, (0.003, 0.3)), random.uniform(0, 0.35)
        lead, tail = draw(random, (0.08, 0.75)) * period, draw(random, (0.01, 0.2)) * period
        lead = min(lead, draw(random, (0.01, 0.1)))
        drift = random.choice([0, 0.4]) * random.normal() / (scenario.end - scenario.start)
        saturation, partial = draw(random, (0.2, 7)), random.choice([0, 0, 0, 0, 0.25])

    tooth_knots, precursor_knots = [(times[0], 0.0)], [(times[0], 0.0)]
    crash_times = []
    for start, end in scenario.spans("ST"):
        tooth_knots.append((start, 0.0))
        crash = start + period * random.uniform(0.4, 1)
        while crash + fall < end:
            crash_times.append(crash)
            height = drop * random.uniform(1 - unevenness, 1 + unevenness) / 2
            wait = period * np.exp(drift * (crash - (scenario.start + scenario.end) / 2))
            limits = (0.55, 1.5) if conditions.crowded else (0.75, 1.3)
            following = crash + wait * float(np.clip(random.normal(1, jitter), *limits))
            tooth_knots += [(crash - fall / 2, height), (crash + fall / 2, -height)]
            if conditions.crowded:  # the core reheats ever more slowly, and may half crash
                levels = np.expm1(-saturation * RISE) / np.expm1(-saturation)
                levels -= partial * random.random() * (RISE > 0.601) * (1 - RISE) / 0.4
                moments = crash + fall / 2 + RISE * (following - crash - fall)
                knots = zip(moments, levels * (drop / 2 + height) - height, strict=True)
                tooth_knots += [knot for knot in knots if knot[0] < end]
            elif (middle := crash + (following - crash) / 2) < end:
                tooth_knots.append((middle, bulge * drop))
            precursor_knots += [(max(crash - lead, start), 0), (crash, 1), (crash + tail, 0)]
            crash = following
        # The last rise is cut short, and what is left of it fades.
        last_time, last_height = tooth_knots[-1]
        reached = last_height + drop * max(end - last_time, 0) / period * (not conditions.crowded)
        fading = period * random.uniform(0.5, 1.5) if conditions.crowded else 0.0
        gone = end + max(random.uniform(0.001, 0.002), fading)
        tooth_knots += [(max(end, last_time), reached), (gone, 0.0)]
    teeth, precursor = (
        np.interp(times, *np.transpose(sorted(knots))).astype(np.float32)
        for knots in (tooth_knots, precursor_knots)
    )
    if conditions.crowded and random.random() < 0.3:  # each crash tails off
        share = random.choice([1, random.uniform(0.1, 0.4)])
        lag = fall if share == 1 else min(draw(random, (3e-4, 2e-3)), period / 15)
        width = max(1, round(lag / (times[1] - times[0])))
        tail_shape = np.exp(-np.arange(4 * width) / width)
        lagged = np.convolve(teeth, tail_shape / tail_shape.sum())[: len(teeth)]
        teeth = (teeth + share * (lagged - teeth)).astype(np.float32)
    if conditions.crowded and random.random() < 0.12:  # the kink never quite dies
        lasting = span_mask(scenario.spans("ST"), times) * np.float32(random.uniform(0.3, 0.65))
        precursor = lasting + (1 - lasting) * precursor
    return teeth, precursor**2, np.array(crash_times)
