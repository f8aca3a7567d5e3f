"""A Poincaré plot as every reader hands it over."""

from dataclasses import dataclass
from typing import Literal

from fluxmark.science.arrays import Floats

CLASSES = ("quasiperiodic", "separatrix", "island", "stochastic")
LETTERS = dict(zip(CLASSES, "QSIR", strict=True))
UNKNOWN = "unknown"

Geometry = Literal["toroidal", "slab"]


@dataclass(frozen=True)
class Orbit:
    """The punctures of one field line, in the order of the file."""

    name: str
    points: Floats  # (n, 2), finite float64; n may be 0
    lost: bool = False  # the line left the domain before the trace ended


@dataclass(frozen=True)
class Plot:
    """One section. Points are (R, Z), or in a slab (angle in radians, radial coordinate)."""

    name: str
    orbits: tuple[Orbit, ...]
    geometry: Geometry = "toroidal"
    axis: tuple[float, float] | None = None  # None: estimate it
    field_periods: int | None = None  # punctures per toroidal turn, where known
    simulated: bool = False  # made by Fluxmark's own simulator
