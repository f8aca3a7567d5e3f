"""The locked-mode signal, without the fields that its loops see when no mode is locked."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.signals.cleaning import bridged
from fluxmark.science.shots.signals.presence import measure_current
from fluxmark.science.shots.signals.resampling import median, per_millisecond, quantiles
from fluxmark.science.shots.signals.waveform import TINY
from fluxmark.science.shots.timeline import STEP

LEAD_SHARE = 0.1  # of the plasma's length, before it, in which the signal shows its zero
SHORTEST_LEAD = 5  # ms
FIT_POINTS = 150
FIT_ROUNDS = 12
TURNING_OFF = 0.2  # the weight of such times in the fit
WANDER_LAG = 10  # ms
STEP_SHARE = 0.6  # of its range, which a signal covers in a fifteenth of the pulse at a lock
FIT_ERROR = 0.6  # of the stray fields: what is left of the signal must be larger to be a lock


class Excess(NamedTuple):
    """Both are shares of the signal's highest value."""

    sizes: Floats  # above its resting level, in each millisecond of the plasma
    wander: float


def locked_field(results: ShotResults, on_flat_top: Bools) -> Excess:
    shot, plasma = results.subject, results[PLASMA]
    if (signal := shot.signal("locked_mode")) is None:
        return Excess(plasma.times * np.nan, 1.0)
    lead = max(round(LEAD_SHARE * len(plasma.times)), 4 * SHORTEST_LEAD)
    times = np.append(plasma.times[0] + STEP * np.arange(-lead, 0), plasma.times)
    values = per_millisecond(signal, times, plasma.discharge.disruption)
    # The wall's currents swamp the loops in a quench.
    quenches = spans.union((each.time, each.end) for each in plasma.discharge.quenches)
    swamped = spans.contains(quenches, times) & ~np.pad(plasma.present, (lead, 0))
    known = ~np.isnan(values) & ~swamped
    if np.count_nonzero(known[lead:]) <= WANDER_LAG:
        return Excess(plasma.times * np.nan, 1.0)
    sources, has_current = _sources(results, times)
    strays = sources * _couplings(np.where(known, values, np.nan), sources)
    values = values - strays.sum(axis=1)
    is_dark_first = np.count_nonzero(known[:lead]) >= SHORTEST_LEAD
    if is_dark_first:
        values -= median(values[:lead])
    # With the current's own field gone, the ramp shows the resting level too.
    usable = plasma.present if has_current else on_flat_top
    resting = 0.05 if has_current or not is_dark_first else 0.15
    least = FIT_ERROR * np.ptp(strays[lead:], axis=0).max()
    return above_rest(values[lead:], usable, resting, least)


def above_rest(values: Floats, usable: Bools, resting: float = 0.05, least: float = 0.0) -> Excess:
    """The signal rests for the share `resting` of the time, and its highest is `least` or more."""
    sizes = np.abs(values)
    known = sizes[usable & ~np.isnan(sizes)]
    if len(known) <= WANDER_LAG:
        return Excess(values * np.nan, 1.0)
    rest, highest = quantiles(known, resting, 0.99)
    wander = np.median(np.abs(known[WANDER_LAG:] - known[:-WANDER_LAG]))
    # A signal that only wanders has no highest value worth the name.
    extent = max(highest - rest, 12 * wander, least, TINY)
    # A lock comes in a step, and the drift of an integrator does not.
    lag = max(min(2 * WANDER_LAG, len(known) - 1), len(known) // 15)
    smooth = median_filter(known, 5, mode="nearest")
    step = np.abs(smooth[lag:] - smooth[:-lag]).max()
    extent /= np.clip(step / (STEP_SHARE * extent), 0.1, 1) ** 2
    return Excess((sizes - rest) / extent, max(float(wander / extent), 0.005))


def _sources(results: ShotResults, times: Floats) -> tuple[Floats, bool]:
    """A column for drift and one for each current, and whether the plasma's is among them."""
    shot = results.subject
    columns: list[Floats] = [np.linspace(0, 1, len(times))]
    for _, coil in shot.channels("rmp"):
        if not np.isnan(current := per_millisecond(coil, times)).all():
            columns += [bridged(current), np.abs(bridged(current))]
    if plasma_current := measure_current(shot, times):
        size = bridged(np.where(plasma_current.known, plasma_current.size, np.nan))
        columns += [
            size,
            bridged(np.where(plasma_current.known, plasma_current.signs * size, np.nan)),
        ]
    sources = np.column_stack(columns)
    return (sources - sources[0]) / (np.ptp(sources, axis=0) + TINY), plasma_current is not None


def _couplings(values: Floats, sources: Floats) -> Floats:
    """How much of each source is in the signal, by least absolute deviations of their changes.

    A lock may last all through the plasma, but it changes the signal only as it comes and goes.
    """
    stride = len(values) // FIT_POINTS + 1
    table = np.column_stack((values, sources))[: len(values) // stride * stride]
    changes = np.diff(table.reshape(-1, stride, table.shape[1]).mean(axis=1), axis=0)
    # A lock often comes or goes as a current is turned off, but needs time once it is turned on.
    sizes = np.abs(table[:, 1:]).reshape(-1, stride, sources.shape[1]).mean(axis=1)
    changes[np.diff(sizes, axis=0).min(axis=1) < -0.02] *= TURNING_OFF
    changes = changes[~np.isnan(changes[:, 0])]
    signal, causes, weights = changes[:, 0], changes[:, 1:], np.ones(len(changes))
    floor = np.nan_to_num(median(np.abs(signal))) / 2 + TINY
    for _ in range(FIT_ROUNDS):
        couplings: Floats = np.linalg.lstsq(
            causes * weights[:, None], signal * weights, rcond=0.02
        )[0]
        weights = np.maximum(np.abs(signal - causes @ couplings) / floor, 1) ** -0.5
    return couplings
