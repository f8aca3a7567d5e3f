"""Following each line through time, by its frequency and by its pattern across the probes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.arrays.mirnov.peaks import Band, Peaks
from fluxmark.science.shots.arrays.mirnov.unmixing import unit

SAME_SHAPE = 0.45  # the least likeness of a peak to the track that it continues
SAME_MODE = 0.65  # and of two tracks that are one mode
SHAPE_SLACK = 0.22  # a line that has kept its pattern well is held to that, within this
LONGEST_MISS = 3  # spectra; an ELM drowns two
LONGEST_PAUSE = 8  # spectra between two tracks of one mode
LONGEST_HIDING = 80  # spectra for which another line may cover it
FEWEST_PEAKS = 3
PLAIN_PROMINENCE = 12  # noise does not stay this far above its background
EDGE_LEAK = 0.25  # a window that only grazes a mode shows less than this share of the next one


@dataclass(frozen=True, eq=False)
class Track:
    peaks: Peaks
    band: Band

    @cached_property
    def times(self) -> Floats:
        return (self.peaks.frames + 0.5) * self.band.step

    @property
    def start(self) -> float:
        return float(self.times[0] - self.band.step / 2)

    @property
    def end(self) -> float:
        return float(self.times[-1] + self.band.step / 2)

    @cached_property
    def shape(self) -> np.ndarray:
        """Its lasting pattern of phases across the probes, as a unit vector."""
        return principal_shape(self.peaks.phasors)

    @cached_property
    def purity(self) -> float:
        """How like its shape its peaks are."""
        return float(np.median(np.abs(unit(self.peaks.phasors) @ self.shape.conj()) ** 2))

    @cached_property
    def phase_slips(self) -> Floats:
        """How far each step's advance in phase misses that of the frequency, in radians."""
        signal = self.peaks.phasors @ self.shape.conj()
        frequencies = self.peaks.frequencies
        expected = np.pi * (frequencies[1:] + frequencies[:-1]) * self.band.step
        slips = np.angle(signal[1:] * signal[:-1].conj() * np.exp(-1j * expected))
        return slips[np.diff(self.peaks.frames) == 1]

    def frequency_at(self, times: Floats) -> Floats:
        """NaN outside the track."""
        return np.interp(times, self.times, self.peaks.frequencies, left=np.nan, right=np.nan)


def principal_shape(phasors: np.ndarray) -> np.ndarray:
    shape = phasors[np.argmax(np.linalg.norm(phasors, axis=1))]
    for _ in range(6):  # power iteration
        shape = unit((phasors @ shape.conj()).conj() @ phasors)
    return shape


def likeness(shape: np.ndarray, other: np.ndarray) -> float:
    return float(np.abs(np.vdot(shape, other)) ** 2)


def overlapping(tracks: list[Track]) -> Callable[[float, float], Ints]:
    """A quick search for the tracks that share some time with a span."""
    starts, ends = np.reshape([(track.start, track.end) for track in tracks], (-1, 2)).T
    return lambda start, end: np.flatnonzero((starts < end) & (ends > start))


def find_tracks(peaks: Peaks, band: Band) -> list[Track]:
    chains = [np.array(chain) for chain in _link(peaks, band) if len(chain) >= FEWEST_PEAKS]
    tracks = [track for chain in chains if _is_oscillation(track := Track(peaks[chain], band))]
    return [_trimmed(track) for track in _bridged(tracks)]


def _link(peaks: Peaks, band: Band) -> list[list[int]]:
    """Each peak joins the open chain that it fits best, or else begins one."""
    shapes = unit(peaks.phasors)
    frames, frequencies = peaks.frames.tolist(), peaks.frequencies.tolist()
    strengths = np.log10(peaks.contrasts).tolist()
    clearness = np.maximum(1 - 1.5 / peaks.contrasts, 0).tolist()
    chains: list[list[int]] = []
    usual: list[float] = []  # how like its template each chain's peaks have been
    templates: dict[int, np.ndarray] = {}  # of the open chains: a running mean of their shapes
    firsts = np.flatnonzero(np.diff(peaks.frames, prepend=-np.inf)).tolist()
    for first, last in zip(firsts, [*firsts[1:], len(peaks)], strict=False):
        frame = frames[first]
        for chain in [c for c in templates if frame - frames[chains[c][-1]] > LONGEST_MISS + 1]:
            del templates[chain]
        offers = []
        for chain, template in templates.items():
            latest = chains[chain][-1]
            reach = 2.5 / band.window + 0.25 * frequencies[latest]
            for peak in range(first, last):
                if (jump := abs(frequencies[peak] - frequencies[latest]) / reach) < 1:
                    overlap = complex(np.vdot(shapes[peak], template))
                    alike = abs(overlap) ** 2
                    if alike > max(SAME_SHAPE, usual[chain] * clearness[peak] - SHAPE_SLACK):
                        # Strong lines pair first, so that noise beside one cannot take it over.
                        standing = 0.5 * min(strengths[peak], strengths[latest])
                        standing += 0.02 * min(len(chains[chain]), 10)
                        offers.append((alike - 0.7 * jump + standing, chain, peak, overlap))
        free = set(range(first, last))
        for _, chain, peak, overlap in sorted(offers, key=lambda offer: -offer[0]):
            if peak in free and chains[chain][-1] < first:
                free.remove(peak)
                memory = min(len(chains[chain]), 30)
                mean = memory * templates[chain] + shapes[peak] * (overlap / abs(overlap))
                templates[chain] = mean / np.vdot(mean, mean).real ** 0.5
                usual[chain] += 0.2 * (abs(overlap) ** 2 - usual[chain])
                chains[chain].append(peak)
        for peak in sorted(free):
            templates[len(chains)] = shapes[peak]
            chains.append([peak])
            usual.append(SAME_SHAPE)
    return chains


def _is_oscillation(track: Track) -> bool:
    """Turbulence can keep its pattern too, but it forgets its phase from one window to the next."""
    slips = track.phase_slips
    if len(slips) < FEWEST_PEAKS - 1:
        return False
    keeps_phase = np.cos(slips).sum() > max(2.2 * np.sqrt(len(slips)), 0.4 * len(slips))
    jitter = np.median(np.abs(np.diff(track.peaks.frequencies, 2))) * track.band.window  # in bins
    is_plain = np.median(track.peaks.prominences) > PLAIN_PROMINENCE
    return bool((keeps_phase and jitter < 0.8) or (is_plain and jitter < 4))


def _bridged(tracks: list[Track]) -> list[Track]:
    """Join the tracks of one mode across a pause, or across the time that another hid it."""
    joined: list[Track] = []
    beside = overlapping(tracks)
    for track in tracks:
        covers = [
            tracks[at] for at in beside(track.start - LONGEST_PAUSE * track.band.step, track.start)
        ]
        for at in range(len(joined) - 1, max(len(joined) - 40, -1), -1):
            if _continues(joined[at], track, covers):
                joined[at] = _union([joined[at].peaks, track.peaks], track.band)
                break
        else:
            joined.append(track)
    return joined


def _union(parts: list[Peaks], band: Band) -> Track:
    """Where several parts have a peak, the first part's counts."""
    peaks = Peaks.joined(parts)
    return Track(peaks[np.unique(peaks.frames, return_index=True)[1]], band)


def _continues(earlier: Track, later: Track, covers: list[Track]) -> bool:
    band = later.band
    missed = int(later.peaks.frames[0] - earlier.peaks.frames[-1]) - 1
    before, after = earlier.peaks.frequencies[-1], later.peaks.frequencies[0]
    if missed > LONGEST_HIDING:
        return False
    needed = SAME_SHAPE if missed == 0 else SAME_MODE
    needed = max(needed, earlier.purity * later.purity - SHAPE_SLACK)
    if likeness(earlier.shape, later.shape) < needed:
        return False
    if missed < 0:  # one line that was followed twice
        apart = np.abs(earlier.frequency_at(later.times) - later.peaks.frequencies)
        return bool(2 * np.sum(apart < 1.5 / band.window) > np.isfinite(apart).sum())
    if missed <= LONGEST_PAUSE:
        # A mode that stops and spins up again has locked in between.
        return bool(min(before, after) > 2 * band.lowest and abs(np.log(before / after)) < 0.25)
    times = np.linspace(earlier.end, later.start, 16)
    path = np.linspace(before, after, len(times))
    return any(
        np.mean(np.abs(other.frequency_at(times) - path) < 4 / band.window) > 0.7
        for other in covers
    )


def _trimmed(track: Track) -> Track:
    sizes = track.peaks.amplitudes @ np.abs(track.shape)
    first = int(sizes[0] < EDGE_LEAK * sizes[1])
    last = len(sizes) - int(sizes[-1] < EDGE_LEAK * sizes[-2])
    return Track(track.peaks[first:last], track.band) if last - first >= 2 else track


def unfold_aliases(tracks: list[Track], rate: float) -> list[Track]:
    """A mode that speeds past the Nyquist frequency seems to slow down, turning the other way."""
    unfolded: list[Track] = []
    for track in tracks:
        peaks = track.peaks
        mirrored = replace(
            peaks, frequencies=rate - peaks.frequencies, phasors=peaks.phasors.conj()
        )
        for at, earlier in enumerate(unfolded if peaks.frequencies[0] > 0.4 * rate else ()):
            if (
                0.4 * rate < earlier.peaks.frequencies[-1] < 0.5 * rate
                and 0 <= track.start - earlier.end < LONGEST_HIDING * track.band.step
                and likeness(earlier.shape, track.shape.conj()) > SAME_MODE
                and likeness(earlier.shape, track.shape) < SAME_SHAPE
            ):
                unfolded[at] = _union([earlier.peaks, mirrored], track.band)
                break
        else:
            unfolded.append(track)
    return unfolded


def merge_bands(fast: list[Track], slow: list[Track], band: Band) -> list[Track]:
    """Put the slow tracks on the fast `band`'s steps, and join each to those that it continues."""
    tracks = list(fast)
    for track in slow:
        frames = np.arange(round(track.start / band.step), round(track.end / band.step))
        times = (frames + 0.5) * band.step
        nearest = np.interp(times, track.times, np.arange(len(track.times))).round().astype(int)
        frequencies = np.interp(times, track.times, track.peaks.frequencies)
        resampled = replace(track.peaks[nearest], frames=frames, frequencies=frequencies)
        same = [
            other
            for other in tracks
            if other.start < track.end + track.band.step
            and other.end > track.start - track.band.step
            and other.peaks.frequencies.min() < 1.2 * track.band.highest
            and likeness(other.shape, track.shape) > SAME_MODE
        ]
        union = _union([*(other.peaks for other in same), resampled], band)
        tracks = [*(other for other in tracks if other not in same), union]
    return sorted(tracks, key=lambda track: track.start)
