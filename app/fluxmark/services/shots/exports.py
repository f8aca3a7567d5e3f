"""The tables of shots that users take away."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from sqlalchemy import select

from fluxmark.formats.labels.coverage import REVIEW_FIELDS, coverage_text
from fluxmark.formats.labels.toktagger import write_toktagger
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.judgement import Label, instants
from fluxmark.services.datasets import in_use
from fluxmark.services.exports.tables import HISTORY, Batches, Export, Selection, in_batches
from fluxmark.services.shots import label_signals, lanes
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.files.classifications import timeline_rows
from fluxmark.services.shots.label_signals import names_of, provenance
from fluxmark.services.shots.labelling.review_log import UNREVIEWED, read_review
from fluxmark.services.shots.modes.reviews import modes_table, tracks_table
from fluxmark.services.shots.recordings import with_results
from fluxmark.storage.database import Record
from fluxmark.storage.schema import datasets, labels, models, shots

_INTERVAL = ("dataset", "shot", "start", "end", "event")
_GIVEN = ("source", "author", "time", "note")
Row = dict[str, Any]


def _label_rows(selection: Selection) -> Iterator[Row]:
    """A shot's first row also says what its review covers. One without labels has only that."""
    for shot in selection.members(shots):
        with selection.workspace.database.read() as connection:
            lane = read_review(connection, shot.id, until=selection.until)
            if lane.mark is None or lane.state == UNREVIEWED:
                continue
            model = lanes.read_lane(connection, shot.id, lanes.DEFAULT, points=False)
        unknown = lane.judgement.over(model).cannot_tell
        unseen = (f"{each.event} {each.start:.6g} to {each.end:.6g}" for each in unknown)
        shared = names_of(shot) | {"state": lane.state, "cannot_tell": "; ".join(unseen)}
        rows = [vars(head) | vars(label) | shared for label, head in sorted(lane.rows.items())]
        first, *others = rows or [vars(lane.mark) | shared]
        review = {f"review_{name}": getattr(lane.mark, name) for name in _GIVEN}
        yield first | review | {"covers": coverage_text(lane.judgement.coverage)}
        yield from others


def _labels(selection: Selection) -> Batches:
    facts = "state", "cannot_tell", "simulated", "adopted_from"
    return in_batches(_label_rows(selection), [*_INTERVAL, *_GIVEN, *facts, *REVIEW_FIELDS])


def _predicted_rows(lane: str, domain: str, column: str, selection: Selection) -> Iterator[Row]:
    runs = selection.rows(select(models).filter_by(domain=domain))
    trained = {run.name: run.created for run in runs}
    for shot in selection.members(shots):
        with selection.workspace.database.read() as connection:
            timeline = lanes.read_lane(connection, shot.id, lane)
        run = shot._mapping[column]
        by = names_of(shot) | {"source": "model", "model": run, "trained": trained.get(run)}
        yield from (row | by for row in timeline_rows(timeline))


def _predictions(description: str, lane: str, domain: str, column: str) -> Export:
    rows = partial(_predicted_rows, lane, domain, column)
    details = "state", "confidence", "reason", "source", "model", "trained", "simulated"
    return Export(
        description,
        lambda selection: in_batches(rows(selection), [*_INTERVAL, *details]),
        {"toktagger": lambda selection: [write_toktagger(rows(selection))]},
    )


def _summary(selection: Selection) -> Batches:
    with selection.workspace.database.read() as connection:
        measures = list(vocabulary(connection).summaries)
    rows = []
    for shot in selection.members(shots):
        with selection.workspace.database.read() as connection:
            values = lanes.read_summaries(connection, [shot.id], measures)[shot.id]
        by = {"source": shot.summary_source}
        by |= {} if shot.summary_source == "review" else {"model": shot.model}
        rows.append({**shot._mapping, **provenance(shot), **values, **by})
    details = "doubt", "set_aside", "source", "state", "model", "simulated"
    return in_batches(rows, ["dataset", "shot", *measures, *details])


def _point_rows(selection: Selection, shot: Record) -> Iterator[Row]:
    """The reviewer's, and the model's where the review says nothing."""
    with selection.workspace.database.read() as connection:
        own = read_review(connection, shot.id).rows
        best = lanes.read_lane(connection, shot.id, lanes.BEST)
    for point in instants(best.intervals):
        row = names_of(shot) | {"time": point.start, "event": point.event}
        if head := own.get(Label.of(point)):
            yield row | {"source": head.source, "author": head.author}
        else:
            yield row | vars(point) | {"source": "model", "model": shot.model}


def _point_events(selection: Selection) -> Batches:
    rows = (row for shot in selection.members(shots) for row in _point_rows(selection, shot))
    details = "confidence", "reason", "source", "author", "model", "simulated"
    return in_batches(rows, ["dataset", "shot", "time", "event", *details])


def _crash_rows(selection: Selection) -> Iterator[Row]:
    for shot, results in with_results(selection.workspace, selection.members(shots), [EVIDENCE]):
        found = results[EVIDENCE].crashes
        sizes = dict(zip(found.times.tolist(), found.sizes.tolist(), strict=True))
        crashes = (row for row in _point_rows(selection, shot) if row["event"] == "crash")
        yield from (row | {"size": sizes.get(row["time"])} for row in crashes)


def _crashes(selection: Selection) -> Batches:
    names = "dataset", "shot", "time", "size", "simulated", "source"
    return in_batches(_crash_rows(selection), names)


def _history(selection: Selection) -> Batches:
    query = (
        select(datasets.c.name.label("dataset"), shots.c.name.label("shot"))
        .add_columns(*labels.c["start", "end", "value"], *HISTORY, shots.c.simulated)
        .add_columns(labels.c.adopted_from, labels.c.coverage.label("covers"))
        .join_from(labels, shots, shots.c.id == labels.c.subject_id)
        .join(datasets, datasets.c.id == shots.c.dataset_id)
        .where(labels.c.domain == "shots", in_use(shots, selection.dataset_id))
    )
    rows = (
        {**row, "covers": coverage_text(row["covers"] or {})} for row in selection.log_rows(query)
    )
    return in_batches(rows, query.selected_columns.keys())


EXPORTS = {
    "labels": Export(
        "Reviewers' events, with who gave them, when, and what they looked for",
        _labels,
        {"toktagger": lambda selection: [write_toktagger(_label_rows(selection))]},
    ),
    "predictions": _predictions(
        "The default method's events, and where it cannot tell", lanes.DEFAULT, "shots", "model"
    ),
    "clusters": _predictions("The intervals of k-means", lanes.KMEANS, "clusters", "cluster_fit"),
    "milliseconds": Export(
        "A row for each millisecond: 1, 0, or empty where nobody could tell or has looked",
        label_signals.milliseconds_table,
        {"jddb": label_signals.jddb_zip},
    ),
    "summary": Export("A row for each shot, with values such as its locking time", _summary),
    "point-events": Export("The time of each crash, ELM and disruption", _point_events),
    "crashes": Export("The time and size of each sawtooth crash", _crashes),
    "modes": Export("Each mode with its frequency, amplitude, m and n", modes_table),
    "mode-tracks": Export("Each mode's frequency and amplitude in every millisecond", tracks_table),
    "history": Export("Every row of the label log", _history),
}
