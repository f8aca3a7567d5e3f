"""How well each event type has been learned so far, and which shots would teach it most."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from sqlalchemy import Connection, func, select

from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.events.trials import Outcome
from fluxmark.science.shots.judgement import occupied
from fluxmark.science.shots.teaching.declaration import is_taught
from fluxmark.science.shots.teaching.recipe import Recipe
from fluxmark.services.datasets import in_use
from fluxmark.services.models import model_history
from fluxmark.services.shots import lanes
from fluxmark.services.shots.event_types import is_own, vocabulary
from fluxmark.services.shots.labelling.review_log import UNREVIEWED, read_review
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record
from fluxmark.storage.schema import shot_intervals, shots


@dataclass(frozen=True)
class Round:
    """One run's held-out scores for one type, in whole events."""

    run: str
    outcome: Outcome
    shots: int
    events: int
    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class Progress:
    event: str
    built_in: bool
    learned: bool  # the active run has a model of it
    signals: list[str]  # that its model reads, if it is a workspace's own type
    rounds: list[Round]  # the oldest first


@dataclass(frozen=True)
class NextShot:
    shot_id: int
    shot: str
    reason: str


def progress(workspace: Workspace) -> list[Progress]:
    with workspace.database.read() as connection:
        types, runs = vocabulary(connection), model_history.trained_runs(connection, "shots")
        active = model_history.active_name(connection, "shots")
    models = model_history.load_model(workspace, "shots", active).models
    signals = {event: list(Recipe.of(m).roles) for event, m in models.items() if is_taught(m)}
    rounds: dict[str, list[Round]] = {}
    for run in runs:
        for report in map(dict, run.settings.get("types", ())):
            rounds.setdefault(report.pop("event"), []).append(Round(run.name, **report))
    return [
        Progress(
            name, not is_own(kind), name in models, signals.get(name, []), rounds.get(name, [])
        )
        for kind in types
        if kind.detector and kind.detector.learn
        for name in [kind.name]
    ]


def next_shots(workspace: Workspace, event: str, limit: int) -> list[NextShot]:
    """Those with most of the model's doubt, or else those in which only some events are marked."""
    with workspace.database.read() as connection:
        kind = vocabulary(connection)[event]
        found = _ranked(connection, kind, lanes.DEFAULT)
        marked = [] if found else _ranked(connection, kind, lanes.REVIEW)

    def unreviewed() -> Iterator[NextShot]:
        for row in found or marked:
            with workspace.database.read() as connection:
                if row.state != UNREVIEWED and _is_covered(connection, row, kind):
                    continue
            reason = (
                f"{row.number:,} found, the least sure at {row.least:.0%}"
                if found
                else f"{row.number:,} marked, and the rest of the shot is not reviewed for it"
            )
            yield NextShot(row.id, row.name, reason)

    return list(islice(unreviewed(), limit))


def _ranked(connection: Connection, kind: EventType, lane: str) -> list[Record]:
    event = shot_intervals.c
    # Squared, so that one event which is a toss-up outweighs many that are nearly sure.
    doubt = func.sum((1 - event.confidence) * (1 - event.confidence))
    query = (
        select(*shots.c["id", "name", "state", "start", "end"])
        .add_columns(func.count().label("number"), func.min(event.confidence).label("least"))
        .join_from(shots, shot_intervals)
        .where(in_use(shots), event.lane == lane, event.event == kind.name, ~event.cannot_tell)
        .group_by(shots.c.id)
        .order_by(doubt.desc(), func.count().desc(), shots.c.id)
    )
    return list(connection.execute(query))


def _is_covered(connection: Connection, shot: Record, kind: EventType) -> bool:
    """Whether reviews cover most of the time in which the type can be told."""
    model = lanes.read_lane(connection, shot.id, lanes.DEFAULT, points=False)
    untold = occupied(each for each in model.cannot_tell if each.event == kind.name)
    tellable = spans.difference([(shot.start, shot.end)], untold)
    covered = read_review(connection, shot.id).judgement.covered(kind.name)
    return spans.duration(spans.intersection(tellable, covered)) >= 0.8 * spans.duration(tellable)
