"""What a reviewer is shown of a shot's modes, and the correction of their numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from sqlalchemy import Connection

from fluxmark.errors import Conflict, NotFound, passing_over_damage
from fluxmark.science.shots.arrays.display import NumberedLine, numbered_lines
from fluxmark.science.shots.arrays.mirnov.lines import Line, Survey
from fluxmark.science.shots.arrays.mirnov.survey import ARRAY_MODES
from fluxmark.science.shots.arrays.modes import Mode, history_of, phases_of
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.timeline import Timeline
from fluxmark.services.exports.tables import Batches, Selection, in_batches
from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.shots import lanes
from fluxmark.services.shots.label_signals import names_of
from fluxmark.services.shots.labelling.review_copies import copy_labels
from fluxmark.services.shots.modes.finding import MODE_COLUMNS
from fluxmark.services.shots.modes.stored import (
    MODE_LANE,
    correction_of,
    correction_text,
    mode_heads,
    read_modes,
)
from fluxmark.services.shots.recordings import results_of
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import fetch
from fluxmark.storage.label_log import Entry
from fluxmark.storage.schema import shots

_TRACK = ("time", "frequency", "amplitude")


@dataclass(frozen=True)
class ShotModes:
    items: list[Mode]  # in order of their starts; a mode's number is its place here, from 0
    base: int | None  # the newest correction
    probes: int  # that work
    faults: dict[str, str]  # by probe


@dataclass(frozen=True)
class ModeTrack:
    times: list[float]
    frequency: list[float]  # Hz
    amplitude: list[float]


@dataclass(frozen=True)
class Correction:
    m: int | None
    n: int | None
    base: int | None = None
    note: str = ""
    action: str | None = None
    start: float | None = None  # of the mode, as it was shown


def modes_and_results(workspace: Workspace, shot_id: int) -> tuple[ShotModes, ShotResults]:
    with workspace.database.read() as connection:
        return _read(workspace, connection, shot_id)


def _read(
    workspace: Workspace, connection: Connection, shot_id: int
) -> tuple[ShotModes, ShotResults]:
    fetch(connection, shots, shot_id)
    results = results_of(workspace.files, connection, shot_id)
    best = lanes.read_lane(connection, shot_id, lanes.BEST, points=False)
    base = max((head.id for head in mode_heads(connection, shot_id)), default=None)
    modes, survey = read_modes(connection, shot_id, results, best), results[ARRAY_MODES].survey
    return ShotModes(modes, base, len(survey.probes), survey.faults), results


def numbered(modes: ShotModes, number: int) -> Mode:
    if number >= len(modes.items):
        raise NotFound(f"The shot has {len(modes.items)} modes, which count from 0")
    return modes.items[number]


def mode_track(workspace: Workspace, shot_id: int, number: int) -> ModeTrack:
    modes, results = modes_and_results(workspace, shot_id)
    return ModeTrack(*history_of(results, numbered(modes, number)).round(9).tolist())


def mode_phases(workspace: Workspace, shot_id: int, number: int) -> tuple[Survey, Line, bool]:
    """With whether the shot is simulated."""
    with workspace.database.read() as connection:
        modes, results = _read(workspace, connection, shot_id)
        simulated = fetch(connection, shots, shot_id).simulated
    return *phases_of(results, numbered(modes, number)), simulated


def lines_to_colour(
    workspace: Workspace, shot_id: int, results: ShotResults
) -> list[NumberedLine] | None:
    with workspace.database.read() as connection:
        is_corrected = bool(mode_heads(connection, shot_id))
        modes = read_modes(connection, shot_id, results, Timeline()) if is_corrected else []
    corrected = {mode.line: mode.n for mode in modes if mode.line is not None}
    return numbered_lines(results[ARRAY_MODES], corrected)


def correct_mode(
    workspace: Workspace, person: Person, shot_id: int, number: int, correction: Correction
) -> Decision:
    def draft(connection: Connection) -> list[Entry]:
        modes, _ = _read(workspace, connection, shot_id)
        mode = numbered(modes, number)
        if modes.base not in (None, correction.base) or correction.start not in (None, mode.start):
            newest = f"; the newest correction is {modes.base}" if modes.base else ""
            message = f"This shot's modes have changed since you saw them{newest}"
            raise Conflict(message, base=modes.base)
        heads = [head for head in mode_heads(connection, shot_id) if head.value]
        earlier = max(heads, key=lambda head: correction_of(head).is_like(mode), default=None)
        entry = Entry(
            domain="shots",
            subject_id=shot_id,
            lane=MODE_LANE,
            start=mode.start,
            end=mode.end,
            value=correction_text(replace(mode, m=correction.m, n=correction.n)),
            author=person.name,
            source=label_log.REVIEW,
            note=correction.note,
            supersedes=earlier.id if earlier and mode.source == "review" else None,
        )
        return [entry]

    follow = partial(copy_labels, workspace)
    return decide(workspace, person, correction.action, draft, follow, {shot_id})


def modes_table(selection: Selection) -> Batches:
    rows = (names | vars(mode) for names, mode, _ in _selected(selection))
    return in_batches(rows, ["dataset", "shot", "number", *MODE_COLUMNS, "simulated"])


def tracks_table(selection: Selection) -> Batches:
    rows = (
        names | {"m": mode.m, "n": mode.n} | dict(zip(_TRACK, row, strict=True))
        for names, mode, results in _selected(selection)
        for row in history_of(results, mode).T.round(9).tolist()
    )
    return in_batches(rows, ["dataset", "shot", "number", "m", "n", *_TRACK, "simulated"])


def _selected(selection: Selection) -> Iterator[tuple[dict[str, Any], Mode, ShotResults]]:
    for shot in selection.members(shots):
        with passing_over_damage():
            modes, results = modes_and_results(selection.workspace, shot.id)
            yield from (
                (names_of(shot) | {"number": number}, mode, results)
                for number, mode in enumerate(modes.items)
            )
