"""The ranges from which simulated shots are drawn. A pair is a lowest and a highest value."""

from dataclasses import dataclass, replace

import numpy as np

Range = tuple[float, float]


@dataclass(frozen=True)
class Conditions:
    """The defaults are J-TEXT's, with the class centres and shares of time of the paper."""

    crowded: bool = False  # with ELMs, second modes, look-alikes and worse faults, all at random
    pace: float = 1.0  # how many times as long as on J-TEXT the ramps and phases last
    inertia: float = 1.0  # how many times as long its modes and levels take to change

    # Plasma
    free_sequence: bool = False  # any order, with quiet and coexisting events; else the paper's
    flat_top_length: Range = (0.42, 0.48)  # s
    disruption_chance: float = 0.06
    sxr_level: Range = (0.38, 0.75)  # while sawtoothing
    heating_chance: float = 0.3  # of a pulse of heating that lifts the soft X-ray level
    heating_gain: Range = (1.2, 2.0)
    sxr_wander: Range = (0.005, 0.03)  # slow, as a share of the level
    evolving_chance: float = 0.0  # of a level that changes severalfold as the density evolves
    sxr_kept_rotating: Range = (0.5, 0.72)  # share of the level left beside a rotating mode
    sxr_kept_locked: Range = (0.5, 0.72)  # share of that again after locking
    response_time: Range = (0.003, 0.012)  # s, of the soft X-ray level
    braking_time: Range = (0.004, 0.018)  # s, of the edge rotation
    rotation_scatter: float = 2.5  # km/s between shots
    sawtooth_period: Range = (0.0014, 0.008)  # s
    sawtooth_drop: Range = (0.07, 0.25)
    crash_duration: Range = (2e-5, 1.5e-4)  # s
    inverted_chance: float = 0.0  # of a chord outside the inversion radius
    precursor_size: Range = (0.03, 0.2)  # Mirnov units
    mode_frequency: Range = (2500, 6000)  # Hz
    mode_wander: Range = (0.01, 0.06)  # share of the frequency
    mode_size: Range = (1.05, 1.75)  # Mirnov units
    mode_in_sxr: Range = (0.02, 0.08)  # share of the level
    mode_turbulence: Range = (0.005, 0.03)  # broadband noise that comes with it, over its size
    harmonic_size: Range = (0.05, 0.3)
    growth_time: Range = (0.002, 0.012)  # s, also of the decay
    slowing_time: Range = (0.001, 0.015)  # s, also of spinning up

    # Instruments
    rates: tuple[float, ...] = (500e3,)  # Hz, of soft X-ray and Mirnov
    rotation_frames: tuple[float, ...] = (0.02, 0.02, 0.025, 0.04, 0.05)  # s
    sxr_noise: Range = (0.008, 0.025)  # share of the level, in one sample at 500 kHz
    mirnov_noise: Range = (0.035, 0.06)
    coloured_noise: Range = (0.02, 0.12)  # share of the white noise
    gain: Range = (1.0, 1.0)
    offset: float = 0.02  # the largest baseline, as a share of the soft X-ray level
    fault_chance: float = 0.08  # of each fault
    reversed_chance: float = 0.0  # of the other sign of current and rotation
    missing_chance: float = 0.0  # of each optional signal; a third of it for each fast one
    slow_chance: float = 0.0  # of a fast signal that was saved at only 1 to 5 kHz
    locked_signal_chance: float = 0.0
    cropped_chance: float = 0.0  # of a record that holds only the flat-top


JTEXT = Conditions()

# Any order of events, on machines of about J-TEXT's size.
WIDE = Conditions(
    free_sequence=True,
    flat_top_length=(0.25, 0.5),
    disruption_chance=0.15,
    sxr_level=(0.3, 1.0),
    heating_chance=0.3,
    heating_gain=(1.1, 1.6),
    sxr_wander=(0.003, 0.06),
    evolving_chance=0.2,
    sxr_kept_rotating=(0.5, 1.0),
    sxr_kept_locked=(0.22, 0.95),
    response_time=(0.0005, 0.012),
    braking_time=(0.001, 0.02),
    rotation_scatter=4.0,
    sawtooth_period=(0.0013, 0.022),
    sawtooth_drop=(0.06, 0.3),
    crash_duration=(2e-6, 4e-4),
    inverted_chance=0.1,
    precursor_size=(0.01, 0.5),
    mode_frequency=(2000, 18000),
    mode_wander=(0.0005, 0.12),
    mode_size=(0.4, 2.2),
    mode_in_sxr=(0.01, 0.12),
    mode_turbulence=(0.003, 0.5),
    harmonic_size=(0.02, 0.6),
    growth_time=(0.0003, 0.012),
    rates=(50e3, 100e3, 250e3, 500e3),
    rotation_frames=(0.01, 0.02, 0.02, 0.05, 0.1),
    sxr_noise=(0.004, 0.04),
    mirnov_noise=(0.01, 0.09),
    coloured_noise=(0.01, 0.25),
    gain=(0.1, 10.0),
    offset=0.15,
    fault_chance=0.2,
    reversed_chance=0.5,
    missing_chance=0.35,
    slow_chance=0.04,
    locked_signal_chance=0.2,
    cropped_chance=0.25,
)

# Most of what the shipped models are trained on. `on_some_machine` narrows it for each shot.
CROWDED = replace(
    WIDE,
    crowded=True,
    rotation_frames=(0.002, 0.005, 0.01, 0.02, 0.05, 0.1),
    disruption_chance=0.25,
    heating_chance=0.4,
    heating_gain=(1.1, 2.5),
    sxr_kept_rotating=(0.65, 1.0),
    sxr_kept_locked=(0.08, 1.0),
    response_time=(0.001, 0.025),
    sawtooth_period=(0.0013, 0.035),
    sawtooth_drop=(0.02, 0.4),
    crash_duration=(1e-5, 6e-4),
    mode_size=(0.06, 2.5),
    mode_in_sxr=(0.003, 0.12),
    mode_turbulence=(0.003, 0.8),
    mode_wander=(0.005, 0.15),
    slowing_time=(0.001, 0.04),
    sxr_noise=(0.0006, 0.03),
    mirnov_noise=(0.008, 0.07),
    missing_chance=0.3,
    slow_chance=0.03,
    locked_signal_chance=0.3,
    cropped_chance=0.1,
)
RATES = (10e3, 20e3, 20e3, 50e3, 50e3, 50e3, 100e3, 100e3, 100e3, 200e3, 250e3)  # Hz
PACES = ((0.07, 0.6), (0.7, 1.5), (1.5, 50))  # small machines, J-TEXT's like, and large ones
MOST_SAMPLES = 130_000

# Kept out of training, for scoring: other gains and rates, and a reach past WIDE's ranges.
UNSEEN = replace(
    WIDE,
    flat_top_length=(0.5, 0.7),
    sawtooth_period=(0.0012, 0.026),
    mode_frequency=(1800, 21000),
    rates=(80e3, 200e3, 400e3, 1e6),
    gain=(20.0, 5000.0),
    missing_chance=0.0,
    slow_chance=0.0,
    locked_signal_chance=0.0,
)


def on_some_machine(random: np.random.Generator, conditions: Conditions) -> Conditions:
    """The conditions of one machine: its size, its sampling rate and the modes that this shows."""
    pace = draw(random, PACES[random.choice(3, p=(0.2, 0.62, 0.18))])
    rate = max(min(float(random.choice(RATES)), MOST_SAMPLES / (0.7 * pace)), 1e4)
    rate = max(rate, 1e5) if pace < 0.6 else rate
    bands = ((300, 1500), (1500, min(20e3, 0.35 * rate)), (0.1 * rate, 0.42 * rate))
    shortest, longest = conditions.sawtooth_period
    band = bands[random.choice(3, p=(0.14, 0.74, 0.12) if pace > 0.6 else (0, 0.9, 0.1))]
    return replace(
        conditions,
        pace=pace,
        inertia=min(pace, 10) ** random.uniform(0, 1),
        slow_chance=conditions.slow_chance * (5 if pace > 4 else 1),
        rates=(rate,),
        flat_top_length=(0.25 * pace, 0.5 * pace),
        sawtooth_period=(max(shortest * max(pace, 0.8), 25 / rate), max(longest * pace, 0.003)),
        mode_frequency=band,
        rotation_frames=tuple(frame * min(pace, 1) for frame in conditions.rotation_frames),
    )


def draw(random: np.random.Generator, limits: Range) -> float:
    """Evenly on a logarithmic scale, as most ranges span a decade."""
    return float(np.exp(random.uniform(*np.log(limits))))
