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
from fluxmark.science.shots.events import Summary
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import Timeline, event_mask, millisecond_edges, milliseconds
from fluxmark.services.datasets import in_use
from fluxmark.services.export_tables import HISTORY, Columns, Export, Selection, as_columns
from fluxmark.services.shots import lanes
from fluxmark.services.shots.event_types import list_event_types
from fluxmark.services.shots.labelling import ReviewerLane, span_of
from fluxmark.services.shots.recordings import evidence_of
from fluxmark.storage import label_log
from fluxmark.storage.database import Record, shaped
from fluxmark.storage.label_log import Head
from fluxmark.storage.schema import datasets, labels, models, shots

_INTERVAL = ("dataset", "shot", "start", "end", "event")


def _names(shot: Record) -> dict[str, Any]:
    return {"dataset": shot.dataset, "shot": shot.name, "simulated": shot.simulated}


def _provenance(shot: Record) -> dict[str, Any]:
    is_predicted = shot.state == lanes.UNREVIEWED
    source = {"source": "model", "model": shot.model} if is_predicted else {"source": "review"}
    return _names(shot) | {"model": None, "state": shot.state} | source


def _timelines(selection: Selection, lane: Any) -> Iterator[tuple[Record, Timeline]]:
    for shot in selection.members(shots):
        with selection.workspace.database.read() as connection:
            timeline = lanes.read_lane(connection, shot.id, lane)
        yield shot, timeline


def _labels(selection: Selection) -> Columns:
    """A shot in which a reviewer found nothing has one row without an interval."""
    by_shot: dict[int, list[Head]] = defaultdict(list)
    main = label_log.heads_query("shots", selection.until).where(
        labels.c.lane == label_log.MAIN_LANE
    )
    for row in selection.rows(main.where(labels.c.value.is_not(None))):
        by_shot[row.subject_id].append(shaped(Head, row))
    rows = []
    for shot in selection.members(shots):
        heads = by_shot[shot.id]
        intervals = sorted((span, head.id, head) for head in heads if (span := span_of(head)))
        state = {"state": ReviewerLane.of(heads).state}
        rows += [vars(head) | vars(span) | _names(shot) | state for span, _, head in intervals]
        rows += [vars(mark) | _names(shot) | state for mark in heads if not intervals]
    return as_columns(rows, [*_INTERVAL, "source", "author", "time", "note", "state", "simulated"])


def _predicted(selection: Selection, lane: str) -> Columns:
    trained = {(row.domain, row.name): row.created for row in selection.rows(select(models))}
    rows = []
    for shot, timeline in _timelines(selection, lane):
        run = ("shots", shot.model) if lane == lanes.DEFAULT else ("clusters", shot.cluster_fit)
        by = _names(shot) | {"source": "model", "model": run[1], "trained": trained.get(run)}
        rows += [vars(found) | by | {"state": "found"} for found in timeline.intervals]
        blind = {"state": "cannot tell", "confidence": None}
        rows += [vars(unseen) | by | blind for unseen in timeline.cannot_tell]
    details = "state", "confidence", "reason", "source", "model", "trained", "simulated"
    return as_columns(rows, [*_INTERVAL, *details])


def _label_signals(selection: Selection) -> Iterator[tuple[Record, Floats, dict[str, Floats]]]:
    """For each millisecond that starts at these times: 1, 0, or NaN for "cannot tell"."""
    events = list_event_types(selection.workspace)
    for shot, timeline in _timelines(selection, lanes.BEST):
        times, signals = milliseconds(shot.start, shot.end), {}
        for event in events:
            is_unknown = event_mask(timeline.cannot_tell, event, times)
            is_unknown |= shot.state == lanes.UNREVIEWED and event not in EVENTS
            absent = np.where(is_unknown, np.nan, 0).astype(np.float32)
            signals[event] = np.where(event_mask(timeline.intervals, event, times), 1, absent)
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
