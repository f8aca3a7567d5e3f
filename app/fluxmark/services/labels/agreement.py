"""How well reviewers agree: each blind second opinion, against the label that stood before it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from sqlalchemy import Connection

from fluxmark.science.learning.agreement import agreement
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.science.shots.timeline import Timeline, disagreement, event_mask, milliseconds
from fluxmark.services.shots.event_types import known_events
from fluxmark.services.shots.lanes import REVIEWED
from fluxmark.services.shots.reviews import ReviewerLane
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import fetch
from fluxmark.storage.label_log import MAIN_LANE, Domain, Head
from fluxmark.storage.schema import labels, shots

# Two people never put an edge at quite the same millisecond.
SHOT_DISAGREEMENT = 0.02


@dataclass(frozen=True)
class Kappas:
    """Cohen's κ; null where it is undefined, as for a class that nobody used."""

    reviewers: list[str]
    items: int
    kappa: float | None
    kappa_by_class: dict[str, float | None]


@dataclass(frozen=True)
class AgreementReport:
    overall: Kappas
    pairs: list[Kappas]


Opinions = dict[str, Any]  # what each reviewer said of one item
Pair = tuple[str, str]


def reviewer_agreement(workspace: Workspace, domain: Domain) -> AgreementReport:
    return (_on_orbits if domain == "orbits" else _on_shots)(workspace)


def _on_orbits(workspace: Workspace) -> AgreementReport:
    items: dict[tuple[int, int | None], Opinions] = defaultdict(dict)
    with workspace.database.read() as connection:
        for second in label_log.heads(connection, label_log.second_opinions("orbits")):
            opinions = items[second.subject_id, second.points]
            if not opinions:
                opinions |= {
                    head.author: head.value
                    for head in _main_lane_before(connection, second)
                    if head.points == second.points and head.value
                }
            opinions[second.author] = second.value

    def kappas(names: list[str], said: Sequence[tuple[str, str]]) -> Kappas:
        first, second = ([CLASSES.index(pair[side]) for pair in said] for side in (0, 1))
        found = agreement(first, second, len(CLASSES))
        by_class = dict(zip(CLASSES, found.class_kappas, strict=True))
        return Kappas(names, len(said), found.kappa, by_class)

    return _report(items.values(), kappas)


def _on_shots(workspace: Workspace) -> AgreementReport:
    """Per millisecond. Events may overlap, so "all" takes each set of events as one class."""
    items: dict[int, Opinions] = defaultdict(dict)
    with workspace.database.read() as connection:
        events = known_events(connection)
        for mark, lane in second_lanes(connection):
            shot = fetch(connection, shots, mark.subject_id)
            times = milliseconds(shot.start, shot.end)
            said = {mark.author: lane}
            if not items[shot.id] and (before := _main_lane_before(connection, mark)):
                said = {before[-1].author: ReviewerLane.of(before)} | said
            for author, its in said.items():
                masks = [event_mask(its.as_intervals(), event, times) for event in events]
                items[shot.id][author] = np.column_stack(masks)

    def kappas(names: list[str], said: Sequence[tuple[Any, Any]]) -> Kappas:
        nothing = np.empty((0, len(events)), bool)
        first, second = (
            np.concatenate([nothing, *(pair[side] for pair in said)]) for side in (0, 1)
        )
        kinds, codes = np.unique(np.concatenate([first, second]), axis=0, return_inverse=True)
        together = agreement(codes[: len(first)], codes[len(first) :], max(2, len(kinds)))
        each = [agreement(a, b, 2).kappa for a, b in zip(first.T, second.T, strict=True)]
        return Kappas(names, len(said), together.kappa, dict(zip(events, each, strict=True)))

    return _report(items.values(), kappas)


def unsettled_shots(connection: Connection) -> list[int]:
    """A second opinion differs from the reviewer's lane, and nobody has decided since."""
    unsettled = []
    for mark, opinion in second_lanes(connection):
        lane = ReviewerLane.of(label_log.heads_of(connection, "shots", mark.subject_id, MAIN_LANE))
        if lane.base and lane.base < mark.id:
            share = disagreement(Timeline(lane.as_intervals()), Timeline(opinion.as_intervals()))
            own_events_differ = {s.event for s in lane.intervals} != {
                s.event for s in opinion.intervals
            }
            if share > SHOT_DISAGREEMENT or own_events_differ:
                unsettled.append(mark.subject_id)
    return unsettled


def _main_lane_before(connection: Connection, opinion: Head) -> list[Head]:
    return label_log.heads_of(connection, opinion.domain, opinion.subject_id, MAIN_LANE, opinion.id)


def second_lanes(
    connection: Connection, shot_id: int | None = None
) -> Iterator[tuple[Head, ReviewerLane]]:
    """The finished second opinions, on one shot or on all, each with the mark that finished it."""
    finished = [labels.c.start.is_(None), labels.c.value == REVIEWED]
    finished += [] if shot_id is None else [labels.c.subject_id == shot_id]
    for mark in label_log.heads(connection, label_log.second_opinions("shots").where(*finished)):
        heads = label_log.heads_of(connection, "shots", mark.subject_id, mark.lane)
        yield mark, ReviewerLane.of(heads)


def _report(
    items: Iterable[Opinions], kappas: Callable[[list[str], Any], Kappas]
) -> AgreementReport:
    said: dict[Pair, list[tuple[Any, Any]]] = defaultdict(list)
    for opinions in items:
        for first, second in combinations(sorted(opinions), 2):
            said[first, second].append((opinions[first], opinions[second]))
    everyone = sorted({name for pair in said for name in pair})
    overall = kappas(everyone, [both for pair in said.values() for both in pair])
    return AgreementReport(overall, [kappas(list(pair), said[pair]) for pair in sorted(said)])
