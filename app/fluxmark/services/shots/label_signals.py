"""Events as signals at 1 kHz. A 0 says that a reviewer or a model looked, and found nothing."""

import re
import tempfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import quote

import numpy as np

from fluxmark.formats.shots.jddb import write_label_signals
from fluxmark.formats.tables.writing import parts_of
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.judgement import as_judgement
from fluxmark.science.shots.timeline import millisecond_edges, milliseconds
from fluxmark.services.exports.tables import Batches, Columns, Selection
from fluxmark.services.shots import lanes
from fluxmark.services.shots.event_types import list_event_types
from fluxmark.services.shots.labelling.review_log import UNREVIEWED, read_review
from fluxmark.storage.database import Record
from fluxmark.storage.schema import shots

_MILLISECONDS_PER_BATCH = 20_000


def names_of(shot: Record) -> dict[str, Any]:
    return {"dataset": shot.dataset, "shot": shot.name, "simulated": shot.simulated}


def provenance(shot: Record) -> dict[str, Any]:
    is_predicted = shot.state == UNREVIEWED
    source = {"source": "model", "model": shot.model} if is_predicted else {"source": "review"}
    return names_of(shot) | {"model": None, "state": shot.state} | source


def _signals(
    selection: Selection, events: list[str]
) -> Iterator[tuple[Record, Floats, dict[str, Floats]]]:
    """With the time at which each millisecond starts. One voice speaks for a whole shot."""
    for shot in selection.members(shots):
        with selection.workspace.database.read() as connection:
            if shot.state == UNREVIEWED:
                model = lanes.read_lane(connection, shot.id, lanes.DEFAULT)
                said = as_judgement(model, shot.searched, (shot.start, shot.end))
            else:
                said = read_review(connection, shot.id).judgement
        if len(times := milliseconds(shot.start, shot.end)):
            signals = {event: said.signal(event, times) for event in events}
            yield shot, millisecond_edges(times)[:-1], signals


def _event_names(selection: Selection) -> list[str]:
    return [kind.name for kind in list_event_types(selection.workspace)]


def milliseconds_table(selection: Selection) -> Batches:
    events = _event_names(selection)
    yield _columns({}, np.empty(0), {event: np.empty(0, "f4") for event in events})
    for shot, times, signals in _signals(selection, events):
        for first in range(0, len(times), _MILLISECONDS_PER_BATCH):
            part = slice(first, first + _MILLISECONDS_PER_BATCH)
            values = {event: signal[part] for event, signal in signals.items()}
            yield _columns(provenance(shot), times[part], values)


def _columns(facts: dict[str, Any], times: Floats, signals: dict[str, Floats]) -> Columns:
    def repeated(*names: str) -> Columns:
        return {name: [facts.get(name)] * len(times) for name in names}

    after = repeated("source", "state", "model", "simulated")
    return repeated("dataset", "shot") | {"time": times} | signals | after


def jddb_zip(selection: Selection) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file:
        _write_jddb(selection, file)
        yield from parts_of(file)


def _write_jddb(selection: Selection, file: IO[bytes]) -> None:
    """A new JDDB file for each shot."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for shot, times, signals in _signals(selection, _event_names(selection)):
            meta = {name.capitalize(): value for name, value in provenance(shot).items()}
            folder, name = (_file_name(text) for text in (shot.dataset, shot.name))
            archive.writestr(f"{folder}/{name}.hdf5", write_label_signals(times[0], signals, meta))


def _file_name(name: str) -> str:
    """One part of a path, whatever the name holds."""
    return re.sub(r"^\.", "%2E", quote(name, safe=" ()"))
