"""The little that must be known of a shot to say what can be told of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.shot import Shot


@dataclass(frozen=True)
class Outline:
    roles: tuple[str, ...]  # those that have a signal
    span: tuple[float, float]  # of the record


OUTLINE: Result[Shot, Outline] = Result(
    "outline",
    1,
    lambda results: Outline(tuple(results.subject.roles), results.subject.span),
    to_arrays=lambda outline: {
        "roles": np.array(outline.roles, dtype=str),
        "span": np.array(outline.span),
    },
    from_arrays=lambda arrays: Outline(
        tuple(arrays["roles"].tolist()), tuple(arrays["span"].tolist())
    ),
)


def evidence_of(types: Iterable[EventType]) -> list[Result[Shot, Any]]:
    """The results to keep with a shot, so that predicting need not read its signals."""
    evidence = [result for kind in types if kind.detector for result in kind.detector.evidence]
    return list({result.name: result for result in (OUTLINE, *evidence)}.values())
