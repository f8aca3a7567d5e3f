"""Every line that a probe array shows, with its numbers and its kind."""

from dataclasses import dataclass, replace

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.results import Result, Results
from fluxmark.science.shots.arrays.mirnov.lines import (
    ArrayModes,
    Kind,
    Line,
    Probe,
    Survey,
    kind_of,
)
from fluxmark.science.shots.arrays.mirnov.numbers import LARGEST_ERROR, PhaseFit
from fluxmark.science.shots.arrays.mirnov.patterns import (
    Pattern,
    fit_patterns,
    is_multiple,
    pattern_of,
)
from fluxmark.science.shots.arrays.mirnov.peaks import FAST, NYQUIST_SHARE, SLOW, find_peaks
from fluxmark.science.shots.arrays.mirnov.probes import ProbeArray, probe_array
from fluxmark.science.shots.arrays.mirnov.tracks import (
    Track,
    find_tracks,
    merge_bands,
    unfold_aliases,
)
from fluxmark.science.shots.shot import Shot

OUTBOARD = np.radians(50)  # amplitudes are those of the probes within this of the midplane
STEADY = 3e-4  # pickup holds its frequency to this share, and a mode wanders by percents
STEADY_PEAKS = 20  # from which steadiness shows
HIGHEST_HARMONIC = 8
BRIEF_PEAKS = 8
ECHO_SHARE = 0.1
BLUR = 1.5 / FAST.window  # Hz
HALTING_FREQUENCY = 3000  # Hz; a mode that was last seen above this has not been seen to stop
LONGEST_HALT = 0.008  # s from the last sight of a mode to its rest
NO_MODE, REVERSED, STRAY = "shows no mode", "wired in reverse", "out of phase with the others"


@dataclass(frozen=True)
class _Found:
    track: Track
    pattern: Pattern
    fit: PhaseFit | None
    amplitudes: Floats

    def share_of(self, other: "_Found") -> Floats:
        """Its amplitude over the other's, through time; NaN where the other is absent."""
        times = self.track.times
        return self.amplitudes / np.interp(
            times, other.track.times, other.amplitudes, np.nan, np.nan
        )

    @property
    def has_m(self) -> bool:
        return bool(self.fit and self.fit.m)

    @property
    def is_numbered(self) -> bool:
        return bool(self.fit and (self.fit.n or self.fit.m))

    @property
    def is_pickup(self) -> bool:
        """By its one phase; or else by its steadiness, where the phases show no rotation."""
        if self.fit and self.fit.pickup > 0.9:
            return True
        if len(self.track.peaks) < STEADY_PEAKS or self.is_numbered:
            return False
        frequencies = self.track.peaks.frequencies
        # Means of several spectra, since the noise of one would hide the steadiness.
        means = [np.median(part) for part in np.array_split(frequencies, 5)]
        return bool(np.std(means) < STEADY * np.mean(means) + 3)


def survey_array(array: ProbeArray) -> ArrayModes:
    fast, slow = (find_tracks(find_peaks(array, band), band) for band in (FAST, SLOW))
    tracks = unfold_aliases(merge_bands(fast, slow, FAST), array.clock.rate)
    patterns = [pattern_of(track, array.placed) for track in tracks]
    found = [
        _Found(track, pattern, fit, _amplitudes(array, track))
        for track, (pattern, fit) in zip(tracks, fit_patterns(array, patterns), strict=True)
    ]
    found = [each for each in found if not (_is_blend(each, found) or _is_echo(each, found))]
    lines = [_line(each, _kind(each, found)) for each in found]
    survey = Survey(
        lines=lines,
        probes=[
            Probe(name, *_known(np.array(angles)))
            for name, *angles in zip(array.names, array.phi, array.theta, strict=True)
        ],
        faults=_phase_faults(array, found, lines) | array.faults,
        span=(array.clock.start, array.clock.end),
        highest_frequency=min(FAST.highest, NYQUIST_SHARE * array.clock.rate / 2),
    )
    histories = [
        np.array([each.track.times, each.track.peaks.frequencies, each.amplitudes])
        for each in found
    ]
    return ArrayModes(survey, histories)


def _amplitudes(array: ProbeArray, track: Track) -> Floats:
    """The median over probes, since each has its own gain."""
    clear = np.abs(track.shape) > 0.5 * np.abs(track.shape).max()
    outboard = clear & (np.cos(np.nan_to_num(array.theta)) > np.cos(OUTBOARD))
    return np.median(track.peaks.amplitudes[:, outboard if outboard.any() else clear], axis=1)


def _is_blend(found: _Found, others: list[_Found]) -> bool:
    """Where two lines cross, their sum can pass for a brief third."""
    track = found.track
    if len(track.peaks) > BRIEF_PEAKS or (found.fit and found.fit.n and found.fit.m == 1):
        return False
    return any(
        np.mean(np.abs(other.track.frequency_at(track.times) - track.peaks.frequencies) < BLUR)
        > 0.6
        for other in others
        if len(other.track.peaks) > 3 * len(track.peaks) and other.track.overlaps(track)
    )


def _is_echo(found: _Found, others: list[_Found]) -> bool:
    """A faint copy of a strong line's pattern at another frequency: a sideband or an alias."""
    is_slow = np.median(found.track.peaks.frequencies) < SLOW.highest
    return any(
        (is_slow or other.has_m)
        and np.mean(found.share_of(other) < ECHO_SHARE) > 0.6
        and any(is_multiple(found.pattern, other.pattern, sign) for sign in (1, -1))
        for other in others
        if other.track.overlaps(found.track)
    )


def _kind(found: _Found, others: list[_Found]) -> Kind:
    if found.is_pickup:
        return "pickup"
    track = found.track
    beside = [each for each in others if each.track.overlaps(track)]
    if np.any([_as_harmonic(found, other) for other in beside], axis=0).mean() >= 0.5:
        return "harmonic"
    return kind_of(found.fit.m, found.fit.n) if found.fit else "mode"


def _as_harmonic(found: _Found, parent: _Found) -> Bools:
    """When it lies at a multiple of `parent`'s frequency, with no pattern of its own."""
    track = found.track
    # One resonant surface has one mode, so this holds for a harmonic that is aliased too.
    if parent.has_m and any(
        is_multiple(found.pattern, parent.pattern, each) for each in (2, -2, 3, -3)
    ):
        return found.share_of(parent) < 1
    ratios = track.peaks.frequencies / parent.track.frequency_at(track.times)
    multiples = np.round(ratios)
    misses = np.abs(ratios / np.maximum(multiples, 1) - 1)
    near = (multiples >= 2) & (multiples <= HIGHEST_HARMONIC) & (misses < 0.06)
    if not near.any():
        return near
    multiple = int(np.median(multiples[near]))
    if any(is_multiple(found.pattern, parent.pattern, each) for each in (1, multiple)):
        return near
    return near & (misses < 0.025) & (not found.is_numbered)


def _line(found: _Found, kind: Kind) -> Line:
    track, (phases, errors) = found.track, found.pattern
    times, frequencies = track.times, track.peaks.frequencies
    can_rest = kind in ("tearing", "mode")
    halt = _halt(times, frequencies) if can_rest else None
    rest = _halt(-times[::-1], frequencies[::-1]) if can_rest else None
    seen = errors < LARGEST_ERROR
    return Line(
        start=round(track.start if rest is None else min(-rest, track.start), 6),
        end=round(track.end if halt is None else max(halt, track.end), 6),
        kind=kind,
        frequency=float(np.median(frequencies)),
        amplitude=float(np.median(found.amplitudes)),
        stops=halt is not None,
        spins_up=rest is not None,
        fit=replace(found.fit, m=None, n=None) if found.fit and kind == "pickup" else found.fit,
        phases=_known(np.where(seen, phases, np.nan)),
        phase_errors=_known(np.where(seen, errors, np.nan)),
    )


def _halt(times: Floats, frequencies: Floats) -> float | None:
    """When the frequency would reach zero, if it was falling there as the mode was lost."""
    recent = frequencies[times > times[-1] - 0.05]
    if frequencies[-1] > min(HALTING_FREQUENCY, 0.62 * recent.max()):
        return None
    count = int(np.clip(np.argmax(recent[::-1] > 1.6 * frequencies[-1]) + 1, 2, 12))
    slope, last = np.polyfit(times[-count:] - times[-1], frequencies[-count:], 1)
    if slope >= 0:
        return None
    remaining = last / -slope
    return float(times[-1] + remaining) if remaining < LONGEST_HALT else None


def _phase_faults(array: ProbeArray, found: list[_Found], lines: list[Line]) -> dict[str, str]:
    """What the clearest mode with both its numbers says of each probe."""
    fitted = [
        (each.pattern, each.fit)
        for each, line in zip(found, lines, strict=True)
        if each.fit and line.is_mode and line.n and (line.m or not array.measures_m)
    ]
    if not fitted:
        return {}
    (phases, errors), fit = min(fitted, key=lambda pair: np.median(pair[0].errors))
    agreement = np.cos(phases - fit.expected(array.phi, array.theta))
    blind = np.min([pattern.errors for pattern, _ in fitted], axis=0) >= LARGEST_ERROR
    clear = errors < LARGEST_ERROR / 2
    faults = np.select(
        [blind, clear & (agreement < -0.7), clear & (agreement < 0.2)],
        [NO_MODE, REVERSED, STRAY],
        "",
    )
    return {
        name: fault
        for name, fault, placed in zip(array.names, faults.tolist(), array.placed, strict=True)
        if fault and placed
    }


def _known(values: Floats) -> list[float | None]:
    return [None if np.isnan(value) else round(value, 4) for value in values.tolist()]


def _array_modes(results: Results[Shot]) -> ArrayModes:
    array = probe_array(results.subject)
    return survey_array(array) if array else ArrayModes()


ARRAY_MODES: Result[Shot, ArrayModes] = Result(
    "array_modes", 1, _array_modes, (), ArrayModes.to_arrays, ArrayModes.from_arrays
)
