"""What each track is: a mode, a mode's harmonic, pickup, or an artefact of another track."""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.arrays.mirnov.lines import Kind, kind_of
from fluxmark.science.shots.arrays.mirnov.numbers import PhaseFit
from fluxmark.science.shots.arrays.mirnov.patterns import Pattern, is_multiple
from fluxmark.science.shots.arrays.mirnov.peaks import FAST, SLOW
from fluxmark.science.shots.arrays.mirnov.tracks import Track, overlapping
from fluxmark.science.shots.shot import Hints

STEADY = 3e-4  # pickup holds its frequency to this share, and a mode wanders by percents
STEADY_PEAKS = 20  # from which steadiness shows
HIGHEST_HARMONIC = 8
MIXTURES = np.array(list(product((-4, -3, -2, -1, 1, 2, 3, 4), (-2, -1, 1, 2))))
BRIEF_PEAKS = 8
ECHO_SHARE = 0.1  # of a line's amplitude, below which its pattern elsewhere is no second mode
BLUR = 1.5 / FAST.window  # Hz


@dataclass(frozen=True)
class Found:
    track: Track
    pattern: Pattern
    fit: PhaseFit | None
    amplitudes: Floats

    def share_of(self, other: "Found") -> Floats:
        """Its amplitude over the other's, through time; NaN where the other is absent."""
        times = self.track.times
        return self.amplitudes / np.interp(
            times, other.track.times, other.amplitudes, np.nan, np.nan
        )

    @property
    def numbers(self) -> tuple[int | None, int | None]:
        return (self.fit.m, self.fit.n) if self.fit else (None, None)

    @property
    def has_m(self) -> bool:
        return bool(self.numbers[0])

    @property
    def is_numbered(self) -> bool:
        return any(self.numbers)

    @property
    def is_pickup(self) -> bool:
        """By its one phase or its one probe, or by its steadiness if it shows no rotation."""
        if self.fit and self.fit.pickup > 0.9:
            return True
        clarities = np.sort(np.median(self.track.peaks.clarities, axis=0))
        if len(clarities) >= 4 and clarities[-2] < min(3, 0.1 * clarities[-1]):
            return True  # one cable carries it
        if len(self.track.peaks) < STEADY_PEAKS or self.is_numbered:
            return False
        frequencies = self.track.peaks.frequencies
        # Means of several spectra, since the noise of one would hide the steadiness.
        means = [np.median(part) for part in np.array_split(frequencies, 5)]
        return bool(np.std(means) < STEADY * np.mean(means) + 3)


def with_kinds(found: list[Found], hints: Hints) -> list[tuple[Found, Kind]]:
    """Less the tracks that are no line of their own, or that lie outside the profile's band."""
    beside = overlapping([each.track for each in found])
    lowest, highest = hints.mode_band or (0, np.inf)
    told: list[tuple[Found, Kind]] = []
    for each in found:
        others = [found[at] for at in beside(each.track.start, each.track.end)]
        frequency = np.median(each.track.peaks.frequencies)
        if lowest <= frequency <= highest and not (
            _is_blend(each, others) or _is_echo(each, others)
        ):
            is_known = np.isclose(hints.pickup_lines, frequency, rtol=0.01).any()
            told.append(
                (each, "pickup" if is_known and not each.is_numbered else _kind(each, others))
            )
    return told


def _is_blend(found: Found, others: list[Found]) -> bool:
    """Where two lines cross, their sum can pass for a brief third."""
    track = found.track
    if len(track.peaks) > BRIEF_PEAKS or (found.fit and found.fit.n and found.fit.m == 1):
        return False
    return any(
        np.mean(np.abs(other.track.frequency_at(track.times) - track.peaks.frequencies) < BLUR)
        > 0.6
        for other in others
        if len(other.track.peaks) > 3 * len(track.peaks)
    )


def _is_echo(found: Found, others: list[Found]) -> bool:
    """A faint copy of a strong line's pattern at another frequency: a sideband or an alias."""
    is_slow = np.median(found.track.peaks.frequencies) < SLOW.highest
    return any(
        (is_slow or other.has_m)
        and np.mean(found.share_of(other) < ECHO_SHARE) > 0.6
        and any(is_multiple(found.pattern, other.pattern, sign) for sign in (1, -1))
        for other in others
    )


def _kind(found: Found, others: list[Found]) -> Kind:
    if found.is_pickup:
        return "pickup"
    if np.any([_as_harmonic(found, other) for other in others], axis=0).mean() >= 0.5:
        return "harmonic"
    return "harmonic" if _is_product(found, others) else kind_of(*found.numbers)


def _is_product(found: Found, others: list[Found]) -> bool:
    """Two modes that couple, or that saturate a probe, give lines at their sums and differences."""
    stronger = [each for each in others if np.mean(found.share_of(each) < 1) > 0.5]
    stronger.sort(key=lambda each: -np.median(each.amplitudes))
    times, own = found.track.times, found.track.peaks.frequencies
    for pair in combinations(stronger[:4], 2):
        frequencies = np.array([each.track.frequency_at(times) for each in pair])
        phases, errors = np.transpose([each.pattern for each in pair], (1, 0, 2))
        matches = np.mean(np.abs(MIXTURES @ frequencies - own) < BLUR / 4, axis=1) > 0.5
        for counts in MIXTURES[matches]:
            mixed = Pattern(counts @ phases, np.abs(counts) @ errors)
            if None in found.numbers or is_multiple(found.pattern, mixed, 1):
                return True
    return False


def _as_harmonic(found: Found, parent: Found) -> Bools:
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
    pairs = zip(found.numbers, parent.numbers, strict=True)
    could_be = all(own is None or (its and own == multiple * its) for own, its in pairs)
    return near & (misses < 0.025) & could_be
