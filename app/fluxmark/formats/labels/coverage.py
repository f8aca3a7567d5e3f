"""What a review covers, in one cell: `RTM 0.01 to 0.6, ST 0.01 to 0.3, ST 0.4 to 0.6`."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.labels.records import ShotReview, logged_time
from fluxmark.formats.tables.spelling import number
from fluxmark.science.shots.judgement import Coverage, merged_coverage

REVIEW_FIELDS = ("covers", "review_source", "review_author", "review_time", "review_note")

_PART = re.compile(r"(.+) (\S+) to (\S+)")  # an event's name holds no comma


def coverage_text(coverage: Coverage) -> str:
    spans = ((event, *span) for event, its in coverage.items() for span in its)
    return ", ".join(f"{event} {start} to {end}" for event, start, end in spans)


def _read_coverage(text: str, place: str) -> Coverage:
    coverage = defaultdict(list)
    for part in filter(None, (" ".join(part.split()) for part in text.split(","))):
        match = _PART.fullmatch(part)
        start, end = (number(match[2]), number(match[3])) if match else (None, None)
        if not match or start is None or end is None or not -math.inf < start < end < math.inf:
            raise BadInput(
                f"{place}: {quoted(part)} is no coverage. Write it in seconds, as in LM 0.1 to 0.6."
            )
        coverage[match[1]].append((start, end))
    return merged_coverage(coverage)


def read_review(cells: Mapping[str, str], place: str) -> ShotReview | None:
    """From those of `state` and REVIEW_FIELDS that the file has."""
    if not cells.keys() & {"state", "covers"}:
        return None
    return ShotReview(
        state=cells.get("state", "").strip().casefold(),
        covers=_read_coverage(cells["covers"], place) if "covers" in cells else None,
        source=cells.get("review_source", "").strip() or None,
        author=cells.get("review_author", "").strip() or None,
        time=logged_time(cells.get("review_time", "")),
        note=cells.get("review_note", ""),
    )


def covered_types(text: str) -> list[str]:
    return list(_read_coverage(text, "The export"))
