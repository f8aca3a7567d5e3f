"""Episodes of a rotating tearing mode, and how each begins and ends."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_closing, grey_opening, median_filter, uniform_filter1d

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.crashes import Crashes
from fluxmark.science.shots.demodulation import FINE_STEPS, fine_envelope, fine_times
from fluxmark.science.shots.ridge import WINDOW, Ridge
from fluxmark.science.shots.slowing import final_slowing, turning_points
from fluxmark.science.shots.timeline import STEP, runs
from fluxmark.science.shots.waveform import Waveform

SHORTEST_MODE = 3  # ms
LONGEST_LAPSE = 0.006  # s: a mode that is lost for no longer, and had not slowed, went on
LEAST_STEADINESS = 0.35  # of the amplitude, kept all through a tooth; a precursor keeps less
FAINT = 0.2  # of the shot's strongest mode
LEAST_SHARE = 0.12  # of a probe's variance; a faint mode must hold FAINT_SHARE
FAINT_SHARE = 0.5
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
    share = np.minimum(ridge.amplitude**2 / 2 / np.maximum(waveform.power, 1e-300), 1)
    if not ridge.found.any():
        return Modes([], np.ones(len(times)), share, np.zeros(len(times)))
    envelope = fine_envelope(waveform, ridge, times)
    steadiness, sawtoothing = _steadiness(envelope, crashes, times)
    present = ridge.found & (steadiness >= LEAST_STEADINESS)
    lasting = grey_opening(ridge.amplitude * present, 2 * SHORTEST_MODE - 1, mode="constant")
    strength = ridge.amplitude / (lasting.max() or ridge.amplitude.max())
    if waveform.role == "mirnov":
        # Beside a real mode, a faint hum under the sawteeth or the noise is not another.
        usual_share = median_filter(share, 5)
        faint = median_filter(strength, 5) < FAINT
        present &= usual_share >= np.where(faint, FAINT_SHARE, LEAST_SHARE)
        present &= ~(faint & sawtoothing)

    finder = _EdgeFinder(waveform, ridge, times, envelope)
    episodes: list[Episode] = []
    spans = [
        span for span in _joined(present, ridge) if present[slice(*span)].sum() >= SHORTEST_MODE
    ]
    for index, (first, last) in enumerate(spans):
        before = spans[index - 1][1] - 1 if index else 0
        after = spans[index + 1][0] if index + 1 < len(spans) else len(times) - 1
        episode = Episode(finder.edge(last - 1, first, before), finder.edge(first, last - 1, after))
        if episodes and _continues(episodes[-1].end, episode.onset):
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


def _steadiness(envelope: Floats, crashes: Crashes, times: Floats) -> tuple[Floats, Bools]:
    """The amplitude without bursts shorter than a tooth, over that without pauses as short.

    A mode that grows or decays keeps 1. Also which milliseconds have teeth.
    """
    steadiness, sawtoothing = np.ones(len(times)), np.zeros(len(times), dtype=bool)
    for train in crashes.train_slices():
        crash_times = crashes.times[train]
        period = float(np.quantile(np.diff(crash_times), 0.75))
        teeth = slice(*np.searchsorted(times, crash_times[[0, -1]] + np.array([-period, period])))
        width = round(period / STEP * FINE_STEPS) | 1
        smooth = uniform_filter1d(envelope, width // 8 | 1)
        ratios = grey_opening(smooth, width) / np.maximum(grey_closing(smooth, width), 1e-300)
        # Among fast teeth, noise leaves a pause unseen now and then.
        usual = median_filter(ratios.reshape(-1, FINE_STEPS).mean(axis=1), 5)
        steadiness[teeth], sawtoothing[teeth] = usual[teeth], True
    return steadiness, sawtoothing


def _joined(present: Bools, ridge: Ridge) -> list[tuple[int, int]]:
    """Runs of the mode, joined where interference was loud enough to drown it in between."""
    spans: list[tuple[int, int]] = []
    for first, last in runs(present):
        if spans:
            gap = slice(spans[-1][1], first)
            either_side = min(ridge.amplitude[slice(*spans[-1])].max(), ridge.amplitude[first])
            usual_noise = np.median(ridge.background[slice(*spans[-1])])
            noise = ridge.background[gap].min()
            if first - gap.start <= 3 * EDGE_REACH and noise > max(
                either_side / 6, 2 * usual_noise
            ):
                first = spans.pop()[0]
        spans.append((first, last))
    return spans


def _continues(end: Edge, onset: Edge) -> bool:
    stopped = max(end.slowing, onset.slowing) > 1.5 * SLOWED
    return onset.time - end.time <= (STEP if stopped else LONGEST_LAPSE)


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
        last = int(np.clip(near + 2 * way, 0, len(self.times) - 1))
        places = np.arange(min(first, last) * FINE_STEPS, (max(first, last) + 1) * FINE_STEPS)[
            ::way
        ]
        envelope = uniform_filter1d(self.envelope[places], 3)
        noise = 2.5 * np.median(self.ridge.background[min(first, near) : max(first, near) + 1])
        if full_size < 2 * noise:  # too weak to time within the millisecond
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
        floor = min(2 * self.ridge.pickup, full_size / 2)
        frequency = float(self.ridge.frequency[start])
        if full_size < CLEAR_CYCLES * noise / np.sqrt(rate / frequency / 2):
            return np.empty(0)
        return turning_points(self.sums, first, last, rate, frequency, float(noise), float(floor))
