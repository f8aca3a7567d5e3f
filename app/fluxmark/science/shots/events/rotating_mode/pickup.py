"""Pickup lines: tones of power supplies, which hold their frequency while they come and go."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.rotating_mode.spectra import Frames, Peaks
from fluxmark.science.shots.events.rotating_mode.tracks import Tracks

BLOCK = 10  # peaks of a track, whose frequency is averaged
STRAY = 8e-4  # of its frequency, within which a line keeps; a plasma mode wanders by percents
NEARBY = 0.05  # of the frequency: a mode that pauses at it also visits these
SHOULDER = 8  # times the reach of a line: a mode that pauses spends as long here as on it
MOST_NEARBY = 0.25  # of the blocks on the line
FEWEST_BLOCKS = 3
MOST_LINES = 12
KNOWN_WITHIN = 0.01  # of a frequency in the machine's profile


class Line(NamedTuple):
    frequency: float
    amplitude: float  # at its loudest
    without_plasma: float  # the blocks in which it is there without a plasma
    spells: float  # the separate times for which it is there


def is_known(frequency: Floats, known: Sequence[float]) -> np.ndarray:
    return (np.abs(frequency[:, None] / np.array(known) - 1) < KNOWN_WITHIN).any(axis=1)


def blur(frames: Frames, prominence: Floats) -> Floats:
    """How far noise moves the mean frequency of a block, in Hz."""
    return frames.bin_width * (0.002 + 0.18 * np.exp(-prominence / 2))


def find_lines(
    tracks: Tracks, pulses: spans.Spans, known: Sequence[float], elsewhere: Sequence[Line]
) -> list[Line]:
    """`known` are the profile's frequencies, and `elsewhere` the lines of another band."""
    places = np.arange(len(tracks.numbers)) - tracks.bounds[tracks.numbers]
    blocks = tracks.cut(places >= 0, places % BLOCK == 0)
    if not blocks.count:
        return []
    full = np.diff(blocks.bounds) > BLOCK // 2
    frequency, amplitude, prominence, times = (
        blocks.means(values)[full] for values in (*blocks.peaks[1:4], blocks.times)
    )
    order = np.argsort(frequency)
    frequency, amplitude, prominence, times = (
        v[order] for v in (frequency, amplitude, prominence, times)
    )
    reach = STRAY * frequency + blur(tracks.frames, prominence)
    block_length = BLOCK * tracks.frames.step
    outside = (times < pulses[0][0] - block_length / 2) | (times > pulses[-1][1] + block_length)
    support = np.searchsorted(frequency, frequency + reach) - np.searchsorted(
        frequency, frequency - reach
    )
    support = support * (1 + outside)
    lines: list[Line] = []
    crossed: list[Line] = []  # tones that a mode may have made, as it paused
    for _ in range(2 * MOST_LINES):
        if support.max(initial=0) < 3:
            break
        best = int(np.argmax(support))
        centre = float(np.median(frequency[np.abs(frequency - frequency[best]) < reach[best]]))
        offsets = np.abs(frequency - centre)
        on = offsets < np.maximum(1.5 * reach, offsets[best] + 1e-9)
        loudest = float(np.quantile(amplitude[on], 0.9))
        alike = ~on & (amplitude > loudest / 4) & (amplitude < 2 * loudest)
        # A mode may rotate beside a line, so a line with more blocks is held only to its shoulders.
        nearby = NEARBY * centre
        if on.sum() >= 2 * FEWEST_BLOCKS:
            nearby = min(nearby, SHOULDER * float(np.median(reach[on])))
        strays = np.count_nonzero(alike & (offsets < nearby))
        steady = on.sum() >= FEWEST_BLOCKS and strays <= MOST_NEARBY * on.sum()
        spells = 1 + np.count_nonzero(np.diff(np.sort(times[on])) > 2.5 * block_length)
        line = Line(centre, loudest, float(outside[on].sum()), float(spells))
        if steady or line.without_plasma >= 2 or is_known(np.array([centre]), known)[0]:
            lines.append(line)
        elif on.sum() >= FEWEST_BLOCKS:
            crossed.append(line)
        support[on | (offsets < min(NEARBY * centre, tracks.frames.bin_width / 2))] = 0
    lines += [line for line in crossed if _is_overtone(line.frequency, [*lines, *elsewhere])]
    return lines[:MOST_LINES]


def _is_overtone(frequency: float, lines: list[Line]) -> bool:
    """Whether it is a multiple of a line's frequency, or a line's is a multiple of it."""
    ratios = np.exp(np.abs(np.log([line.frequency / frequency for line in lines])))
    return bool((np.abs(ratios / np.rint(ratios).clip(2, 5) - 1) < 3 * STRAY).any())


def line_of_peaks(peaks: Peaks, frames: Frames, lines: list[Line]) -> Ints:
    """The line on which each peak lies, or -1. A mode that is louder passes over it."""
    found = np.full(len(peaks.frames), -1)
    reach = frames.bin_width * (0.12 + np.exp(-peaks.prominence / 2))
    for index, line in enumerate(lines):
        on = np.abs(peaks.frequency - line.frequency) < reach
        found[on & (peaks.amplitude < 1.6 * line.amplitude)] = index
    return found
