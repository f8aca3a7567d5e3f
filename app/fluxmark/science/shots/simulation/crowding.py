"""What else happens in a crowded shot: ELMs, further modes, and the look-alikes of each event."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.curves import relax, wander
from fluxmark.science.shots.simulation.plasma import Plasma
from fluxmark.science.shots.simulation.scenario import Scenario
from fluxmark.science.shots.simulation.scene import Scene
from fluxmark.science.shots.simulation.waveforms import Waveforms, oscillation
from fluxmark.science.shots.timeline import span_mask


def crowd(
    random: np.random.Generator,
    conditions: Conditions,
    scenario: Scenario,
    plasma: Plasma,
    waveforms: Waveforms,
    times: Floats,
) -> Scene:
    current = np.interp(times, plasma.times, plasma.current)
    present = np.clip(current, 0, 1) ** random.uniform(0.4, 1)
    dalpha, density = (
        (present * np.exp(draw(random, sizes) * wander(random, times, 0.06 * conditions.pace)))
        for sizes in ((0.02, 0.3), (0.01, 0.1))
    )
    scene = Scene(
        random,
        conditions,
        scenario,
        times,
        waveforms.crash_times,
        waveforms.sxr.copy(),
        waveforms.mirnov.copy(),
        dalpha.astype(np.float32),
        density.astype(np.float32),
        scenario.truth,
    )
    for chance, add in HAPPENINGS:
        if random.random() < chance:
            add(scene)
    turbulence = scene.draw(0.003, 0.08) * wander(random, times, scene.draw(5e-5, 1e-3))
    scene.dalpha *= 1 + turbulence
    scene.dalpha += scene.draw(0.005, 0.12) * scene.noise()
    scene.density += scene.draw(0.0005, 0.03) * scene.noise()
    scene.density += scene.draw(0.001, 0.015) * wander(random, times, scene.draw(5e-4, 5e-3))
    return scene


def _elms(scene: Scene) -> None:
    random = scene.random
    small = random.random() < 0.3  # frequent, and rising nearly as slowly as they decay
    period = scene.draw(0.0016, 0.008 if small else 0.06) * scene.conditions.pace**0.7
    times = scene.series(period, scene.draw(0.04, 0.4), 0.3)
    if random.random() < 0.5 and len(times):  # crashes trigger some
        crashes = scene.crash_times[span_mask([(times[0], times[-1])], scene.crash_times)]
        crashes = crashes[random.random(len(crashes)) < random.uniform(0.15, 1.1)]
        triggered = crashes + scene.draw(3e-5, 2e-3) * random.uniform(0.6, 1.4, len(crashes))
        clear = np.abs(times[:, None] - triggered).min(axis=1, initial=1) > period / 2
        times = np.sort(np.append(times[clear & (random.random() < 0.75)], triggered))
    times = times[(np.diff(times, prepend=-1) > 0.0012) & (times < scene.scenario.end - 0.001)]
    if not len(times):
        return
    sizes = np.exp(scene.draw(0.05, 0.4) * random.standard_normal(len(times)))
    decay = min(scene.draw(1.5e-4, 4e-3) * scene.conditions.inertia**0.5, period / 4)
    rise = min(scene.draw(2e-5, 5e-4), 1.2 * decay)
    if small:
        rise, decay = scene.draw(1.2e-4, 5e-4), scene.draw(1.5e-4, 4e-4)
    if random.random() < 0.6:  # Dα drops in H-mode
        h_mode = span_mask([(times[0] - period, times[-1] + period)], scene.times)
        scene.dalpha *= 1 - random.uniform(0.2, 0.8) * h_mode
        lag = scene.draw(0.004, 0.03) * scene.conditions.inertia
        changes = [(times[0] - period, 1.0, lag), (times[-1] + period, 0.0, lag)]
        confined = random.uniform(0, 0.6) * relax(scene.times, 0.0, changes, gently=True)
        scene.sxr *= 1 + confined
        scene.density *= 1 + random.random() * confined
    bursts = scene.pulses(times, sizes, rise, decay)
    if small:  # the light is restless between them
        between = span_mask([(times[0], times[-1])], scene.times)
        bursts += (
            scene.draw(0.03, 0.14) * between * wander(random, scene.times, scene.draw(2e-4, 2e-3))
        )
    filaments = 1 + scene.draw(0.01, 0.2) * wander(random, scene.times, 1e-4)
    height = scene.draw(0.22, 1.5) if small else scene.draw(0.6, 20)
    scene.dalpha += height * bursts * filaments
    if random.random() < 0.4:  # lone filaments, before the ELMs and between them
        blips = scene.series(scene.draw(0.003, 0.08), 1.0, 0.3)
        blip_sizes = height * scene.draw(0.02, 0.2) * random.uniform(0.3, 1.2, len(blips))
        scene.dalpha += scene.pulses(blips, blip_sizes, 1e-4, scene.draw(5e-5, 3e-4))
    scene.mirnov += (
        scene.draw(0.03, 1.5) * scene.noise() * scene.pulses(times, sizes, rise, decay / 2)
    )
    fall, recovery = scene.draw(5e-5, 1e-3), period * scene.draw(0.15, 1.5)
    losses = scene.pulses(times, sizes, min(fall, period / 5), recovery)
    scene.sxr *= np.exp(-scene.draw(0.005, 0.2) * losses)
    scene.density *= np.exp(-scene.draw(0.002, 0.06) * losses)
    if random.random() < 0.2:  # the burst itself reaches the diodes
        scene.sxr *= 1 + scene.draw(0.02, 0.15) * scene.pulses(times, sizes, rise, 1e-4)
    scene.elm_times = times + rise / 2


def _pellets(scene: Scene) -> None:
    period = scene.draw(0.012, 0.12) * scene.conditions.pace**0.7
    times = scene.series(period, scene.draw(0.001, 0.1), 0.1)
    sizes = scene.random.uniform(0.8, 1.2, len(times))
    fall, recovery = scene.draw(2e-4, 2.5e-3), period * scene.draw(0.15, 0.8)
    scene.sxr *= np.exp(-scene.draw(0.06, 0.6) * scene.pulses(times, sizes, fall, recovery))
    fuel = scene.pulses(times, sizes, scene.draw(1e-4, 2e-3), recovery * scene.draw(1, 2))
    scene.density *= 1 + scene.draw(0.06, 0.5) * fuel
    if scene.random.random() < 0.6:  # the pellet shines as it ablates
        scene.dalpha += scene.draw(0.3, 8) * scene.pulses(
            times, sizes, fall / 2, scene.draw(2e-4, 2e-3)
        )


def _beam_notches(scene: Scene) -> None:
    period = scene.draw(0.01, 0.1) * scene.conditions.pace**0.7
    times = scene.series(period, scene.draw(1e-4, 0.02), 0.3)
    off = max(period * scene.draw(0.03, 0.4), 0.001)
    loss = scene.pulses(times, 1.0, off, period * scene.draw(0.1, 1.0))
    scene.sxr *= np.exp(-scene.draw(0.03, 0.35) * loss)
    if scene.random.random() < 0.3:
        scene.dalpha *= 1 - 0.15 * span_mask(zip(times, times + off, strict=True), scene.times)


def _switching(scene: Scene) -> None:
    """Steps between flat levels: of modulated heating, or of an amplifier that changes its gain."""
    times = scene.series(scene.draw(0.002, 0.06) * scene.conditions.pace**0.7, 0.01, 0.2)
    counts = np.searchsorted(times, scene.times)
    steps = counts % 2 if scene.random.random() < 0.7 else np.minimum(counts, 12) / 4
    lag = round(scene.draw(1e-6, 1e-3) * scene.rate) + 1
    scene.sxr *= 1 - scene.draw(0.03, 0.2) * uniform_filter1d(steps.astype(np.float32), lag)


def _heat_pulses(scene: Scene) -> None:
    """Each crash sends a slow swell of Dα, and may shake the probe."""
    period = scene.scenario.sawtooth_period
    rise = min(scene.draw(7e-4, 4e-3), period / 3)
    scene.dalpha += scene.draw(0.02, 0.25) * scene.pulses(scene.crash_times, 1.0, rise, 1.5 * rise)
    jolts = scene.pulses(scene.crash_times, 1.0, 2e-5, min(scene.draw(5e-5, 3e-4), period / 15))
    scene.mirnov += scene.draw(0.01, 0.4) * jolts * scene.noise()
    core = scene.pulses(scene.crash_times, 1.0, 1e-4, period / 2)
    scene.density *= 1 - scene.draw(0.001, 0.02) * core


def _flashes(scene: Scene) -> None:
    """Dα at breakdown, at gas puffs, and in a disruption."""
    for time in (0.0, scene.scenario.end)[: 1 + scene.scenario.disrupts]:
        flash = scene.pulses(np.array([time]), 1.0, scene.draw(1e-4, 2e-3), scene.draw(1e-3, 8e-3))
        scene.dalpha += scene.draw(0.5, 10) * flash
    if scene.scenario.disrupts:
        burst = scene.pulses(np.array([scene.scenario.end]), 1.0, 1e-4, scene.draw(3e-4, 3e-3))
        scene.mirnov += scene.draw(0.1, 3) * burst * scene.noise()
    if scene.random.random() < 0.3:  # dust, or an arc
        sparks = scene.random.uniform(0, scene.scenario.end, scene.random.integers(1, 15))
        sizes = scene.draw(0.3, 10) * scene.random.uniform(0.1, 1, len(sparks))
        scene.dalpha += scene.pulses(sparks, sizes, scene.draw(2e-5, 8e-5), scene.draw(1e-5, 7e-5))
    if scene.random.random() < 0.4:
        rise = scene.draw(0.003, 0.02)
        puffs = scene.series(0.15 * scene.conditions.pace, 0.5, 0.1)
        scene.dalpha += scene.draw(0.2, 2) * scene.pulses(puffs, 1.0, rise, 2 * rise)


def _minor_disruption(scene: Scene) -> None:
    """One deep crash that the plasma outlives, after which Dα stays high for a while."""
    time, fall = np.array([scene.window(0.05)[1] - 0.003]), scene.draw(1e-4, 1e-3)
    if scene.scenario.disrupts:  # it often heralds the end
        time[0] = scene.scenario.end - scene.draw(0.003, 0.03)
    scene.sxr *= 1 - scene.draw(0.2, 0.6) * scene.pulses(time, 1.0, fall, scene.draw(0.008, 0.04))
    flash = scene.pulses(time, 1.0, fall / 2, 8e-4)
    afterglow = scene.pulses(time, scene.draw(0.1, 0.6), fall, scene.draw(0.008, 0.03))
    scene.dalpha += scene.draw(0.5, 25) * (flash + afterglow)
    scene.mirnov += scene.draw(0.1, 2) * flash * scene.noise()


def _second_mode(scene: Scene) -> None:
    start, end = scene.window(0.1)
    growth = min(scene.draw(3e-4, 0.01), (end - start) / 3)
    size = np.interp(scene.times, [start, start + growth, end - growth, end], [0, 1, 1, 0])
    drift = scene.draw(0.005, 0.06) * wander(
        scene.random, scene.times, 0.04 * min(scene.conditions.pace, 1)
    )
    drift += 0.15 * scene.random.normal() * np.interp(scene.times, [start, end], [-1, 1])
    usual = scene.draw(min(4e3, scene.rate / 6), min(45e3, 0.38 * scene.rate))
    scene.add_wave(scene.draw(0.1, 2) * size, usual * np.exp(drift), scene.draw(0.001, 0.05))
    scene.add_mode_to_truth(start, end, usual * np.exp(drift))


def _aliased_spin_up(scene: Scene) -> None:
    """A mode speeds up to the sampling rate, and so seems to stop, at its full size."""
    start, end = scene.window(0.4)
    if scene.rate > 50e3:
        return
    reached = start + (end - start) * scene.random.uniform(0.4, 0.8)
    knots = [start, reached - min(scene.draw(0.005, 0.04), (reached - start) / 2), reached]
    shares = np.interp(scene.times, knots, [*np.sort(scene.random.uniform(0.6, 0.85, 2)), 1])
    size = scene.draw(0.3, 2) * span_mask([(start, end)], scene.times)
    scene.add_wave(size, shares * scene.rate, scene.draw(0.005, 0.05))
    drain = scene.pulses(np.array([reached]), scene.random.uniform(0, 0.3), 0.015, 1.0)
    scene.sxr *= 1 - drain
    scene.add_mode_to_truth(start, reached, shares * scene.rate)


def _fishbones(scene: Scene) -> None:
    """Bursts that chirp downwards."""
    length = scene.draw(0.001, 0.008) * max(scene.conditions.pace, 1) ** 0.3
    times = scene.series(length * scene.draw(1.3, 10), 0.2, 0.2)
    if not len(times):
        return
    latest = times[np.maximum(np.searchsorted(times, scene.times) - 1, 0)]
    age = np.clip((scene.times - latest) / length, 0, 1)
    top = scene.draw(min(8e3, scene.rate / 5), min(40e3, 0.45 * scene.rate))
    frequency = top * (1 - scene.random.uniform(0.2, 0.6) * age ** scene.draw(0.5, 1.2))
    size = scene.draw(0.1, 1.5) * np.sin(np.pi * age ** scene.draw(0.5, 1)) ** 2
    scene.add_wave(size, frequency, scene.draw(0.001, 0.03))


def _turbulence(scene: Scene) -> None:
    """A broad band of noise on the probe, and slow swings of the field."""
    centre = scene.draw(0.03, 0.4) * scene.rate
    coherence = 1 / max(centre * scene.draw(0.3, 1), 4e3)
    band = sum(
        wander(scene.random, scene.times, coherence) * oscillation(scene.times * centre + shift)
        for shift in (0, 0.25)
    )
    scene.mirnov += scene.draw(0.02, 0.15) * band * span_mask([scene.window(0.2)], scene.times)
    for scale in (5e-4, 2e-3, 8e-3):
        scene.mirnov += scene.draw(0.002, 0.05) * wander(scene.random, scene.times, scale)


HAPPENINGS = (
    (0.5, _elms),
    (0.18, _pellets),
    (0.22, _beam_notches),
    (0.08, _switching),
    (0.4, _heat_pulses),
    (0.7, _flashes),
    (0.22, _minor_disruption),
    (0.3, _second_mode),
    (0.12, _aliased_spin_up),
    (0.2, _fishbones),
    (0.25, _turbulence),
)
