"""What is reported of an island chain. Lengths and areas are in the plot's units."""

from dataclasses import dataclass, field

from fluxmark.science.orbits.chains.bounds import Bounded
from fluxmark.science.orbits.chains.section import Points


@dataclass(frozen=True)
class Chain:
    m: int | None  # the number of islands in the section; None if the lines cannot tell
    period: int  # punctures until a line is back in the same island
    rotation_number: float  # anticlockwise turns per puncture, from -0.5 to 0.5
    radius: float  # of the circle with the same area; in a slab, the radial coordinate
    width: Bounded  # of the widest island, from the separatrix across the O-point
    area: Bounded  # of all its islands, out to the separatrix
    o_points: Points
    lines: tuple[int, ...]  # the positions in the plot of the lines inside it or on its separatrix
    shear: int = 0  # the sign of the rotation number's change with radius; 0 if unknown
    residue: float | None = None  # Greene's, at the first O-point
    x_points: Points = field(default_factory=list)
    separatrices: list[Points] = field(default_factory=list)  # one round each island
    island_widths: tuple[float, ...] = ()  # in the order of the O-points
    n: int | None = None  # ι = n / m; known only where the winding is
    chirikov_inner: float | None = None  # the overlap with the next chain inwards
    chirikov_outer: float | None = None
    note: str = ""
