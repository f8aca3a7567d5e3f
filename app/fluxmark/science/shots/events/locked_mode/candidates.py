"""The candidates for locked modes: every stretch of the plasma, with the signs of a lock in it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.judging.judges import JUDGES, judge
from fluxmark.science.shots.events.locked_mode.signs import (
    above_rest,
    count_signs,
    emission_signs,
    mode_signs,
    rotation_shifts,
)
from fluxmark.science.shots.events.locked_mode.stretches import Stretches, cut_stretches
from fluxmark.science.shots.events.plasma import PLASMA, SXR
from fluxmark.science.shots.events.rotating_mode.edges import SLOWED
from fluxmark.science.shots.events.rotating_mode.episodes import Episode
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS
from fluxmark.science.shots.events.sawteeth.emission import EMISSION
from fluxmark.science.shots.signals.cleaning import bridged, single_precision
from fluxmark.science.shots.signals.levels import halfway_times, shift_onsets
from fluxmark.science.shots.signals.resampling import compact, per_millisecond, quantiles, scatter
from fluxmark.science.shots.signals.waveform import TINY, Waveform
from fluxmark.science.shots.timeline import STEP, STEPS_PER_SECOND

LEVEL_RATE = 5e3  # Hz, at least
EMISSION_SHIFT = 0.06  # of the level: the least change in 12 ms that starts a new stretch
LOCKED_SHIFT = 0.3  # the same for the locked-mode signal, of its highest value
ROTATION_SHIFT = 4  # times its scatter; so slow a signal cuts only where nothing else can
CLEAR_SIGN = 0.7  # a rotation that has all but stopped, or a locked-mode signal near its highest
VAGUE = 0.5  # of its chance, that is left to a lock with no clear sign
LONGEST_ELM_CYCLE = 0.06  # s
OTHER_FREQUENCY = 1.5  # times that of a mode which stopped: a faster one is another mode
NO_SIGN = "there is no soft X-ray, rotation or locked-mode signal"


def _find_stretches(results: ShotResults) -> Candidates:
    plasma, activity, oscillations = results[PLASMA], results[ACTIVITY], results[OSCILLATIONS]
    times, discharge = plasma.times, plasma.discharge
    episodes = _without_bystanders(activity.episodes)
    busy = spans.contains(spans.union((e.onset.time, e.end.time) for e in episodes), times)
    on_flat_top = spans.contains(spans.union(discharge.flat_tops), times)
    level, shifts = _emission_level(results, busy)
    locked, wander = above_rest(_slow(results, "locked_mode"), on_flat_top)
    rotation, frame_scatter = _slow(results, "rotation"), _frame_scatter(results)
    if not np.isnan(locked).all():
        field = Waveform(bridged(locked).astype(np.float32), float(times[0]), STEPS_PER_SECOND)
        shifts = (
            shift_onsets(field, field.values, times, np.full(len(times), LOCKED_SHIFT)) + shifts
        )
    elif np.isnan(level).all():
        shifts = halfway_times(rotation, times, ROTATION_SHIFT * frame_scatter)

    stretches = cut_stretches(times, episodes, activity.sawteeth, activity.limits, shifts)
    firsts = stretches.bounds[:-1]
    has_current = "ip" in results.subject.roles and not discharge.failure
    disrupts = [q.time for q in discharge.quenches if q.chance > 0.5]
    features = {
        "in_mode": (stretches.episode >= 0).astype(float),
        "in_sawteeth": (stretches.sawteeth >= 0).astype(float),
        "modes_from_sxr": np.full(len(firsts), float(oscillations.probe.role == "sxr")),
        "length": np.minimum(np.diff(stretches.bounds), 60).astype(float),
        "on_flat_top": stretches.medians(on_flat_top + (0.0 if has_current else np.nan)),
        "disrupts": np.full(len(firsts), float(bool(disrupts))),
        **mode_signs(stretches, episodes, oscillations.probe.rate),
        **emission_signs(stretches, level),
        "locked_signal": stretches.medians(locked),
        "rmp": stretches.medians(above_rest(_slow(results, "rmp"), on_flat_top)[0], 0, 0.3),
    }
    features["locked_significance"] = np.minimum(features["locked_signal"] / wander, 30)
    features |= _rotation_signs(stretches, rotation, frame_scatter, features)
    features["lock_signs"] = count_signs(features)
    chances, features["novelty"] = judge(results, "LM", features)
    # Trees guess on rows unlike any they have met, and a lock must never be only a guess.
    measured = np.fmax(features["rotation_shift"], features["locked_signal"]) > CLEAR_SIGN
    chances[(features["lock_signs"] <= 0) & ~measured] /= 2
    chances[_is_vague(features) & ~measured] *= VAGUE
    # A mode on its way to locking cools and brakes the plasma too, while it still rotates.
    will_lock = np.array([each.end.slowing > SLOWED for each in episodes] + [False])
    chances[will_lock[stretches.episode] & ~(features["locked_signal"] > CLEAR_SIGN)] *= VAGUE
    _heed_direct_signs(features, chances, measured & ~stretches.active)
    aliased = may_be_aliased(features) & ~measured
    likely = features["disrupts"] + features["modes_from_sxr"] > 0
    chances[aliased] = np.minimum(chances, np.where(likely, 0.75, 0.45))[aliased]

    # Where a mode could be rotating unseen, only its own signal can show that one is locked.
    unseen = {reason: mask & np.isnan(locked) for reason, mask in oscillations.unseen.items()}
    blind = oscillations.probe.blind | (
        not oscillations.bands and any(m.all() for m in unseen.values())
    )
    chances[(blind & np.isnan(locked) | ~plasma.present)[(firsts + stretches.bounds[1:]) // 2]] = 0
    # A probe alone shows a lock that follows a rotating mode, but not one that is born locked.
    unseen[NO_SIGN] = np.isnan([level, rotation, locked]).all(axis=0) & ~busy
    starts, ends = stretches.changes[:-1], stretches.changes[1:]
    return Candidates(plasma.unseen(unseen), starts, ends, chances, features)


def _is_vague(signs: Mapping[str, Floats]) -> Bools:
    """A level that falls by itself, or a mode that only sags as it fades, decides nothing."""
    deep = signs["level_over_last_activity"] < 0.75
    stopped = signs["slowing_before"] > np.where(deep & (signs["fading_before"] < 8), SLOWED, 0.6)
    cut_short = (signs["sawteeth_before"] > 0) | (signs["mode_before"] > 0) & (
        signs["fading_before"] < 3
    )
    hinted = np.fmax(signs["rotation_shift"], signs["locked_signal"]) > 0.5
    return ~(stopped | deep & cut_short | hinted | (signs["spin_up_after"] > SLOWED))


def _heed_direct_signs(signs: Mapping[str, Floats], chances: Floats, measured: Bools) -> None:
    """Heating can outweigh the loss of soft X-ray, so what shows the lock itself suffices."""
    field = (signs["locked_signal"] > CLEAR_SIGN) & (signs["locked_significance"] > 12)
    field &= signs["in_mode"] == 0
    stopped = (signs["slowing_before"] > 0.7) & (signs["lock_signs"] >= 2) & (signs["disrupts"] > 0)
    stopped &= (signs["activity_after"] == 0) & (signs["length"] > 5)
    chances[field | stopped] = np.maximum(chances[field | stopped], 0.75)
    for index in np.flatnonzero(measured[1:] & measured[:-1]):
        chances[index + 1] = max(chances[index + 1], 0.9 * chances[index])


def may_be_aliased(signs: Mapping[str, Any]) -> Any:
    """A mode that speeds up to the sampling rate seems to stop too, but at its full size."""
    stopped = (signs["slowing_before"] > SLOWED) & (signs["spin_up_after"] <= SLOWED)
    return stopped & (signs["samples_in_cycle"] < 6) & (signs["weakening_before"] < 0.15)


def _without_bystanders(episodes: list[Episode]) -> list[Episode]:
    """Less the modes that rotate on while another is locked. One that itself locks is kept."""
    stops = [each.end for each in episodes if each.end.slowing > SLOWED]
    starts = [each.onset for each in episodes if each.onset.slowing > SLOWED]
    turning = np.sort([edge.time for edge in (*stops, *starts)])
    stops.sort(key=lambda edge: edge.time)
    stop_times = [edge.time for edge in stops]

    def is_bystander(episode: Episode) -> bool:
        onset, end = episode.onset, episode.end
        if max(onset.slowing, end.slowing) > SLOWED:
            return False
        first, last = np.searchsorted(turning, (onset.time + 3 * STEP, end.time - 3 * STEP))
        stop = int(np.searchsorted(stop_times, onset.time + 3 * STEP)) - 1
        return last > first or (stop >= 0 and onset.usual > OTHER_FREQUENCY * stops[stop].usual)

    return [episode for episode in episodes if not is_bystander(episode)]


def _slow(results: ShotResults, role: str) -> Floats:
    plasma = results[PLASMA]
    if (signal := results.subject.signal(role)) is None:
        return plasma.times * np.nan
    return per_millisecond(signal, plasma.times, plasma.discharge.disruption)


def _frame_scatter(results: ShotResults) -> float:
    signal = results.subject.signal("rotation")
    return (
        0.0
        if signal is None
        else float(np.nan_to_num(scatter(single_precision(compact(signal).values))))
    )


def _emission_level(results: ShotResults, rotating: Bools) -> tuple[Floats, list[float]]:
    """The level in each millisecond over the shot's high level, and when its shifts began."""
    plasma, emission = results[PLASMA], results[EMISSION]
    times = plasma.times
    if emission is None:
        return times * np.nan, []
    emission = emission.averaged(LEVEL_RATE).copy()
    elms = results[BURSTS].accepted
    for series in np.split(elms, np.flatnonzero(np.diff(elms) > LONGEST_ELM_CYCLE) + 1):
        if len(series) > 3 and np.median(np.diff(series)) < LONGEST_ELM_CYCLE / 5:
            _level_cycles(emission, series, series[0], series[-1])
    for teeth in results[ACTIVITY].sawteeth:
        _level_cycles(emission, teeth.crashes, teeth.start, teeth.end)
    level = emission.means(times - STEP / 2, times + STEP / 2)
    high = max(quantiles(level[plasma.present], 0.9)[0], TINY)
    least = np.where(rotating, np.inf, EMISSION_SHIFT * np.maximum(level, high / 4))
    shifts = shift_onsets(emission, level, times, least)
    gaps = next(iter(results[SXR].unseen.values()))
    return np.where(gaps, np.nan, np.clip(level, -high, 10 * high) / high), shifts


def _level_cycles(emission: Waveform, cycles: Floats, start: float, end: float) -> None:
    """Replace the teeth from `start` to `end` by their means, in place."""
    first, last = emission.positions(np.array([start, end])).tolist()
    middles = emission.positions((cycles[:-1] + cycles[1:]) / 2)
    means = emission.means(cycles[:-1], cycles[1:])
    emission.values[first:last] = np.interp(np.arange(first, last), middles, means)


def _rotation_signs(
    stretches: Stretches, rotation: Floats, frame_scatter: float, features: dict[str, Floats]
) -> dict[str, Floats]:
    names = "level", "on_flat_top", "in_sawteeth", "in_mode", "slowing_before", "spin_up_after"
    columns = {name: features[name][stretches.of_time] for name in names}
    shift, significance = rotation_shifts(rotation, frame_scatter, columns)
    return {
        "rotation_shift": stretches.medians(shift),
        "rotation_significance": np.minimum(stretches.medians(significance), 30),
    }


STRETCHES = stored_candidates("LM candidates", 2, _find_stretches, ACTIVITY, JUDGES)
