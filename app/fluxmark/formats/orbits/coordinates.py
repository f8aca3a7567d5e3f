"""From a file's two columns to (R, Z), or to a slab's angle in radians and radial coordinate."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fluxmark.formats.orbits.options import Coordinates
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit
from fluxmark.science.orbits.tracing import angles

_UNIT_WORDS = {"rad": "radians", "deg": "degrees"}
_ORDINALS = ("first", "second")


class Placed(NamedTuple):
    orbits: list[Orbit]
    coordinates: Coordinates
    notes: list[str]


def is_no_plane(orbits: list[Orbit]) -> bool:
    """Whether points that a file calls R and Z hold an angle all the same.

    Z may well run from −1 to 1, but R does not start at 0, and neither fills just 2π or 360.
    """
    found = angles.find_angle([orbit.points for orbit in orbits])
    return found is not None and (found.column == 0 or found.unit in _UNIT_WORDS)


def placed(orbits: list[Orbit], coordinates: Coordinates | None, unit: str | None) -> Placed:
    """What neither the file nor the user has said is told from the points."""
    if coordinates == "cartesian":
        return Placed(orbits, coordinates, [])
    lines, notes = [orbit.points for orbit in orbits], []
    found = angles.find_angle(lines)
    if coordinates is not None:
        column = 1 if coordinates == "polar" else 0
    elif found is None:
        return Placed(orbits, "cartesian", [])
    else:
        coordinates, column = "slab", found.column
        notes.append(
            f"The {_ORDINALS[column]} coordinate behaves as an angle, so the plot was read as a "
            "slab. If the points are R and Z, set the coordinates to cartesian."
        )
    if coordinates == "polar" and any((line[:, 0] < 0).any() for line in lines):
        coordinates = "slab"
        notes.append("The radial coordinate is negative in places, so the plot was read as a slab.")
    if unit is None:
        unit = angles.angle_unit(lines, column)
        notes.append(f"The angle was taken to be in {_UNIT_WORDS.get(unit, unit)}.")
    radial_turn = found.other_turn if found and found.column == column else None
    if coordinates == "polar":
        notes.append("Polar coordinates were turned into Cartesian ones about the pole.")
    elif radial_turn:
        notes.append(f"The other coordinate wraps too, every {radial_turn:.6g}.")

    def convert(points: Floats) -> Floats:
        angle, radius = points[:, column] * (math.tau / angles.TURN[unit]), points[:, 1 - column]
        with np.errstate(invalid="ignore"):
            if coordinates == "polar":
                return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
            radius = angles.in_one_piece(radius, radial_turn) if radial_turn else radius
            return np.column_stack([angle % math.tau, radius])

    converted = [
        replace(
            orbit,
            points=convert(orbit.points),
            start=orbit.start and tuple(convert(np.array([orbit.start]))[0].tolist()),
            winding=orbit.winding if winding is None else winding,
        )
        for orbit, winding in zip(orbits, angles.windings(lines, column, unit), strict=True)
    ]
    return Placed(converted, coordinates, notes)
