"""Measure an orbit at each derived length: its features, and the physics that users want next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits import band, neighbours
from fluxmark.science.orbits.features import (
    DYNAMICS_FEATURES,
    FEATURES,
    GEOMETRY_FEATURES,
    PAPER_FEATURES,
)
from fluxmark.science.orbits.flattening import Flattened
from fluxmark.science.orbits.frame import FEWEST_POINTS, Frame
from fluxmark.science.orbits.kernels import SMALLEST, decades, kernel
from fluxmark.science.orbits.order import find_order
from fluxmark.science.orbits.paper_features import paper_features
from fluxmark.science.orbits.plot import Orbit
from fluxmark.science.orbits.resonance import Resonance, find_resonance, resonance_features
from fluxmark.science.orbits.rotation import Rotation, find_rotation, rotation_features
from fluxmark.science.orbits.spectrum import find_spectrum, spectrum_features

FeatureSet = Literal["all", "paper"]

# Any line makes a few punctures on its way out; one that stays this long shows its class.
FEWEST_BEFORE_LOSS = 100
RESOLVED_ROTATION = 2e-3  # the two halves of the trace agree at least this well
CLEAR_OF_NOISE = 8.0  # standard deviations; the largest jump that noise makes is about 5
TRAPPED_SWING = 1.2  # spacings
CLOSED_SWING = 1e-6
NEAR_RESONANCE = 0.25  # spacings per return
UNORDERED_NOTE = "The points are not in tracing order, so they are judged by geometry alone."
PIECE_NOTE = "The points are sorted, so the first of them are only a piece: see the whole orbit."


@dataclass(frozen=True)
class Measurement:
    """One derived orbit. Lengths are in the plot's units; None is what cannot be told."""

    points: int
    features: Floats  # in the order of FEATURES; NaN where not measured
    judged: bool = True
    note: str = ""
    radius: float | None = None  # of a circle with the same area; in a slab, the mean coordinate
    rotation_number: float | None = None  # anticlockwise turns per puncture, from -0.5 to 0.5
    island_count: int | None = None
    resonance: str | None = None  # turns/punctures, such as "3/7"
    island_width: float | None = None  # of this line's own loops, across the surfaces


def measure_orbit(
    orbit: Orbit, frame: Frame, lengths: Iterable[int], feature_set: FeatureSet = "all"
) -> list[Measurement]:
    """Measure the first `length` points for each length. The set "paper" stops after f16."""
    return [_measure(orbit, length, frame, feature_set) for length in lengths]


def _measure(orbit: Orbit, length: int, frame: Frame, feature_set: FeatureSet) -> Measurement:
    points = np.ascontiguousarray(orbit.points[:length], dtype=float)
    count = len(points)
    whole = count == len(orbit.points)
    lost = orbit.lost and whole
    features = np.full(len(FEATURES), np.nan)
    if reason := _reason_not_to_judge(points, frame, lost):
        return Measurement(count, features, judged=False, note=reason)
    notes = [f"The line left the plasma after {count:,} points."] if lost else []
    theta, r = frame.polar(points)
    features[: len(PAPER_FEATURES)], axis_gap = paper_features(theta, r)
    if feature_set == "paper":
        return Measurement(count, features, note=" ".join(notes))

    flat = frame.flattened(points)
    nearest = neighbours.find_neighbours(flat)
    values = band.band_features(flat, frame.noise / frame.size)
    values |= neighbours.neighbour_features(nearest)
    values["length"] = decades(count)
    values["axis_gap"] = 10 ** values["largest_gap"] if flat.at_axis else axis_gap / math.tau
    rotation_number = label = None
    noise = frame.noise / frame.size
    order = find_order(points, flat, nearest)
    if order == "sorted" and not whole:
        return Measurement(count, np.full(len(FEATURES), np.nan), judged=False, note=PIECE_NOTE)
    if order == "traced":
        spectrum = find_spectrum(flat.ring)
        rotation = find_rotation(flat.turns)
        resonance = find_resonance(rotation)
        values |= neighbours.parting_features(flat, nearest)
        values |= spectrum_features(spectrum, count)
        values |= rotation_features(flat, rotation, resonance.period, spectrum.floor)
        values |= resonance_features(resonance, rotation, spectrum.floor)
        rotation_number = _resolved_number(rotation)
        island_count, label = _chain(resonance, rotation)
        if resonance.swing < CLOSED_SWING:
            notes.append(
                f"The line closes on itself after {resonance.period} punctures: "
                "it is the centre of an island chain or lies on a rational surface."
            )
        noise = min(noise, spectrum.floor * flat.radius)
    else:
        values |= dict.fromkeys(DYNAMICS_FEATURES, math.nan)
        island_count = band.count_clusters(flat) or None
        notes.append(UNORDERED_NOTE)
    features[len(PAPER_FEATURES) :] = [
        values[name] for name in GEOMETRY_FEATURES + DYNAMICS_FEATURES
    ]
    return Measurement(
        count,
        features,
        note=" ".join(notes),
        radius=float(r.mean()) if frame.geometry == "slab" else flat.radius * frame.size,
        rotation_number=rotation_number,
        island_count=island_count,
        resonance=label,
        island_width=_resolved_width(flat, noise, frame) if island_count else None,
    )


def _reason_not_to_judge(points: Floats, frame: Frame, lost: bool) -> str:
    count = len(points)
    counted = f"{count} point{'' if count == 1 else 's'}"
    if lost and count < FEWEST_BEFORE_LOSS:
        return f"The line was lost after {counted}."
    if count < FEWEST_POINTS:
        return f"Too short to judge: {counted}, and at least {FEWEST_POINTS} are needed."
    if _farthest_from_first(points) <= SMALLEST * frame.size:
        return "Every puncture is at one place: the line is the axis, closed, or was not traced."
    return ""


@kernel
def _farthest_from_first(points: Floats) -> float:
    farthest = 0.0
    for i in range(len(points)):
        farthest = max(farthest, abs(points[i, 0] - points[0, 0]), abs(points[i, 1] - points[0, 1]))
    return farthest


def _resolved_number(rotation: Rotation) -> float | None:
    if rotation.disagreement > RESOLVED_ROTATION:
        return None
    return math.remainder(rotation.number, 1.0)


def _chain(resonance: Resonance, rotation: Rotation) -> tuple[int | None, str | None]:
    """The island count and resonance, if the orbit stays in the resonance or crosses it."""
    turns, period = resonance.turns, resonance.period
    crosses = resonance.backtrack > 0.5 and abs(period * rotation.number - turns) < NEAR_RESONANCE
    if resonance.swing > TRAPPED_SWING and not crosses:
        return None, None
    return period, f"{min(turns % period, -turns % period)}/{period}"


def _resolved_width(flat: Flattened, noise: float, frame: Frame) -> float | None:
    width = band.band_width(flat)
    return width * frame.size if width > CLEAR_OF_NOISE * noise else None
