"""Everything that the order of the points tells: features, and the physics that follows."""

import math
from typing import NamedTuple

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.breaks import part_of, unbroken_stretch
from fluxmark.science.orbits.features.drift import Drift, drift_features, find_drift
from fluxmark.science.orbits.features.neighbours import (
    Neighbours,
    divergence_features,
    find_neighbours,
)
from fluxmark.science.orbits.features.spectrum import find_spectrum, spectrum_features
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.kernels import decades
from fluxmark.science.orbits.physics.loops import Loops, find_loops, secondary_loops
from fluxmark.science.orbits.physics.resonance import find_resonance, resonance_features
from fluxmark.science.orbits.physics.rotation import find_rotation, rotation_features
from fluxmark.science.orbits.physics.rotation_number import (
    TRAPPED_SWING,
    RotationNumber,
    in_chain,
    rotation_number,
)
from fluxmark.science.orbits.plot import FEWEST_POINTS, Geometry

CLOSED_SWING = 1e-6  # island spacings
NO_LOOP = 1.0  # the misfit of a line that draws none
# A loop that fits worse than this (log), and not for noise, may be a chain of smaller islands.
GOOD_LOOP, LEAST_MEMORY = -2.5, 0.3


class Dynamics(NamedTuple):
    features: dict[str, float]
    noise: float = math.inf  # at most, in ring radii
    rotation: RotationNumber | None = None
    island_count: int | None = None
    loops: Loops | None = None
    drift: Drift = Drift()
    notes: tuple[str, ...] = ()


def find_dynamics(
    points: Floats, geometry: Geometry, flat: Flattened, nearest: Neighbours
) -> Dynamics:
    notes = []
    stretch = unbroken_stretch(flat)
    if FEWEST_POINTS <= len(points[stretch]) < len(points):
        points, flat = points[stretch], part_of(flat, stretch)
        nearest = find_neighbours(flat)
        notes.append(
            "A puncture seems to be missing or repeated, so the motion is read from the longest "
            f"unbroken stretch, of {len(points):,} points."
        )
    spectrum = find_spectrum(flat.ring)
    rotation = find_rotation(flat.turns)
    resonance = find_resonance(rotation)
    period = resonance.period
    if resonance.swing < CLOSED_SWING:
        notes.append(
            f"The line closes on itself after {period} punctures: "
            "it is the centre of an island chain or lies on a rational surface."
        )
    is_resonant = in_chain(resonance, rotation)
    is_trapped = resonance.swing < TRAPPED_SWING
    loops = find_loops(points, period, resonance.phase, geometry) if is_trapped else None
    of_rotation = rotation_features(flat, rotation, period, spectrum.floor)
    drift = find_drift(flat.ring, rotation.winding, of_rotation["creep"])
    return Dynamics(
        features=divergence_features(nearest)
        | drift_features(drift)
        | _loop_features(points, period, loops, geometry)
        | spectrum_features(spectrum, len(points))
        | of_rotation
        | resonance_features(resonance, rotation, spectrum.floor),
        noise=spectrum.floor,
        rotation=rotation_number(rotation, resonance, spectrum.floor),
        island_count=period if is_resonant else None,
        loops=loops,
        drift=drift,
        notes=tuple(notes),
    )


def _loop_features(
    points: Floats, period: int, loops: Loops | None, geometry: Geometry
) -> dict[str, float]:
    misfit = least = _misfit(loops)
    if loops and misfit > GOOD_LOOP and loops.memory > LEAST_MEMORY:
        least = min(misfit, _misfit(secondary_loops(points, period, loops, geometry)))
    return {
        "loop_misfit": misfit,
        "loop_growth": decades(abs(loops.growth) if loops else 0.0),
        "loop_memory": loops.memory if loops else 0.0,
        # Only a chaotic line, which clings to an island, follows no loop and has no noise to blame.
        "unexplained_misfit": least + 2 * decades(loops.memory) if loops else NO_LOOP,
    }


def _misfit(loops: Loops | None) -> float:
    return min(decades(loops.misfit / loops.width), NO_LOOP) if loops and loops.width else NO_LOOP
