"""The moment at which a mode appears or goes, and whether it fades or slows to a stop."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import grey_closing, median_filter, uniform_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.detectors.demodulation import FINE_STEPS, fine_times
from fluxmark.science.shots.detectors.ridge import WINDOW, Ridge
from fluxmark.science.shots.detectors.slowing import final_slowing, turning_points
from fluxmark.science.shots.detectors.waveform import Waveform
from fluxmark.science.shots.timeline import STEP

EDGE_REACH = 10  # ms within an episode that set the amplitude its edge is measured by
EDGE_SHARE = 0.1  # of that amplitude, at which a mode has appeared or gone
FULL_SHARE = 0.75  # of that amplitude, from which a mode is no longer growing or fading
NOISE_ENVELOPE = 2.5  # times the ridge's background, which the envelope of noise stays below
FEWEST_TURNS = 5
AMBIENT_STEP = STEP / 4  # slow noise is judged on means of this long
AMBIENT_PIECE, AMBIENT_REACH = 16, 200  # in such steps
CLEAR_CYCLES = 6.0  # amplitude over the noise in half a cycle, for single cycles to be followed
SLOWED = 0.4  # share of its frequency that a mode has lost if it is on its way to a stop


@dataclass(frozen=True)
class Edge:
    time: float
    full_time: float  # the nearest time within the episode at which the mode is at full size
    slowing: float  # the share of its usual frequency that the mode lacks at this edge


class EdgeFinder:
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
        if len(turns) >= FEWEST_TURNS:
            frequency, duration = final_slowing(turns)
            stop = self.times[start] + way * duration
            if way * (stop - time) > -1.5 * STEP:  # otherwise the walk lost a mode that went on
                slowing = max(slowing, 1 - frequency / usual)
                time = stop if slowing > SLOWED else time
        return Edge(float(time), full_time, max(slowing, 0.0))

    def _fading(self, first: int, near: int, way: int, full_size: float) -> tuple[float, float]:
        """When the envelope leaves for good, and when it was last at full size."""
        last = int(np.clip(near + way, 0, len(self.times) - 1))
        low, high = sorted((first, last))
        places = np.arange(low * FINE_STEPS, (high + 1) * FINE_STEPS)[::way]
        envelope = uniform_filter1d(self.envelope[places], 3)
        noise = NOISE_ENVELOPE * np.median(
            self.ridge.background[min(first, near) : max(first, near) + 1]
        )
        noise_beyond = NOISE_ENVELOPE * self.ridge.background[last]
        if full_size < max(2 * noise, noise_beyond):  # too weak to time within the millisecond
            return self.times[near] + way * STEP / 2, float(self.times[near])
        full = np.flatnonzero(envelope >= min(FULL_SHARE * full_size, envelope.max()))[-1]
        smooth = uniform_filter1d(envelope, FINE_STEPS // 2 + 1)
        visible = grey_closing(smooth >= max(EDGE_SHARE * full_size, noise), FINE_STEPS + 1)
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
        # The walk must not carry on along a pickup line or slow noise once the mode has gone.
        floor = max(3 * self.ridge.pickup, min(self._ambient_swing(first, last), 0.6 * full_size))
        frequency = float(self.ridge.frequency[start])
        if full_size < CLEAR_CYCLES * noise / np.sqrt(rate / frequency / 2):
            return np.empty(0)
        return turning_points(self.sums, first, last, rate, frequency, float(noise), float(floor))

    def _ambient_swing(self, first: int, last: int) -> float:
        """How far slow noise can swing, judged where it is quietest beyond sample `first`."""
        width = round(self.waveform.rate * AMBIENT_STEP)
        bounds = range(first, last, width if last > first else -width)[:AMBIENT_REACH]
        if len(bounds) <= AMBIENT_PIECE:
            return 0.0
        means = np.diff(self.sums[list(bounds)]) / width
        pieces = np.lib.stride_tricks.sliding_window_view(means, AMBIENT_PIECE)
        return float(2 * np.ptp(pieces, axis=1).min())
