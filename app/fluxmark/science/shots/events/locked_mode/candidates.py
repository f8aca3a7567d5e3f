"""The candidates for locked modes: every stretch of the plasma, with the signs of a lock in it."""

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.judging.judges import JUDGES, judge
from fluxmark.science.shots.events.locked_mode.field import above_rest, locked_field
from fluxmark.science.shots.events.locked_mode.level import emission_level
from fluxmark.science.shots.events.locked_mode.rules import apply_rules, cut_open_locks
from fluxmark.science.shots.events.locked_mode.signs import (
    count_signs,
    emission_signs,
    mode_signs,
    rotation_shifts,
)
from fluxmark.science.shots.events.locked_mode.stretches import Stretches, cut_stretches
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.rotating_mode.edges import DEEPEST_SAG, SLOWED
from fluxmark.science.shots.events.rotating_mode.episodes import Episode
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS
from fluxmark.science.shots.signals.cleaning import bridged, single_precision
from fluxmark.science.shots.signals.levels import halfway_times, shift_onsets
from fluxmark.science.shots.signals.resampling import compact, per_millisecond, scatter
from fluxmark.science.shots.signals.waveform import Waveform
from fluxmark.science.shots.timeline import STEP, STEPS_PER_SECOND

USUAL_PULSE, SLOWEST_PACE = (
    0.7,
    12,
)  # s; the levels of a longer pulse change more slowly, up to this
LOCKED_SHIFT = 0.3  # of the locked-mode signal's highest, in 12 ms, which starts a new stretch
HALF_LOCKED = 0.4  # of its highest, which a slower rise is timed by
ROTATION_SHIFT = 4  # times its scatter; so slow a signal cuts only where nothing else can
LONGEST_SLOWING = 0.03  # s, at the usual pace
OTHER_FREQUENCY = 1.5  # times that of a mode which stopped: a faster one is another mode
NO_SIGN = "there is no soft X-ray, rotation or locked-mode signal"


def _find_stretches(results: ShotResults) -> Candidates:
    plasma, activity, oscillations = results[PLASMA], results[ACTIVITY], results[OSCILLATIONS]
    times, discharge = plasma.times, plasma.discharge
    episodes = _without_bystanders(activity.episodes)
    busy = spans.contains(spans.union((e.onset.time, e.end.time) for e in episodes), times)
    on_flat_top = spans.contains(spans.union(discharge.flat_tops), times)
    longest = max(end - start for start, end in discharge.pulses)
    pace = int(np.clip(longest / USUAL_PULSE, 1, SLOWEST_PACE))
    level, shifts = emission_level(results, busy, pace)
    locked, wander = locked_field(results, on_flat_top)
    rotation, frame_scatter = _slow(results, "rotation"), _frame_scatter(results)
    if not np.isnan(locked).all():
        shifts[1] = _field_shifts(locked, times, episodes, pace) + shifts[1]
    elif np.isnan(level).all():
        shifts[1] = halfway_times(rotation, times, ROTATION_SHIFT * frame_scatter)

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
        **mode_signs(stretches, episodes, oscillations.probe.rate, pace),
        **emission_signs(stretches, level, pace),
        "locked_signal": stretches.medians(locked),
        "rmp": stretches.medians(above_rest(_slow(results, "rmp"), plasma.present).sizes, 0, 0.3),
    }
    features["locked_significance"] = np.minimum(features["locked_signal"] / wander, 30)
    features |= _rotation_signs(stretches, rotation, frame_scatter, level, features)
    features["lock_signs"] = count_signs(features)
    chances, features["novelty"] = judge(results, "LM", features)
    apply_rules(stretches, episodes, features, chances)

    # Where a mode could be rotating unseen, only its own signal can show that one is locked.
    unseen = {reason: mask & np.isnan(locked) for reason, mask in oscillations.unseen.items()}
    blind = oscillations.probe.blind | (
        not oscillations.bands and any(m.all() for m in unseen.values())
    )
    chances[(blind & np.isnan(locked) | ~plasma.present)[(firsts + stretches.bounds[1:]) // 2]] = 0
    # A probe alone shows a lock that follows a rotating mode, but not one that is born locked.
    probe_alone = np.isnan(level) & np.isnan(rotation) & np.isnan(locked)
    unseen[NO_SIGN] = probe_alone & ~busy
    starts, ends = stretches.changes[:-1], stretches.changes[1:].copy()
    cut_open_locks(
        starts, ends, features, chances, stretches.medians(1.0 * probe_alone) > 0.5, disrupts
    )
    return Candidates(plasma.unseen(unseen), starts, ends, chances, features)


def _field_shifts(locked: Floats, times: Floats, episodes: list[Episode], pace: int) -> list[float]:
    """The field of a mode passes the wall as it slows, but it locks only when it stops."""
    field = Waveform(bridged(locked).astype(np.float32), float(times[0]), STEPS_PER_SECOND)
    onsets = shift_onsets(field, field.values, times, np.full(len(times), LOCKED_SHIFT))
    is_high = median_filter(field.values > HALF_LOCKED, 10 * pace + 1, mode="nearest")
    shifts = np.append(onsets, times[1:][np.diff(is_high)] - STEP / 2)
    reach = pace * LONGEST_SLOWING
    slowing = spans.union(
        [(e.end.time - reach, e.end.time) for e in episodes if e.end.slowing > SLOWED],
        [(e.onset.time, e.onset.time + reach) for e in episodes if e.onset.slowing > SLOWED],
    )
    return list(shifts[~spans.contains(slowing, shifts)].tolist())


def _without_bystanders(episodes: list[Episode]) -> list[Episode]:
    """Less the modes that rotate on while another is locked.

    One that itself locks is kept, unless the other is still locked by then.
    """
    stops = [each.end for each in episodes if each.end.slowing > SLOWED]
    starts = [each.onset for each in episodes if each.onset.slowing > SLOWED]
    turning = np.sort([edge.time for edge in (*stops, *starts)])
    stops.sort(key=lambda edge: edge.time)
    stop_times = [edge.time for edge in stops]
    halts = {edge.time for edge in stops if edge.slowing > DEEPEST_SAG}

    def is_bystander(episode: Episode) -> bool:
        onset, end = episode.onset, episode.end
        first, last = np.searchsorted(turning, (onset.time + 3 * STEP, end.time - 3 * STEP))
        if max(onset.slowing, end.slowing) > SLOWED:
            return last > first and turning[last - 1] in halts and end.slowing > SLOWED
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


def _rotation_signs(
    stretches: Stretches,
    rotation: Floats,
    frame_scatter: float,
    level: Floats,
    features: dict[str, Floats],
) -> dict[str, Floats]:
    names = "on_flat_top", "in_sawteeth", "in_mode", "slowing_before", "spin_up_after"
    columns = {name: features[name][stretches.of_time] for name in names}
    shift, significance = rotation_shifts(rotation, frame_scatter, columns | {"level": level})
    return {
        "rotation_shift": stretches.medians(shift),
        "rotation_significance": np.minimum(stretches.medians(significance), 30),
    }


STRETCHES = stored_candidates("LM candidates", 4, _find_stretches, ACTIVITY, JUDGES)
