"""Everything that the order of the points tells: features, and the physics that follows."""

import math
from typing import NamedTuple

from fluxmark.science.orbits.features.breaks import unbroken
from fluxmark.science.orbits.features.neighbours import (
    Neighbours,
    find_neighbours,
    parting_features,
)
from fluxmark.science.orbits.features.spectrum import find_spectrum, spectrum_features
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.physics.resonance import Resonance, find_resonance, resonance_features
from fluxmark.science.orbits.physics.rotation import Rotation, find_rotation, rotation_features
from fluxmark.science.orbits.plot import FEWEST_POINTS

RESOLVED_ROTATION = 2e-3  # the two halves of the trace agree at least this well
# In island spacings.
CLOSED_SWING, TRAPPED_SWING, CROSSING_BACKTRACK = 1e-6, 1.2, 0.5
NEAR_RESONANCE = 0.25  # spacings per return


class Dynamics(NamedTuple):
    features: dict[str, float]
    noise: float = math.inf  # at most, in ring radii
    rotation_number: float | None = None
    island_count: int | None = None
    resonance: str | None = None
    notes: tuple[str, ...] = ()


def find_dynamics(flat: Flattened, nearest: Neighbours) -> Dynamics:
    notes = []
    if (stretch := unbroken(flat)) is not flat and len(stretch.turns) >= FEWEST_POINTS:
        flat, nearest = stretch, find_neighbours(stretch)
        notes.append(
            "A puncture seems to be missing or repeated, so the motion is read from the longest "
            f"unbroken stretch, of {len(flat.turns):,} points."
        )
    spectrum = find_spectrum(flat.ring)
    rotation = find_rotation(flat.turns)
    resonance = find_resonance(rotation)
    turns, period = resonance.turns, resonance.period
    if resonance.swing < CLOSED_SWING:
        notes.append(
            f"The line closes on itself after {period} punctures: "
            "it is the centre of an island chain or lies on a rational surface."
        )
    resolved, in_chain = rotation.disagreement < RESOLVED_ROTATION, _in_chain(resonance, rotation)
    return Dynamics(
        features=parting_features(nearest)
        | spectrum_features(spectrum, len(flat.turns))
        | rotation_features(flat, rotation, period, spectrum.floor)
        | resonance_features(resonance, rotation, spectrum.floor),
        noise=spectrum.floor,
        rotation_number=math.remainder(rotation.number, 1.0) if resolved else None,
        island_count=period if in_chain else None,
        resonance=f"{min(turns % period, -turns % period)}/{period}" if in_chain else None,
        notes=tuple(notes),
    )


def _in_chain(resonance: Resonance, rotation: Rotation) -> bool:
    """Whether the orbit stays within one island of the resonance, or crosses it."""
    near = abs(resonance.period * rotation.number - resonance.turns) < NEAR_RESONANCE
    return resonance.swing < TRAPPED_SWING or (near and resonance.backtrack > CROSSING_BACKTRACK)
