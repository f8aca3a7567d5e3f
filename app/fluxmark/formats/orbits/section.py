"""What each reader finds, and the common steps from there to a plot."""

from dataclasses import dataclass, field, replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.catalogue import Reader
from fluxmark.formats.failures import listed
from fluxmark.formats.orbits.coordinates import is_no_plane, placed
from fluxmark.formats.orbits.options import AngleUnit, Coordinates, PlotOptions, PlotReading
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.given_axis import OUTSIDE_NOTE, is_among_points
from fluxmark.science.orbits.plot import FEWEST_POINTS, Geometry, Orbit, Plot, SectionAngle
from fluxmark.science.orbits.tracing.joins import find_joins
from fluxmark.science.orbits.tracing.tails import EARLY_END, without_stall, without_tails
from fluxmark.science.orbits.tracing.winding import oriented

# Padding only says that an orbit is shorter than the longest. Nobody traces fewer points than
# this on purpose, so below it the padding is taken for a loss.
FEWEST_INTENDED_POINTS = 50
FULL_TURN = 2 * np.pi


class NoPoints(BadInput):
    """A fault in a plot, but only a lost line in a folder of one file per orbit."""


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
    constant_angle: SectionAngle = "phi"
    # The code's own poloidal turns per puncture for each line, in its own convention of sign.
    transforms: list[float | None] = field(default_factory=list)


class PlotReader(Reader[PlotOptions, Section]):
    """`read` hands over the lines as they are; padding and angles are dealt with afterwards."""


def numbered(lines: list[Floats]) -> list[Orbit]:
    """For formats in which every line is written, so that an empty one was lost at once."""
    return [Orbit(str(i), points, lost=not len(points)) for i, points in enumerate(lines)]


def joins_in(blocks: list[Floats], options: PlotOptions, notes: list[str]) -> list[list[int]]:
    """For codes that may write several lines to a block: where each further one begins."""
    if options.single_orbit or options.columns or options.coordinates not in (None, "cartesian"):
        return [[] for _ in blocks]
    joins = find_joins(blocks)
    if count := sum(map(len, joins)):
        notes.append(
            f"Several lines were saved without a break, so they were split at {count:,} places "
            "where a puncture does not follow from those before it. Chaotic lines in a row may "
            "remain joined."
        )
    return joins


def split_lines(blocks: list[Floats], joins: list[list[int]]) -> list[Floats]:
    return [line for block, at in zip(blocks, joins, strict=True) for line in np.split(block, at)]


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

    # An axis is a point of the plane, so whoever gives one has R and Z.
    stated = options.coordinates or section.coordinates or ("cartesian" if options.axis else None)
    orbits = [without_stall(_without_padding(line)) for line in section.lines]
    if stated == "cartesian" and not (options.coordinates or options.axis) and is_no_plane(orbits):
        stated = None
    orbits, coordinates, assumed = placed(orbits, stated, options.angle_unit or section.angle_unit)
    geometry: Geometry = "slab" if coordinates == "slab" else "toroidal"
    orbits = without_tails(orbits, geometry)
    if not any(len(orbit.points) for orbit in orbits):
        raise BadInput("holds no points" + (f" on plane {plane}." if section.planes > 1 else "."))
    orbits = _not_lost_if_outside_window(orbits, section.lines, options)
    if section.transforms:
        orbits = [
            replace(orbit, winding=oriented(turns, orbit.points, geometry) or orbit.winding)
            for orbit, turns in zip(orbits, section.transforms, strict=True)
        ]
    plot = Plot(
        name,
        tuple(orbits),
        geometry,
        axis=options.axis or ((0.0, 0.0) if coordinates == "polar" else None),
        field_periods=section.field_periods or options.field_periods,
        simulated=section.simulated,
        section=options.section or section.constant_angle,
        anchor=options.anchor,
        symmetry=options.field_periods if section.field_periods else None,
    )
    notes += assumed + _notes_on(plot, section, options)
    return PlotReading(plot, section.format, section.planes, plane, tuple(notes), section.time)


def _without_padding(line: Orbit) -> Orbit:
    points = line.points[: written_length(line.points)]
    is_early = len(points) < min(len(line.points), FEWEST_INTENDED_POINTS)
    return replace(
        line, points=np.array(points, np.float64, order="C"), lost=bool(line.lost or is_early)
    )


def _not_lost_if_outside_window(
    orbits: list[Orbit], written: list[Orbit], options: PlotOptions
) -> list[Orbit]:
    """A line with few punctures in a cut-out window, or none, has only been elsewhere."""
    inferred = [
        orbit.lost
        and len(orbit.points) == written_length(line.points) < FEWEST_INTENDED_POINTS
        and not (line.lost and len(line.points))
        for orbit, line in zip(orbits, written, strict=True)
    ]
    filled = [orbit for orbit in orbits if len(orbit.points) >= FEWEST_POINTS and not orbit.lost]
    lengths = [len(orbit.points) for orbit in filled] or [0]
    if not (any(inferred) and min(lengths) < EARLY_END * max(lengths)):
        return orbits
    # Imported late, since most files are read without loading Numba.
    from fluxmark.science.orbits.geometry.cutout import find_window

    if not find_window(filled, options.axis):
        return orbits
    return [
        replace(orbit, lost=False) if is_inferred else orbit
        for orbit, is_inferred in zip(orbits, inferred, strict=True)
    ]


def _notes_on(plot: Plot, section: Section, options: PlotOptions) -> list[str]:
    notes = []
    if options.axis and plot.geometry == "toroidal" and not is_among_points(plot, options.axis):
        notes.append(OUTSIDE_NOTE)
    if broken := [orbit.name for orbit in plot.orbits if orbit.left_out]:
        notes.append(
            f"Points have no value in orbit {listed(broken)}, so the longest unbroken stretch "
            "was read."
        )
    if plot.section == "theta":
        notes.append("This was read as a section of constant θ, in which each puncture turns by q.")
    elif options.field_periods and not section.field_periods:
        notes.append(f"For ι, a line is taken to make {options.field_periods} punctures per turn.")
    return notes
