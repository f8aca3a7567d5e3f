"""The reviewer's lane of a shot, and the event types."""

from dataclasses import fields
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import Field

from fluxmark.science.shots.judgement import Label
from fluxmark.services.labels.decisions import Decision
from fluxmark.services.paging import Page
from fluxmark.services.shots import event_types
from fluxmark.services.shots.event_types import EventTypeFacts
from fluxmark.services.shots.labelling import review_view, reviews
from fluxmark.services.shots.labelling.review_view import ShownLane
from fluxmark.services.shots.labelling.reviews import Change
from fluxmark.storage.label_log import LogRow
from fluxmark.web.api.common import (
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


MOST_LABELS = 200_000  # in one request


class NewEventType(Body):
    model_config = example({"name": "pellet", "instant": True})
    name: Name
    instant: bool = Field(False, description="It happens at one time, and does not last")


class Interval(Body):
    start: Finite
    end: Finite = Field(description="Excluded. For a point event, the same as `start`.")
    event: Name

    def label(self) -> Label:
        return Label(self.start, self.end, self.event)


class Deciding(Body):
    base: Number | None = Field(None, description="The newest event seen for this shot")
    note: Note = ""
    second_opinion: bool = Field(False, description="Write to a lane of your own, beside it")
    action: Action | None = None

    def change(self) -> Change:
        return Change(**self.model_dump(include={field.name for field in fields(Change)}))


class Covering(Deciding):
    covers: list[Name] | None = Field(None, description="The event types judged; by default all")


class Accepting(Covering):
    suggested_by: Name | None = Field(None, description="409 if the suggestions have changed")


class NewInterval(Deciding, Interval):
    model_config = example({"start": 0.32, "end": 0.38, "event": "LM", "base": None})


class NewLane(Covering):
    model_config = example({"intervals": [{"start": 0.32, "end": 0.38, "event": "LM"}]})
    intervals: list[Interval] = Field(max_length=MOST_LABELS)
    points: dict[Name, Annotated[list[Finite], Field(max_length=MOST_LABELS)]] | None = Field(
        None, description="The times of each point event. If left out, they stay as they are."
    )
    reviewed: bool | None = Field(None, description="True accepts the shot, and false reopens it")


class Edit(Deciding):
    model_config = example({"remove": [{"start": 0.32, "end": 0.38, "event": "LM"}]})
    remove: list[Interval] = Field([], max_length=MOST_LABELS)
    add: list[Interval] = Field([], max_length=MOST_LABELS)
    reviewed: Literal[False] | None = Field(None, description="False reopens an accepted shot")


@router.get("/event-types")
def list_event_types(workspace: Space, window: Paging) -> Page[EventTypeFacts]:
    """The built-in ones, those of plugins, then the workspace's own."""
    return window.of_list(event_types.list_event_types(workspace))


@router.post("/event-types", status_code=201)
def add_event_type(workspace: Space, _: Reviewer, body: NewEventType) -> EventTypeFacts:
    """It can then be drawn, searched and exported like the others."""
    return event_types.add_event_type(workspace, body.name, body.instant)


@router.get("/{shot_id:int}/intervals")
def get_intervals(
    workspace: Space, person: Anyone, shot_id: Id, second_opinion: bool = False
) -> ShownLane:
    """The reviewer's events and coverage, the suggestions that stand, and the `base` to send."""
    return review_view.get_lane(workspace, person, shot_id, second_opinion)


@router.put("/{shot_id:int}/intervals")
def set_intervals(workspace: Space, person: Reviewer, shot_id: Id, body: NewLane) -> Decision:
    """Move, split, merge, relabel or remove: send the intervals as they should be.

    409, with the present ones as `details.current`, if `base` is not the newest event.
    """
    labels = [interval.label() for interval in body.intervals]
    return reviews.set_intervals(workspace, person, shot_id, labels, body.change(), body.points)


@router.patch("/{shot_id:int}/intervals")
def edit_intervals(workspace: Space, person: Reviewer, shot_id: Id, body: Edit) -> Decision:
    """Removes and adds events, the reviewer's or suggested. It covers only the time changed."""
    remove, add = ([each.label() for each in given] for given in (body.remove, body.add))
    return reviews.edit(workspace, person, shot_id, remove, add, body.change())


@router.post("/{shot_id:int}/labels", status_code=201)
def add_interval(workspace: Space, person: Reviewer, shot_id: Id, body: NewInterval) -> Decision:
    """Adds one interval, which may overlap other events."""
    return reviews.add_interval(workspace, person, shot_id, body.label(), body.change())


@router.post("/{shot_id:int}/accept", status_code=201)
def accept_shot(
    workspace: Space, person: Reviewer, shot_id: Id, body: Accepting | None = None
) -> Decision:
    """Marks it reviewed, and adopts the model's suggestions where the review says nothing."""
    return reviews.accept(workspace, person, shot_id, (body or Accepting()).change())


@router.get("/{shot_id:int}/labels")
def shot_history(workspace: Space, shot_id: Id, window: Paging) -> Page[LogRow]:
    """Every row of the log, newest first."""
    return reviews.shot_history(workspace, shot_id, window)
