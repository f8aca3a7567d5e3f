"""The reviewer's lane of a shot, and the event types."""

from fastapi import APIRouter
from pydantic import Field

from fluxmark.services.labels.decisions import Decision
from fluxmark.services.paging import Page
from fluxmark.services.shots import event_types, reviews
from fluxmark.services.shots.reviews import Change, ReviewerLane, Span
from fluxmark.storage.label_log import LogRow
from fluxmark.web.api.common import (
    MOST_ITEMS,
    Action,
    Anyone,
    Body,
    Finite,
    Id,
    Name,
    Note,
    Number,
    Paging,
    Reviewer,
    Space,
    example,
)

router = APIRouter(prefix="/shots", tags=["Shot labels"])


class EventType(Body):
    model_config = example({"name": "ELM"})
    name: Name


class Interval(Body):
    start: Finite
    end: Finite = Field(description="Excluded")
    event: Name

    def span(self) -> Span:
        return Span(self.start, self.end, self.event)


class Deciding(Body):
    base: Number | None = Field(None, description="The newest event seen for this shot")
    note: Note = ""
    second_opinion: bool = Field(False, description="Write to a lane of your own, beside it")
    action: Action | None = None

    def change(self, reviewed: bool | None = None) -> Change:
        return Change(self.base, reviewed, self.note, self.second_opinion, self.action)


class NewInterval(Deciding, Interval):
    model_config = example({"start": 0.32, "end": 0.38, "event": "LM", "base": None})


class NewLane(Deciding):
    model_config = example({"intervals": [{"start": 0.32, "end": 0.38, "event": "LM"}]})
    intervals: list[Interval] = Field(max_length=MOST_ITEMS)
    reviewed: bool | None = Field(None, description="True accepts the shot, and false reopens it")


@router.get("/event-types")
def list_event_types(workspace: Space, window: Paging) -> Page[EventType]:
    """RTM, ST and LM, then the workspace's own."""
    return window.of_list(
        [EventType(name=name) for name in event_types.list_event_types(workspace)]
    )


@router.post("/event-types", status_code=201)
def add_event_type(workspace: Space, _: Reviewer, body: EventType) -> EventType:
    """It can then be drawn, searched and exported like the others. No model predicts it."""
    return EventType(name=event_types.add_event_type(workspace, body.name))


@router.get("/{shot_id:int}/intervals")
def get_intervals(
    workspace: Space, person: Anyone, shot_id: Id, second_opinion: bool = False
) -> ReviewerLane:
    """The reviewer's intervals, and the `base` for the next change."""
    return reviews.get_lane(workspace, person, shot_id, second_opinion)


@router.put("/{shot_id:int}/intervals")
def set_intervals(workspace: Space, person: Reviewer, shot_id: Id, body: NewLane) -> Decision:
    """Move, split, merge, relabel or remove: send the intervals as they should be.

    409, with the present ones as `details.current`, if `base` is not the newest event.
    """
    spans = [interval.span() for interval in body.intervals]
    return reviews.set_intervals(workspace, person, shot_id, spans, body.change(body.reviewed))


@router.post("/{shot_id:int}/labels", status_code=201)
def add_interval(workspace: Space, person: Reviewer, shot_id: Id, body: NewInterval) -> Decision:
    """Adds one interval, which may overlap other events."""
    return reviews.add_interval(workspace, person, shot_id, body.span(), body.change())


@router.post("/{shot_id:int}/accept", status_code=201)
def accept_shot(
    workspace: Space, person: Reviewer, shot_id: Id, body: Deciding | None = None
) -> Decision:
    """Marks it reviewed. A lane that nobody has touched takes over the model's intervals."""
    return reviews.accept(workspace, person, shot_id, (body or Deciding()).change())


@router.get("/{shot_id:int}/labels")
def shot_history(workspace: Space, shot_id: Id, window: Paging) -> Page[LogRow]:
    """Every event, newest first."""
    return reviews.shot_history(workspace, shot_id, window)
