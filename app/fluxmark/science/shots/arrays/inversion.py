"""Sawtooth crashes by their inversion: the core cools as the plasma around it heats.

An ELM, a pellet or a loss of heating lowers channels too, but raises none for long.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import maximum_filter1d

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.results import Result
from fluxmark.science.shots.arrays.mirnov.probes import spread
from fluxmark.science.shots.arrays.mirnov.unmixing import unit
from fluxmark.science.shots.shot import Channel, Shot, Signal
from fluxmark.science.shots.signals.resampling import bin_means, sample_indices

FEWEST_CHANNELS = 3
MOST_CHANNELS = 48  # more tell no more, so a camera's chords are thinned
SHORTEST_BIN, LONGEST_BIN = 1e-4, 5e-4  # s
# Seconds before and after a step, over which the levels are taken. Quick teeth need the shorter.
SIDES = (5e-4, 2e-4)
NOISE_BLOCK = 0.025  # s over which a channel's noise is taken to be the same
CLEAR = 4.0  # times the noise
CORE_SHARE = 0.6  # of the brightest channel's level
FEWEST_CRASHES = 3  # that invert clearly, before their pattern is sought in weaker steps
LEAST_SHARE = 0.3  # of the usual crash's size
RIM_OVER_CORE = 0.9


def _empty() -> Floats:
    return np.empty(0)


@dataclass(frozen=True)
class Inversions:
    """It is empty without three fast channels of soft X-ray or ECE."""

    crashes: Floats = field(default_factory=_empty)  # s
    strengths: Floats = field(default_factory=_empty)  # of each, over the noise
    edge_drops: Floats = field(default_factory=_empty)  # s; steps that are clearly no crashes
    pattern: Floats = field(default_factory=_empty)  # each channel's share of a crash's step


def profile_channels(shot: Shot, role: str) -> list[tuple[Channel, Signal]]:
    """Across the plasma: by height or radius where these are known, or else as in the file."""
    channels, order = shot.channels(role), {name: at for at, name in enumerate(shot.signals)}
    places = np.array([(each.z, each.r) for each, _ in channels], dtype=float).reshape(-1, 2)
    extents = np.nan_to_num(np.ptp(places, axis=0)) if channels else np.zeros(2)
    if extents.any():
        return [channels[at] for at in np.argsort(places[:, extents.argmax()], kind="stable")]
    return sorted(channels, key=lambda pair: order[pair[0].signal])


def find_inversions(shot: Shot) -> Inversions:
    for role in ("sxr", "ece"):
        channels = profile_channels(shot, role) if len(shot.channels(role)) > 2 else []
        signals = [each for _, each in channels if each.rate * LONGEST_BIN >= 1 and spread(each)]
        if len(signals) >= FEWEST_CHANNELS:
            return _inversions(signals[:: -(-len(signals) // MOST_CHANNELS)])
    return Inversions()


def _inversions(signals: list[Signal]) -> Inversions:
    width = max(SHORTEST_BIN, 1 / min(each.rate for each in signals))
    start, end = min(each.start for each in signals), max(each.end for each in signals)
    edges = start + width * np.arange(int((end - start) / width) + 1)
    sides = sorted({max(round(side / width), 2) for side in SIDES}, reverse=True)
    if len(edges) < 20 * sides[0]:
        return Inversions()
    levels = np.array([_binned(signal, edges) for signal in signals])
    floors = np.array([_least_noise(signal) for signal in signals])
    found = [_at_scale(edges, levels, floors, side) for side in sides]
    # The longer scale has less noise, so the shorter must show clearly more.
    return found[-1] if len(found[-1].crashes) > 1.3 * len(found[0].crashes) + 2 else found[0]


def _at_scale(edges: Floats, levels: Floats, floors: Floats, side: int) -> Inversions:
    width = edges[1] - edges[0]
    raw = _raw_steps(levels, side)
    steps = _over_noise(raw, floors, round(NOISE_BLOCK / width))
    brightness = np.abs(np.quantile(levels, 0.9, axis=1) - np.quantile(levels, 0.02, axis=1))
    core = brightness >= CORE_SHARE * brightness.max()

    total = np.linalg.norm(steps, axis=0)
    moments = np.flatnonzero(_is_peak(total, side) & (total > CLEAR + np.sqrt(len(steps))))
    moments = moments[_lasts(steps, moments, steps[:, moments], side)]
    found = steps[:, moments]
    falls = found[core].min(axis=0) < -CLEAR
    deepest = np.where(core[:, None], found, 0).argmin(axis=0)
    outside = brightness[:, None] < brightness[deepest]
    rises = np.linalg.norm(np.maximum(found - 1, 0) * outside, axis=0) > CLEAR - 1
    inverts = falls & rises & (found[core].sum(axis=0) < 0)
    # An ELM or a pellet takes as large a share from the rim as from the core, or larger.
    shares = raw[:, moments] / np.maximum(brightness, 1e-300)[:, None]
    at_rim = (found[~core].min(axis=0, initial=0) < -CLEAR) & (
        shares[~core].min(axis=0, initial=0) < RIM_OVER_CORE * shares[brightness.argmax()]
    )
    edge_drops = moments[at_rim & ~inverts]
    if inverts.sum() < FEWEST_CRASHES:
        return Inversions(edge_drops=edges[edge_drops])

    pattern = np.median(found[:, inverts] / total[moments[inverts]], axis=1)
    pattern /= np.linalg.norm(pattern)
    # A crash can trigger an ELM, so the usual ELM is taken out of the pattern that is sought.
    sought = pattern
    if len(edge_drops) >= FEWEST_CRASHES:
        elm = unit(np.median(steps[:, edge_drops] / total[edge_drops], axis=1))
        sought = unit(pattern - (pattern @ elm) * elm)
    matched = sought @ steps
    crashes = np.flatnonzero(_is_peak(matched, side) & (matched > CLEAR + 1))
    crashes = crashes[_lasts(steps, crashes, np.outer(sought, matched[crashes]), side)]
    crashes = crashes[matched[crashes] > LEAST_SHARE * np.median(matched[moments[inverts]])]
    crashes = crashes[np.minimum(pattern, 0) @ steps[:, crashes] > 0.3 * matched[crashes]]
    return Inversions(
        edges[crashes],
        matched[crashes],
        edges[edge_drops[~is_near(edges[edge_drops], edges[crashes], 2 * SIDES[0])]],
        pattern,
    )


def is_near(times: Floats, others: Floats, reach: float) -> Bools:
    """`others` are ascending."""
    return np.searchsorted(others, times + reach) > np.searchsorted(others, times - reach)


def _lasts(steps: Floats, moments: Ints, patterns: Floats, side: int) -> Bools:
    """A spike or an oscillation steps back at once, and a crash does not."""
    around = np.clip(moments[:, None] + np.arange(-2 * side, 2 * side + 1), 0, steps.shape[1] - 1)
    along = np.einsum("cm,cmt->mt", patterns, steps[:, around])
    return along.min(axis=1) > -0.45 * along[:, 2 * side]


def _binned(signal: Signal, edges: Floats) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        means = bin_means(np.asarray(signal.values), sample_indices(signal, edges))
    present = np.flatnonzero(np.isfinite(means))
    if not len(present):
        return np.zeros(len(means))
    return np.interp(np.arange(len(means)), present, means[present])


def _least_noise(signal: Signal) -> float:
    """A coarse digitiser turns a quiet ramp into stairs, each of which would pass for a step."""
    stride = max(1, len(signal.values) // 4000)
    jumps = np.abs(signal.values[1::stride] - signal.values[:-1:stride])
    return (
        0.3 * float(jumps[jumps > 0].min() * np.mean(jumps == 0) ** 2) if np.any(jumps > 0) else 0.0
    )


def _raw_steps(levels: Floats, side: int) -> Floats:
    """At each bin's start, the level after less the level before."""
    sums = np.cumsum(np.pad(levels, ((0, 0), (side + 1, side)), "edge"), axis=1) / side
    count = levels.shape[1]
    return sums[:, 2 * side :][:, :count] - 2 * sums[:, side:][:, :count] + sums[:, :count]


def _over_noise(raw: Floats, floors: Floats, block: int) -> Floats:
    steps = raw.copy()
    floor = np.maximum(0.3 * np.abs(steps).mean(axis=1), floors)[:, None]
    for part in np.array_split(steps, max(1, raw.shape[1] // block), axis=1):
        part -= np.median(part, axis=1, keepdims=True)
        part /= 1.48 * np.maximum(np.median(np.abs(part), axis=1, keepdims=True), floor + 1e-300)
    return steps


def _is_peak(values: Floats, reach: int) -> Bools:
    return values == maximum_filter1d(values, 2 * reach + 1)


INVERSIONS: Result[Shot, Inversions] = Result(
    "inversions",
    1,
    lambda results: find_inversions(results.subject),
    to_arrays=vars,
    from_arrays=lambda arrays: Inversions(**arrays),
)
