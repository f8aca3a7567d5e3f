"""Label Studio's JSON export: one task for each shot, with `timeserieslabels` results."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from fluxmark.errors import BadInput
from fluxmark.formats.labels import json_fields
from fluxmark.formats.labels.json_fields import Entry, objects, text
from fluxmark.formats.labels.records import ShotLabel
from fluxmark.formats.shots.table import SHOT_KEYS
from fluxmark.formats.tables.table import name_key

UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # put before the name of every uploaded file
DATA_SUFFIXES = (".csv", ".tsv", ".json", ".parquet", ".txt")


def from_label_studio(tasks: list[Entry], notes: list[str]) -> list[ShotLabel]:
    labels: list[ShotLabel] = []
    others = 0
    for position, task in enumerate(tasks, 1):
        place = f"task {position}"
        for key, predicted in (("annotations", False), ("predictions", True)):
            # An export may list predictions by their ids alone.
            if predicted and not any(isinstance(item, dict) for item in task.get(key) or []):
                continue
            for annotation in objects(task, key, place):
                if annotation.get("was_cancelled"):
                    continue
                results = objects(annotation, "result", place)
                regions = [result["value"] for result in results if _is_interval(result)]
                others += len(results) - len(regions)
                blank = ShotLabel(
                    _shot_name(task, place),
                    start=None,
                    end=None,
                    event=None,
                    line=position,
                    author=_author(annotation),
                    source="Label Studio",
                    predicted=predicted,
                )
                labels += _intervals(blank, regions, place) if results or predicted else [blank]
    if others:
        notes.append(f"{others:,} results are not intervals and were left out.")
    return labels


def _is_interval(result: Entry) -> bool:
    value = result.get("value")
    is_region = isinstance(value, dict) and "timeserieslabels" in value
    return is_region and result["value"].get("instant") is not True


def _intervals(blank: ShotLabel, regions: list[Entry], place: str) -> Iterator[ShotLabel]:
    for region in regions:
        start, end = json_fields.interval(region, ("start", "end"), place)
        names = region["timeserieslabels"]
        for name in names if isinstance(names, list) and names else [names]:
            yield replace(blank, start=start, end=end, event=json_fields.event(name, place))


def _shot_name(task: Entry, place: str) -> str:
    """A shot field of the task's data, or else the name of the file that it shows."""
    data = task["data"] if isinstance(task.get("data"), dict) else {}
    for key in data:
        if name_key(key) in SHOT_KEYS and (name := text(data, key).strip()):
            return name
    for address in [*(text(data, key) for key in data), text(task, "file_upload")]:
        parts = urlsplit(address)
        # Files in local storage are named in the query.
        for path in (PurePosixPath(unquote(parts.path)), PurePosixPath(unquote(parts.query))):
            if path.suffix.lower() in DATA_SUFFIXES:
                return UPLOAD_PREFIX.sub("", path.stem.removeprefix("d="))
    raise BadInput(f'{place} does not say which shot it is. Add "shot" to its data.')


def _author(annotation: Entry) -> str | None:
    user = annotation.get("completed_by")
    if isinstance(user, dict):
        return text(user, "email") or None
    return None if user is None else f"Label Studio user {user}"
