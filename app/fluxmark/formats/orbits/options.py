"""What a user may say about a plot, and what reading it reports back."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator

from fluxmark.formats.options import Column, CommaSeparated, Options, Pair, Typed
from fluxmark.science.orbits.plot import Plot

Coordinates = Literal["cartesian", "polar", "slab"]  # (R, Z), (radius, angle), (angle, radial)
AngleUnit = Literal["rad", "deg"]
ArrayAxis = Literal["orbits", "points", "coordinates", "planes"]
ARRAY_AXES: tuple[str, ...] = get_args(ArrayAxis)
MOST_FIELD_PERIODS = 100


class PlotOptions(Options):
    """Corrections to what a reader would assume. None leaves the choice to the file."""

    axis: Annotated[Pair | None, Typed("R,Z")] = Field(
        None, description="The magnetic axis. By default it is estimated."
    )
    plane: int | None = Field(None, ge=0, description="Which section to read, counted from 0.")
    field_periods: int | None = Field(
        None,
        ge=1,
        le=MOST_FIELD_PERIODS,
        description="Merges planes one period apart. Without planes, the punctures per turn.",
    )
    coordinates: Coordinates | None = Field(None, description="What the two columns are.")
    columns: Annotated[tuple[Column, ...] | None, CommaSeparated, Typed("[ORBIT,]R,Z")] = Field(
        None, description="The columns or arrays to read, by name or by position from 0."
    )
    array_order: Annotated[tuple[ArrayAxis, ...] | None, Typed("AXES")] = Field(
        None, description="The meaning of each axis, such as points,orbits,coordinates."
    )
    angle_unit: AngleUnit | None = Field(None, description="The unit of the angles.")
    single_orbit: bool = Field(False, description="A table without orbit ids is one orbit.")
    format: Annotated[str | None, Typed("NAME", name="reader")] = Field(
        None, description="The file's format, if it is mistaken."
    )

    @field_validator("columns")
    @classmethod
    def _two_or_three(cls, columns: tuple[Column, ...] | None) -> tuple[Column, ...] | None:
        if columns is not None and len(columns) not in (2, 3):
            raise ValueError("Give two columns (R, Z) or three (orbit, R, Z).")
        return columns

    @field_validator("array_order", mode="before")
    @classmethod
    def _words(cls, order: Any) -> Any:
        return order.replace(",", " ").split() if isinstance(order, str) else order

    @field_validator("array_order")
    @classmethod
    def _each_axis_once(cls, order: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if order is not None and ("points" not in order or len(order) > len(set(order))):
            raise ValueError("Name each axis once, and one of them points.")
        return order


AS_SAVED = PlotOptions()


@dataclass(frozen=True)
class PlotReading:
    plot: Plot
    format: str
    planes: int = 1  # different sections in the file
    plane: int = 0  # the one that was read
    notes: tuple[str, ...] = ()  # what was assumed or left out
    time: float | None = None  # of the simulation, where the file states it
