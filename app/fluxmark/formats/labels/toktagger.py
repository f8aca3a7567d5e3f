"""TokTagger's annotations: a flat JSON array, in which a shot is an integer."""

import json
import math
import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.labels import json_fields
from fluxmark.formats.labels.json_fields import Entry, text
from fluxmark.formats.labels.records import ShotLabel
from fluxmark.formats.tables.spelling import is_true

# Up to 15 digits, which a browser holds exactly.
SHOT_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
NO_EVENTS = "no events"


def shot_id(name: str, simulated: bool = False) -> int:
    """A real shot's number. Any other shot gets a negative one, which no machine has fired."""
    if SHOT_NUMBER.fullmatch(name) and not simulated:
        return int(name)
    return -1 - zlib.crc32(name.encode())


def write_toktagger(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """`rows` have the columns of a label export or of a prediction export.

    TokTagger passes over the keys shot_name, dataset, note and state; Fluxmark reads them back.
    """
    names: dict[int, str] = {}
    entries = []
    for row in rows:
        name = str(row["shot"])
        number = shot_id(name, bool(row.get("simulated")))
        if names.setdefault(number, name) != name:
            raise BadInput(f"The shots {listed([names[number], name])} get one id. Rename one.")
        if annotation := _annotation(row):
            kept = {key: row[key] for key in ("dataset", "note", "state") if _given(row.get(key))}
            kept |= {"shot_name": name} if number < 0 else {}
            entries.append({"shot_id": number, **annotation, **kept})
    lines = (json.dumps(entry, ensure_ascii=False, allow_nan=False) for entry in entries)
    return ("[\n" + ",\n".join(lines) + "\n]\n").encode()


def _annotation(row: Mapping[str, Any]) -> Entry | None:
    """None for time in which a model found nothing, or could not tell."""
    predicted = row.get("source") == "model"
    if row.get("state") == "cannot tell":
        return None
    if _given(row.get("event")):
        times = {"time_min": float(row["start"]), "time_max": float(row["end"])}
        shape = {"type": "time_region", "label": row["event"], **times}
    elif predicted or _given(row.get("start")):
        return None
    else:
        shape = {"type": "class_label", "label": NO_EVENTS}
    maker = row.get("model" if predicted else "author")
    confidence = float(row["confidence"]) if _given(row.get("confidence")) else 0.0
    return shape | {
        "created_by": maker if _given(maker) else "fluxmark",
        "validated": not predicted,
        "uncertainty": 1 - confidence if predicted else 0.0,
    }


def _given(value: object) -> bool:
    return value not in (None, "") and not (isinstance(value, float) and math.isnan(value))


def from_toktagger(entries: list[Entry], shots: Iterable[str], notes: list[str]) -> list[ShotLabel]:
    """`shots` are the names that negative ids may stand for, once TokTagger has dropped them."""
    names = {str(shot_id(name, simulated=True)): name for name in shots}
    labels, others = [], []
    for position, entry in enumerate(entries, 1):
        place, kind = f"entry {position}", text(entry, "type").casefold() or "time_region"
        if not (number := text(entry, "shot_id").strip()):
            raise BadInput(f"{place} has no shot_id.")
        start = end = event = None
        if kind == "time_region":
            start, end = json_fields.interval(entry, ("time_min", "time_max"), place)
            event = json_fields.event(entry.get("label"), place)
        elif kind != "class_label" or entry.get("label") != NO_EVENTS:
            others.append(kind)
            continue
        validated = is_true(str(entry.get("validated")))
        labels.append(
            ShotLabel(
                text(entry, "shot_name") or names.get(number, number),
                start,
                end,
                event,
                note=text(entry, "note"),
                line=position,
                dataset=text(entry, "dataset") or None,
                author=text(entry, "created_by") or None,
                source="TokTagger",
                reviewed=validated and text(entry, "state") in ("", "reviewed"),
                predicted=not validated,
            )
        )
    if others:
        kinds = ", ".join(map(quoted, sorted(set(others))[:3]))
        notes.append(f"{len(others):,} annotations are not intervals ({kinds}) and were left out.")
    return labels
