"""Rotating and locked tearing modes, by the Mirnov array and the saddle loops."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from fluxmark.science.shots import spans
from fluxmark.science.shots.arrays.mirnov.lines import Line
from fluxmark.science.shots.arrays.mirnov.survey import ARRAY_MODES
from fluxmark.science.shots.arrays.saddle import LOCKED_FIELD, LockedField
from fluxmark.science.shots.arrays.verdicts.revising import (
    inside,
    merged,
    outside,
    plasma_spans,
    shared_time,
    with_arrays,
)
from fluxmark.science.shots.events.event_type import Detector, ShotResults
from fluxmark.science.shots.events.locked_mode.candidates import STRETCHES
from fluxmark.science.shots.events.locked_mode.rules import UNDECIDED, is_unfelt
from fluxmark.science.shots.judgement import occupied
from fluxmark.science.shots.spans import Span, Spans
from fluxmark.science.shots.timeline import (
    STEP,
    Interval,
    Timeline,
    in_order,
    millisecond_edges,
    runs,
)

FEWEST_PROBES = 4  # before their silence counts against a mode
MEETING = 0.012  # s; a mode's end and a lock's start that lie so near are one moment
TAIL = 0.004  # s for which one probe may follow a mode beyond the array's last sight of it
SHORTEST = 0.003  # s
PLAIN_FIELD, SUDDEN_FIELD = 30, 12  # times the noise, for a field that nothing else confirms
RISE = 0.015  # s in which a sudden field arrives
SURE, LIKELY, UNSURE = 0.99, 0.8, 0.6
# Hz. An island turns with the plasma, at n times its rotation, and Alfvén eigenmodes are faster.
FASTEST_ROTATION, ALFVENIC = 30e3, 45e3
TOO_FAST = "few plasmas rotate so fast, so it may be an Alfvén eigenmode"
UNCHECKED = "no other signal shows the plasma's response, so the field may be a coil's"
NOT_SEEN_TO_STOP = (
    "other signals suggest a lock, but no mode slowed to a stop; saddle loops would settle it"
)
UNFELT = (
    "the saddle loops show an n = 1 field, but the plasma does not respond, so it may be a coil's; "
    "that coil's current in the role rmp would settle it"
)


def rotating_with_arrays(detector: Detector) -> Detector:
    return with_arrays(detector, _rotating, ARRAY_MODES, LOCKED_FIELD)


def locked_with_arrays(detector: Detector) -> Detector:
    return with_arrays(detector, _locked, ARRAY_MODES, LOCKED_FIELD)


def _rotating(results: ShotResults, found: Timeline) -> Timeline:
    survey = results[ARRAY_MODES].survey
    if not survey.probes:
        return found
    locks = _saddle_locks(results, ())
    tearing = [_rotating_interval(line, locks) for line in survey.lines if line.kind == "tearing"]
    tearing = [each for each in tearing if each.end - each.start >= SHORTEST]
    undecided = _lasting(line for line in survey.lines if line.kind == "mode")
    undecided = spans.union((start - TAIL, end + TAIL) for start, end in undecided)
    if len(survey.probes) >= FEWEST_PROBES:
        refuted: Spans = survey.recorded
    else:
        refuted = _lasting(line for line in survey.lines if line.kind in ("kink", "pickup"))
    kept = outside(found.intervals, spans.difference(refuted, undecided))
    intervals = merged([*tearing, *(each for each in kept if each.end - each.start >= SHORTEST)])
    judged = occupied(tearing)
    if len(survey.probes) >= FEWEST_PROBES:
        watched = spans.intersection(survey.recorded, plasma_spans(results))
        judged = spans.union(judged, spans.difference(watched, undecided))
    return Timeline(intervals, outside(found.cannot_tell, judged))


def _rotating_interval(line: Line, locks: Spans) -> Interval:
    interval = Interval(*_until_rest(line, locks), "RTM", SURE, _rotating_reason(line))
    if line.frequency > max(ALFVENIC, FASTEST_ROTATION * (line.n or 1)):
        return replace(interval, confidence=UNSURE, reason=f"{interval.reason}; {TOO_FAST}")
    return interval


def _lasting(lines: Iterable[Line]) -> Spans:
    return spans.union((line.start, line.end) for line in lines)


def _until_rest(line: Line, locks: Spans) -> Span:
    """An n = 1 mode rotates until its field stands still, and from when it moves again."""
    start, end = line.start, line.end
    for lock_start, lock_end in locks if line.n == 1 else ():
        if abs(lock_start - line.end) < (MEETING if line.stops else TAIL):
            end = lock_start
        if abs(lock_end - line.start) < (MEETING if line.spins_up else TAIL):
            start = lock_end
    return start, end


def _rotating_reason(line: Line) -> str:
    numbers = (
        f"a {line.m}/{line.n}"
        if line.m and line.n
        else f"an n = {line.n}"
        if line.n
        else f"an m = {line.m}"
    )
    return f"the probes' phases show {numbers} mode at {line.frequency / 1000:.1f} kHz"


def _saddle_locks(results: ShotResults, suspected: Spans) -> Spans:
    """A weak field could be drift, so it counts only if it comes suddenly or a mode stops."""
    field, lines = results[LOCKED_FIELD], results[ARRAY_MODES].survey.lines
    halts = np.array([line.end for line in lines if line.stops])
    restarts = np.array([line.start for line in lines if line.spins_up])
    locks = []
    plasma = plasma_spans(results)
    for start, end in spans.intersection(field.spans, plasma):
        if any(0 <= start - first < RISE for first, _ in plasma) and not np.any(
            abs(halts - start) < MEETING
        ):
            continue  # it came with the current, so it is an error field
        size = np.nanmedian(np.abs(field.during(start, end))) / field.noise
        is_suspected = shared_time((start, end), suspected) > (end - start) / 2
        halt, restart = halts[abs(halts - start) < MEETING], restarts[abs(restarts - end) < MEETING]
        if (
            size > PLAIN_FIELD
            or len(halt)
            or (_is_sudden(field, start) and (size > SUDDEN_FIELD or is_suspected))
        ):
            # The loops see a slow mode as still a little early, and the probes lose it early too.
            start = float(np.mean([start, *halt[:1]]).round(4))
            end = float(np.mean([end, *restart[:1]]).round(4))
            locks.append((start, end))
    return spans.union(locks)


def _is_sudden(field: LockedField, start: float) -> bool:
    before, after = field.during(start - RISE, start - RISE / 2), field.during(start, start + RISE)
    return bool(len(before) and np.abs(before).max() < 0.25 * np.abs(after).max())


def _locked(results: ShotResults, found: Timeline) -> Timeline:
    field, survey = results[LOCKED_FIELD], results[ARRAY_MODES].survey
    if len(field.times):
        return _locked_by_loops(results, found)
    if not survey.probes:
        return found
    return _locked_by_probes(results, found)


def _locked_by_probes(results: ShotResults, found: Timeline) -> Timeline:
    """Probes see a lock only as a mode that stops, and its end as that mode's return."""
    lines = results[ARRAY_MODES].survey.lines
    tearing = [line for line in lines if line.kind == "tearing"]
    decoys = np.array([line.end for line in lines if line.fades or line.kind == "kink"])
    ends = np.array([each.end for each in lines if each.is_mode and each.end not in decoys])
    kept, unseen = [], list(found.cannot_tell)
    for each in found.intervals:
        if np.any(abs(decoys - each.start) < MEETING) and not np.any(
            abs(ends - each.start) < MEETING
        ):
            unseen.append(replace(each, confidence=1.0, reason=NOT_SEEN_TO_STOP))
        else:
            kept.append(each)
    known, added = occupied(kept), []
    for line in (each for each in tearing if each.stops):
        returns = (o for o in tearing if o.start > line.end and (o.m, o.n) == (line.m, line.n))
        again = next(returns, None)
        for start, end in spans.within(plasma_spans(results), line.end, line.end + STEP):
            end = next(last for first, last in plasma_spans(results) if last >= end)
            reason = f"{_rotating_reason(line)}, which slows to a stop"
            if again and again.spins_up and again.start < end:
                added.append(
                    Interval(start, again.start, "LM", SURE, f"{reason} and spins up again")
                )
            elif not shared_time((start, start + MEETING), known):
                added.append(
                    Interval(start, min(end, again.start if again else end), "LM", LIKELY, reason)
                )
    rotating = _lasting(line for line in tearing if (line.m, line.n) == (2, 1))
    intervals = merged([*added, *outside(kept, rotating)])
    return Timeline(
        [each for each in intervals if each.end - each.start > 1.5 * STEP],
        outside(in_order(unseen), occupied(added)),
    )


def _locked_by_loops(results: ShotResults, found: Timeline) -> Timeline:
    field, lines = results[LOCKED_FIELD], results[ARRAY_MODES].survey.lines
    locks = _saddle_locks(results, occupied(found.intervals))
    halts = np.array([line.end for line in lines if line.stops])
    stretches = results[STRETCHES]
    unfelt = [
        lock
        for lock in locks
        if not np.any(abs(halts - lock[0]) < MEETING)
        and is_unfelt(stretches.starts, stretches.ends, stretches.features, lock)
    ]
    locks = spans.difference(locks, unfelt)
    edges = millisecond_edges(field.times).tolist()
    recorded = [(edges[first], edges[last]) for first, last in runs(np.isfinite(field.phasors))]
    watched = spans.intersection(recorded, plasma_spans(results))
    # The loops miss a mode with n > 1, and two opposite ones miss a field that lies across them.
    unconfirmed = [
        replace(each, confidence=min(each.confidence, LIKELY))
        for each in found.intervals
        if not shared_time((each.start, each.end), locks)
        and (not field.has_phase or np.any(abs(halts - each.start) < MEETING))
    ]
    seen = [Interval(*lock, "LM", SURE, _locked_reason(field, lock)) for lock in locks]
    if np.isnan(stretches.column("level")).all():
        seen = [
            each
            if np.any(abs(halts - each.start) < MEETING)
            else replace(each, confidence=UNSURE, reason=f"{each.reason}; {UNCHECKED}")
            for each in seen
        ]
    intervals = merged([*seen, *inside(unconfirmed, watched), *outside(found.intervals, watched)])
    judged = spans.union(watched if field.has_phase else locks, unfelt)
    undecided = outside(
        [Interval(*span, "LM", UNDECIDED[1], UNFELT) for span in unfelt], occupied(intervals)
    )
    return Timeline(
        [each for each in intervals if each.end - each.start > 1.5 * STEP],
        in_order([*outside(found.cannot_tell, judged), *undecided]),
    )


def _locked_reason(field: LockedField, lock: Span) -> str:
    phasor = np.nanmean(field.during(*lock))
    place = f" at φ = {np.degrees(np.angle(phasor)) % 360:.0f}°" if field.has_phase else ""
    return (
        f"the saddle loops show an n = 1 field of {abs(phasor):.3g} that stands still{place}, "
        f"{abs(phasor) / field.noise:.0f} times their noise"
    )
