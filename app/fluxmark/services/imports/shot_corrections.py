"""A stored shot that is imported again, perhaps with other roles or another unit of time."""

import math
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection

from fluxmark.storage import label_log
from fluxmark.storage.label_log import Entry, Head
from fluxmark.storage.schema import labels

Recording = Mapping[str, Any]

UNIT_RATIOS = (1e-3, 1e3, 1e-6, 1e6)
_SAME_TIME = 1e-4  # relative; a rate is rounded to five digits


def time_ratio(stored: Recording, read: Recording) -> float | None:
    """The new times over the stored ones. None unless the signals that they share are the same."""
    shared = [
        (stored["signals"][n], its) for n, its in read["signals"].items() if n in stored["signals"]
    ]
    if not shared or any(old["values"] != new["values"] for old, new in shared):
        return None
    if all(old == new for old, new in shared):
        return 1.0
    fitting = (r for r in UNIT_RATIOS if all(_is_scaled(old, new, r) for old, new in shared))
    return next(fitting, None)


def _is_scaled(old: Mapping[str, Any], new: Mapping[str, Any], ratio: float) -> bool:
    return math.isclose(old["rate"], new["rate"] * ratio, rel_tol=_SAME_TIME) and math.isclose(
        old["start"] * ratio, new["start"], rel_tol=_SAME_TIME
    )


def with_earlier_choices(stored: Recording, read: Recording) -> dict[str, Any]:
    """For an import without options, which is no reason to undo the options of an earlier one."""
    # But a release that reads more of a file adds roles, and channels behind the main one.
    richer = {
        role: channels
        for role, channels in read["roles"].items()
        if any(channel["signal"] not in stored["signals"] for channel in channels)
        and stored["roles"].get(role) in (None, [{"signal": channels[0]["signal"]}])
    }
    units = {role: unit for role, unit in read["units"].items() if role in richer}
    return {
        **stored,
        "signals": stored["signals"] | read["signals"],
        "roles": stored["roles"] | richer,
        "units": stored["units"] | units,
    }


def rescale_labels(connection: Connection, shot_id: int, ratio: float) -> bool:
    """Keeps every opinion on the samples that it was given for. False if there is none."""
    mine = label_log.heads_query("shots").where(labels.c.subject_id == shot_id)
    in_force = [head for head in label_log.heads(connection, mine) if head.value is not None]
    in_force.sort(key=lambda head: head.start is None)  # a lane's mark is always its newest row
    label_log.append(connection, uuid4().hex, [_rescaled(head, ratio) for head in in_force])
    return bool(in_force)


def _rescaled(head: Head, ratio: float) -> Entry:
    def scaled(time: float | None) -> float | None:
        return None if time is None else float(f"{time * ratio:.15g}")

    coverage = head.coverage and {
        event: [list(map(scaled, span)) for span in spans] for event, spans in head.coverage.items()
    }
    entry = Entry(**{field.name: getattr(head, field.name) for field in fields(Entry)})
    start, end = scaled(head.start), scaled(head.end)
    return replace(
        entry, start=start, end=end, coverage=coverage, supersedes=head.id, restores=None
    )
