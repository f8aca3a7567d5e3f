"""TokTagger's annotations: a flat JSON array, in which a shot is an integer."""

import json
import math
import re
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats.failures import listed, quoted
from fluxmark.formats.labels.coverage import REVIEW_FIELDS, covered_types, read_review
from fluxmark.formats.labels.json_fields import EventName, Foreign, Seconds, Text, as_text, parsed
from fluxmark.formats.labels.records import ShotLabel, check_interval, logged_time
from fluxmark.formats.tables.spelling import is_true
from fluxmark.science.shots.events.built_in import BUILT_IN

# Up to 15 digits, which a browser holds exactly.
SHOT_NUMBER = re.compile(r"0|[1-9][0-9]{0,14}")
SOURCE = "TokTagger"
NO_EVENTS = "no events"
# TokTagger passes over these keys, and Fluxmark reads them back.
_OWN_KEYS = ("dataset", "note", "state", "source", "adopted_from", *REVIEW_FIELDS)


def shot_id(name: str, simulated: bool = False) -> int:
    """A real shot's number. Any other shot gets a negative one, which no machine has fired."""
    if SHOT_NUMBER.fullmatch(name) and not simulated:
        return int(name)
    return -1 - zlib.crc32(name.encode())


def write_toktagger(rows: Iterable[Mapping[str, Any]]) -> bytes:
    """`rows` have the columns of a label export or of a prediction export."""
    names: dict[int, str] = {}
    entries = []
    for row in rows:
        name = str(row["shot"])
        number = shot_id(name, bool(row.get("simulated")))
        if names.setdefault(number, name) != name:
            raise BadInput(f"The shots {listed([names[number], name])} get one id. Rename one.")
        if annotation := _annotation(row):
            kept = {key: row[key] for key in _OWN_KEYS if _given(row.get(key))}
            kept |= {"covers": row["covers"]} if "covers" in row else {}
            kept |= {"labelled_at": row["time"]} if _given(row.get("time")) else {}
            kept |= {"shot_name": name} if number < 0 else {}
            entries.append({"shot_id": number, **annotation, **kept})
    lines = (json.dumps(entry, ensure_ascii=False, allow_nan=False) for entry in entries)
    return ("[\n" + ",\n".join(lines) + "\n]\n").encode()


def _annotation(row: Mapping[str, Any]) -> dict[str, Any] | None:
    """None for what a model could not tell, and for a review that could judge nothing."""
    predicted = row.get("source") == "model"
    if row.get("state") == "cannot tell":
        return None
    if _given(row.get("event")) and row["start"] == row["end"]:
        shape = {"type": "time_point", "label": row["event"], "time": float(row["start"])}
    elif _given(row.get("event")):
        times = {"time_min": float(row["start"]), "time_max": float(row["end"])}
        shape = {"type": "time_region", "label": row["event"], **times}
    elif predicted or _given(row.get("start")):
        return None
    elif absent := covered_types(row["covers"]):
        is_all = all(kind.instant or kind.name in absent for kind in BUILT_IN)
        is_all = is_all and row["state"] == "reviewed"
        shape = {"type": "class_label", "label": NO_EVENTS if is_all else f"no {', '.join(absent)}"}
    else:
        return None
    maker = row.get("model" if predicted else "author")
    confidence = float(row["confidence"]) if _given(row.get("confidence")) else 0.0
    return shape | {
        "created_by": maker if _given(maker) else "fluxmark",
        "validated": not predicted,
        "uncertainty": 1 - confidence if predicted else 0.0,
    }


def _given(value: object) -> bool:
    return value not in (None, "") and not (isinstance(value, float) and math.isnan(value))


class _Annotation(Foreign):
    shot_id: Text = ""
    type: Text = ""
    label: Text = ""
    created_by: Text = ""
    validated: Any = None
    shot_name: Text = ""
    labelled_at: Text = ""


class _Region(Foreign):
    label: EventName
    time_min: Seconds
    time_max: Seconds


class _Point(Foreign):
    label: EventName
    time: Seconds


def from_toktagger(entries: list[Any], shots: Iterable[str], notes: list[str]) -> list[ShotLabel]:
    """`shots` are the names that negative ids may stand for, once TokTagger has dropped them."""
    names = {str(shot_id(name, simulated=True)): name for name in shots}
    labels, others = [], []
    for position, entry in enumerate(entries, 1):
        given = parsed(_Annotation, entry, place := f"entry {position}")
        kind, number = given.type.casefold() or "time_region", given.shot_id.strip()
        if not number:
            raise BadInput(f"{place} has no shot_id.")
        own = {key: as_text(entry[key]) for key in _OWN_KEYS if key in entry}
        start = end = event = None
        if kind in ("time_region", "time_point"):
            start, end, event = _extent(kind, entry, place)
        elif kind != "class_label" or not (given.label == NO_EVENTS or "covers" in own):
            others.append(kind)
            continue
        validated = is_true(str(given.validated))
        labels.append(
            ShotLabel(
                given.shot_name or names.get(number, number),
                start,
                end,
                event,
                note=own.get("note", ""),
                line=position,
                dataset=own.get("dataset") or None,
                author=given.created_by or None,
                source=own.get("source") or SOURCE,
                time=logged_time(given.labelled_at),
                adopted_from=own.get("adopted_from") or None,
                review=read_review(own, place),
                reviewed=validated and own.get("state", "") in ("", "reviewed"),
                predicted=not validated,
            )
        )
    if others:
        kinds = ", ".join(map(quoted, sorted(set(others))[:3]))
        notes.append(f"{len(others):,} annotations mark no time ({kinds}) and were left out.")
    return labels


def _extent(kind: str, entry: Any, place: str) -> tuple[float, float, str]:
    if kind == "time_point":
        point = parsed(_Point, entry, place)
        start, end, event = point.time, point.time, point.label
    else:  # a region that was drawn leftwards has its ends exchanged
        region = parsed(_Region, entry, place)
        (start, end), event = sorted((region.time_min, region.time_max)), region.label
    check_interval(start, end, place)
    return start, end, event
