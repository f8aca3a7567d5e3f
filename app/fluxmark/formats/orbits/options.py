"""What a user may say about a plot, and what reading it reports back."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from fluxmark.errors import BadInput
from fluxmark.science.orbits.plot import Plot

Coordinates = Literal["cartesian", "polar", "slab"]
AngleUnit = Literal["rad", "deg"]
ARRAY_AXES = ("orbits", "points", "coordinates", "planes")
MOST_FIELD_PERIODS = 100


@dataclass(frozen=True)
class PlotOptions:
    """Corrections to what a reader would assume. None leaves the choice to the file."""

    plane: int | None = None  # counted from 0
    field_periods: int | None = None  # planes one period apart merge
    axis: tuple[float, float] | None = None
    coordinates: Coordinates | None = None  # (R, Z), (radius, angle) or (angle, radial)
    # Names, or positions from 0: the two coordinates, after the orbit column if there are three.
    columns: tuple[str | int, ...] | None = None
    array_order: tuple[str, ...] | None = None  # the meaning of each axis, from ARRAY_AXES
    format: str | None = None  # a key of FORMATS
    angle_unit: AngleUnit | None = None
    single_orbit: bool = False  # a table without orbit ids or empty lines really is one orbit

    def __post_init__(self) -> None:
        if self.plane is not None and self.plane < 0:
            raise BadInput("Planes are counted from 0.")
        if self.field_periods is not None and not 1 <= self.field_periods <= MOST_FIELD_PERIODS:
            raise BadInput(f"The number of field periods is from 1 to {MOST_FIELD_PERIODS}.")
        if self.axis is not None and (len(self.axis) != 2 or not math.isfinite(sum(self.axis))):
            raise BadInput("The axis is two finite numbers, R and Z.")
        if self.coordinates not in (None, *get_args(Coordinates)):
            raise BadInput("Coordinates are cartesian, polar or slab.")
        if self.angle_unit not in (None, *get_args(AngleUnit)):
            raise BadInput("The angle unit is rad or deg.")
        if self.columns is not None and len(self.columns) not in (2, 3):
            raise BadInput("Give two columns (R, Z) or three (orbit, R, Z).")
        order = self.array_order
        if order is not None and not (
            "points" in order and len(order) == len({*order} & {*ARRAY_AXES})
        ):
            raise BadInput(
                f"The array order names each axis once, from {', '.join(ARRAY_AXES)}, "
                "and one of them is points."
            )


AS_SAVED = PlotOptions()


@dataclass(frozen=True)
class PlotReading:
    plot: Plot
    format: str
    planes: int = 1  # different sections in the file
    plane: int = 0  # the one that was read
    notes: tuple[str, ...] = ()  # what was assumed or left out
    time: float | None = None  # of the simulation, where the file states it
