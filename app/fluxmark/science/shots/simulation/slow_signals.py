"""The slow signals of a simulated shot: currents, density, rotation and the locked-mode signal."""

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.simulation.conditions import Conditions, draw
from fluxmark.science.shots.simulation.curves import wander
from fluxmark.science.shots.simulation.plasma import Plasma
from fluxmark.science.shots.simulation.pulse import STATE_RATE

SLOW_STRIDE = 2  # currents and density are recorded at 10 kHz


def slow_signals(
    random: np.random.Generator, conditions: Conditions, plasma: Plasma, start: float, end: float
) -> dict[str, Signal]:
    first, last = np.searchsorted(plasma.times, (start, end))
    recorded = slice(first, last, SLOW_STRIDE)

    def measured(values: Floats, noise: float) -> Signal:
        kept = values[recorded]
        noisy = (kept + noise * random.standard_normal(len(kept))).astype(np.float32)
        return Signal(noisy, float(plasma.times[recorded][0]), STATE_RATE / SLOW_STRIDE)

    sign = -1 if random.random() < conditions.reversed_chance else 1
    density = 3 * np.sqrt(plasma.emission) * random.uniform(0.85, 1.15)
    signals = {
        "ip": measured(sign * random.uniform(115, 200) * plasma.current * plasma.polarity, 0.5),
        "rmp": measured(plasma.rmp, 0.02),
        "density": measured(density, 0.03),
        "rotation": _rotation_frames(random, conditions, plasma, sign),
    }
    signals = {
        role: signal
        for role, signal in signals.items()
        if random.random() >= conditions.missing_chance
    }
    if random.random() < conditions.locked_signal_chance:
        # Saddle loops also see the coils, and their integrators drift.
        stray = random.uniform(0, 0.04) * plasma.rmp + 0.03 * wander(random, plasma.times, 0.2)
        if conditions.crowded:
            stray += _stray_fields(random, plasma)
        field = sign * (plasma.locked_field + stray + random.uniform(0, 0.15))
        signals["locked_mode"] = measured(field, draw(random, (0.01, 0.1)))
    return signals


def _stray_fields(random: np.random.Generator, plasma: Plasma) -> Floats:
    """The plasma's error field, the coils' own field, a rotating mode's leak, and drift."""
    sources = (
        plasma.current,
        plasma.rmp,
        plasma.mode_size * np.abs(np.sin(2 * np.pi * plasma.mode_phase)),
        np.linspace(0, 1, len(plasma.times)),
    )
    sizes = [draw(random, (0.02, 0.4)) * (random.random() < 0.5) for _ in sources]
    return np.array(
        [size * each / (each.max() or 1) for size, each in zip(sizes, sources, strict=True)]
    ).sum(axis=0)


def _rotation_frames(
    random: np.random.Generator, conditions: Conditions, plasma: Plasma, sign: int
) -> Signal:
    """A spectrometer's exposures: each the mean over its frame, stamped at its middle."""
    length = max(round(float(random.choice(conditions.rotation_frames)) * STATE_RATE), 1)
    exposed = plasma.rotation[: len(plasma.rotation) // length * length]
    frames = exposed.reshape(-1, length).mean(axis=1)
    frames = sign * (frames + random.normal(0, 1.0, len(frames)))
    return Signal(
        frames.astype(np.float32), float(plasma.times[length // 2]), float(STATE_RATE / length)
    )
