"""From what the detectors found to one row of features for each millisecond."""

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.detectors.crashes import Crashes
from fluxmark.science.shots.detectors.detection import Detection
from fluxmark.science.shots.detectors.levels import halfway_times, shift_onsets
from fluxmark.science.shots.detectors.modes import Episode, find_modes
from fluxmark.science.shots.detectors.sawteeth import Sawteeth, span_sawteeth, without_teeth
from fluxmark.science.shots.detectors.waveform import TINY, Waveform, slow_waveform
from fluxmark.science.shots.events.features import FEATURE_NAMES
from fluxmark.science.shots.events.locking import (
    above_rest,
    count_signs,
    emission_signs,
    mode_signs,
    rotation_shifts,
)
from fluxmark.science.shots.events.stretches import Stretches, cut_stretches
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.resampling import bin_means, compact, per_millisecond
from fluxmark.science.shots.timeline import STEP, millisecond_edges, runs

EMISSION_SHIFT = 0.06  # of the level: the least change in 12 ms that starts a new stretch
LOCKED_SHIFT = 0.3  # the same for the locked-mode signal, of its highest value
ROTATION_SHIFT = 4  # times its scatter; so slow a signal cuts only where nothing else can
CLEAR_PROMINENCE = 2.5  # 11 dB: how much louder a mode is depends on the machine
NEAR_CHANGE = 10  # ms: further from a change, the distance to it says nothing


def measure(shot: Shot, found: Detection) -> tuple[dict[str, Floats], Floats]:
    """The column of each feature, and the exact times of the changes."""
    times, (flat_start, flat_end) = found.times, found.discharge.flat_top
    columns = {name: np.full(len(times), np.nan) for name in FEATURE_NAMES}
    on_flat_top = (flat_start <= times) & (times < flat_end)
    if shot.signal("ip") is not None and not found.discharge.failure:
        columns["on_flat_top"] = on_flat_top.astype(float)
    episodes = _track_modes(found, columns)

    limits = _limits(found)
    sawteeth: list[Sawteeth] = []
    shifts: list[float] = []
    level = np.full(len(times), np.nan)
    locked, wander = above_rest(_slow(shot, "locked_mode", found), on_flat_top)
    rotation, scatter = _slow(shot, "rotation", found), _scatter(shot)
    if found.emission is not None:
        sawteeth, episodes = span_sawteeth(found.emission, found.crashes, episodes, limits)
        level, shifts = _emission_level(found.emission, found, sawteeth)
    if not np.isnan(locked).all():
        field = slow_waveform("locked_mode", locked, times)
        shifts = shift_onsets(field, field.values, times, LOCKED_SHIFT) + shifts
    elif found.emission is None:
        shifts = halfway_times(rotation, times, ROTATION_SHIFT * scatter)

    stretches = cut_stretches(times, episodes, sawteeth, limits, shifts)
    of_stretch = {
        **_modes(stretches, episodes, columns),
        **_teeth(stretches, sawteeth, found.crashes),
        **mode_signs(stretches, episodes),
        **emission_signs(stretches, level),
        "locked_signal": stretches.medians(locked),
        "locked_significance": stretches.medians(locked) / wander,
        "rmp": stretches.medians(above_rest(_slow(shot, "rmp", found), on_flat_top)[0], 0, 0.3),
        "stretch_length": np.diff(stretches.bounds).astype(float),
    }
    stretch, steps = stretches.of_time, np.arange(len(times))
    columns |= {name: values[stretch] for name, values in of_stretch.items()}
    shift, significance = rotation_shifts(rotation, scatter, columns)
    columns |= {
        "rotation_shift_now": shift,
        "rotation_shift": stretches.medians(shift)[stretch],
        "rotation_significance": stretches.medians(significance)[stretch],
        "since_change": np.minimum(steps - stretches.bounds[stretch], NEAR_CHANGE),
        "until_change": np.minimum(stretches.bounds[stretch + 1] - 1 - steps, NEAR_CHANGE),
    }
    columns["lock_signs"] = count_signs(columns)
    return columns, stretches.changes


def _limits(found: Detection) -> list[float]:
    """Where the plasma, the flat-top or a signal's view begins or ends."""
    edges = millisecond_edges(found.times).tolist()
    blind = [*runs(found.sxr.blind), *runs(found.probe.blind)]
    blind_edges = [edges[end] for run in blind for end in run]
    return [edges[0], edges[-1], *found.discharge.flat_top, *blind_edges]


def _slow(shot: Shot, role: str, found: Detection) -> Floats:
    if (signal := shot.signal(role)) is None:
        return np.full(len(found.times), np.nan)
    return per_millisecond(signal, found.times, found.discharge.disruption)


def _scatter(shot: Shot) -> float:
    """The usual change of the rotation from one frame to the next."""
    if (signal := shot.signal("rotation")) is None:
        return 0.0
    values = compact(signal).values
    steps = np.abs(np.diff(values[np.isfinite(values)]))
    return float(np.median(steps)) if len(steps) else 0.0


def _track_modes(found: Detection, columns: dict[str, Floats]) -> list[Episode]:
    """The episodes. Fills in the columns that follow the oscillation itself."""
    columns["mode_visible"] = (~found.probe.blind).astype(float)
    columns["teeth_visible"] = (~found.sxr.blind).astype(float)
    probe, ridge = found.probe.waveform, found.ridge
    if probe is None or ridge is None:
        return []
    modes = find_modes(probe, ridge, found.crashes, found.times)
    columns["mode_from_sxr"][:] = probe.role == "sxr"
    columns["mode_frequency"] = np.where(ridge.found, ridge.frequency / 1e3, np.nan)
    for name, values in (
        ("mode_prominence", ridge.prominence),
        ("mode_strength", modes.strength),
        ("mode_share", modes.share),
        ("mode_steadiness", modes.steadiness),
    ):
        columns[name] = np.where(ridge.found, values, 0)
    return modes.episodes


def _emission_level(
    emission: Waveform, found: Detection, sawteeth: list[Sawteeth]
) -> tuple[Floats, list[float]]:
    """The level in each millisecond over the shot's high level, and when its shifts began."""
    emission = without_teeth(emission, found.crashes, sawteeth)
    level = bin_means(emission.values, emission.positions(millisecond_edges(found.times)))
    level = slow_waveform("sxr", level, found.times).values
    high = max(float(np.quantile(level, 0.9)), TINY)
    least = EMISSION_SHIFT * np.maximum(level, high / 4)
    shifts = shift_onsets(emission, level, found.times, least)
    level = np.clip(level, -high, 10 * high) / high
    level[found.sxr.gaps] = np.nan
    return level, shifts


def _modes(
    stretches: Stretches, episodes: list[Episode], columns: dict[str, Floats]
) -> dict[str, Floats]:
    durations = [(episode.end.time - episode.onset.time) / STEP for episode in episodes]
    prominence = np.where(columns["mode_prominence"] > 0, columns["mode_prominence"], np.nan)
    clarity = np.minimum(stretches.medians(prominence) / CLEAR_PROMINENCE, 1)
    return {
        "in_mode": (stretches.episode >= 0).astype(float),
        "mode_duration": np.array([*durations, 0])[stretches.episode],
        "mode_clarity": np.where(stretches.episode >= 0, clarity, np.nan),
        "mode_frequency": stretches.medians(columns["mode_frequency"]),
    }


def _teeth(stretches: Stretches, sawteeth: list[Sawteeth], crashes: Crashes) -> dict[str, Floats]:
    trains = [
        (
            len(crashes.times[span.crashes]),
            np.median(crashes.sizes[span.crashes]),
            np.median(crashes.significance[span.crashes]),
            span.period / STEP,
        )
        for span in sawteeth
    ]
    # The added row is the one that an index of -1 finds.
    count, size, significance, period = np.array([*trains, (0, 0, 0, 0)])[stretches.sawteeth].T
    return {
        "in_sawteeth": (stretches.sawteeth >= 0).astype(float),
        "crash_count": count,
        "crash_size": size,
        "crash_significance": significance,
        "sawtooth_period": period,
    }
