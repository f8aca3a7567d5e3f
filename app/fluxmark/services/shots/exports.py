"""The tables of shots that users take away."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import fields
from typing import Any
from urllib.parse import quote

import numpy as np
from sqlalchemy import select

from fluxmark.formats.shots.jddb import write_label_signals
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.events.finding import Summary
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import Timeline, event_mask, millisecond_edges, milliseconds
from fluxmark.services.datasets import in_use
from fluxmark.services.exports.tables import HISTORY, Columns, Export, Selection, as_columns
from fluxmark.services.shots import lanes
from fluxmark.services.shots.classifications import timeline_rows
from fluxmark.services.shots.event_types import list_event_types
from fluxmark.services.shots.recordings import evidence_of
from fluxmark.services.shots.reviews import ReviewerLane, span_of
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, shaped
from fluxmark.storage.label_log import Head
from fluxmark.storage.schema import datasets, event_types, labels, models, shots

_INTERVAL = ("dataset", "shot", "start", "end", "event")


def _names(shot: Record) -> dict[str, Any]:
    return {"dataset": shot.dataset, "shot": shot.name, "simulated": shot.simulated}


def _provenance(shot: Record) -> dict[str, Any]:
    is_predicted = shot.state == lanes.UNREVIEWED
    source = {"source": "model", "model": shot.model} if is_predicted else {"source": "review"}
    return _names(shot) | {"model": None, "state": shot.state} | source


def _timelines(selection: Selection) -> Iterator[tuple[Record, dict[str, Timeline]]]:
    for shot in selection.members(shots):
        with selection.workspace.database.read() as connection:
            names = lanes.DEFAULT, lanes.KMEANS, lanes.REVIEW
            timelines = {lane: lanes.read_lane(connection, shot.id, lane) for lane in names}
        yield shot, timelines


def _labels(selection: Selection) -> Columns:
    """A shot in which a reviewer found nothing has one row without an interval."""
    by_shot: dict[int, list[Head]] = defaultdict(list)
    main = label_log.heads_query("shots", selection.until).where(
        labels.c.lane == label_log.MAIN_LANE
    )
    for row in selection.rows(main.where(labels.c.value.is_not(None))):
        by_shot[row.subject_id].append(shaped(Head, row))
    rows = []
    for shot, timelines in _timelines(selection):
        heads, model = by_shot[shot.id], timelines[lanes.DEFAULT]
        intervals = sorted((span, head.id, head) for head in heads if (span := span_of(head)))
        unseen = (f"{each.event} {each.start:.6g} to {each.end:.6g}" for each in model.cannot_tell)
        state = {"state": ReviewerLane.of(heads).state, "cannot_tell": "; ".join(unseen)}
        rows += [vars(head) | vars(span) | _names(shot) | state for span, _, head in intervals]
        rows += [vars(mark) | _names(shot) | state for mark in heads if not intervals]
    return as_columns(
        rows, [*_INTERVAL, "source", "author", "time", "note", "state", "cannot_tell", "simulated"]
    )


def _predicted(selection: Selection, lane: str) -> Columns:
    trained = {(row.domain, row.name): row.created for row in selection.rows(select(models))}
    rows = []
    for shot, timelines in _timelines(selection):
        run = ("shots", shot.model) if lane == lanes.DEFAULT else ("clusters", shot.cluster_fit)
        by = _names(shot) | {"source": "model", "model": run[1], "trained": trained.get(run)}
        rows += [row | by for row in timeline_rows(timelines[lane])]
    details = "state", "confidence", "reason", "source", "model", "trained", "simulated"
    return as_columns(rows, [*_INTERVAL, *details])


def _label_signals(selection: Selection) -> Iterator[tuple[Record, Floats, dict[str, Floats]]]:
    """For each millisecond that starts at these times: 1, 0, or NaN for "cannot tell"."""
    added = {row.name: row.label_position for row in selection.rows(select(event_types))}
    for shot, timelines in _timelines(selection):
        timeline, own = timelines[lanes.DEFAULT], timelines[lanes.REVIEW]
        times, signals = milliseconds(shot.start, shot.end), {}
        is_partial = shot.state == lanes.PARTIAL  # its labels are known, and nothing else
        found = (timeline if shot.state == lanes.UNREVIEWED else own).intervals
        for event in (*EVENTS, *added):
            looked_for = event in EVENTS or (
                shot.state != lanes.UNREVIEWED and shot.label_event > added[event]
            )
            is_unknown = (
                event_mask(timeline.cannot_tell, event, times) | is_partial | (not looked_for)
            )
            absent = np.where(is_unknown, np.nan, 0).astype(np.float32)
            signals[event] = np.where(event_mask(found, event, times), 1, absent)
        if len(times):
            yield shot, millisecond_edges(times)[:-1], signals


def _milliseconds(selection: Selection) -> Columns:
    found = list(_label_signals(selection))
    shot_of_row = np.repeat(np.arange(len(found)), [len(times) for _, times, _ in found])
    facts = [_provenance(shot) for shot, _, _ in found]

    def repeated(name: str) -> Any:
        return np.array([fact[name] for fact in facts], object)[shot_of_row]

    return {
        **{name: repeated(name) for name in ("dataset", "shot")},
        "time": np.concatenate([np.empty(0), *(times for _, times, _ in found)]),
        **{
            event: np.concatenate([np.empty(0, "f4"), *(signals[event] for *_, signals in found)])
            for event in list_event_types(selection.workspace)
        },
        **{name: repeated(name) for name in ("source", "state", "model", "simulated")},
    }


def jddb_zip(selection: Selection) -> bytes:
    """A new JDDB file of 1 kHz label signals for each shot."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for shot, times, signals in _label_signals(selection):
            meta = {name.capitalize(): value for name, value in _provenance(shot).items()}
            folder, name = (_file_name(text) for text in (shot.dataset, shot.name))
            archive.writestr(f"{folder}/{name}.hdf5", write_label_signals(times[0], signals, meta))
    return buffer.getvalue()


def _file_name(name: str) -> str:
    """One part of a path, whatever the name holds."""
    return re.sub(r"^\.", "%2E", quote(name, safe=" ()"))


def _summary(selection: Selection) -> Columns:
    rows = [{**shot._mapping, **_provenance(shot)} for shot in selection.members(shots)]
    measures = [field.name for field in fields(Summary)]
    details = "doubt", "set_aside", "source", "state", "model", "simulated"
    return as_columns(rows, ["dataset", "shot", *measures, *details])


def _crashes(selection: Selection) -> Columns:
    rows = []
    for shot in selection.members(shots):
        crashes = evidence_of(selection.workspace.files, shot).crashes
        pairs = zip(crashes.times.tolist(), crashes.sizes.tolist(), strict=True)
        rows += [_names(shot) | {"time": time, "size": size} for time, size in pairs]
    return as_columns(rows, ["dataset", "shot", "time", "size", "simulated"])


def _history(selection: Selection) -> Columns:
    query = (
        select(datasets.c.name.label("dataset"), shots.c.name.label("shot"))
        .add_columns(*labels.c["start", "end", "value"], *HISTORY, shots.c.simulated)
        .join_from(labels, shots, shots.c.id == labels.c.subject_id)
        .join(datasets, datasets.c.id == shots.c.dataset_id)
        .where(labels.c.domain == "shots", in_use(shots, selection.dataset_id))
    )
    return selection.columns(query.order_by(labels.c.id))


_INTERVAL_FORMATS = ("csv", "parquet", "toktagger")

EXPORTS = {
    "labels": Export("Reviewers' intervals, with who and when", _labels, _INTERVAL_FORMATS),
    "predictions": Export(
        "The default method's intervals, and where it cannot tell",
        lambda selection: _predicted(selection, lanes.DEFAULT),
        _INTERVAL_FORMATS,
    ),
    "clusters": Export(
        "The intervals of k-means",
        lambda selection: _predicted(selection, lanes.KMEANS),
        _INTERVAL_FORMATS,
    ),
    "milliseconds": Export(
        "A row for each millisecond: 1, 0, or empty for “cannot tell”",
        _milliseconds,
        ("csv", "parquet", "jddb"),
    ),
    "summary": Export("Mode onset, locking, unlocking and sawtooth period", _summary),
    "crashes": Export("The time and size of each sawtooth crash", _crashes),
    "history": Export("Every event in the label log", _history),
}
