"""One orbit, for a close look."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.geometry.straightening import sample_of
from fluxmark.science.orbits.geometry.views import thumbnail
from fluxmark.science.orbits.kernels import SMALLEST
from fluxmark.services.orbits.labelling.reviews import lengths_in_scope
from fluxmark.services.orbits.plot_results import points_of, stored_points
from fluxmark.services.orbits.plots import DerivedOrbit, derived_orbit, derived_query
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import fetch
from fluxmark.storage.label_log import Head
from fluxmark.storage.schema import derived_orbits, labels, orbits, plots

_NEIGHBOUR_POINTS = 10_000
_THUMBNAIL_POINTS = 1200


@dataclass(frozen=True)
class OrbitDetail:
    id: int
    name: str
    plot_id: int
    plot: str
    simulated: bool
    lost: bool
    lengths: list[DerivedOrbit]
    opinions: list[Head]  # second opinions


@dataclass(frozen=True)
class OrbitInPlot:
    points: Floats
    frame: Frame
    neighbours: Floats  # some of the points of the plot's other orbits
    simulated: bool


@dataclass(frozen=True)
class Thumbnail:
    """Points in the unit square."""

    x: list[float]
    y: list[float]

    @classmethod
    def of(cls, points: Floats) -> "Thumbnail":
        return cls(*points.astype(float).round(3).T.tolist())


def get_orbit(workspace: Workspace, orbit_id: int) -> OrbitDetail:
    mine = derived_query().where(orbits.c.id == orbit_id).order_by(derived_orbits.c.points)
    with workspace.database.read() as connection:
        orbit = fetch(connection, orbits, orbit_id)
        plot = fetch(connection, plots, orbit.plot_id)
        lengths = [derived_orbit(row, plot) for row in connection.execute(mine)]
        given = label_log.second_opinions("orbits").where(labels.c.subject_id == orbit_id)
        opinions = label_log.heads(connection, given)
    return OrbitDetail(
        orbit.id, orbit.name, plot.id, plot.name, plot.simulated, orbit.lost, lengths, opinions
    )


def orbit_in_plot(workspace: Workspace, orbit_id: int, points: int | None) -> OrbitInPlot:
    with workspace.database.read() as connection:
        (length,) = lengths_in_scope(connection, orbit_id, points, "this")
        orbit = fetch(connection, orbits, orbit_id)
        plot = fetch(connection, plots, orbit.plot_id)
        others = select(*orbits.c["first_point", "points"]).where(
            orbits.c.plot_id == plot.id, orbits.c.id != orbit_id
        )
        rows = connection.execute(others).all()
    everything = stored_points(workspace, plot)
    # The first points, not every n-th, which could all fall on one island of a chain.
    each = max(1, _NEIGHBOUR_POINTS // max(1, len(rows)))
    neighbours = [points_of(everything, row)[:each] for row in rows]
    return OrbitInPlot(
        points_of(everything, orbit, length).copy(),
        Frame.from_dict(plot.frame),
        np.concatenate([np.empty((0, 2)), *neighbours]),
        plot.simulated,
    )


def thumbnails(workspace: Workspace, orbit_id: int, points: int | None) -> dict[str, Thumbnail]:
    """The orbit in its section, and flattened."""
    orbit = orbit_in_plot(workspace, orbit_id, points)
    if not len(orbit.points):
        return dict.fromkeys(("section", "flattened"), Thumbnail([], []))
    section = sample_of(orbit.points, _THUMBNAIL_POINTS)
    stretched = (section - section.min(axis=0)) / np.ptp(section, axis=0).clip(min=SMALLEST)
    flattened = thumbnail(orbit.points, orbit.frame, _THUMBNAIL_POINTS)
    return {"section": Thumbnail.of(stretched), "flattened": Thumbnail.of(flattened)}
