"""Labels as every reader hands them over."""

import math
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from fluxmark.errors import BadInput
from fluxmark.science.shots.judgement import Coverage


@dataclass(frozen=True)
class OrbitLabel:
    plot: str | None
    orbit: str
    points: int | None  # None: the file does not say for which length
    label: str  # one of CLASSES; a prediction may also be "unknown"
    note: str = ""
    line: int = 0  # in the file, from 1
    dataset: str | None = None
    author: str | None = None
    source: str | None = None
    time: str | None = None  # when it was given
    predicted: bool = False  # a model's output, which must not pass for a reviewer's label


@dataclass(frozen=True)
class ShotReview:
    """What an export of Fluxmark says of a shot's review as a whole."""

    state: str
    covers: Coverage | None = None  # None: the file has no place for it
    source: str | None = None
    author: str | None = None
    time: str | None = None
    note: str = ""


@dataclass(frozen=True)
class ShotLabel:
    """Seconds. Start, end and event are all None for a shot in which nothing was found."""

    shot: str
    start: float | None
    end: float | None
    event: str | None
    note: str = ""
    line: int = 0  # in the file, from 1; in JSON the entry's position
    dataset: str | None = None
    author: str | None = None
    source: str | None = None
    time: str | None = None  # when it was given
    adopted_from: str | None = None
    review: ShotReview | None = None
    reviewed: bool = False
    second_opinion: str | None = None  # whose, if this is not the shot's own review
    predicted: bool = False  # a model's output, which must not pass for a reviewer's label

    @property
    def is_instant(self) -> bool:
        return self.start == self.end


def logged_time(text: str) -> str | None:
    """In the log's own form. Without a time zone it names no moment, and is passed over."""
    with suppress(ValueError, OverflowError):
        if (moment := datetime.fromisoformat(text.strip())).tzinfo:
            return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return None


def check_interval(start: float, end: float, place: str) -> None:
    if not (math.isfinite(start) and math.isfinite(end)):
        raise BadInput(f"{place} needs a finite start and end.")
    if end < start:
        raise BadInput(f"{place} ends at {end:.9g} s, which is before its start, {start:.9g} s.")
