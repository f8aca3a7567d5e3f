"""simsopt's hits: for each line, rows of t, plane index, x, y, z, and a particle's velocity."""

from collections.abc import Mapping

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.orbits.options import Coordinates, PlotOptions
from fluxmark.formats.orbits.planes import (
    is_one_angle,
    merging_notes,
    section_numbers,
    windings_through_planes,
)
from fluxmark.formats.orbits.section import Section, chosen_plane
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.plot import FEWEST_POINTS, Orbit

# Of a field line; of a guiding centre, with its parallel velocity; and of a full orbit.
HIT_WIDTHS = (5, 6, 8)
MOST_PLANES = 1_000
# A limit on steps ends lines after unlike numbers of turns, but none after only a few.
LEAST_SHARE_AT_A_LIMIT = 0.4
FEWEST_ALIKE_STOPS = 3


def from_hits(lines: Mapping[str, Floats], options: PlotOptions) -> Section:
    """A negative plane index marks where a stopping criterion ended the line."""
    hits = {name: rows[np.isfinite(rows).all(axis=1)] for name, rows in lines.items()}
    index = np.concatenate([rows[:, 1] for rows in hits.values()])
    if (index != np.round(index)).any() or index.max(initial=0) > MOST_PLANES:
        raise BadInput(
            "the arrays are as wide as simsopt's hits, but the second column is no plane index. "
            "Name the two columns that hold R and Z."
        )
    notes: list[str] = []
    hits = {name: _one_way(rows, notes) for name, rows in hits.items()}
    every = np.concatenate(list(hits.values()))
    indices = np.unique(index[index >= 0])
    on_planes = [every[every[:, 1] == i] for i in indices]
    bearings = [np.arctan2(rows[:, 3], rows[:, 2]) for rows in on_planes]
    if in_boozer := not all(map(is_one_angle, bearings)):  # then the columns are s, θ and ζ
        bearings = [rows[:, 4] for rows in on_planes]
    if not all(map(is_one_angle, bearings)):
        raise BadInput("the hits of a plane index do not lie on a plane of constant φ or ζ.")
    angles = np.array([np.angle(np.exp(1j * each).sum()) for each in bearings])
    by_angle = section_numbers(angles, options.field_periods or 1)
    sections = list(dict.fromkeys(by_angle))  # in the order of the user's `phis`
    plane = chosen_plane(options, len(sections))
    chosen = by_angle == (sections[plane] if sections else 0)
    merged = len(np.unique(section_numbers(angles[chosen], 1)))

    crossings = [rows[rows[:, 1] >= 0] for rows in hits.values()]
    windings = windings_through_planes(
        [angles[indices.searchsorted(rows[:, 1])] for rows in crossings],
        [_in_section(rows) for rows in crossings],
        None if in_boozer else merged,
    )

    losses = _losses(list(hits.values()), len(indices), notes)
    orbits = []
    for (name, rows), winding in zip(hits.items(), windings, strict=True):
        punctures = rows[np.isin(rows[:, 1], indices[chosen])]
        # A plane asked for twice, as 0 and as 2π, is hit twice at the same time.
        if chosen.sum() > merged:
            punctures = punctures[~np.isclose(np.diff(punctures[:, 0], prepend=-np.inf), 0)]
        lost = bool(np.isin(rows[:, 1], losses).any() or not len(rows))
        points = punctures[:, [3, 2]] if in_boozer else _in_section(punctures)
        orbits.append(Orbit(name, points, lost, winding=winding))
    notes = [*dict.fromkeys(notes), *merging_notes(angles, by_angle, merged, options)]
    coordinates: Coordinates | None = "slab" if in_boozer else None
    return Section("simsopt", orbits, coordinates, "rad", len(sections), merged, notes)


def _one_way(rows: Floats, notes: list[str]) -> Floats:
    """A trapped particle crosses both ways, and a section holds only one of them."""
    if rows.shape[1] != HIT_WIDTHS[1] or len(np.unique(rows[rows[:, 1] >= 0, 5] > 0)) < 2:
        return rows
    notes.append("Of trapped particles, only crossings with positive parallel velocity were read.")
    return rows[(rows[:, 5] > 0) | (rows[:, 1] < 0)]


def _losses(lines: list[Floats], planes: int, notes: list[str]) -> list[float]:
    """The stops that are losses. The file does not say which criterion is a limit on the length."""
    lengths = np.array([np.count_nonzero(rows[:, 1] >= 0) for rows in lines])
    stops = np.array([rows[:, 1].min(initial=0) for rows in lines])
    losses = []
    for stop in np.unique(stops[stops < 0]).tolist():
        its = lengths[stops == stop]
        is_early = its.min() < max(LEAST_SHARE_AT_A_LIMIT * lengths.max(), FEWEST_POINTS * planes)
        is_outlasted = its.min() <= lengths[stops == 0].max(initial=0)
        if is_early or (is_outlasted and len(its) < FEWEST_ALIKE_STOPS):
            losses.append(stop)
        else:
            notes.append(
                f"Stopping criterion {-1 - stop:.0f} ended lines only after a long trace, so it "
                "was taken for a limit on transits or steps, and not for a loss."
            )
    return losses


def _in_section(rows: Floats) -> Floats:
    return np.column_stack([np.hypot(rows[:, 2], rows[:, 3]), rows[:, 4]])
