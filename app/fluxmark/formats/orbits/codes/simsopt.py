"""simsopt's `res_phi_hits`: for each line, rows of t, plane index, x, y, z."""

from collections.abc import Mapping

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.orbits.options import PlotOptions
from fluxmark.formats.orbits.planes import merging_notes, section_numbers, windings_through_planes
from fluxmark.formats.orbits.section import Section, chosen_plane
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import Orbit

HIT_COLUMNS = 5
MOST_PLANES = 1_000


def from_hits(lines: Mapping[str, Floats], options: PlotOptions) -> Section:
    """A negative plane index marks where a stopping criterion ended the line."""
    hits = {name: rows[np.isfinite(rows).all(axis=1)] for name, rows in lines.items()}
    index = np.concatenate([rows[:, 1] for rows in hits.values()])
    if (index != np.round(index)).any() or index.max(initial=0) > MOST_PLANES:
        raise BadInput(
            "the arrays have five columns, but the second is not simsopt's plane index. "
            "Name the two columns that hold R and Z."
        )
    bearing = np.concatenate([rows[:, 2] + 1j * rows[:, 3] for rows in hits.values()])
    indices = np.unique(index[index >= 0])
    angles = np.array([np.angle(bearing[index == i].sum()) for i in indices])
    by_angle = section_numbers(angles, options.field_periods or 1)
    sections = list(dict.fromkeys(by_angle))  # in the order of the user's `phis`
    plane = chosen_plane(options, len(sections))
    chosen = by_angle == (sections[plane] if sections else 0)
    merged = len(np.unique(section_numbers(angles[chosen], 1)))

    crossings = [rows[rows[:, 1] >= 0] for rows in hits.values()]
    windings = windings_through_planes(
        [angles[indices.searchsorted(rows[:, 1])] for rows in crossings],
        [_in_section(rows) for rows in crossings],
        merged,
    )

    orbits = []
    for (name, rows), winding in zip(hits.items(), windings, strict=True):
        punctures = rows[np.isin(rows[:, 1], indices[chosen])]
        # A plane asked for twice, as 0 and as 2π, is hit twice at the same time.
        if chosen.sum() > merged:
            punctures = punctures[~np.isclose(np.diff(punctures[:, 0], prepend=-np.inf), 0)]
        lost = bool((rows[:, 1] < 0).any() or not len(rows))
        orbits.append(Orbit(name, _in_section(punctures), lost, winding=winding))
    notes = merging_notes(angles, by_angle, merged, options)
    return Section("simsopt", orbits, planes=len(sections), field_periods=merged, notes=notes)


def _in_section(rows: Floats) -> Floats:
    return np.column_stack([np.hypot(rows[:, 2], rows[:, 3]), rows[:, 4]])
