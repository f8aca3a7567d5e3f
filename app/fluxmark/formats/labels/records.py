"""Labels as every reader hands them over."""

import math
from dataclasses import dataclass

from fluxmark.errors import BadInput
from fluxmark.science.shots.shot import EVENTS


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
    predicted: bool = False  # a model's output, which must not pass for a reviewer's label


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
    reviewed: bool = False
    predicted: bool = False  # a model's output, which must not pass for a reviewer's label


def event_name(text: str) -> str:
    """RTM, ST and LM in any case; users' own events as they are."""
    name = text.strip()
    return name.upper() if name.upper() in EVENTS else name


def check_interval(start: float, end: float, place: str) -> None:
    if not (math.isfinite(start) and math.isfinite(end)):
        raise BadInput(f"{place} needs a finite start and end.")
    if end <= start:
        raise BadInput(f"{place} ends at {end:.9g} s, which is not after its start, {start:.9g} s.")
