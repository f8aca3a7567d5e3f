"""Measure an orbit at each derived length: its features, and the physics that users want next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.features.arcs import arc_features
from fluxmark.science.orbits.features.band import (
    Band,
    band_features,
    count_clusters,
    find_band,
    sea_features,
)
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, PAPER_FEATURES
from fluxmark.science.orbits.features.dynamics import Dynamics, find_dynamics
from fluxmark.science.orbits.features.neighbours import (
    divergence_features,
    find_neighbours,
    neighbour_features,
)
from fluxmark.science.orbits.features.order import find_order
from fluxmark.science.orbits.features.paper import paper_features
from fluxmark.science.orbits.geometry.flattening import Flattened
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.kernels import SMALLEST, kernel, kernel_array
from fluxmark.science.orbits.plot import FEWEST_POINTS, Orbit

FeatureSet = Literal["all", "paper"]

# Any line makes a few punctures on its way out; one that stays this long shows its class.
FEWEST_BEFORE_LOSS = 100
CLEAR_OF_NOISE = 8.0  # standard deviations; the largest jump that noise makes is about 5
WHOLE_LOOP = 1.1  # turns round it, so that the line is seen to retrace its start
ONE_SIDED = 0.5  # a line that leaves this share of the turn empty does not show its own surface
ALL_ROUND = 0.02  # the largest share of the turn that a separatrix leaves empty
COMMON_CREEP = 0.35
CLEAR_GAIN = 3.0  # a drifting surface fits this many times better than one that stays
LEAST_DRIFT = 1e-3  # of the radius; less is harmless
SMALL_GROWTH, LARGE_GROWTH = 0.03, 0.4  # of an island's loop
WINDOW_NOTE = (
    "The plot is a cut-out window, so some of this line's punctures may be missing. "
    "For its rotation and width, save the whole section round the axis."
)
STAND_IN_NOTE = "Give the axis, which a window does not show."
NEEDS_AXIS_NOTE = "This loop may be a surface or an island. Give the axis to tell which."
UNORDERED_NOTE = "The points are not in tracing order, so they are judged by geometry alone."
PIECE_NOTE = "The points are sorted, so the first of them are only a piece: see the whole orbit."
_UNMEASURED = dict.fromkeys(FEATURE_NAMES, math.nan)


@dataclass(frozen=True)
class Measurement:
    """One derived orbit. Lengths are in the plot's units; None is what cannot be told."""

    points: int
    features: Floats  # in the order of FEATURES; NaN where not measured
    judged: bool = True
    note: str = ""
    radius: float | None = None  # of a circle with the same area; in a slab, the mean coordinate
    rotation_number: float | None = None  # anticlockwise turns per puncture, from -0.5 to 0.5
    rotation_error: float | None = None  # a bound; 0 in an island
    island_count: int | None = None  # that this line visits
    island_width: float | None = None  # of this line's own widest loop, across the surfaces
    drift: float | None = None  # outwards over the trace, if that is steady
    core: int = 0  # 1 for a line round a doublet's second axis


def measure_orbit(
    orbit: Orbit, frame: Frame, lengths: Iterable[int], feature_set: FeatureSet = "all"
) -> list[Measurement]:
    """Measure the first `length` points for each length. The set "paper" stops after f16."""
    return [_measure(orbit, length, frame, feature_set) for length in lengths]


def _measure(orbit: Orbit, length: int, frame: Frame, feature_set: FeatureSet) -> Measurement:
    points = kernel_array(orbit.points[:length])
    count = len(points)
    whole = count == len(orbit.points)
    lost = orbit.lost and whole
    if reason := _reason_not_to_judge(points, frame, lost):
        return Measurement(count, _row({}), judged=False, note=reason)
    notes = [f"The line left the plasma after {count + orbit.left_out:,} points."] if lost else []
    if orbit.left_out and whole:
        notes.append("Some punctures have no value, so this is the longest unbroken stretch.")
    theta, r = frame.about_own_axis(points).polar(points)
    paper_values, axis_gap = paper_features(theta, r)
    values = dict(zip(PAPER_FEATURES, paper_values, strict=True))
    if feature_set == "paper":
        return Measurement(count, _row(values), note=" ".join(notes))

    flat = frame.flattened(points)
    nearest, band = find_neighbours(flat), find_band(flat)
    values |= band_features(band, frame.noise / frame.size) | neighbour_features(nearest)
    values |= sea_features(flat)
    values["cut_out"] = float(frame.shows_part(points))
    if values["cut_out"]:
        values |= divergence_features(nearest)
        values |= arc_features(frame.centred(points), not frame.axis_is_stand_in)
        notes += [STAND_IN_NOTE, WINDOW_NOTE] if frame.axis_is_stand_in else [WINDOW_NOTE]
        return Measurement(count, _row(values), note=" ".join(notes))

    if frame.needs_axis(points):
        return Measurement(count, _row(values), judged=False, note=NEEDS_AXIS_NOTE)
    order = find_order(points, theta, flat, nearest)
    if order == "sorted" and not whole:
        return Measurement(count, _row({}), judged=False, note=PIECE_NOTE)
    values["axis_gap"] = band.largest_gap if flat.at_axis else axis_gap / math.tau
    values["unordered"] = float(order != "traced")
    if order == "traced":
        dynamics = find_dynamics(points, frame.geometry, flat, nearest)
        values["plot_creep"] = frame.creep
    else:
        dynamics = Dynamics({}, island_count=count_clusters(flat), notes=(UNORDERED_NOTE,))
    rotation = dynamics.rotation
    return Measurement(
        count,
        _row(values | dynamics.features),
        note=" ".join([*notes, *dynamics.notes]),
        radius=_radius(points, band, flat, frame),
        rotation_number=None if rotation is None else rotation.value,
        rotation_error=None if rotation is None else rotation.error,
        island_count=dynamics.island_count,
        island_width=_island_width(dynamics, band, flat, frame),
        drift=_steady_drift(dynamics, flat, frame),
        core=frame.core_of(points) or 0,
    )


def _radius(points: Floats, band: Band, flat: Flattened, frame: Frame) -> float:
    if frame.geometry == "slab":
        return float(points[:, 1].mean())
    return frame.radius_at(points) if band.largest_gap > ONE_SIDED else flat.radius * frame.size


def _island_width(dynamics: Dynamics, band: Band, flat: Flattened, frame: Frame) -> float | None:
    """Of the loops; or of the band, for a separatrix, which goes all round and shows its shape."""
    loops = dynamics.loops
    # A series also fits an open arc, and closes it with a wide swing where it has no points.
    if loops and loops.rounds > WHOLE_LOOP and loops.width > CLEAR_OF_NOISE * loops.misfit:
        return loops.width
    if not dynamics.island_count or band.largest_gap > ALL_ROUND:
        return None
    noise = min(frame.noise / frame.size, dynamics.noise * flat.radius)
    return band.width * frame.size if band.width > CLEAR_OF_NOISE * noise else None


def _steady_drift(dynamics: Dynamics, flat: Flattened, frame: Frame) -> float | None:
    """Away from the axis, or from an island's centre. The other lines can make it more credible."""
    is_common = frame.creep > COMMON_CREEP
    loops, drift = dynamics.loops, dynamics.drift
    if loops and dynamics.rotation and dynamics.rotation.error == 0:
        clear = loops.width * min(abs(loops.growth) / 3, 1 / CLEAR_OF_NOISE) > loops.misfit
        if abs(loops.growth) > (SMALL_GROWTH if clear or is_common else LARGE_GROWTH):
            return loops.growth * loops.width / 2
        return None
    gain = CLEAR_GAIN / 2 if is_common else CLEAR_GAIN
    is_clear = (
        drift.steady_misfit > gain * drift.misfit and abs(drift.outwards) > drift.steady_misfit
    )
    # A slow line beside a resonance also moves one way, until it has passed an island.
    is_slow = dynamics.island_count is not None and not is_common
    if is_clear and not is_slow and abs(drift.outwards) > LEAST_DRIFT:
        return drift.outwards * flat.radius * frame.size
    return None


def _row(values: dict[str, float]) -> Floats:
    return np.array([*(_UNMEASURED | values).values()])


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
