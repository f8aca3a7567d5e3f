"""The curves that are read from a signal's digest, on whatever time grid suits an event."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.signals.cleaning import bridged
from fluxmark.science.shots.teaching.digest import FIRST_FAST, OCTAVES, Digest


def _band(low: float) -> str:
    if low == OCTAVES[-1]:
        return f"power above {low / 1000:.0f} kHz"
    if low >= 1000:
        return f"power at {low / 1000:.0f}–{low / 500:.0f} kHz"
    return f"power at {low:.0f}–{2 * low:.0f} Hz"


LEVELS = ("level", "relative level")  # in units of the noise, and in hundredths of the range
BANDS = tuple(_band(low) for low in OCTAVES)
BLENDS = ("noise", "fast oscillation", "narrow-band power", "frequency", "slow oscillation")
TRACKS = (*LEVELS, *BANDS, *BLENDS)


@dataclass(frozen=True)
class Grid:
    start: float
    step: float
    count: int

    @classmethod
    def over(cls, start: float, end: float, step: float) -> "Grid":
        first = round(start / step)
        return cls(first * step, step, max(round(end / step) - first, 1))

    @classmethod
    def shared_by(cls, digests: Collection[Digest], step: float) -> "Grid":
        return cls.over(max(d.start for d in digests), min(d.end for d in digests), step)

    def between(self, start: float, end: float) -> "Grid":
        last = self.start + self.count * self.step
        return self.over(max(start, self.start), min(end, last), self.step)

    def parts(self, most: int, margin: int) -> Iterator[tuple["Grid", slice, slice]]:
        """Overlapping pieces, each with the place of its own steps in it and in the whole."""
        for first in range(0, self.count, most):
            last = min(first + most, self.count)
            low, high = max(first - margin, 0), min(last + margin, self.count)
            part = Grid(self.start + low * self.step, self.step, high - low)
            yield part, slice(first - low, last - low), slice(first, last)

    @property
    def edges(self) -> Floats:
        return self.start + np.arange(self.count + 1) * self.step

    @property
    def times(self) -> Floats:
        return self.edges[:-1] + self.step / 2


@dataclass(frozen=True)
class Variation:
    """The signal as it might have been in another shot."""

    strength: float = 1.0
    octaves: float = 0.0  # the shift of every frequency, from -1 to 1
    pace: float = 1.0


AS_RECORDED = Variation()


def tracks_of(digest: Digest, grid: Grid, variation: Variation = AS_RECORDED) -> Floats:
    """(tracks, steps). Before and after its record, a signal holds its first and last values."""
    digest = digest.between(grid.start, grid.start + grid.count * grid.step)
    level = _averaged(bridged(digest.level)[None], digest, grid) * np.float32(variation.strength)
    power = _averaged(digest.power, digest, grid)
    recorded = np.count_nonzero(digest.packed, axis=1) > 0
    if variation != AS_RECORDED:
        power = _varied(power, recorded, variation)
    slow, fast = power[:FIRST_FAST], power[FIRST_FAST:][recorded[FIRST_FAST:]]
    if not len(fast):
        fast = slow[-2:]
    noise, strongest = fast.mean(axis=0), fast.max(axis=0)
    excess = np.expm1(fast.clip(0, 30)) ** 2
    octave = np.arange(len(fast), dtype=np.float32) - (len(fast) - 1) / 2
    frequency = octave @ excess / (excess.sum(axis=0) + 10)
    blends = [noise, strongest, strongest - noise, frequency, slow.max(axis=0)]
    return np.vstack([level, level * np.float32(100 / digest.span_in_noise), power, *blends])


def recorded_steps(digests: Collection[Digest], grid: Grid) -> Bools:
    """Where all these signals have samples."""
    recorded = np.ones(grid.count, bool)
    for digest in digests:
        places = np.floor((grid.times - digest.start) / digest.step).astype(np.intp)
        recorded &= (places >= 0) & (places < len(digest.level))
        recorded &= np.isfinite(digest.level.take(places, mode="clip"))
    return recorded


def _averaged(rows: Floats, digest: Digest, grid: Grid) -> Floats:
    places, count = (grid.edges - digest.start) / digest.step, rows.shape[1]
    if grid.step == digest.step:
        return rows.take(np.rint(places[:-1]).astype(np.intp), axis=1, mode="clip")
    whole = np.floor(places).astype(np.intp).clip(0, count - 1)
    values = rows[:, whole]
    sums = np.cumsum(rows, axis=1, dtype=float)[:, whole] + values * (places - whole - 1)
    return (np.diff(sums) * (digest.step / grid.step)).astype(np.float32)


def _varied(power: Floats, recorded: Bools, variation: Variation) -> Floats:
    excess = np.expm1(power.clip(0, 30))
    neighbours = np.zeros_like(excess)
    if variation.octaves > 0:
        neighbours[1:] = excess[:-1]
    else:
        neighbours[:-1] = excess[1:]
    share = abs(variation.octaves)
    shifted = excess ** (1 - share) * neighbours**share * variation.strength**2
    return (np.log1p(shifted) + np.minimum(power, 0)) * recorded[:, None]
