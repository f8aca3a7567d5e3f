"""Every line that a probe array shows, with its numbers and its kind."""

from dataclasses import replace

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.results import Result, Results
from fluxmark.science.shots.arrays.mirnov.kinds import Found, with_kinds
from fluxmark.science.shots.arrays.mirnov.lines import (
    ArrayModes,
    Kind,
    Line,
    Probe,
    Survey,
)
from fluxmark.science.shots.arrays.mirnov.numbers import LARGEST_ERROR
from fluxmark.science.shots.arrays.mirnov.patterns import (
    fit_patterns,
    pattern_of,
)
from fluxmark.science.shots.arrays.mirnov.peaks import FAST, SLOW, find_peaks
from fluxmark.science.shots.arrays.mirnov.probes import ProbeArray, probe_array
from fluxmark.science.shots.arrays.mirnov.tracks import (
    Track,
    find_tracks,
    merge_bands,
    unfold_aliases,
)
from fluxmark.science.shots.shot import Hints, Shot

OUTBOARD = np.radians(50)  # amplitudes are those of the probes within this of the midplane
HALTING_FREQUENCY = 3000  # Hz; a mode that was last seen above this has not been seen to stop
LONGEST_HALT = 0.008  # s from the last sight of a mode to its rest
NO_MODE, REVERSED, STRAY = "shows no mode", "wired in reverse", "out of phase with the others"


def survey_array(array: ProbeArray, hints: Hints) -> ArrayModes:
    peaks, recorded = find_peaks(array, FAST)
    fast, slow = find_tracks(peaks, FAST), find_tracks(find_peaks(array, SLOW)[0], SLOW)
    tracks = unfold_aliases(merge_bands(fast, slow, FAST), array.clock.rate)
    patterns = [pattern_of(track, array.placed) for track in tracks]
    found = [
        Found(track, pattern, fit, _amplitudes(array, track))
        for track, (pattern, fit) in zip(tracks, fit_patterns(array, patterns), strict=True)
    ]
    told = with_kinds(found, hints)
    found, lines = [each for each, _ in told], [_line(*pair) for pair in told]
    survey = Survey(
        lines=lines,
        probes=[
            Probe(name, *_known(np.array(angles)))
            for name, *angles in zip(array.names, array.phi, array.theta, strict=True)
        ],
        faults=_phase_faults(array, found, lines) | array.faults,
        recorded=recorded,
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


def _line(found: Found, kind: Kind) -> Line:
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
        fades=halt is None and _fades(frequencies, found.amplitudes),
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


def _fades(frequencies: Floats, amplitudes: Floats) -> bool:
    """The last two spectra are left out of its size, since even a sudden end dims them."""
    keeps_pace = frequencies[-3:].min() > 0.85 * frequencies[-30:].max()
    return bool(keeps_pace and amplitudes[-3:][0] < 0.7 * amplitudes[-30:].max())


def _phase_faults(array: ProbeArray, found: list[Found], lines: list[Line]) -> dict[str, str]:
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
    return survey_array(array, results.subject.hints) if array else ArrayModes()


ARRAY_MODES: Result[Shot, ArrayModes] = Result(
    "array_modes", 1, _array_modes, (), ArrayModes.to_arrays, ArrayModes.from_arrays
)
