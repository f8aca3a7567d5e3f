"""Which punctures belong to the same section."""

from dataclasses import dataclass

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.section import FULL_TURN, chosen_plane
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.orbits.plot import FEWEST_POINTS
from fluxmark.science.orbits.tracing.winding import Crossings, turns_per_transit

# Radians. Tracers miss their plane by a few milliradians, and save planes a degree or more apart.
SAME_PLANE = 0.012
WIDEST_PLANE = 0.1
MOST_SPARSE_PLANES = 100
ALL_ROUND = 0.6 * FULL_TURN  # more than a field period, unless that is the whole torus


@dataclass(frozen=True)
class PlaneChoice:
    on_plane: Bools  # for each puncture
    planes: int
    merged: int  # how many toroidal angles make up the chosen section
    notes: list[str]
    punctures_per_turn: int | None  # unknown if the angles may count within a field period


def choose_by_angle(angles: Floats, options: PlotOptions) -> PlaneChoice:
    """`angles` are toroidal, in radians, and may keep growing from turn to turn."""
    sections = section_numbers(angles, options.field_periods or 1)
    planes = int(sections.max(initial=0)) + 1
    if planes > MOST_SPARSE_PLANES and len(angles) < planes * FEWEST_POINTS:
        raise BadInput(
            "the toroidal angle takes small steps, so these are paths of lines and not punctures "
            "of a plane. Save only the crossings."
        )
    on_plane = sections == chosen_plane(options, planes)
    merged = int(section_numbers(angles[on_plane], 1).max(initial=0)) + 1
    notes = merging_notes(angles, sections, merged, options)
    goes_round = merged > 1 or (len(angles) > 0 and np.ptp(angles) > ALL_ROUND)
    return PlaneChoice(on_plane, planes, merged, notes, merged if goes_round else None)


def windings_through_planes(
    angles: list[Floats], points: list[Floats], punctures_per_turn: int | None
) -> list[float | None]:
    """Each line's turns from one puncture of the section to the next, where its planes tell.

    A line has a toroidal angle in radians for each of its (R, Z) points, on all the planes.
    """
    if punctures_per_turn is None:
        return [None] * len(points)
    everywhere = np.concatenate(angles)
    planes = section_numbers(everywhere, 1)
    one_each = everywhere[np.unique(planes, return_index=True)[1]] / FULL_TURN
    if len(one_each) < 2:
        return [None] * len(points)
    by_line = np.split(planes, np.cumsum([len(each) for each in angles])[:-1])
    turns = turns_per_transit(list(map(Crossings, by_line, points)), one_each)
    return [None if each is None else each / punctures_per_turn for each in turns]


def is_one_angle(angles: Floats) -> bool:
    """Whether these angles, in radians, are the same but for whole turns."""
    return bool((np.abs(np.angle(np.exp(1j * (angles - angles[:1])))) < WIDEST_PLANE).all())


def section_numbers(angles: Floats, field_periods: int) -> Ints:
    """Number the sections by rising angle within a field period."""
    if not len(angles):
        return np.empty(0, int)
    # Shifted so that punctures just short of a whole period join the plane at 0.
    within = (angles + WIDEST_PLANE / 2) % (FULL_TURN / field_periods)
    ordered = np.unique(within)
    gaps = np.flatnonzero(np.diff(ordered) > SAME_PLANE)
    firsts, lasts = ordered[np.r_[0, gaps + 1]], ordered[np.r_[gaps, -1]]
    if (lasts - firsts).max() > WIDEST_PLANE:
        raise BadInput(
            "the toroidal angle varies freely, so these are not punctures of a plane. "
            "Save only the crossings or, if it is another angle, rename its column."
        )
    return np.searchsorted(firsts, within, side="right") - 1


def merging_notes(angles: Floats, sections: Ints, merged: int, options: PlotOptions) -> list[str]:
    if merged > 1:
        return [f"{merged} planes a field period apart were merged in tracing order."]
    planes = int(sections.max(initial=0)) + 1
    if options.field_periods or planes == 1:
        return []
    # Evenly spaced planes could as well be one tokamak's, which must stay apart.
    one_each = angles[np.unique(sections, return_index=True)[1]]
    if np.abs(np.angle(np.exp(1j * planes * (one_each - one_each[0])))).max() < WIDEST_PLANE:
        return [f"The planes are evenly spaced. If there are {planes} field periods, say so."]
    return []
