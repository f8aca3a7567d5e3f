"""How far each run of sawteeth reaches before its first crash and after its last."""

from dataclasses import dataclass, replace

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.events.rotating_mode.edges import SLOWED
from fluxmark.science.shots.events.rotating_mode.episodes import Episode
from fluxmark.science.shots.events.sawteeth.crashes import Train
from fluxmark.science.shots.signals.levels import fit_knee
from fluxmark.science.shots.signals.waveform import Waveform
from fluxmark.science.shots.timeline import STEP

LONGEST_TOOTH = 1.35  # periods
LONGEST_EXCESS = 0.003  # s over the tooth beside it, as nothing shows where a slow tooth began
# Without other evidence, in periods: the first tooth is nearly whole, the last is cut short.
USUAL_REACH = {-1: 0.8, 1: 0.5}
KNEE_CONTEXT = 0.008  # s beyond the tooth, in which a new trend shows
CRASH_GUARD = 0.08  # periods beside a crash that still belong to it
LONGEST_HANDOVER = 0.015  # s for which a fading mode may overlap sawteeth without coexisting


@dataclass(frozen=True)
class Sawteeth:
    start: float
    end: float
    train: Train
    crashes: Floats


def span_sawteeth(
    emission: Waveform,
    steps: Floats,
    trains: list[Train],
    episodes: list[Episode],
    limits: list[float],
) -> tuple[list[Sawteeth], list[Episode]]:
    """The spans, and the episodes with their edges moved to meet any that they hand over to.

    `limits` are other times at which sawteeth may well begin or end, such as a disruption.
    """
    spans: list[Sawteeth] = []
    episodes = list(episodes)
    for train in trains:
        times = steps[train.members]
        waits = np.diff(times)
        start, end = (
            _reach(emission, float(crash), near, way, episodes, limits)
            for way, crash, near in ((-1, times[0], waits[:5]), (1, times[-1], waits[:-6:-1]))
        )
        start = max(start, spans[-1].end) if spans else start
        spans.append(Sawteeth(start, end, train, times))
    return spans, episodes


def _reach(
    emission: Waveform,
    crash: float,
    waits: Floats,
    way: int,
    episodes: list[Episode],
    limits: list[float],
) -> float:
    """Where the tooth beyond `crash` ends, going `way` in time. Moves a mode's edge to meet it.

    `waits` are the lengths of the teeth within, from the nearest.
    """
    period = float(np.median(waits))
    longest = min(LONGEST_TOOTH * period, min(period, float(waits[0])) + LONGEST_EXCESS)

    def at(distance: float) -> float:
        return crash + way * distance

    def between(near: float, far: float) -> tuple[float, float]:
        return min(at(near), at(far)), max(at(near), at(far))

    guard = max(CRASH_GUARD * period, STEP / 4)
    knee = fit_knee(emission, between(guard, longest + KNEE_CONTEXT), between(0, longest))
    reach = min(USUAL_REACH[way] * period, longest) if knee is None else way * (knee - crash)
    # What lies beyond the crash is a tooth if it slopes like the same part of the tooth within.
    # Up to a knee, it is enough that it does not slope the other way.
    part = min(max(reach, 2 * guard), period - guard)
    beyond, within = (_slope(emission, between(guard - back, part - back)) for back in (0, period))
    if beyond * within < within**2 * (0.25 if knee is None else -0.5):
        reach = min(reach, guard)
    for index, episode in enumerate(episodes if period < LONGEST_HANDOVER * 3 else ()):
        edge = episode.onset if way > 0 else episode.end
        gone, full = way * (edge.time - crash), way * (edge.full_time - crash)
        # Sawteeth that meet only the fading edge of a mode take over from it.
        if -LONGEST_HANDOVER <= gone <= longest + STEP and full >= -STEP:
            if edge.slowing > SLOWED:
                break  # a lock lies between them
            reach = _handover(gone if knee is None else reach, gone, full, longest)
            edge = replace(edge, time=at(reach), slowing=0.0)
            episodes[index] = (
                replace(episode, onset=edge) if way > 0 else replace(episode, end=edge)
            )
            return at(reach)
    distances = [way * (limit - crash) for limit in limits]
    nearby = [distance for distance in distances if 0 <= distance <= longest]
    return at(min(nearby, default=reach))


def _slope(emission: Waveform, span: tuple[float, float]) -> float:
    first, last = emission.positions(np.array(span))
    part = emission.values[first : last + 1]
    return float(part @ np.linspace(-1, 1, len(part)) / len(part)) if len(part) > 1 else 0.0


def _handover(guess: float, gone: float, full: float, longest: float) -> float:
    """A distance from the crash that lies within both the last tooth and the mode's fading edge."""
    return float(np.clip(np.clip(guess, gone - STEP / 2, max(full, gone)), 0, longest))
