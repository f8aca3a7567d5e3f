"""A shot's modes as users see them: each with its numbers, their reason, and whether it locks."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fluxmark.errors import BadInput, NotFound
from fluxmark.science.arrays import Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.arrays.mirnov.lines import Line, Survey, kind_of
from fluxmark.science.shots.arrays.mirnov.survey import ARRAY_MODES
from fluxmark.science.shots.arrays.reasons import ONE_PROBE, numbers_reason
from fluxmark.science.shots.arrays.verdicts.revising import plasma_spans, shared_time
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE, ModeTrack
from fluxmark.science.shots.judgement import occupied
from fluxmark.science.shots.timeline import Timeline, millisecond_edges

LOCK_BEFORE, LOCK_AFTER = 0.004, 0.01  # s from a mode's end, within which its lock begins
SAME_FREQUENCY = 0.2  # a mode that is found again differs in frequency by less than this share


@dataclass(frozen=True)
class Mode:
    start: float
    end: float
    frequency: float  # Hz, the median
    amplitude: float | None  # the median, in the unit of the probes
    m: int | None = None
    n: int | None = None
    kind: str = "mode"  # "tearing", "kink", or "mode" if the numbers do not say which
    locks: bool | None = None  # None where a locked mode could not be told
    confidence: float | None = None  # of the numbers
    source: str = "model"  # or "review", for numbers that a reviewer gave
    reason: str = ""
    line: int | None = None  # its place among the array's lines

    def is_like(self, other: "Mode") -> float:
        """How much of their time two modes share; 0 if they are not the same mode."""
        shared = min(self.end, other.end) - max(self.start, other.start)
        share = shared / (max(self.end, other.end) - min(self.start, other.start))
        is_near = abs(self.frequency - other.frequency) <= SAME_FREQUENCY * self.frequency
        return share if is_near and share > 0.3 else 0.0


def parse_numbers(text: str) -> tuple[int | None, int | None]:
    """From "2/1". A number that is left open is written "?"."""
    match = re.fullmatch(r"\s*([0-9]{1,2}|\?)\s*/\s*([0-9]{1,2}|\?)\s*", text)
    if match is None:
        raise BadInput(f"“{text}” is no pair of mode numbers. Write m/n, such as 2/1 or ?/1.")
    m, n = (None if number == "?" else int(number) for number in match.groups())
    return m, n


def numbers_text(m: int | None, n: int | None) -> str:
    return "/".join("?" if number is None else str(number) for number in (m, n))


def find_modes(
    results: ShotResults, events: Timeline, corrections: Sequence[Mode] = ()
) -> list[Mode]:
    """In order of their starts. Whether a mode locks is read from `events`."""
    survey = results[ARRAY_MODES].survey
    modes = _array_modes(results, survey) if survey.probes else _single_probe_modes(results)
    for correction in corrections:
        modes = _corrected(modes, correction)
    return _with_locks(sorted(modes, key=lambda mode: (mode.start, mode.frequency)), survey, events)


def history_of(results: ShotResults, mode: Mode) -> Floats:
    """Rows of times, frequencies and amplitudes, with a column for each millisecond it shows in."""
    if mode.line is not None:
        return results[ARRAY_MODES].histories[mode.line]
    evidence = results[EVIDENCE]
    own = (each for each in evidence.modes if mode.is_like(_from_track(each)) > 0)
    track = max(own, key=lambda each: mode.is_like(_from_track(each)), default=evidence.track)
    during = (track.times >= mode.start) & (track.times < mode.end) & np.isfinite(track.frequency)
    return np.array([track.times, track.frequency, track.amplitude])[:, during]


def phases_of(results: ShotResults, mode: Mode) -> tuple[Survey, Line]:
    if mode.line is None:
        raise NotFound("No array of probes has measured this mode's phases")
    survey = results[ARRAY_MODES].survey
    return survey, survey.lines[mode.line]


def _array_modes(results: ShotResults, survey: Survey) -> list[Mode]:
    plasma = plasma_spans(results)
    return [
        _from_line(survey, line, place)
        for place, line in enumerate(survey.lines)
        # Only a plasma makes a line with mode numbers, wherever the plasma was thought to be.
        if line.is_mode and (line.n or line.m or shared_time((line.start, line.end), plasma))
    ]


def _from_line(survey: Survey, line: Line, place: int) -> Mode:
    is_numbered = line.fit and (line.m, line.n) != (None, None)
    return Mode(
        line.start,
        line.end,
        round(line.frequency, 1),
        float(f"{line.amplitude:.5g}"),
        line.m,
        line.n,
        line.kind,
        confidence=min(round(line.fit.confidence, 3), 0.99) if line.fit and is_numbered else None,
        reason=numbers_reason(survey, line),
        line=place,
    )


def _single_probe_modes(results: ShotResults) -> list[Mode]:
    return [_from_track(track) for track in results[EVIDENCE].modes]


def _from_track(track: ModeTrack) -> Mode:
    start, end = millisecond_edges(track.times)[[0, -1]].tolist()
    frequency, amplitude = (float(np.median(each)) for each in (track.frequency, track.amplitude))
    return Mode(start, end, round(frequency, 1), amplitude, reason=ONE_PROBE)


def _corrected(modes: list[Mode], correction: Mode) -> list[Mode]:
    """A correction whose mode is no longer found stands by itself."""
    found = max(modes, key=correction.is_like, default=None)
    if found is None or not correction.is_like(found):
        found = correction
    corrected = replace(
        found,
        m=correction.m,
        n=correction.n,
        kind=kind_of(correction.m, correction.n),
        confidence=None,
        source=correction.source,
        reason=f"{correction.reason} {found.reason if found is not correction else ''}".strip(),
    )
    return [*(mode for mode in modes if mode is not found), corrected]


def _with_locks(modes: list[Mode], survey: Survey, events: Timeline) -> list[Mode]:
    """Each lock belongs to one mode at most: one that was seen to stop, or else an n = 1 mode."""

    def stops(mode: Mode) -> bool:
        return mode.line is not None and survey.lines[mode.line].stops

    ends, locking = np.array([mode.end for mode in modes]), set()
    for lock in (each for each in events.intervals if each.event == "LM"):
        near = np.flatnonzero((ends - LOCK_BEFORE < lock.start) & (lock.start < ends + LOCK_AFTER))
        able = [at for at in near if stops(modes[at]) or modes[at].n in (1, None)]
        able = [at for at in able if modes[at].kind != "kink"]
        if able:
            locking.add(
                min(able, key=lambda at: (not stops(modes[at]), abs(ends[at] - lock.start)))
            )
    unseen = occupied(each for each in events.cannot_tell if each.event == "LM")
    # A mode that rotates until the plasma ends has not locked, so both sides must be unseen.
    is_blind = spans.contains(unseen, ends + LOCK_BEFORE) & spans.contains(
        unseen, ends - LOCK_AFTER
    )
    return [
        replace(mode, locks=True if at in locking else None if is_blind[at] else False)
        for at, mode in enumerate(modes)
    ]
