"""A shown lane as the rows of a table, from the plain data that REST also gives."""

from collections.abc import Mapping
from typing import Any

Row = dict[str, Any]


def shown_events(lane: Mapping[str, Any]) -> list[Row]:
    rows = []
    for lasting, points in (("intervals", "points"), ("suggested", "suggested_points")):
        instants = [
            {"start": time, "end": time, "event": event}
            for event, times in lane[points].items()
            for time in times
        ]
        rows += [row | {"suggested": lasting == "suggested"} for row in lane[lasting] + instants]
    return sorted(rows, key=lambda row: row["start"])


def covered_spans(lane: Mapping[str, Any]) -> list[Row]:
    return [
        {"start": start, "end": end, "event": event}
        for event, spans in lane["coverage"].items()
        for start, end in spans
    ]
