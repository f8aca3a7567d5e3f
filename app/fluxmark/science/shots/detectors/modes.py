"""Episodes of a rotating tearing mode, and how each begins and ends."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_opening, median_filter

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.detectors.crashes import Crashes
from fluxmark.science.shots.detectors.demodulation import fine_envelope
from fluxmark.science.shots.detectors.mode_edges import SLOWED, Edge, EdgeFinder
from fluxmark.science.shots.detectors.precursors import repeating_bursts, steadiness_among_teeth
from fluxmark.science.shots.detectors.ridge import FULL_PROMINENCE, Ridge
from fluxmark.science.shots.detectors.waveform import TINY, Waveform
from fluxmark.science.shots.timeline import STEP, runs

SHORTEST_MODE = 3  # ms
# A mode that is lost for no longer, and had not slowed, went on. Twice this for a weak one.
LONGEST_LAPSE = 0.005  # s
LONGEST_DROWNING = 30  # ms
LEAST_STEADINESS = 0.35  # of the amplitude, kept all through a tooth; a precursor keeps less
TOOTH_HARMONICS = 4.5  # fast sawteeth put lines in soft X-ray up to this many times their rate
FAINT = 0.2  # of the shot's strongest mode
LEAST_SHARE = 0.15  # of a probe's variance; a faint mode must hold FAINT_SHARE
FAINT_SHARE = 0.7
LOUDNESS_BESIDE_TEETH = 1.5  # over the noise: the sawteeth's own kink reaches a probe, but weakly
HARMONIC_SHARE = 0.6  # of the variance: no harmonic of a sawtooth holds as much
SMOOTHING = 2 * SHORTEST_MODE - 1  # ms


@dataclass(frozen=True)
class Episode:
    onset: Edge
    end: Edge


@dataclass(frozen=True)
class Modes:
    """The arrays have one value for each millisecond."""

    episodes: list[Episode]
    steadiness: Floats
    share: Floats  # of the signal's variance
    strength: Floats  # amplitude over that of the shot's strongest mode


def find_modes(waveform: Waveform, ridge: Ridge, crashes: Crashes, times: Floats) -> Modes:
    """Keep the parts of the ridge that are a mode rather than a precursor, a hum or noise."""
    own_power = np.maximum(waveform.power - ridge.pickup**2 / 2, waveform.power / 4)
    mode_power = (ridge.amplitude**2 + ridge.harmonics**2) / 2
    share = np.minimum(mode_power / np.maximum(own_power, TINY), 1)
    if not ridge.found.any():
        return Modes([], np.ones(len(times)), share, np.zeros(len(times)))
    envelope = fine_envelope(waveform, ridge, times)
    steadiness, period = steadiness_among_teeth(envelope, crashes, times, waveform.role)
    sawtoothing = period > 0
    present = ridge.found & (steadiness >= LEAST_STEADINESS)
    if waveform.role == "mirnov":
        present &= sawtoothing | ~repeating_bursts(envelope, ridge.found)
    lasting = grey_opening(ridge.amplitude * present, SMOOTHING, mode="constant")
    strength = ridge.amplitude / (lasting.max() or ridge.amplitude.max())
    usual_share = median_filter(share, SMOOTHING)
    if waveform.role == "mirnov":
        faint = median_filter(strength, SMOOTHING) < FAINT
        present &= usual_share >= np.where(faint, FAINT_SHARE, LEAST_SHARE)
        present &= share >= LEAST_SHARE / 3  # a burst of interference beside a mode is not it
        # A large island stirs up noise of its own, so it is held against that of quiet times.
        quiet_power = np.quantile(own_power - mode_power, 0.1)
        buried = median_filter(mode_power, SMOOTHING) < LOUDNESS_BESIDE_TEETH * quiet_power
        present &= ~(sawtoothing & (faint | buried))
    else:
        harmonic = sawtoothing & (ridge.frequency * period < TOOTH_HARMONICS)
        present &= ~(harmonic & (usual_share < HARMONIC_SHARE))
    episodes = _episodes(present, EdgeFinder(waveform, ridge, times, envelope))
    episodes = [episode for episode in episodes if _outlasts_a_tooth(episode, crashes)]
    return Modes(episodes, steadiness, share, strength)


def _episodes(present: Bools, finder: EdgeFinder) -> list[Episode]:
    spans = _joined(present, finder.waveform.power)
    spans = [span for span in spans if present[slice(*span)].sum() >= SHORTEST_MODE]
    episodes: list[Episode] = []
    for index, (first, last) in enumerate(spans):
        before = spans[index - 1][1] - 1 if index else 0
        after = spans[index + 1][0] if index + 1 < len(spans) else len(present) - 1
        episode = Episode(finder.edge(last - 1, first, before), finder.edge(first, last - 1, after))
        weak = np.median(finder.ridge.prominence[first:last]) < FULL_PROMINENCE
        if episodes and _continues(episodes[-1].end, episode.onset, bool(weak)):
            episode = Episode(episodes.pop().onset, episode.end)
        episodes.append(episode)
    return episodes


def _outlasts_a_tooth(episode: Episode, crashes: Crashes) -> bool:
    """What lives and dies within one sawtooth is its precursor or its successor."""
    start, end = episode.onset.time, episode.end.time
    for train in crashes.train_slices():
        crash_times = crashes.times[train]
        period = np.median(np.diff(crash_times))
        among_teeth = crash_times[0] - period < start and end < crash_times[-1] + period
        if among_teeth and end - start < 1.2 * period:
            return False
    return end - start >= (SHORTEST_MODE - 0.5) * STEP


def _joined(present: Bools, power: Floats) -> list[tuple[int, int]]:
    """Runs of the mode, joined where interference louder than it lies between."""
    spans: list[tuple[int, int]] = []
    for first, last in runs(present):
        if spans and first - spans[-1][1] <= LONGEST_DROWNING:
            usual = np.median(power[slice(*spans[-1])])
            if np.quantile(power[spans[-1][1] : first], 0.25) > 1.5 * usual:
                first = spans.pop()[0]
        spans.append((first, last))
    return spans


def _continues(end: Edge, onset: Edge, weak: bool) -> bool:
    stopped = max(end.slowing, onset.slowing) > 1.5 * SLOWED
    return onset.time - end.time <= (STEP if stopped else LONGEST_LAPSE * (2 if weak else 1))
