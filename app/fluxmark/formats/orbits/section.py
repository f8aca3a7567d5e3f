"""What each reader finds, and the common steps from there to a plot."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.catalogue import Reader
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.orbits.options import AngleUnit, Coordinates, PlotOptions, PlotReading
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit, Plot

# Padding only says that an orbit is shorter than the longest. Nobody traces fewer points than
# this on purpose, so below it the padding is taken for a loss.
FEWEST_INTENDED_POINTS = 50
FULL_TURN = 2 * np.pi


class NoPoints(BadInput):
    """A fault in a plot, but only a lost line in a folder of one file per orbit."""


def _point_number(line: int, point: int) -> str:
    return f"point {point} (counting from 0)"


@dataclass
class Section:
    """Lines on one plane, in the file's own coordinates and possibly with padding."""

    format: str
    lines: list[Orbit]
    coordinates: Coordinates | None = None
    angle_unit: AngleUnit | None = None
    planes: int = 1
    field_periods: int | None = None
    notes: list[str] = field(default_factory=list)
    time: float | None = None
    simulated: bool = False
    place: Callable[[int, int], str] = _point_number  # where the user finds a point of a line


class PlotReader(Reader[PlotOptions, Section]):
    """`read` hands over the lines as they are; padding and angles are dealt with afterwards."""


def numbered(lines: list[Floats]) -> list[Orbit]:
    """For formats in which every line is written, so that an empty one was lost at once."""
    return [Orbit(str(i), points, lost=not len(points)) for i, points in enumerate(lines)]


def chosen_plane(options: PlotOptions, planes: int) -> int:
    plane = options.plane or 0
    if plane >= max(planes, 1):
        held = f"planes 0 to {planes - 1}" if planes > 1 else "only plane 0"
        raise BadInput(f"there is no plane {plane}; it holds {held}.")
    return plane


def written_length(points: Floats) -> int:
    """The length without the NaN, infinities or (0, 0) at the end."""
    first, second = points.T
    written = np.isfinite(first) & np.isfinite(second) & ((first != 0) | (second != 0))
    return len(points) - int(np.argmax(written[::-1])) if written.any() else 0


def finish(section: Section, name: str, options: PlotOptions) -> PlotReading:
    limits.ORBITS_PER_PLOT.check(len(section.lines))
    limits.POINTS_PER_PLOT.check(sum(len(line.points) for line in section.lines))
    plane = chosen_plane(options, section.planes)
    notes = list(section.notes)
    if section.planes > 1:
        notes.insert(0, f"Plane {plane} of {section.planes} was read; they count from 0.")
    orbits = _without_padding(section, notes)
    if not any(len(orbit.points) for orbit in orbits):
        raise BadInput("holds no points" + (f" on plane {plane}." if section.planes > 1 else "."))

    coordinates = options.coordinates or section.coordinates or "cartesian"
    axis = options.axis
    if coordinates != "cartesian":
        unit = options.angle_unit or section.angle_unit
        orbits = _from_angles(orbits, coordinates, unit, notes)
    if coordinates == "polar":
        axis = axis or (0.0, 0.0)
        notes.append("Polar coordinates were turned into Cartesian ones about the pole.")
    elif coordinates == "cartesian" and axis and not _is_among(axis, orbits):
        notes.append(
            "The given axis lies outside all the points, so no orbit circles it and surfaces will "
            "pass for islands. Check that it is R,Z in the file's units."
        )
    if options.field_periods and not section.field_periods:
        notes.append(f"For ι, a line is taken to make {options.field_periods} punctures per turn.")
    plot = Plot(
        name,
        tuple(orbits),
        geometry="slab" if coordinates == "slab" else "toroidal",
        axis=axis and (float(axis[0]), float(axis[1])),
        field_periods=section.field_periods or options.field_periods,
        simulated=section.simulated,
    )
    return PlotReading(plot, section.format, section.planes, plane, tuple(notes), section.time)


def _is_among(axis: tuple[float, float], orbits: list[Orbit]) -> bool:
    filled = [orbit.points for orbit in orbits if len(orbit.points)]
    low = np.min([points.min(axis=0) for points in filled], axis=0)
    high = np.max([points.max(axis=0) for points in filled], axis=0)
    return bool(((low <= axis) & (axis <= high)).all())


def _without_padding(section: Section, notes: list[str]) -> list[Orbit]:
    """A gap is refused: closing it would break the rotation from which the class is judged."""
    orbits, late = [], []
    for index, line in enumerate(section.lines):
        points = line.points[: written_length(line.points)]
        padded = len(points) < len(line.points)
        if not np.isfinite(points).all():
            finite = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
            first = int(finite.argmax())
            if not finite[first:].all():
                place = section.place(index, first + int(finite[first:].argmin()))
                raise BadInput(
                    f"{place} has no finite value, in the middle of orbit {quoted(line.name)}. "
                    "Fill it in, or end the orbit there."
                )
            points = points[first:]
            late.append(line.name)
        lost = line.lost or (padded and len(points) < FEWEST_INTENDED_POINTS)
        orbits.append(Orbit(line.name, np.array(points, np.float64, order="C"), bool(lost)))
    if late:
        notes.append(f"Points without a value were left out at the start of orbit {listed(late)}.")
    return orbits


def _from_angles(
    orbits: list[Orbit], coordinates: Coordinates, unit: AngleUnit | None, notes: list[str]
) -> list[Orbit]:
    angle_column = 1 if coordinates == "polar" else 0
    if unit is None:
        unit = angle_unit_of([orbit.points[:, angle_column] for orbit in orbits])
        notes.append(f"The angle was taken to be in {'degrees' if unit == 'deg' else 'radians'}.")
    converted = []
    for orbit in orbits:
        angle, radius = orbit.points[:, angle_column], orbit.points[:, 1 - angle_column]
        angle = np.radians(angle) if unit == "deg" else angle
        if coordinates == "slab":
            points = np.column_stack([angle % FULL_TURN, radius])
        else:
            points = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
        converted.append(replace(orbit, points=points))
    return converted


def angle_unit_of(angles: list[Floats]) -> AngleUnit:
    """Degrees pass 2π but wrap by 360; radians pass 2π only by growing steadily."""
    largest = max(np.abs(line).max(initial=0) for line in angles)
    steps = np.concatenate([np.abs(np.diff(line)) for line in angles])
    jumps_far = steps.max(initial=0) > 10 * FULL_TURN
    return "deg" if jumps_far and largest > 2 * FULL_TURN else "rad"
