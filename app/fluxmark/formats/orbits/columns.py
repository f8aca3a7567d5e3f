"""Which columns of a table hold the orbit, the coordinates and the plane."""

from dataclasses import dataclass

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.orbits.options import AngleUnit, Coordinates, PlotOptions
from fluxmark.formats.tables.spelling import MISSING, identifier
from fluxmark.formats.tables.table import Table
from fluxmark.science.arrays import Ints
from fluxmark.science.orbits.plot import SectionAngle

_LINES = (
    "orbit",
    "line",
    "fieldline",
    "iline",
    "trajectory",
    "traj",
    "surface",
    "particle",
    "seed",
)
_ENDINGS = ("", "id", "index", "idx", "number", "no", "no.", "#", "name")
ORBIT_KEYS = (*(line + ending for line in _LINES for ending in _ENDINGS), "id")
POLOIDAL_KEYS = ("theta", "θ", "poloidalangle", "angle")
RADIAL_KEYS = ("rho", "ρ", "r", "radius")
FLUX_KEYS = ("s", "psi", "psin", "ψ")  # may be negative, or fall outwards
TOROIDAL_KEYS = ("phi", "φ", "zeta", "toroidalangle")
PLANE_KEYS = ("plane", "planeindex", "phiindex", "section")
PAIRS: tuple[tuple[tuple[str, ...], tuple[str, ...], Coordinates | None], ...] = (
    (("ipy",), ("ipz",), None),  # the BOUT++ tracer's ipx is the plane's normal
    (("R", "majorradius"), ("Z", "height"), "cartesian"),
    (("x",), ("y",), None),
    (("x",), ("z",), None),
    (("y",), ("z",), None),
    (POLOIDAL_KEYS, FLUX_KEYS, "slab"),
    (RADIAL_KEYS, POLOIDAL_KEYS, "polar"),
)
KNOWN_KEYS = frozenset(
    [
        *ORBIT_KEYS,
        *TOROIDAL_KEYS,
        *PLANE_KEYS,
        *(key.casefold() for a, b, _ in PAIRS for key in a + b),
    ]
)


@dataclass(frozen=True)
class Columns:
    first: int
    second: int
    orbit: int | None = None
    orbit_is_guessed: bool = False
    coordinates: Coordinates | None = None
    height: int | None = None  # z, when the first two are x and y in space
    toroidal_angle: int | None = None
    plane: int | None = None
    constant_angle: SectionAngle = "phi"


def find_columns(table: Table, options: PlotOptions) -> Columns:
    orbit, plane = table.find(ORBIT_KEYS), table.find(PLANE_KEYS)
    if orbit is not None and table.headings[orbit].key == "seed":  # SIMPLE's section is a count
        plane = table.find(key for key in PLANE_KEYS if key != "section")
    if options.columns:
        *given_orbit, first, second = map(table.chosen, options.columns)
        if len({*given_orbit, first, second}) < len(options.columns):
            raise BadInput("the same column was given twice.")
        orbit = given_orbit[0] if given_orbit else orbit
        angle = table.find(TOROIDAL_KEYS)
        if angle == first:
            return Columns(first, second, orbit, coordinates="slab", constant_angle="theta")
        angle = None if angle in (second, orbit) else angle
        return Columns(first, second, orbit, toroidal_angle=angle, plane=plane)

    pairs = PAIRS[::-1] if options.coordinates in ("polar", "slab") else PAIRS
    for first_keys, second_keys, coordinates in pairs:
        one, other = table.find(first_keys), table.find(second_keys)
        if one is None or other is None:
            continue
        if {coordinates, options.coordinates} == {"polar", "slab"}:
            one, other = other, one
        in_space = first_keys + second_keys == ("x", "y") and not options.coordinates
        height = table.find(["z"]) if in_space else None
        return Columns(
            one, other, orbit, False, coordinates, height, table.find(TOROIDAL_KEYS), plane
        )

    rest = [column for column in range(len(table.headings)) if column != orbit]
    poloidal, toroidal = table.find(POLOIDAL_KEYS), table.find(TOROIDAL_KEYS)
    others = [column for column in rest if column not in (poloidal, toroidal, plane)]
    if poloidal is not None and len(others) == 1:
        return Columns(poloidal, others[0], orbit, False, "slab", None, toroidal, plane)
    radial = others[0] if len(others) == 1 else table.find(("R", *RADIAL_KEYS, *FLUX_KEYS))
    if toroidal is not None and radial is not None and poloidal is None:
        return Columns(toroidal, radial, orbit, coordinates="slab", constant_angle="theta")
    if len(rest) == 2 and not {table.headings[column].key for column in rest} & KNOWN_KEYS:
        return Columns(rest[0], rest[1], orbit)
    if len(rest) == 3 and not table.names:
        return Columns(1, 2, 0, orbit_is_guessed=True)
    raise BadInput(
        f"cannot tell which of its {len(table.headings)} columns are R and Z. {table.contents()} "
        "Head them orbit, R and Z, or say which columns to use."
    )


def stated_angle_unit(table: Table, column: int) -> AngleUnit | None:
    unit = (table.headings[column].unit or "").casefold()
    if unit.startswith(("deg", "°")):
        return "deg"
    if unit.startswith("turn"):
        return "turns"
    return "rad" if unit.startswith("rad") else None


def distinct_texts(texts: list[str]) -> tuple[list[str], Ints]:
    """The names in the order of the file, and the place of each text among them, or -1."""
    names: dict[str, int] = {}
    positions = {}
    for text in dict.fromkeys(texts):
        name = identifier(text)
        positions[text] = -1 if name.casefold() in MISSING else names.setdefault(name, len(names))
    return list(names), np.fromiter(map(positions.__getitem__, texts), np.int32, len(texts))
