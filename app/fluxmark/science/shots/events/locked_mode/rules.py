"""What physics says of a lock, whatever the forest makes of a mix that it has seldom met."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.events.disruption.declaration import LONGEST_RESPITE
from fluxmark.science.shots.events.judging.candidates import Table
from fluxmark.science.shots.events.locked_mode.stretches import SAME_CHANGE, Stretches
from fluxmark.science.shots.events.rotating_mode.edges import SHRUNK, SLOWED
from fluxmark.science.shots.events.rotating_mode.episodes import Episode
from fluxmark.science.shots.timeline import STEP, runs

CLEAR_SIGN = 0.7  # a rotation that has all but stopped, or a locked-mode signal near its highest
HALTED = 0.85  # the same, for a rotation that leaves no doubt
NO_SIGN = 0.25  # the same, under which they speak against a lock
FIELD_LEFT = 0.35  # of its highest, above which a lock has not yet gone
DRAINED = 0.75  # of the soft X-ray level, or less, is what a lock usually leaves
UNCHANGED = 0.95  # of that level
RECOVERED = 1.35  # times its lowest level
YOUNG = 8  # ms in which a new mode cools and brakes the plasma by itself
VAGUE = 0.5  # of its chance, that is left to a lock with no clear sign
SHOWN_BY_STOP = 0.02  # s for which a mode that has stopped is taken to stay locked
LIKELY, UNDECIDED = 0.75, (0.35, 0.45)


def apply_rules(
    stretches: Stretches, episodes: list[Episode], signs: Table, chances: Floats
) -> None:
    """In place."""
    field = signs["locked_signal"] > CLEAR_SIGN
    measured = field | (signs["rotation_shift"] > CLEAR_SIGN)
    denied = np.fmin(signs["locked_signal"], signs["rotation_shift"]) < NO_SIGN
    chances[(signs["lock_signs"] <= 0) & ~measured] /= 2
    chances[_is_vague(signs) & ~measured] *= VAGUE
    # A mode cools and brakes the plasma while it still rotates, as it grows and before it locks.
    will_lock = np.array([each.end.slowing > SLOWED for each in episodes] + [False])
    chances[will_lock[stretches.episode] & ~field] *= VAGUE
    driven = (signs["rotation_shift"] > HALTED) & (signs["rmp"] > 0.5)
    chances[(signs["mode_age"] < YOUNG) & ~field & ~driven] *= VAGUE**2
    # Nor is a rotation that this mode had already braked any news.
    braked = (signs["rotation_shift"] > 0.5) & (signs["in_mode"] > 0) & ~field & ~driven
    for index in np.flatnonzero(braked[:-1] & braked[1:] & (np.diff(stretches.episode) == 0)):
        chances[index + 1] = min(chances[index + 1], chances[index])

    aliased = may_be_aliased(signs) & ~measured
    stopped = (signs["slowing_before"] > 0.7) & (signs["island_before"] > SHRUNK) & ~denied
    shown = _is_shown(signs) | stopped & (signs["lock_signs"] >= 2) & (signs["length"] > 5)
    chances[shown] = np.maximum(chances[shown], LIKELY)

    likely = signs["disrupts"] + signs["modes_from_sxr"] > 0
    chances[aliased] = np.minimum(chances, np.where(likely, LIKELY, UNDECIDED[1]))[aliased]
    cooled = _only_cooled(signs) & ~measured
    chances[cooled] = np.minimum(chances[cooled], UNDECIDED[1])
    sudden = cooled & ~denied & (signs["sawteeth_before"] > 0) & (signs["level_step_in"] < DRAINED)
    sudden &= ~stretches.active & (signs["on_flat_top"] != 0) & (signs["level"] > 0.1)
    chances[sudden] = np.maximum(chances[sudden], UNDECIDED[0])
    _carry_on(stretches, signs, chances, measured, (stopped | measured) & ~denied)
    starts, ends = stretches.changes[:-1], stretches.changes[1:]
    for first, last in runs(signs["locked_signal"] > NO_SIGN):
        if is_unfelt(starts, ends, signs, (starts[first], ends[last - 1])):
            chances[first:last] = np.minimum(chances[first:last], UNDECIDED[1])


def cut_open_locks(
    starts: Floats,
    ends: Floats,
    signs: Table,
    chances: Floats,
    probe_alone: Bools,
    disruptions: list[float],
) -> None:
    """In place. A probe sees a mode stop, but only a spin-up or a disruption shows for how long."""
    for first, last in runs(chances > 0.5):
        disrupts = any(abs(time - ends[last - 1]) < LONGEST_RESPITE for time in disruptions)
        spins_up = (signs["spin_up_after"][first:last] > SLOWED).any()
        if probe_alone[first:last].all() and not (disrupts or spins_up):
            shown_until = starts[first] + SHOWN_BY_STOP
            cut = first + int(np.searchsorted(starts[first:last], shown_until))
            ends[cut - 1], chances[cut:last] = min(ends[cut - 1], shown_until), 0


def is_unfelt(starts: Floats, ends: Floats, signs: Table, span: tuple[float, float]) -> bool:
    """Whether the plasma is seen to take no notice of a field, which may then be a coil's.

    The arrays have one value for each stretch.
    """
    during = np.flatnonzero((starts < span[1]) & (ends > span[0]))
    if not len(during) or span[0] <= starts[0]:
        return False
    before = np.flatnonzero(starts < max(span[0] - SAME_CHANGE, starts[0] + STEP))[-1]
    during = during[signs["on_flat_top"][during] != 0]
    kept = np.fmin(signs["level"][during] / signs["level"][before], 1)
    kept = np.where(during > before, np.fmin(kept, signs["level_step_in"][during]), kept)
    turned = np.maximum(signs["slowing_before"], signs["spin_up_after"])[during] > SLOWED
    braked = signs["rotation_shift"][during] > 2 * NO_SIGN
    seen = len(during) and not np.isnan(signs["level"][[before, *during]]).any()
    return bool(seen and kept.min() > UNCHANGED and not (turned | braked).any())


def may_be_aliased(signs: Mapping[str, Any]) -> Any:
    """A mode that speeds up to the sampling rate seems to stop too, but at its full size."""
    stopped = (signs["slowing_before"] > SLOWED) & (signs["spin_up_after"] <= SLOWED)
    return stopped & (signs["samples_in_cycle"] < 6) & (signs["weakening_before"] < 0.15)


def _is_vague(signs: Table) -> Bools:
    """A level that falls by itself, or a mode that only sags as it fades, decides nothing."""
    deep = signs["level_over_last_activity"] < DRAINED
    stopped = signs["slowing_before"] > np.where(deep & (signs["fading_before"] < 8), SLOWED, 0.6)
    cut_short = (signs["sawteeth_before"] > 0) | (signs["mode_before"] > 0) & (
        signs["fading_before"] < 3
    )
    hinted = np.fmax(signs["rotation_shift"], signs["locked_signal"]) > 0.5
    return ~(stopped | deep & cut_short | hinted | (signs["spin_up_after"] > SLOWED))


def _is_shown(signs: Table) -> Bools:
    """Heating can outweigh the loss of soft X-ray, so what shows the lock itself suffices."""
    field = (signs["locked_signal"] > CLEAR_SIGN) & (signs["locked_significance"] > 12)
    halted = (signs["rotation_shift"] > HALTED) & (signs["rotation_significance"] > 10)
    halted &= (signs["level_over_last_activity"] < DRAINED) & (signs["level"] > 0.1)
    halted &= ~(signs["locked_signal"] < NO_SIGN)
    return (field | halted) & (signs["in_mode"] == 0) & (signs["on_flat_top"] != 0)


def _only_cooled(signs: Table) -> Bools:
    """A lock ends in a spin-up, a recovery or a disruption. A loss of heating just lasts."""
    turned = np.maximum(signs["slowing_before"], signs["spin_up_after"]) > SLOWED
    recovers = np.fmin(signs["level_over_next_activity"], signs["level_step_out"]) < 0.9
    disrupts = (signs["disrupts"] > 0) & (signs["activity_after"] == 0)
    return ~(turned | recovers | disrupts | (signs["locked_signal"] > 0.5))


def _carry_on(
    stretches: Stretches, signs: Table, chances: Floats, measured: Bools, founded: Bools
) -> None:
    """A well-founded lock lasts until something shows its end."""
    quiet = ~stretches.active
    shown = quiet & (measured | (signs["locked_signal"] > FIELD_LEFT) & (signs["on_flat_top"] != 0))
    still_shown = shown & np.roll(shown, 1)
    unchanged = quiet & (signs["level_over_lowest"] < RECOVERED) & (signs["on_flat_top"] != 0)
    unchanged &= founded & (signs["disrupts"] > 0) & (signs["activity_after"] == 0)
    for index in np.flatnonzero((still_shown | unchanged)[1:]):
        chances[index + 1] = max(chances[index + 1], 0.9 * chances[index])
