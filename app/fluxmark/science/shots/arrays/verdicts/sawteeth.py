"""Sawteeth and their crashes, by whether a step inverts across the channels."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import median_filter

from fluxmark.science.arrays import Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.arrays.inversion import INVERSIONS, is_near
from fluxmark.science.shots.arrays.verdicts.revising import (
    inside,
    merged,
    outside,
    plasma_spans,
    with_arrays,
)
from fluxmark.science.shots.events.event_type import Detector, ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.judgement import occupied
from fluxmark.science.shots.timeline import Interval, Timeline, in_order

SAME_STEP = 0.0007  # s
QUENCH = 0.003  # s before the plasma's end; a thermal quench inverts too
FEWEST_TEETH = 3
LONGEST_WAIT = 2.6  # periods, so that a train outlasts one missed crash
RAMP_BEFORE, RAMP_AFTER = 0.7, 0.4  # periods, by which a train outlasts its crashes
SURE = 0.98
INVERTS = "the core channels fall as those around them rise"


def sawteeth_with_arrays(detector: Detector) -> Detector:
    return with_arrays(detector, _sawteeth, INVERSIONS)


def crashes_with_arrays(detector: Detector) -> Detector:
    return with_arrays(detector, _crashes, INVERSIONS)


def _trains(results: ShotResults) -> list[Floats]:
    times = results[INVERSIONS].crashes
    plasma = plasma_spans(results)
    times = times[spans.contains(plasma, times) & spans.contains(plasma, times + QUENCH)]
    if len(times) < FEWEST_TEETH:
        return []
    waits = np.diff(times)
    breaks = np.flatnonzero(waits > LONGEST_WAIT * median_filter(waits, 5, mode="mirror")) + 1
    return [train for train in np.split(times, breaks) if len(train) >= FEWEST_TEETH]


def _sawteeth(results: ShotResults, found: Timeline) -> Timeline:
    steps = results[INVERSIONS]
    if not len(steps.crashes) and not len(steps.edge_drops):
        return found

    single = results[EVIDENCE].crashes.times
    refuted = is_near(single, steps.edge_drops, 2 * SAME_STEP)

    def is_refuted(interval: Interval) -> bool:
        own = refuted[slice(*np.searchsorted(single, (interval.start, interval.end)))]
        return bool(2 * own.sum() > len(own))

    trains = inside(map(_train_interval, _trains(results)), plasma_spans(results))
    kept = [each for each in outside(found.intervals, occupied(trains)) if not is_refuted(each)]
    return Timeline(merged([*kept, *trains]), outside(found.cannot_tell, occupied(trains)))


def _train_interval(train: Floats) -> Interval:
    waits = np.diff(train)
    start = train[0] - RAMP_BEFORE * np.median(waits[:3])
    end = train[-1] + RAMP_AFTER * np.median(waits[-3:])
    reason = f"{len(train)} crashes, {np.median(waits) * 1000:.3g} ms apart, in which {INVERTS}"
    return Interval(round(float(start), 4), round(float(end), 4), "ST", SURE, reason)


def _crashes(results: ShotResults, found: Timeline) -> Timeline:
    steps = results[INVERSIONS]
    if not len(steps.crashes) and not len(steps.edge_drops):
        return found
    times, trains = np.array([each.start for each in found.intervals]), _trains(results)
    confirmed = is_near(times, steps.crashes, SAME_STEP)
    refuted = is_near(times, steps.edge_drops, SAME_STEP)
    kept = [
        replace(each, confidence=max(each.confidence, SURE)) if is_confirmed else each
        for each, is_confirmed, is_refuted in zip(found.intervals, confirmed, refuted, strict=True)
        if not is_refuted
    ]
    inverting = np.concatenate([[], *trains])
    missed = inverting[~is_near(inverting, np.sort(times), SAME_STEP)].round(6).tolist()
    added = [Interval(time, time, "crash", SURE, INVERTS) for time in missed]
    judged = occupied(map(_train_interval, trains))
    return Timeline(in_order([*kept, *added]), outside(found.cannot_tell, judged))
