"""A Poincaré plot as every reader hands it over."""

from dataclasses import dataclass
from typing import Literal

from fluxmark.science.arrays import Floats

CLASSES = ("quasiperiodic", "separatrix", "island", "stochastic")
LETTERS = dict(zip(CLASSES, "QSIR", strict=True))
CHAOTIC = [CLASSES.index("separatrix"), CLASSES.index("stochastic")]
UNKNOWN = "unknown"
FEWEST_POINTS = 20  # fewer show neither a shape nor a rotation

Geometry = Literal["toroidal", "slab"]
# The angle that is constant on the section. Punctures of constant φ turn by ι, and of θ by q.
SectionAngle = Literal["phi", "theta"]


@dataclass(frozen=True)
class Anchor:
    """A rough ι of the innermost or outermost line, for the whole turns that punctures hide."""

    place: Literal["axis", "edge"]
    iota: float


@dataclass(frozen=True)
class Orbit:
    """The punctures of one field line, in the order of the file."""

    name: str
    points: Floats  # (n, 2), finite float64; n may be 0
    lost: bool = False  # the line left the domain before the trace ended
    start: tuple[float, float] | None = None  # where the line began, if not at its first point
    # Roughly, the anticlockwise turns from one puncture to the next with their whole turns, where
    # the file shows them.
    winding: float | None = None
    left_out: int = 0  # punctures outside the longest stretch that has no missing value


@dataclass(frozen=True)
class Plot:
    """One section. Points are (R, Z), or in a slab (angle in radians, radial coordinate)."""

    name: str
    orbits: tuple[Orbit, ...]
    geometry: Geometry = "toroidal"
    axis: tuple[float, float] | None = None  # None: estimate it
    field_periods: int | None = None  # punctures per toroidal turn, where known
    simulated: bool = False  # made by Fluxmark's own simulator
    section: SectionAngle = "phi"
    anchor: Anchor | None = None
    symmetry: int | None = None  # the machine's field periods, if a turn has fewer punctures
