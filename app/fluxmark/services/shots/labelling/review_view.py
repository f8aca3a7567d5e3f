"""What a reviewer is shown of a shot: their own lane, and the suggestions that stand."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection, select

from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.judgement import (
    Coverage,
    Judgement,
    Label,
    Timed,
    by_type,
    instants,
    lasting,
    merged_coverage,
    occupied,
)
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.services.group.people import Person
from fluxmark.services.shots import lanes
from fluxmark.services.shots.labelling.review_log import (
    ReviewerLane,
    checked,
    read_review,
)
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, fetch
from fluxmark.storage.label_log import MAIN_LANE
from fluxmark.storage.schema import recordings, shots

Points = dict[str, list[float]]  # the times of each type's instants


@dataclass(frozen=True)
class ShownLane:
    state: str
    base: int | None  # the newest row of the log
    intervals: list[Label]
    points: Points
    coverage: Coverage  # for each event type, the time that was searched for it
    suggested: list[Interval]  # the model's, where the review says nothing
    suggested_points: Points
    suggested_by: str  # changes with the model's answer for this shot


@dataclass(frozen=True)
class ShotInReview:
    """One lane of a shot, with the model's answer behind it."""

    shot: Record
    lane: ReviewerLane
    model: Timeline
    blind: bool
    roles: Collection[str]

    @classmethod
    def read(
        cls, connection: Connection, shot_id: int, lane: str = MAIN_LANE, near: Span = lanes.ALWAYS
    ) -> "ShotInReview":
        shot = fetch(connection, shots, shot_id)
        model = lanes.read_lane(connection, shot_id, lanes.DEFAULT, near)
        roles = connection.scalar(select(recordings.c.roles).filter_by(shot_id=shot_id)) or ()
        review = read_review(connection, shot_id, lane, near=near)
        return cls(shot, review, model, lane != MAIN_LANE, roles)

    @cached_property
    def suggested(self) -> list[Interval]:
        return [] if self.blind else self.lane.judgement.standing(self.model.intervals)

    def checked(self, given: Iterable[Label]) -> list[Label]:
        return [checked(self.lane.types, self.shot, label) for label in given]

    def names(self, events: Iterable[str]) -> list[str]:
        return [self.lane.types[event].name for event in events]

    def covering(self, judgement: Judgement, events: Iterable[str]) -> Judgement:
        """Also covers these types, wherever the signals can show them."""
        unseen, record = by_type(self.model.cannot_tell), [(self.shot.start, self.shot.end)]
        visible = {}
        for event in events:
            seen = spans.difference(record, occupied(unseen.get(event, ())))
            seen = seen if self._can_show(self.lane.types[event]) else []
            # One who marks an event that no detector could see has judged it by other signs.
            visible[event] = seen or (record if judgement.labels_of(event) else [])
        return replace(judgement, coverage=merged_coverage(judgement.coverage, visible))

    def _can_show(self, kind: EventType) -> bool:
        """An empty row means nothing while its detector has yet to run, as after an upgrade."""
        is_pending = (
            kind.detector and not kind.detector.untrained and kind.name not in self.shot.searched
        )
        return not is_pending and (not kind.needs or any(role in self.roles for role in kind.needs))


def points_of(events: Iterable[Timed]) -> Points:
    grouped = by_type(instants(events))
    return {event: [each.start for each in its] for event, its in grouped.items()}


def get_lane(
    workspace: Workspace, person: Person, shot_id: int, second_opinion: bool = False
) -> ShownLane:
    with workspace.database.read() as connection:
        if second_opinion:
            view = ShotInReview.read(connection, shot_id, person.name)
            points, best = points_of(view.lane.judgement.labels), {}
        else:  # the searchable copies give many point events far sooner than the log does
            view = ShotInReview.read(connection, shot_id, near=lanes.NEVER)
            points, best = (
                lanes.point_times(connection, shot_id, lane) for lane in (lanes.REVIEW, lanes.BEST)
            )
        suggested_by = lanes.fingerprint(connection, shot_id, lanes.DEFAULT)
    suggested = {
        event: sorted(set(its) - set(points.get(event, ()))) for event, its in best.items()
    }
    own = view.lane.judgement
    return ShownLane(
        state=view.lane.state,
        base=view.lane.base,
        intervals=lasting(own.labels),
        points=points,
        coverage=own.coverage,
        suggested=lasting(view.suggested),
        suggested_points={event: times for event, times in suggested.items() if times},
        suggested_by=suggested_by,
    )
