"""SPEC's output: /poincare/{R,Z,t}, each of shape (lines, points, planes)."""

from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.orbits.options import Coordinates, PlotOptions
from fluxmark.formats.orbits.section import PlotReader, Section, chosen_plane
from fluxmark.science.orbits.plot import Orbit
from fluxmark.science.orbits.tracing.winding import RETURNS_FOLLOWED, turns_in_stack

# By Igeometry: the two datasets that draw the section, and what they mean.
GEOMETRIES: dict[float | None, tuple[str, str, Coordinates]] = {
    1: ("t", "R", "slab"),
    2: ("R", "t", "polar"),
    3: ("R", "Z", "cartesian"),
}


def read_spec(path: Path, options: PlotOptions) -> Section:
    """Zero padding marks a lost line; `success` is 1 even for those."""
    with hdf5.open_file(path) as file:
        geometry = hdf5.scalar(file, "input/physics/Igeometry")
        if geometry not in GEOMETRIES:
            raise BadInput("input/physics/Igeometry is missing, or is not 1, 2 or 3.")
        *names, coordinates = GEOMETRIES[geometry]
        datasets = [hdf5.require(file, f"poincare/{name}", 3) for name in names]
        count, length, planes = datasets[0].shape
        limits.ORBITS_PER_PLOT.check(count)
        part = np.s_[:, :, chosen_plane(options, planes)]
        lines = np.stack([hdf5.read(d, limits.POINTS_PER_PLOT, part) for d in datasets], axis=-1)
        periods = int(hdf5.scalar(file, "input/physics/Nfp") or 0) or None
        transforms = _own_transforms(file, count, periods or 1)
        windings: list[float | None] = [None] * count
        if coordinates == "cartesian" and planes > 1 and not any(transforms):
            first = np.s_[:, :RETURNS_FOLLOWED]
            stack = np.stack([hdf5.read(d, limits.POINTS_PER_PLOT, first) for d in datasets], -1)
            windings = turns_in_stack(stack, periods or 1)
    # R alone tells: in a slab the angle can run on along a line that was never placed.
    lengths = [
        len(np.trim_zeros(radii, "b")) for radii in np.nan_to_num(lines[..., names.index("R")])
    ]
    orbits = [
        Orbit(str(i), lines[i, :n], n < length, winding=windings[i]) for i, n in enumerate(lengths)
    ]
    return Section("SPEC", orbits, coordinates, "rad", planes, periods, transforms=transforms)


def _own_transforms(file: Any, count: int, periods: int) -> list[float | None]:
    """The two rows of transform/fiota are s and ι. Both are −2 where SPEC has no value."""
    dataset = hdf5.find(file, "transform/fiota")
    if not hdf5.is_numeric(dataset) or dataset.shape != (2, count):
        return []
    places, iotas = hdf5.read(dataset, limits.POINTS_PER_PLOT, (slice(None),)).tolist()
    return [iota / periods if s >= -1.5 else None for s, iota in zip(places, iotas, strict=True)]


SPEC = PlotReader("spec", read_spec, (".h5",), lambda path: "poincare" in hdf5.members(path))
