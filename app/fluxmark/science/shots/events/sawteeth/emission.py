"""The soft X-ray emission: zero without plasma, positive with it, and without rotating modes."""

import numpy as np

from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA, SXR
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.demodulation import remove_oscillations
from fluxmark.science.shots.signals.resampling import median, quantiles
from fluxmark.science.shots.signals.waveform import Waveform

WORKING_RATE = 35e3  # Hz, at least
ABOVE_FAST_TEETH = 2400.0  # Hz: a lower line in soft X-ray may be the sawteeth, and has to stay
LOWEST_ALIAS = 1000.0  # Hz
SHORTEST_NOTCH = 5  # frames: a briefer oscillation is a precursor, or the crash itself
DARKNESS = 0.003  # s without plasma, from which the zero is taken
AFTERGLOW = 0.008  # s
CHUNK = 2**20  # samples


def _emission(results: ShotResults) -> Waveform | None:
    view, plasma, oscillations = results[SXR], results[PLASMA], results[OSCILLATIONS]
    if view.waveform is None:
        return None
    whole = view.waveform.averaged(WORKING_RATE)
    emission = whole.between(plasma.times[0] - 0.01, plasma.times[-1] + 0.01).copy()
    lowest = ABOVE_FAST_TEETH if oscillations.probe is view else 0
    for band in oscillations.bands if view.rate >= 5e3 else ():
        tracks = band.tracks
        lasting = np.diff(tracks.bounds) >= SHORTEST_NOTCH
        frequency = tracks.peaks.frequency
        # A notch at a frequency that is aliased to near zero would cut the crashes themselves.
        alias = np.abs(frequency - emission.rate * np.rint(frequency / emission.rate))
        harmful = tracks.means((alias < frequency / 2) & (alias < LOWEST_ALIAS)) > 0.3
        # One at a slow pickup line on the probe would make them ring.
        harmful |= tracks.means((tracks.lines >= 0) & (frequency < LOWEST_ALIAS)) > 0.5
        chosen = lasting & ~harmful & (tracks.means(frequency) > lowest)
        courses = [tracks.course(track) for track in np.flatnonzero(chosen).tolist()]
        remove_oscillations(emission, courses, tracks.frames.step)
    return _from_zero(emission, whole, view.zero, results)


def _from_zero(emission: Waveform, whole: Waveform, zero: float, results: ShotResults) -> Waveform:
    """Remove the amplifier's offset and drift, in place, and turn a negative signal over."""
    discharge = results[PLASMA].discharge
    start, end = discharge.plasma
    dark = max([end, *(quench.end for quench in discharge.quenches)]) + AFTERGLOW
    record_end = whole.start + len(whole.values) / whole.rate
    low, middle, high = (
        v - zero for v in quantiles(whole.between(start, end).values, 0.02, 0.5, 0.98)
    )
    opening = median(
        whole.between(start - 2 * DARKNESS, max(start - DARKNESS, whole.start + DARKNESS)).values
    )
    knots = []
    # Without a current to go by, a record that opens far below its high level opens dark.
    if start - whole.start >= DARKNESS or abs(opening - zero) < high / 8:
        knots.append((start, opening))
    if record_end - dark >= DARKNESS and not _is_bridged(
        closing := whole.between(dark, dark + 2 * DARKNESS)
    ):
        knots.append((dark, median(closing.values)))
    if not knots:
        knots = [(start, zero + (max(high, 0) if middle < 0 and high < -low / 4 else min(low, 0)))]
    times, levels = np.transpose(knots)
    values = emission.values
    for first in range(0, len(values), CHUNK):
        places = np.arange(first, min(first + CHUNK, len(values)))
        values[first : first + CHUNK] -= np.interp(
            places, (times - emission.start) * emission.rate, levels
        )
    if sum(quantiles(emission.between(start, end).values, 0.1, 0.9)) < 0:
        values *= -1
    return emission


def _is_bridged(part: Waveform) -> bool:
    """A gap is a straight line, and says nothing of the zero."""
    return (
        len(part.values) > 8
        and not np.abs(np.diff(part.values, 2)).max() > 1e-6
        and not part.resolution
    )


EMISSION: Result[Shot, Waveform | None] = Result("emission", 3, _emission, (OSCILLATIONS,))
