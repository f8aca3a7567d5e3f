"""Existing shot labels, from a file. They cover only what the file, or the user, says."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from sqlalchemy import Connection, select

from fluxmark.errors import BadInput
from fluxmark.formats.failures import listed, naming
from fluxmark.formats.labels import ShotLabel, label_studio, read_shot_labels, toktagger
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.vocabulary import Vocabulary
from fluxmark.science.shots.judgement import Judgement, Label, joined, merged_coverage, occupied
from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import decide
from fluxmark.services.labels.label_files import Directory, LabelImport, logged_source, stamp
from fluxmark.services.shots.event_types import insert_event_type, vocabulary
from fluxmark.services.shots.labelling.review_copies import copy_labels
from fluxmark.services.shots.labelling.review_log import (
    EDITED,
    PARTIAL,
    REVIEWED,
    STATES,
    UNREVIEWED,
)
from fluxmark.services.shots.labelling.review_view import ShotInReview
from fluxmark.services.shots.options import LabelOptions
from fluxmark.services.workspace import Workspace
from fluxmark.storage.label_log import MAIN_LANE, Entry
from fluxmark.storage.schema import shots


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
        if options.add_events:
            _add_event_types(connection, given, options.covers)
        directory, entries, kept = Directory(connection, shots), [], []
        usable = _without_stray_points(vocabulary(connection), given, report)
        named = list(dict.fromkeys(label.event for label in usable if label.event))
        by_lane: dict[tuple[int, str], list[ShotLabel]] = defaultdict(list)
        for label in usable:
            shot = directory.find(label.shot, label.dataset, f"line {label.line}")
            by_lane[shot.id, label.second_opinion or MAIN_LANE].append(label)
        for (shot_id, lane), rows in by_lane.items():
            view = ShotInReview.read(connection, shot_id, lane)
            stamps = _stamps(view, rows, person)
            theirs = _with_coverage(view, Judgement(list(stamps)), rows, named, options)
            wanted = _combined(view, theirs, options)
            report.unchanged += len(stamps.keys() & view.lane.rows.keys())
            if wanted is None:
                kept.append(f"shot {view.shot.name}")
                continue
            report.added += len(stamps.keys() - view.lane.rows.keys())
            mark = _mark(view, wanted, rows, person, options)
            changes = view.lane.entries_to(wanted, mark, partial(_stamp_of, stamps, mark))
            entries += [replace(change, lane=lane) for change in changes]
        report.note_kept(kept)
        return entries

    decision = decide(workspace, person, None, draft, partial(copy_labels, workspace))
    return replace(report, action=decision.action)


def _without_stray_points(
    types: Vocabulary, labels: Sequence[ShotLabel], report: LabelImport
) -> list[ShotLabel]:
    """Other tools let a point stand for anything, also for an event that lasts."""

    def is_stray(label: ShotLabel) -> bool:
        kind = label.event and types.get(label.event)
        is_foreign = label.source in (toktagger.SOURCE, label_studio.SOURCE)
        return bool(label.event and label.is_instant and is_foreign and not (kind and kind.instant))

    if stray := Counter(str(label.event) for label in labels if is_stray(label)):
        report.notes.append(
            f"{stray.total():,} points were left out, since no point event is named "
            f"{listed(list(stray))}. A new type can be added with the import."
        )
    return [label for label in labels if not is_stray(label)]


def _add_event_types(
    connection: Connection, labels: Sequence[ShotLabel], covers: Collection[str]
) -> None:
    """A new type is an instant if the file has only instants of it."""
    are_instants: dict[str, bool] = {}
    for label in labels:
        if label.event:
            are_instants[label.event] = are_instants.get(label.event, True) and label.is_instant
    covered = [event for label in labels for event in (label.review and label.review.covers) or ()]
    for event in dict.fromkeys([*are_instants, *covers, *covered]):
        if vocabulary(connection).get(event) is None:
            insert_event_type(connection, event, are_instants.get(event, False))


def _stamps(view: ShotInReview, rows: Sequence[ShotLabel], person: Person) -> dict[Label, Entry]:
    """Overlapping intervals of one event join, under the name and note of the first."""
    stamps = {}
    for row in rows:
        if row.event is None or row.start is None or row.end is None:
            continue
        try:
            (label,) = view.checked([Label(row.start, row.end, row.event)])
        except BadInput as error:
            raise BadInput(f"line {row.line}: {error}.") from error
        entry = stamp("shots", view.shot.id, row, person)
        stamps[label] = replace(entry, adopted_from=row.adopted_from)
    by_start = {(label.event, label.start): entry for label, entry in stamps.items()}
    return {
        label: stamps.get(label, by_start[label.event, label.start]) for label in joined(stamps)
    }


def _stamp_of(stamps: dict[Label, Entry], otherwise: Entry, label: Label) -> Entry:
    return stamps.get(label, otherwise)


def _with_coverage(
    view: ShotInReview,
    found: Judgement,
    rows: Sequence[ShotLabel],
    named_in_file: Sequence[str],
    options: LabelOptions,
) -> Judgement:
    record = [(view.shot.start, view.shot.end)]
    stated = [row.review.covers for row in rows if row.review and row.review.covers is not None]
    coverage = merged_coverage(
        *(
            {view.lane.types[event].name: spans.intersection(its, record)}
            for covers in stated
            for event, its in covers.items()
        ),
        dict.fromkeys(view.names(options.covers), record),
    )
    found = replace(found, coverage=coverage)
    if options.covers:
        return found
    if options.reviewed:
        return view.covering(found, [*view.lane.types.lasting_names, *view.names(named_in_file)])
    if stated or not all(row.reviewed or _state(row) == EDITED for row in rows):
        return found
    # Fluxmark's earlier exports, which judged these. Another tool knows only its own types.
    is_ours = any(row.review or (row.event is None and not row.second_opinion) for row in rows)
    built_in = [kind.name for kind in BUILT_IN if is_ours and not kind.instant]
    return view.covering(found, view.names([*built_in, *named_in_file]))


def _combined(view: ShotInReview, theirs: Judgement, options: LabelOptions) -> Judgement | None:
    """None if the two contradict each other, and the stored one is to stay."""
    ours = view.lane.judgement
    if options.overwrite:
        others = [event for event in ours.types if options.covers and event not in theirs.types]
        ours = Judgement(
            [label for event in others for label in ours.labels_of(event)],
            {event: its for event, its in ours.coverage.items() if event in others},
        )
    elif any(_contradict(ours, theirs, event) for event in theirs.types):
        return None
    return Judgement(
        joined([*ours.labels, *theirs.labels]), merged_coverage(ours.coverage, theirs.coverage)
    )


def _contradict(first: Judgement, second: Judgement, event: str) -> bool:
    """Whether one has a label that the other rules out, or that it may have moved elsewhere."""
    ours, theirs = set(first.labels_of(event)), set(second.labels_of(event))
    return bool(
        (ours - theirs and theirs - ours)
        or spans.intersection(occupied(ours - theirs), second.covered(event))
        or spans.intersection(occupied(theirs - ours), first.covered(event))
    )


def _mark(
    view: ShotInReview,
    wanted: Judgement,
    rows: Sequence[ShotLabel],
    person: Person,
    options: LabelOptions,
) -> Entry:
    is_replaced = options.overwrite and not options.covers
    is_replaced = is_replaced and list(wanted.labels) != list(view.lane.judgement.labels)
    states = [PARTIAL, UNREVIEWED if is_replaced else view.lane.state]
    if options.reviewed or all(row.reviewed for row in rows):
        states.append(REVIEWED)
    states.append(min(map(_state, rows), key=STATES.index))
    mark = replace(
        stamp("shots", view.shot.id, rows[-1], person), value=max(states, key=STATES.index)
    )
    for review in filter(None, (row.review for row in rows)):
        if review.author:
            source = logged_source(review.source)
            return replace(
                mark, source=source, author=review.author, time=review.time, note=review.note
            )
    return mark


def _state(row: ShotLabel) -> str:
    return row.review.state if row.review and row.review.state in STATES else PARTIAL
