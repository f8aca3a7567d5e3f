"""How far a marked event stands out in each row of a signal's patches."""

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.teaching.digest import FINEST_STEP, Digest, Digests
from fluxmark.science.shots.teaching.patches import Patches

TENTHS = np.arange(-6, 17) / 10  # the edges of a finer patch, in which the event is columns 6 to 15
BACKGROUND_LENGTHS = 200  # of a long record, so many lengths around the example are background


def surroundings(digest: Digest, start: float, length: float) -> Patches:
    reach = BACKGROUND_LENGTHS * max(length, 20 * digest.step)
    return Patches(digest.between(start - reach, start + length + reach))


def overall(prominence: Floats) -> Floats:
    """Of all rows together. The level counts double, as it is one row against many octaves."""
    return np.hypot(2 * prominence[:, 0], np.linalg.norm(prominence[:, 1:], axis=1))


def sharpest_instant(digests: Digests, time: float, slack: float) -> float:
    """What somebody meant who pointed at `time`, give or take `slack`."""
    steps = round(slack / FINEST_STEP)
    times = time + FINEST_STEP / 2 * np.arange(-2 * steps, 2 * steps + 1)
    sharpness = np.zeros(len(times))
    for digest in digests.values():
        if digest.start <= time <= digest.end:
            around = surroundings(digest, time, 0)
            patches = around.at(np.column_stack([times, times]))
            sharpness = np.maximum(
                sharpness, overall(prominence_of_instants(patches, around.background(0)))
            )
    return round(float(times[sharpness.argmax()]), 6) if sharpness.any() else time


def prominence_of_instants(patches: Floats, background: Floats) -> Floats:
    """How large a step or a peak is just at the marked time, against the calm before it."""

    def abruptness(rows: Floats) -> Floats:
        step = rows[..., 4:7].mean(axis=-1) - rows[..., 1:4].mean(axis=-1)
        peak = rows[..., 4] - (rows[..., 3] + rows[..., 5]) / 2
        return np.maximum(np.abs(step), np.abs(peak))

    unrest = np.abs(patches[..., 1] - patches[..., 2]) + patches[..., :3].std(axis=-1)
    usual = np.quantile(abruptness(background), 0.95, axis=0)
    return abruptness(patches) / (unrest / 2 + usual + 0.2)


def prominence_of_stretches(patches: Floats, background: Floats) -> Floats:
    """How far the marked time stands out from both its sides, with changes just at its edges."""

    def contrast(rows: Floats, *pairs: tuple[slice, slice]) -> Floats:
        left, right = (rows[..., a].mean(axis=-1) - rows[..., b].mean(axis=-1) for a, b in pairs)
        return np.sqrt((left * right).clip(0))

    sides = (np.s_[6:16], np.s_[2:6]), (np.s_[6:16], np.s_[16:20])
    edges = (np.s_[6:8], np.s_[4:6]), (np.s_[14:16], np.s_[16:18])
    unrest = np.sqrt((patches[..., :6].var(axis=-1) + patches[..., 16:].var(axis=-1)) / 2)
    usual = np.quantile(contrast(background, *sides), 0.95, axis=0)
    rows = np.sqrt(contrast(patches, *sides) * contrast(patches, *edges))
    return rows / (unrest + usual / 2 + 0.1)
