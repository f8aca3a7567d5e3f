"""An event type is one declaration, which the pages, searches, exports and training all read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fluxmark.science.learning.model import Model
from fluxmark.science.results import Result, Results
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import Interval, Timeline

ShotResults = Results[Shot]


@dataclass(frozen=True)
class SummaryValue:
    """One number for a whole shot, by which shots are searched and sorted."""

    name: str
    words: str
    unit: str
    # From a model's or a reviewer's intervals, with the instants of each type that has summaries.
    # None if it did not happen.
    compute: Callable[[Sequence[Interval], ShotResults], float | None]


@dataclass(frozen=True)
class Example:
    """What a review says of one event type in one shot. Of other time it says nothing."""

    results: ShotResults
    intervals: Sequence[Interval]
    covered: Sequence[tuple[float, float]]  # in order, and with the intervals inside


@dataclass(frozen=True, eq=False)
class Detector:
    """How an event type is found, by a yes-or-no model of its own."""

    # With a model that `learn` made, or else with None, for the one that ships. All the time in
    # which it has not looked is `cannot_tell`. An instant starts and ends at the same time.
    find: Callable[[ShotResults, Model | None], Timeline]
    # The results that are kept with each shot, so that `find` need not read its signals.
    evidence: tuple[Result[Shot, Any], ...] = ()
    # Gives the reason for each interval to which `find` gave none.
    explain: Callable[[ShotResults, Interval], str] | None = None
    # From examples and a seed; None if they are too few to learn from.
    learn: Callable[[Sequence[Example], int], Model | None] | None = None
    untrained: bool = False  # no model ships, so it finds nothing until it has learned
    version: int = 1  # raise it when `find` answers otherwise, and workspaces predict again
    feature_version: int = 1  # raise it when the models that `learn` made no longer fit


@dataclass(frozen=True, eq=False)
class EventType:
    name: str  # in files and searches
    words: str  # as a physicist says it
    colour: str
    key: str | None = None  # on the shot page
    instant: bool = False  # it happens at one time, and does not last
    needs: tuple[str, ...] = ()  # with none of these roles, it cannot be told
    detector: Detector | None = None
    summaries: tuple[SummaryValue, ...] = ()
    aliases: tuple[str, ...] = ()  # its names in other tools' files, or its former names
