"""What a user may say about a plot, and what reading it reports back."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, field_validator, model_validator

from fluxmark.formats.options import Column, CommaSeparated, Options, Pair, Typed
from fluxmark.science.orbits.plot import Anchor, Plot, SectionAngle

Coordinates = Literal["cartesian", "polar", "slab"]  # (R, Z), (radius, angle), (angle, radial)
AngleUnit = Literal["rad", "deg", "turns", "half-turns"]
ArrayAxis = Literal["orbits", "points", "coordinates", "planes"]
ARRAY_AXES: tuple[str, ...] = get_args(ArrayAxis)
MOST_FIELD_PERIODS = 100


class AnchorOptions(Options):
    """A rough ι or q, which settles the sign and whole turns that punctures do not show."""

    axis_iota: float | None = Field(None, description="A rough ι of the innermost line.")
    edge_iota: float | None = Field(None, description="A rough ι of the outermost line.")
    axis_q: float | None = Field(None, description="A rough q of the innermost line.")
    edge_q: float | None = Field(None, description="A rough q of the outermost line.")

    @model_validator(mode="after")
    def _one_anchor(self) -> Self:
        if sum(getattr(self, name) is not None for name in AnchorOptions.model_fields) > 1:
            raise ValueError("Give one rough value only: ι or q, at the axis or at the edge.")
        if any(q is not None and abs(q) < 1e-6 for q in (self.axis_q, self.edge_q)):
            raise ValueError("q cannot be 0.")
        return self

    @property
    def anchor(self) -> Anchor | None:
        if self.axis_iota is not None or self.axis_q:
            return Anchor("axis", 1 / self.axis_q if self.axis_q else self.axis_iota or 0.0)
        if self.edge_iota is not None or self.edge_q:
            return Anchor("edge", 1 / self.edge_q if self.edge_q else self.edge_iota or 0.0)
        return None


class PlotOptions(AnchorOptions):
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
    section: SectionAngle | None = Field(
        None, description="The angle that is constant on the section. By default it is phi."
    )
    columns: Annotated[tuple[Column, ...] | None, CommaSeparated, Typed("[ORBIT,]R,Z")] = Field(
        None, description="The columns or arrays to read, by name or by position from 0."
    )
    array_order: Annotated[tuple[ArrayAxis, ...] | None, Typed("AXES")] = Field(
        None, description="The meaning of each axis, such as points,orbits,coordinates."
    )
    angle_unit: AngleUnit | None = Field(None, description="The unit of the angles.")
    single_orbit: bool = Field(
        False, description="A table or block without orbit ids is one orbit."
    )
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
