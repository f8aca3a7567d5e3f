"""A tokamak: its time scales, its digitisers and which diagnostics it has."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from benchmarks.independent_shots.shapes import Span, happens, log_uniform
from fluxmark.science.arrays import Floats


@dataclass(frozen=True)
class Size:
    """Ranges for one class of machine, in seconds and hertz."""

    name: str
    share: float
    duration: Span
    confinement_time: Span
    sawtooth_period: Span
    elm_period: Span
    mode_frequency: Span
    mirnov_rates: tuple[float, ...]
    sxr_rates: tuple[float, ...]


SIZES = (
    Size("small", 0.4, (0.25, 0.6), (0.004, 0.012), (0.002, 0.007), (0.003, 0.007),
         (2500, 10_000), (100e3, 250e3, 500e3), (50e3, 100e3, 250e3)),
    Size("medium", 0.4, (0.5, 1.0), (0.01, 0.03), (0.008, 0.03), (0.005, 0.02),
         (2000, 18_000), (125e3, 200e3, 250e3), (20e3, 50e3, 100e3)),
    Size("large", 0.2, (1.8, 3.5), (0.04, 0.1), (0.04, 0.2), (0.012, 0.06),
         (700, 5000), (40e3, 50e3, 100e3), (5e3, 10e3, 20e3)),
)  # fmt: skip
OPTIONAL_ROLES = {
    "ip": 0.92, "dalpha": 0.8, "density": 0.6, "rotation": 0.4, "locked_mode": 0.4, "rmp": 0.3,
}  # fmt: skip


@dataclass(frozen=True)
class Machine:
    size: Size
    record: Span
    confinement_time: float
    mirnov_rate: float
    sxr_rate: float
    dalpha_rate: float
    slow_rate: float
    roles: frozenset[str]  # those beside sxr and mirnov

    def times(self, rate: float) -> Floats:
        start, end = self.record
        return start + np.arange(round((end - start) * rate)) / rate


def draw_machine(rng: Generator) -> Machine:
    size = SIZES[rng.choice(len(SIZES), p=[size.share for size in SIZES])]
    duration = rng.uniform(*size.duration)
    start = round(rng.choice([0.0, -0.08 * duration, 1.0]), 3)
    undersampled = size.name != "large" and happens(rng, 0.06)
    return Machine(
        size=size,
        record=(start, round(start + duration, 3)),
        confinement_time=log_uniform(rng, *size.confinement_time),
        mirnov_rate=round(5 * size.mode_frequency[1] / 2, -3)
        if undersampled
        else float(rng.choice(size.mirnov_rates)),
        sxr_rate=float(rng.choice(size.sxr_rates)),
        dalpha_rate=float(rng.choice([10e3, 20e3, 50e3])),
        slow_rate=float(rng.choice([2e3, 5e3, 10e3])),
        roles=frozenset(role for role, share in OPTIONAL_ROLES.items() if happens(rng, share)),
    )
