"""The planes between clusters, and the parts of them that are true boundaries (Figure 4)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.kmeans.clusters import ClusterFit

DRAWN_AXES = 3


@dataclass(frozen=True)
class Face:
    """The plane coefficients · x + constant = 0, positive on the side of the first cluster."""

    clusters: tuple[int, int]
    coefficients: list[float]  # one for each variable, normalised
    constant: float
    polygon: list[list[float]]  # convex, corners in order; empty if the clusters do not touch


def middle_plane(first: Floats, second: Floats) -> tuple[Floats, float]:
    """(c_i − c_j) · d − (|c_i|² − |c_j|²) / 2 = 0 for every d as far from c_i as from c_j."""
    return first - second, float(second @ second - first @ first) / 2


def boundary_faces(fit: ClusterFit) -> list[Face]:
    """One face for each pair of clusters, with its polygon in the cube of the first 3 variables.

    Further variables are held at the mean of the centres. With fewer, the polygons are upright.
    """
    centres = np.array(fit.centres)
    held = centres.mean(axis=0)[DRAWN_AXES:]

    def drawn_plane(first: int, second: int) -> tuple[Floats, float]:
        normal, constant = middle_plane(centres[first], centres[second])
        drawn = np.pad(normal, (0, DRAWN_AXES))[:DRAWN_AXES]
        return drawn, constant + float(normal[DRAWN_AXES:] @ held)

    walls = [(axis, 0.0) for axis in np.eye(DRAWN_AXES)]
    walls += [(-axis, 1.0) for axis in np.eye(DRAWN_AXES)]
    faces = []
    for first, second in combinations(range(len(centres)), 2):
        polygon = _square_on(*drawn_plane(first, second))
        others = [other for other in range(len(centres)) if other not in (first, second)]
        for limit in [*walls, *(drawn_plane(first, other) for other in others)]:
            polygon = _clip(polygon, *limit)
        normal, constant = middle_plane(centres[first], centres[second])
        corners = [corner.tolist() for corner in polygon] if len(polygon) > 2 else []
        faces.append(Face((first, second), normal.tolist(), constant, corners))
    return faces


def _square_on(normal: Floats, constant: float) -> list[Floats]:
    """A square in the plane that covers its whole cut through the unit cube."""
    if not normal.any():
        return []
    middle = np.full(DRAWN_AXES, 0.5)
    foot = middle - normal * (normal @ middle + constant) / (normal @ normal)
    _, across, along = np.linalg.svd(normal[None])[2]
    return [foot + 2 * across, foot + 2 * along, foot - 2 * across, foot - 2 * along]


def _clip(polygon: list[Floats], normal: Floats, constant: float) -> list[Floats]:
    """The part of a convex polygon where normal · x + constant ≥ 0."""
    kept = []
    for corner, following in zip(polygon, polygon[1:] + polygon[:1], strict=True):
        here, there = normal @ corner + constant, normal @ following + constant
        if here >= 0:
            kept.append(corner)
        if here * there < 0:
            kept.append(corner + (following - corner) * here / (here - there))
    return kept
