"""Shot labels from a table of shot, start, end and event, or from another tool's JSON."""

import json
import math
from collections.abc import Iterable
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats import limits
from fluxmark.formats.failures import quoted, reading
from fluxmark.formats.labels.coverage import REVIEW_FIELDS, read_review
from fluxmark.formats.labels.label_studio import from_label_studio
from fluxmark.formats.labels.records import ShotLabel, check_interval
from fluxmark.formats.labels.rows import LabelRows
from fluxmark.formats.labels.toktagger import from_toktagger
from fluxmark.formats.shots.table import SHOT_KEYS
from fluxmark.formats.shots.time_units import PER_SECOND
from fluxmark.formats.tables.spelling import is_true, shot_name

KEYS = {
    "shot": SHOT_KEYS,
    "start": ("start", "starttime", "tstart", "timemin", "tmin", "from", "begin"),
    "end": ("end", "endtime", "tend", "timemax", "tmax", "to", "stop"),
    "event": ("event", "label", "class"),
    "state": ("state",),
    "validated": ("validated",),
    **{name: (name.replace("_", ""),) for name in ("adopted_from", *REVIEW_FIELDS)},
}


def read_shot_labels(
    path: Path | str, shots: Iterable[str] = (), notes: list[str] | None = None
) -> list[ShotLabel]:
    """CSV, Parquet, or the JSON of TokTagger or Label Studio.

    `shots` are the names in the workspace, by which TokTagger's negative ids are recognised.
    `notes` receives what was left out, such as annotations that are not intervals.
    """
    path = Path(path)
    with reading(path):
        if path.suffix.lower() == ".json":
            return _from_json(path, shots, [] if notes is None else notes)
        required = ("shot", "start", "end", "event")
        rows = LabelRows(path, KEYS, required, numeric=("start", "end"))
        per_second = _per_second(rows, "start", "end"), _per_second(rows, "end", "start")
        return [_label(rows, row, per_second) for row in rows.filled()]


def _from_json(path: Path, shots: Iterable[str], notes: list[str]) -> list[ShotLabel]:
    limits.JSON_BYTES.check(path.stat().st_size)
    try:
        entries = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise BadInput(f"line {error.lineno} is not valid JSON ({error.msg}).") from error
    entries = [entries] if isinstance(entries, dict) else entries
    is_list = isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)
    if is_list and any("annotations" in entry or "predictions" in entry for entry in entries):
        labels = from_label_studio(entries, notes)
    elif is_list and (not entries or any("shot_id" in entry for entry in entries)):
        labels = from_toktagger(entries, shots, notes)
    else:
        raise BadInput(
            "neither TokTagger's list of annotations, each with a shot_id, "
            "nor Label Studio's full JSON export, whose tasks have data and annotations."
        )
    if entries and not labels:
        raise BadInput(" ".join(["holds no labelled intervals.", *notes]))
    return labels


def _per_second(rows: LabelRows, name: str, partner: str) -> float:
    own, partners = (rows.table.headings[rows.columns[key]].unit for key in (name, partner))
    unit = own or partners or "s"
    if unit.casefold() not in PER_SECOND:
        raise BadInput(f"{rows.table.title(rows.columns[name])} is in {quoted(unit)}, not s or ms.")
    return PER_SECOND[unit.casefold()]


def _label(rows: LabelRows, row: int, per_second: tuple[float, float]) -> ShotLabel:
    place, provenance = rows.cells.place(row), rows.provenance(row)
    if not (shot := shot_name(rows.text("shot", row))):
        raise BadInput(f"{place} has no shot. Fill in {rows.table.title(rows.columns['shot'])}.")
    validated = is_true(rows.text("validated", row))
    provenance["predicted"] |= "validated" in rows.columns and not validated
    reviewed = validated or rows.text("state", row).strip().casefold() == "reviewed"
    cells = {
        name: rows.text(name, row) for name in ("state", *REVIEW_FIELDS) if name in rows.columns
    }
    provenance["review"] = read_review(cells, place)
    provenance["adopted_from"] = rows.text("adopted_from", row).strip() or None
    start, end = rows.number("start", row) / per_second[0], rows.number("end", row) / per_second[1]
    event = rows.text("event", row).strip() or None
    if math.isnan(start) and math.isnan(end) and event is None:
        return ShotLabel(shot, None, None, None, reviewed=reviewed, **provenance)
    check_interval(start, end, place)
    if event is None and not provenance["predicted"]:
        raise BadInput(f"{place} has no event. Fill in {rows.table.title(rows.columns['event'])}.")
    return ShotLabel(shot, start, end, event, reviewed=reviewed, **provenance)
