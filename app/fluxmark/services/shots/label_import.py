"""Existing shot labels, from a file."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput
from fluxmark.formats.failures import naming
from fluxmark.formats.labels import ShotLabel, read_shot_labels
from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import decide
from fluxmark.services.labels.label_files import Directory, LabelImport, stamp
from fluxmark.services.shots.event_types import insert_event_type, known_events
from fluxmark.services.shots.lanes import PARTIAL, UNREVIEWED
from fluxmark.services.shots.reviews import (
    ReviewerLane,
    Span,
    checked,
    copy_labels,
    joined,
    lane_entries,
    next_state,
)
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record
from fluxmark.storage.label_log import MAIN_LANE, Entry
from fluxmark.storage.schema import shots


@dataclass(frozen=True)
class LabelOptions:
    overwrite: bool = False  # replace the lane of a shot that has other labels
    add_events: bool = False  # take unknown events as new types
    reviewed: bool = False  # the file holds every event of its shots


def import_label_file(
    workspace: Workspace, person: Person, path: Path, options: LabelOptions
) -> LabelImport:
    with workspace.database.read() as connection:
        names = connection.scalars(select(shots.c.name)).all()
    notes: list[str] = []
    labels = read_shot_labels(path, names, notes)
    with naming(path):
        report = import_labels(workspace, person, labels, options)
    return replace(report, notes=notes + report.notes)


def import_labels(
    workspace: Workspace, person: Person, labels: Sequence[ShotLabel], options: LabelOptions
) -> LabelImport:
    """All of them or none."""
    report, given = LabelImport(), [label for label in labels if not label.predicted]
    report.note_predictions(len(labels) - len(given))

    def draft(connection: Connection) -> list[Entry]:
        known = _events(connection, given, options.add_events)
        directory, entries, kept = Directory(connection, shots), [], []
        by_shot: dict[Record, list[ShotLabel]] = defaultdict(list)
        for label in given:
            by_shot[directory.find(label.shot, label.dataset, f"line {label.line}")].append(label)
        for shot, its in by_shot.items():
            wanted = _spans(known, shot, its, person)
            heads = label_log.heads_of(connection, "shots", shot.id, MAIN_LANE)
            lane = ReviewerLane.of(heads)
            differs = set(wanted) != set(lane.intervals)
            if lane.state == UNREVIEWED or options.overwrite or not differs:
                is_whole = options.reviewed or all(label.reviewed for label in its)
                state = next_state(UNREVIEWED if differs else lane.state, PARTIAL, is_whole or None)
                entries += lane_entries(
                    heads, wanted, state, stamp("shots", shot.id, its[-1], person)
                )
                report.added += len(set(wanted) - set(lane.intervals))
            elif not wanted or not set(wanted) <= set(lane.intervals):
                kept.append(f"shot {shot.name}")
            report.unchanged += len(set(wanted) & set(lane.intervals))
        report.note_kept(kept)
        return entries

    decision = decide(workspace, person, None, draft, partial(copy_labels, workspace))
    return replace(report, action=decision.action)


def _events(connection: Connection, labels: Sequence[ShotLabel], add_new: bool) -> list[str]:
    known = known_events(connection)
    for event in dict.fromkeys(label.event for label in labels) if add_new else ():
        if event and event.casefold() not in map(str.casefold, known):
            known.append(insert_event_type(connection, event))
    return known


def _spans(
    known: list[str], shot: Record, labels: Sequence[ShotLabel], person: Person
) -> dict[Span, Entry]:
    """Overlapping intervals of one event join, under the name and note of the first."""
    stamps = {}
    for label in labels:
        if label.event is None or label.start is None or label.end is None:
            continue
        try:
            span = checked(known, shot, Span(label.start, label.end, label.event))
        except BadInput as error:
            raise BadInput(f"line {label.line}: {error}.") from error
        stamps[span] = stamp("shots", shot.id, label, person)
    by_start = {(span.event, span.start): entry for span, entry in stamps.items()}
    return {span: by_start[span.event, span.start] for span in joined(stamps)}
