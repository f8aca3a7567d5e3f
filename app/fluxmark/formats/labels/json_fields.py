"""Fields of another tool's JSON, checked as they are taken."""

from typing import Any

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.labels.records import check_interval
from fluxmark.formats.tables.spelling import identifier, number

Entry = dict[str, Any]


def text(entry: Entry, key: str) -> str:
    """Text, or a number as text; "" for anything else."""
    value = entry.get(key)
    if isinstance(value, int | float) and not isinstance(value, bool):
        return identifier(str(value))
    return value if isinstance(value, str) else ""


def interval(entry: Entry, keys: tuple[str, str], place: str) -> tuple[float, float]:
    seconds = []
    for key in keys:
        if key not in entry:
            raise BadInput(f"{place} has no {key}.")
        if (value := number(str(entry[key]))) is None:
            raise BadInput(f"{place}: the {key} {quoted(entry[key])} is not a number of seconds.")
        seconds.append(value)
    start, end = seconds
    check_interval(start, end, place)
    return start, end


def event(name: object, place: str) -> str:
    if not isinstance(name, str) or not name.strip():
        raise BadInput(f"{place} has no label that names its event.")
    return name.strip()


def objects(entry: Entry, key: str, place: str) -> list[Entry]:
    items = entry.get(key) or []
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadInput(f"{place}: {key} is not a list of objects.")
    return items
