"""Following a mode cycle by cycle as it slows, far below what a spectrum can resolve."""

from typing import NamedTuple

import numpy as np
from numba import njit

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.signals.resampling import median
from fluxmark.science.shots.timeline import runs

LONGEST_HALF_CYCLE = 6  # steps of the spectrogram
LONGEST_COAST = 0.004  # s from the last turning point to the stop
STEEPEST_FALL = 0.68  # of the frequency, that is left from one half-cycle to the next
NOISE_SWINGS = 5.0  # standard deviations that a half-cycle must span
FADED_SHARE = 0.15  # of the full swing, after allowing for a probe's loss at low frequency
LEAST_SHARE = 0.08  # of the full swing, however slow the mode
STILL_FAST = 0.72  # of the frequency at which a walk began
QUICKEST_SLOWING = 7e-4  # s
SMOOTHED_SWING = 4 / np.pi  # of a sine of unit amplitude that is averaged over half a cycle


class Turns(NamedTuple):
    """The crests and troughs of an oscillation."""

    times: Floats  # s from the start of the walk
    swings: Floats  # from the turn before


NO_TURNS = Turns(np.empty(0), np.empty(0))


def turning_points(
    sums: Floats, start: int, rate: float, frequency: float, noise: float, floor: float, step: float
) -> Turns:
    """Each crest and trough after sample `start`.

    `sums` are the signal's running sums, `noise` is the standard deviation of one sample, and
    swings under `floor` are ignored. The walk ends where the oscillation does.
    """
    half_cycle = rate / frequency / 2
    longest = LONGEST_HALF_CYCLE * step * rate
    offsets, swings = _walk(sums, start, half_cycle, longest, noise, floor)
    return Turns(offsets / rate, swings)


def flux_before_slowing(turns: Turns) -> float:
    """The amplitude over the frequency in the last cycles that were as fast as the first.

    A probe measures dB/dt, so this is the size of the island. One that locks still has its size
    there. One that fades has lost it, and the slow turns that follow are noise.
    """
    frequencies = 1 / (turns.times[2:] - turns.times[:-2])
    amplitudes = (turns.swings[2:] + turns.swings[1:-1]) / (2 * SMOOTHED_SWING)
    slow = frequencies < STILL_FAST * median(frequencies[:5])
    # Another mode or noise may turn quickly again later, so the first lasting slowing counts.
    slowed = next((first for first, last in runs(slow) if last - first >= 3), len(slow))
    fast = np.flatnonzero(~slow[: max(slowed, 5)])[-3:]
    return float(np.max(amplitudes[fast] / frequencies[fast]))


def slows_gradually(turns: Floats, usual: float) -> bool:
    """After a sudden end, a walk may go on through the noise for a few ever longer swings."""
    half_cycles = np.diff(turns)
    return bool(half_cycles[0.5 / half_cycles < STILL_FAST * usual].sum() > QUICKEST_SLOWING)


def final_slowing(turns: Floats) -> tuple[float, float]:
    """The last frequency of a walk, and when it would reach zero at the rate it was falling."""
    half_cycles = np.diff(turns)
    frequencies = 0.5 / half_cycles
    middles = turns[1:] - half_cycles / 2
    # Harmonics make alternate half-cycles unequal, so the earlier frequency takes a whole cycle.
    earlier = 1 / (turns[-2] - turns[-4])
    fall = (earlier - frequencies[-1]) / (middles[-1] - turns[-3])
    stop = middles[-1] + frequencies[-1] / fall if fall > 0 else turns[-1]
    coast = np.clip(stop - turns[-1], 0, min(half_cycles[-1] / 2, LONGEST_COAST))
    # One long half-cycle may be only the way from a sudden end into the noise.
    return float(max(frequencies[-1], STEEPEST_FALL * frequencies[-2])), float(turns[-1] + coast)


@njit(cache=True, nogil=True)
def _walk(
    sums: Floats,
    start: int,
    half_cycle: float,
    longest: float,
    noise: float,
    floor: float,
) -> tuple[Floats, Floats]:
    """The offsets and swings of the turns. One counts once the signal has clearly come back.

    The first cycles set the full swing, and each half-cycle sets the length expected of the next.
    """
    length = len(sums) - 1 - start
    turns, swings = np.empty(length + 1), np.empty(length + 1)
    first_half_cycle, full_swing = half_cycle, 0.0
    count, place, sign, level = 0, 0, 1.0, 0.0
    while half_cycle < min(longest, len(sums) / 2):
        # Averaging over half a cycle removes the second harmonic.
        reach = max(1, int(half_cycle / 2 + 0.5))
        least = max(NOISE_SWINGS * noise / np.sqrt(2.0 * reach), floor)
        least = max(
            least, full_swing * max(LEAST_SHARE, FADED_SHARE * first_half_cycle / half_cycle)
        )
        best, best_place, turned = -np.inf, place, False
        for offset in range(place, min(length, place + int(6 * half_cycle) + 2)):
            middle = min(max(start + offset, reach), len(sums) - 1 - reach)
            value = sign * (sums[middle + reach] - sums[middle - reach]) / (2 * reach)
            if value > best:
                best, best_place = value, offset
            elif best - value > 0.4 * least and (count < 2 or best - sign * level > least):
                turned = True
                break
        if not turned or (count > 0 and best_place == place):
            break
        turns[count], swings[count] = best_place, best - sign * level
        if count > 2:
            full_swing = max(0.97 * full_swing, best - sign * level) if count < 8 else full_swing
            half_cycle = max(0.5 * (best_place - place + half_cycle), 0.7 * first_half_cycle)
        count, place, sign, level = count + 1, best_place, -sign, sign * best
    return turns[1:count], swings[1:count]  # the first is only where the walk began
