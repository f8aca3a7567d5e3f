"""Every oscillation in the signal that shows modes best, in a fast band and a slow one."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Bools
from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import MIRNOV, PLASMA, SXR
from fluxmark.science.shots.events.rotating_mode.pickup import Line, find_lines, line_of_peaks
from fluxmark.science.shots.events.rotating_mode.spectra import find_peaks
from fluxmark.science.shots.events.rotating_mode.tracks import (
    Tracks,
    follow,
    mark_harmonics,
    without_noise,
)
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.waveform import View, Waveform, too_slow

WINDOW = 0.002  # s, which shows modes from 1 kHz
SLOW_WINDOW = 0.012  # s, for those below
FEWEST_SAMPLES = 40  # in a window
SLOW_RATE = 8e3  # Hz
SLOW_BAND_TOP = 1400.0  # Hz
SLOWEST = 8e3  # Hz: a slower signal is not searched
SLOWEST_FOR_ALL = 15e3  # Hz: a slower one misses many tearing modes, unless it shows their aliases
FILTERED = (
    0.25  # of the noise's power, that a filter against aliasing leaves near the Nyquist limit
)
MARGIN = 0.25  # s beside the plasma, in which pickup shows by itself


@dataclass(frozen=True)
class Band:
    waveform: Waveform
    tracks: Tracks
    harmonic: Bools  # of each track
    lines: list[Line]
    slower_lines: list[Line]  # of the band below


@dataclass(frozen=True)
class Oscillations:
    probe: View  # Mirnov, or else soft X-ray
    unseen: dict[str, Bools]  # where a mode could rotate unnoticed
    bands: list[Band]


def _find_oscillations(results: ShotResults) -> Oscillations:
    plasma, mirnov, sxr = results[PLASMA], results[MIRNOV], results[SXR]
    probe = sxr if _worth(sxr) > 2 * _worth(mirnov) else mirnov
    if probe.waveform is None:
        reason = ", and ".join(
            [*mirnov.unseen, *(sxr.unseen if sxr.waveform is None else [too_slow("sxr", sxr.rate)])]
        )
        return Oscillations(probe, {reason: plasma.present}, [])
    sees_all = probe.rate >= SLOWEST_FOR_ALL or (
        probe.rate >= SLOWEST and _shows_aliases(probe.waveform.between(*plasma.discharge.plasma))
    )
    unseen = probe.unseen | {too_slow(probe.role, probe.rate): plasma.present & (not sees_all)}
    if probe.rate < SLOWEST:
        return Oscillations(probe, unseen, [])
    waveform = probe.waveform.between(plasma.times[0] - MARGIN, plasma.times[-1] + MARGIN)
    window = max(WINDOW, FEWEST_SAMPLES / probe.rate)
    searches = [(waveform, window, np.inf)]
    if window < SLOW_WINDOW / 2:
        searches.append((waveform.filtered(SLOW_RATE), SLOW_WINDOW, SLOW_BAND_TOP))
    bands: list[Band] = []
    for search in reversed(searches):  # the slow band's lines have overtones in the fast one
        if band := _band(results, probe, *search, bands[0].lines if bands else []):
            bands.insert(0, band)
    return Oscillations(probe, unseen, bands)


def _shows_aliases(waveform: Waveform) -> bool:
    """Noise that keeps its level up to the Nyquist frequency met no filter, nor would a mode."""
    length = 128
    frames = waveform.values[: len(waveform.values) // length * length].reshape(-1, length)
    if not len(frames := frames[:: len(frames) // 200 + 1]):
        return False
    power = np.abs(np.fft.rfft(frames * np.hanning(length))) ** 2
    return bool(np.median(power[:, 57:]) > FILTERED * np.median(power[:, 34:46]))


def _worth(view: View) -> float:
    """The milliseconds that it shows, of which those of a slow signal count for little."""
    weight = (view.rate >= SLOWEST) * (1 if view.rate >= SLOWEST_FOR_ALL else 0.1)
    return float(weight * np.count_nonzero(~view.blind))


def _band(
    results: ShotResults,
    probe: View,
    waveform: Waveform,
    window: float,
    highest: float,
    slower_lines: list[Line],
) -> Band | None:
    plasma = results[PLASMA]
    peaks, frames = find_peaks(waveform, window, highest, plasma.discharge.plasma, without_noise)
    tracks = follow(peaks, frames, np.full(len(peaks.frames), -1))
    if not tracks.count:
        return None
    lines = find_lines(
        tracks, plasma.discharge.pulses, results.subject.hints.pickup_lines, slower_lines
    )
    if lines:
        tracks = follow(peaks, frames, line_of_peaks(peaks, frames, lines))
    seen = plasma.shows(probe, tracks.times)
    hidden_so_far = np.cumsum(probe.blind | ~plasma.present)[plasma.rows(tracks.times)]
    tracks = tracks.cut(seen, np.diff(hidden_so_far, prepend=0) != 0)
    if not tracks.count:
        return None
    tracks = tracks.cut(tracks.numbers >= 0, _stops(tracks))
    if not tracks.count:
        return None
    return Band(waveform, *mark_harmonics(tracks, waveform.rate), lines, slower_lines)


def _stops(tracks: Tracks) -> Bools:
    """Where a track has slowed, was lost, and goes on: a brief lock may lie between."""
    frequency = tracks.peaks.frequency
    slow = frequency < 0.55 * tracks.means(frequency)[tracks.numbers]
    return (np.diff(tracks.peaks.frames, prepend=0) > 2) & (slow | np.roll(slow, 1))


OSCILLATIONS: Result[Shot, Oscillations] = Result(
    "oscillations", 3, _find_oscillations, (MIRNOV, SXR)
)
