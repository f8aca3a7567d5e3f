"""Episodes of a rotating tearing mode, and how each begins and ends."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_closing, grey_opening, median_filter, uniform_filter1d

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.crashes import Crashes
from fluxmark.science.shots.demodulation import FINE_STEPS, fine_envelope, fine_times
from fluxmark.science.shots.precursors import repeating_bursts, steadiness_among_teeth
from fluxmark.science.shots.ridge import FULL_PROMINENCE, WINDOW, Ridge
from fluxmark.science.shots.slowing import final_slowing, turning_points
from fluxmark.science.shots.timeline import STEP, runs
from fluxmark.science.shots.waveform import Waveform

SHORTEST_MODE = 3  # ms
# A mode that is lost for no longer, and had not slowed, went on. Twice this for a weak one.
LONGEST_LAPSE = 0.005  # s
LONGEST_DROWNING = 30  # ms
LEAST_STEADINESS = 0.35  # of the amplitude, kept all through a tooth; a precursor keeps less
TOOTH_HARMONICS = 4.5  # fast sawteeth put lines in soft X-ray up to this many times their rate
FAINT = 0.2  # of the shot's strongest mode
LEAST_SHARE = 0.15  # of a probe's variance; a faint mode must hold FAINT_SHARE
FAINT_SHARE = 0.7
SHARE_BESIDE_TEETH = 0.6  # the core kink of the sawteeth reaches a probe too, but weakly
EDGE_REACH = 10  # ms within an episode that set the amplitude its edge is measured by
EDGE_SHARE = 0.1  # of that amplitude, at which a mode has appeared or gone
FULL_SHARE = 0.75
CLEAR_CYCLES = 6.0  # amplitude over the noise in half a cycle, for single cycles to be followed
SLOWED = 0.4  # share of its frequency that a mode has lost if it is on its way to a stop


@dataclass(frozen=True)
class Edge:
    time: float
    full_time: float  # the nearest time within the episode at which the mode is at full size
    slowing: float  # the share of its usual frequency that the mode lacks at this edge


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
    own_power = np.maximum(waveform.power - ridge.pickup**2 / 2, waveform.power / 4)
    mode_power = (ridge.amplitude**2 + ridge.harmonics**2) / 2
    share = np.minimum(mode_power / np.maximum(own_power, 1e-300), 1)
    if not ridge.found.any():
        return Modes([], np.ones(len(times)), share, np.zeros(len(times)))
    envelope = fine_envelope(waveform, ridge, times)
    steadiness, period = steadiness_among_teeth(envelope, crashes, times, waveform.role)
    sawtoothing = period > 0
    present = ridge.found & ~(sawtoothing & (steadiness < LEAST_STEADINESS))
    if waveform.role == "mirnov":
        present &= sawtoothing | ~repeating_bursts(envelope, ridge.found)
    lasting = grey_opening(ridge.amplitude * present, 2 * SHORTEST_MODE - 1, mode="constant")
    strength = ridge.amplitude / (lasting.max() or ridge.amplitude.max())
    usual_share = median_filter(share, 5)
    if waveform.role == "mirnov":
        # Beside a real mode, a faint hum under the sawteeth or the noise is not another.
        faint = median_filter(strength, 5) < FAINT
        present &= usual_share >= np.where(faint, FAINT_SHARE, LEAST_SHARE)
        present &= ~(sawtoothing & (faint | (usual_share < SHARE_BESIDE_TEETH)))
    else:
        harmonic = sawtoothing & (ridge.frequency * period < TOOTH_HARMONICS)
        present &= ~(harmonic & (usual_share < SHARE_BESIDE_TEETH))

    finder = _EdgeFinder(waveform, ridge, times, envelope)
    episodes: list[Episode] = []
    spans = [
        span
        for span in _joined(present, waveform.power)
        if present[slice(*span)].sum() >= SHORTEST_MODE
    ]
    for index, (first, last) in enumerate(spans):
        before = spans[index - 1][1] - 1 if index else 0
        after = spans[index + 1][0] if index + 1 < len(spans) else len(times) - 1
        episode = Episode(finder.edge(last - 1, first, before), finder.edge(first, last - 1, after))
        weak = np.median(ridge.prominence[first:last]) < FULL_PROMINENCE
        if episodes and _continues(episodes[-1].end, episode.onset, bool(weak)):
            episode = Episode(episodes.pop().onset, episode.end)
        episodes.append(episode)
    episodes = [episode for episode in episodes if _outlasts_a_tooth(episode, crashes)]
    return Modes(episodes, steadiness, share, strength)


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


class _EdgeFinder:
    """Finds an episode's end; with its arguments the other way round, its onset."""

    def __init__(self, waveform: Waveform, ridge: Ridge, times: Floats, envelope: Floats) -> None:
        self.waveform, self.ridge, self.times, self.envelope = waveform, ridge, times, envelope
        self.fine_times = fine_times(times)
        self.sums = np.concatenate(([0], np.cumsum(waveform.values)))

    def edge(self, far: int, near: int, limit: int) -> Edge:
        """`near` is the episode's millisecond at this edge; the search may go on to `limit`."""
        way = 1 if near >= far else -1
        within = np.arange(far, near + way, way)
        usual = float(median_filter(self.ridge.frequency[within[-3 * EDGE_REACH :]], 3).max())
        recent = within[-EDGE_REACH:]
        amplitudes = median_filter(self.ridge.amplitude[recent], 3, mode="mirror")
        full_size = float(amplitudes.max())
        strong = int(recent[amplitudes >= 0.5 * full_size][-1])
        time, full_time = self._fading(int(recent[0]), near, way, full_size)
        slowing = 1 - float(self.ridge.frequency[within[-2:]].max()) / usual

        start = int(within[max(abs(strong - far) - 1, 0)])
        turns = self._walk(start, limit, full_size)
        if len(turns) >= 5:
            frequency, duration = final_slowing(turns)
            stop = self.times[start] + way * duration
            if way * (stop - time) > -1.5 * STEP:  # otherwise the walk lost a mode that went on
                slowing = max(slowing, 1 - frequency / usual)
                time = stop if slowing > SLOWED else time
        return Edge(float(time), full_time, max(slowing, 0.0))

    def _fading(self, first: int, near: int, way: int, full_size: float) -> tuple[float, float]:
        """When the envelope leaves for good, and when it was last at full size."""
        last = int(np.clip(near + way, 0, len(self.times) - 1))
        places = np.arange(min(first, last) * FINE_STEPS, (max(first, last) + 1) * FINE_STEPS)[
            ::way
        ]
        envelope = uniform_filter1d(self.envelope[places], 3)
        noise = 2.5 * np.median(self.ridge.background[min(first, near) : max(first, near) + 1])
        noise_beyond = 2.5 * self.ridge.background[last]
        if full_size < max(2 * noise, noise_beyond):  # too weak to time within the millisecond
            return self.times[near] + way * STEP / 2, float(self.times[near])
        full = np.flatnonzero(envelope >= min(FULL_SHARE * full_size, envelope.max()))[-1]
        visible = uniform_filter1d(envelope, FINE_STEPS // 2 + 1) >= max(
            EDGE_SHARE * full_size, noise
        )
        visible = grey_closing(visible, FINE_STEPS + 1)
        gone = full + int(np.argmin(np.append(visible[full:], False)))
        # A mode that fades steadily is there a little longer than it can be seen.
        lingering = (gone - full) * max(EDGE_SHARE, noise / full_size) / FULL_SHARE
        time = self.fine_times[places[min(gone, len(places) - 1)]]
        return time + way * lingering * STEP / FINE_STEPS, float(self.fine_times[places[full]])

    def _walk(self, start: int, limit: int, full_size: float) -> Floats:
        rate = self.waveform.rate
        # The noise of one sample, from its amplitude in one bin of a Hann window.
        nearby = self.ridge.background[max(start - EDGE_REACH, 0) : start + EDGE_REACH]
        noise = float(np.quantile(nearby, 0.25)) * np.sqrt(WINDOW * rate / 6)
        first, last = self.waveform.positions(self.times[[start, limit]]).tolist()
        floor = max(3 * self.ridge.pickup, min(self._ambient_swing(first, last), 0.6 * full_size))
        frequency = float(self.ridge.frequency[start])
        if full_size < CLEAR_CYCLES * noise / np.sqrt(rate / frequency / 2):
            return np.empty(0)
        return turning_points(self.sums, first, last, rate, frequency, float(noise), float(floor))

    def _ambient_swing(self, first: int, last: int) -> float:
        """How far slow noise swings, at its quietest in the 50 ms from sample `first` on."""
        width = round(self.waveform.rate * STEP / 4)
        bounds = np.arange(first, last, width if last > first else -width)[:201]
        means = np.diff(self.sums[bounds]) / width
        if len(means) < 16:
            return 0.0
        pieces = np.lib.stride_tricks.sliding_window_view(means, 16)[::4]
        return float(2 * np.ptp(pieces, axis=1).min())
