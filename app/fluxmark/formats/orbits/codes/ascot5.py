"""ASCOT5's orbit group: flat arrays in no order, with a marker's id and mileage on each row."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats import hdf5, limits
from fluxmark.formats.containers import container_of
from fluxmark.formats.failures import listed
from fluxmark.formats.named import Arrays
from fluxmark.formats.named.hdf5_files import hdf5_arrays
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.planes import is_one_angle
from fluxmark.formats.orbits.section import PlotReader, Section, chosen_plane
from fluxmark.formats.orbits.table import from_table
from fluxmark.formats.tables.memory import MemoryTable
from fluxmark.science.arrays import Bools, Floats

LOSSES = 0x8 | 0x20  # bits of `endcond`: the wall, and the largest ρ


def read_ascot5(path: Path, options: PlotOptions) -> Section:
    with hdf5.open_file(path) as file:
        arrays = hdf5_arrays(file)
        group = _active_group(file, arrays)

        def column(name: str) -> Floats:
            if f"{group}{name}" not in arrays:
                raise BadInput(f"has no {name}. Run ASCOT5 with ORBITWRITE_MODE 0, for punctures.")
            return np.ravel(arrays[f"{group}{name}"].numbers(limit=limits.POINTS_PER_PLOT))

        ids, planes, phi = column("ids"), column("pncrid"), column("phi")
        rows = np.lexsort((column("mileage"), ids))
        if upright := [p for p in np.unique(planes) if is_one_angle(np.radians(phi[planes == p]))]:
            kept, others = np.isin(planes, upright), {"R": column("r"), "Z": column("z")}
        else:  # only planes of constant θ, each of which is a section of its own
            flat = np.unique(planes)
            kept, others = planes == flat[chosen_plane(options, len(flat))], {"rho": column("rho")}
        notes = []
        if f"{group}pncrdi" in arrays:
            one_way = kept & _in_usual_direction(ids, column("pncrdi"), kept)
            notes = ["Crossings in the other direction were left out."] * bool(
                (one_way != kept).any()
            )
            kept = one_way
        lost = _lost_markers(arrays, group)
    rows = rows[kept[rows]]
    named = {"orbit": ids.astype(np.int64), "phi (deg)": phi, **others}
    section = from_table(MemoryTable((name, at[rows]) for name, at in named.items()), options)
    section.format, section.notes = "ASCOT5", section.notes + notes
    section.planes = section.planes if upright else len(flat)
    section.lines = [replace(o, lost=o.lost or int(o.name) in lost) for o in section.lines]
    return section


def _is_ascot5(path: Path) -> bool:
    if container_of(path) != "hdf5":
        return False
    with hdf5.open_file(path) as file:
        return bool(file.visit(lambda name: str(name).endswith("mileage") or None))


ASCOT5 = PlotReader("ascot5", read_ascot5, (".h5",), _is_ascot5)


def _active_group(file: Any, arrays: Arrays) -> str:
    """A file keeps all its runs, and names the one that is active."""
    groups = [path.removesuffix("pncrid") for path in arrays if path.endswith("pncrid")]
    active = np.ravel(getattr(hdf5.find(file, "results"), "attrs", {}).get("active", []))
    names = [name.decode() if isinstance(name, bytes) else str(name) for name in active]
    groups = [group for group in groups if any(name in group for name in names)] or groups
    if len(groups) > 1:
        raise BadInput(f"holds the runs {listed(groups)}. Make one of them the active run.")
    return groups[0] if groups else ""


def _in_usual_direction(ids: Floats, directions: Floats, counted: Bools) -> Bools:
    """A trapped particle crosses both ways, and a section holds only one of them."""
    markers = np.unique(ids, return_inverse=True)[1]
    forwards = directions > 0
    balance = np.bincount(markers, np.where(forwards, 1, -1) * counted)
    return np.asarray(forwards == (balance[markers] >= 0))


def _lost_markers(arrays: Arrays, group: str) -> set[int]:
    end_state = f"{group.removesuffix('orbit/')}endstate/"
    if not all(end_state + name in arrays for name in ("ids", "endcond")):
        return set()
    ids, causes = (
        np.ravel(arrays[end_state + n].numbers()).astype(int) for n in ("ids", "endcond")
    )
    return set(ids[causes & LOSSES > 0].tolist())
