"""Label Studio's JSON export: one task for each shot, with `timeserieslabels` results."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field

from fluxmark.errors import BadInput
from fluxmark.formats.labels.json_fields import EventName, Foreign, Seconds, Text, as_text, parsed
from fluxmark.formats.labels.records import ShotLabel, check_interval, logged_time
from fluxmark.formats.shots.table import SHOT_KEYS
from fluxmark.formats.tables.table import name_key

SOURCE = "Label Studio"
UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # put before the name of every uploaded file
DATA_SUFFIXES = (".csv", ".tsv", ".json", ".parquet", ".txt")

OrEmpty = BeforeValidator(lambda items: items or [])
OneOrMore = BeforeValidator(lambda names: names if isinstance(names, list) and names else [names])
# An export may list predictions by their ids alone.
WithoutIds = BeforeValidator(lambda items: [each for each in items or () if isinstance(each, dict)])


class _Region(Foreign):
    start: Seconds
    end: Seconds
    instant: bool | None = False
    events: Annotated[list[EventName], OneOrMore] = Field(alias="timeserieslabels")


class _Result(Foreign):
    value: Any = None


class _Annotation(Foreign):
    result: Annotated[list[_Result], OrEmpty] = Field([])
    completed_by: Any = None
    created_at: Text = ""
    was_cancelled: bool | None = False
    ground_truth: bool | None = False

    @property
    def author(self) -> str | None:
        if isinstance(user := self.completed_by, dict):
            return as_text(user.get("email")) or None
        return None if user is None else f"Label Studio user {user}"


class _Task(Foreign):
    data: Any = None
    file_upload: Text = ""
    annotations: Annotated[list[_Annotation], OrEmpty] = Field([])
    predictions: Annotated[list[_Annotation], WithoutIds] = Field([])


def from_label_studio(tasks: list[Any], notes: list[str]) -> list[ShotLabel]:
    labels: list[ShotLabel] = []
    others = second_opinions = 0
    for position, entry in enumerate(tasks, 1):
        task = parsed(_Task, entry, place := f"task {position}")
        for annotation, facts in _opinions(task):
            values = [result.value for result in annotation.result]
            regions = [v for v in values if isinstance(v, dict) and "timeserieslabels" in v]
            others += len(values) - len(regions)
            second_opinions += "second_opinion" in facts
            blank = ShotLabel(
                _shot_name(task, place),
                start=None,
                end=None,
                event=None,
                line=position,
                author=annotation.author,
                source=SOURCE,
                time=logged_time(annotation.created_at),
                **facts,
            )
            labels += _intervals(blank, regions, place) if values or blank.predicted else [blank]
    if others:
        notes.append(f"{others:,} results mark no time and were left out.")
    if second_opinions:
        notes.append(f"{second_opinions:,} further annotations of a task are second opinions.")
    return labels


def _opinions(task: _Task) -> Iterator[tuple[_Annotation, dict[str, Any]]]:
    """The ground truth, or else the first, is the shot's review. Each other one stands apart."""
    given = [each for each in task.annotations if not each.was_cancelled]
    given.sort(key=lambda each: not each.ground_truth)
    yield from ((first, {}) for first in given[:1])
    counts = Counter[str]()
    for annotation in given[1:]:
        counts[name := annotation.author or SOURCE] += 1
        whose = f"{name} ({counts[name]})".removesuffix(" (1)")
        yield annotation, {"second_opinion": whose, "reviewed": True}  # submitted, so finished
    yield from ((prediction, {"predicted": True}) for prediction in task.predictions)


def _intervals(blank: ShotLabel, regions: list[Any], place: str) -> Iterator[ShotLabel]:
    for region in (parsed(_Region, each, place) for each in regions):
        start, end = sorted((region.start, region.start if region.instant else region.end))
        check_interval(start, end, place)
        yield from (replace(blank, start=start, end=end, event=name) for name in region.events)


def _shot_name(task: _Task, place: str) -> str:
    """A shot field of the task's data, or else the name of the file that it shows."""
    data = {k: as_text(v) for k, v in task.data.items()} if isinstance(task.data, dict) else {}
    for key, name in data.items():
        if name_key(key) in SHOT_KEYS and name.strip():
            return name.strip()
    for address in [*data.values(), task.file_upload]:
        parts = urlsplit(address)
        # Files in local storage are named in the query.
        for path in (PurePosixPath(unquote(parts.path)), PurePosixPath(unquote(parts.query))):
            if path.suffix.lower() in DATA_SUFFIXES:
                return UPLOAD_PREFIX.sub("", path.stem.removeprefix("d="))
    raise BadInput(f'{place} does not say which shot it is. Add "shot" to its data.')
