"""The signs of a locked mode, which itself leaves no oscillation to see.

The features have one value for each stretch.
"""

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.shots.events.locked_mode.stretches import Stretches
from fluxmark.science.shots.events.rotating_mode.edges import SLOWED
from fluxmark.science.shots.events.rotating_mode.episodes import Episode
from fluxmark.science.shots.signals.resampling import median, quantiles
from fluxmark.science.shots.signals.waveform import TINY
from fluxmark.science.shots.timeline import STEP

SHORTEST_REFERENCE = 4  # ms: a briefer stretch is a transition, with no level of its own
JUST_BEFORE, SOON_AFTER = (-8, 0), (6, 20)  # ms from a change: a lock drains the core in between
DARK = 0.02  # of the high level, added to both sides of a ratio so that noise stays near 1
ONE_WAY = 0.15  # of the fastest rotation: less the other way is noise
UNHINDERED_SHARE = 0.1  # of the time, taken as the plasma that rotates most freely


def mode_signs(
    stretches: Stretches, episodes: list[Episode], rate: float, pace: int
) -> dict[str, Floats]:
    """How the modes on either side ended and began, unless sawteeth started in between."""
    before, after = _last_mode(stretches, 1), _last_mode(stretches, -1)
    rows = [
        (
            each.end.slowing,
            min((each.end.time - each.end.full_time) / STEP, 20),
            each.end.weakening,
            min(rate / each.end.usual, 12),
            min(each.end.island_left, 1.5),
            each.chance,
            each.onset.slowing,
        )
        for each in episodes
    ]
    slowing, fading, weakening, cycle, island, chance, spin_up = np.array([*rows, (np.nan,) * 7]).T
    activity = _previous(stretches.active)
    onsets = np.array([*(each.onset.full_time for each in episodes), np.nan])
    return {
        "mode_age": ((stretches.changes[:-1] - onsets[stretches.episode]) / STEP / pace).clip(
            0, 40
        ),
        "slowing_before": np.nan_to_num(slowing[before], nan=-1),
        "fading_before": fading[before],
        "weakening_before": weakening[before],
        "samples_in_cycle": cycle[before],
        "island_before": island[before],
        "mode_before": chance[before],
        "spin_up_after": np.nan_to_num(spin_up[after], nan=-1),
        "sawteeth_before": ((activity >= 0) & (stretches.sawteeth[activity] >= 0)).astype(float),
        "activity_after": (_following(stretches.active) >= 0).astype(float),
    }


def emission_signs(stretches: Stretches, level: Floats, pace: int) -> dict[str, Floats]:
    """A locked island drains the core, and the level comes back when it goes.

    `level` is the soft X-ray emission in each millisecond, over the shot's high level. It changes
    `pace` times as slowly as on a small machine.
    """
    # A stretch's own change takes a while, so its level is the one that it settles to.
    settled = np.maximum(stretches.medians(level, 0.6, 0.95), 0) + DARK
    middle = np.maximum(stretches.medians(level, 0.3, 0.6), 0) + DARK
    lasting = np.diff(stretches.bounds) >= SHORTEST_REFERENCE

    def over(others: Ints) -> Floats:
        return settled / np.append(settled, np.nan)[others]

    before, after = (
        np.maximum(
            [
                median(level[max(bound + first, 0) : max(bound + last, 0)])
                for bound in stretches.bounds
            ],
            0,
        )
        + DARK
        for first, last in pace * np.array((JUST_BEFORE, SOON_AFTER))
    )
    # A stretch may run on into the current's ramp, which is no trough that it recovers from.
    firsts, lengths = stretches.bounds[:-1], np.diff(stretches.bounds)
    parts = np.column_stack((firsts, firsts + np.ceil(0.8 * lengths).astype(int))).ravel()
    smooth = median_filter(np.nan_to_num(level, nan=np.inf), 5)
    troughs = np.fmin.reduceat(np.append(smooth, np.inf), parts)[::2]
    lowest = np.minimum(settled, np.maximum(troughs, 0) + DARK)
    # A silent stretch after some activity, or any stretch after a mode, hands its low point on.
    last_activity = _previous(stretches.active)
    hands_on = (_last_mode(stretches, 1) >= 0) | (~stretches.active & (last_activity >= 0))
    for index in np.flatnonzero(hands_on[:-1]):
        lowest[index + 1] = np.fmin(lowest[index + 1], lowest[index])
    return {
        "level": settled,
        "level_over_before": over(_previous(lasting)),
        "level_over_after": over(_following(lasting)),
        "level_step_in": (after / before)[:-1],
        "level_step_out": (before / after)[1:],
        "level_over_last_activity": over(_previous(lasting & stretches.active)),
        "level_over_next_activity": over(_following(lasting & stretches.active)),
        "level_over_lowest": settled / lowest,
        "level_trend": settled / middle,
    }


def rotation_shifts(
    rotation: Floats, scatter: float, columns: dict[str, Floats]
) -> tuple[Floats, Floats]:
    """In each millisecond |V − V₀| / (|V| + |V₀| + scatter), and |V − V₀| / scatter.

    V₀ is the rotation where the other `columns` show the least hindrance. The first value is
    near 1 for a plasma that has stopped or reversed, whichever way it turned.
    """
    present = ~np.isnan(rotation)
    if not present.any():
        return rotation, rotation
    freedom = np.nan_to_num(columns["level"]) + 0.3 * np.nan_to_num(columns["on_flat_top"])
    freedom += 0.5 * columns["in_sawteeth"] - 0.25 * columns["in_mode"]
    freedom -= (columns["slowing_before"] > SLOWED) | (columns["spin_up_after"] > SLOWED)
    freest = present & (freedom >= quantiles(freedom[present], 1 - UNHINDERED_SHARE)[0])
    unhindered = median(rotation[freest])
    # A plasma that never turns the other way is braked only towards rest.
    slowest, fastest = sorted(quantiles(rotation, 0.03, 0.97), key=abs)
    if fastest and slowest / fastest > -ONE_WAY and unhindered / fastest < 0.5:
        unhindered = fastest
    scatter = max(scatter, 0.02 * np.abs(rotation[present]).max(), TINY)
    distance = np.abs(rotation - unhindered)
    return distance / (np.abs(rotation) + abs(unhindered) + scatter), distance / scatter


def count_signs(columns: dict[str, Floats]) -> Floats:
    """The signs of locking added up, so that trees can weigh a mix that they never met."""

    def sign(name: str, absent: float, present: float, against: float = 0.0) -> Floats:
        """From −`against` at the value `absent` to 1 at `present`; 0 if it is not known."""
        share = np.clip((columns[name] - absent) / (present - absent), 0, 1)
        return np.nan_to_num(share * (1 + against) - against)

    loss = (
        0.75 * sign("level_over_last_activity", 1.0, 0.6, against=0.5)
        + 0.75 * sign("level_step_in", 1.0, 0.7)
        + 0.5 * sign("level_over_next_activity", 1.0, 0.6, against=0.5)
        + 0.5 * sign("level_step_out", 0.9, 0.6)
    )
    return (
        2 * sign("slowing_before", 0.25, 0.7)
        + 1.5 * sign("spin_up_after", 0.25, 0.7)
        # Before any sawteeth or mode, a dip in the level has many likelier causes.
        + np.where(np.isnan(columns["level_over_last_activity"]), 0, loss)
        + 1.5 * sign("rotation_shift", 0.3, 0.8, against=1)
        + 3 * sign("locked_signal", 0.2, 0.6, against=1)
        + 0.5 * sign("rmp", 0.1, 0.5)
        - 3 * sign("level_over_lowest", 1.05, 1.6)
    )


def _previous(marked: Bools) -> Ints:
    """For each stretch the nearest marked one before it, or -1."""
    latest = np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))
    return np.concatenate(([-1], latest[:-1]))


def _following(marked: Bools) -> Ints:
    mirrored = _previous(marked[::-1])[::-1]
    return np.where(mirrored < 0, -1, len(marked) - 1 - mirrored)


def _last_mode(stretches: Stretches, way: int) -> Ints:
    """Going `way` in time, the episode last seen before each stretch without a mode, or -1."""
    seen = np.full(len(stretches.episode), -1)
    last, its_teeth = -1, -1
    for index in range(len(seen))[::way]:
        episode, teeth = stretches.episode[index], stretches.sawteeth[index]
        if episode >= 0:
            last, its_teeth = episode, teeth
            continue
        if teeth not in (-1, its_teeth):
            last = -1
        seen[index] = last
    return seen
