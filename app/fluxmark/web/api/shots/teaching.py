"""Teaching event types: finding similar events, following progress, and tidying the types."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from fluxmark.services.jobs import Job
from fluxmark.services.labels.decisions import Decision
from fluxmark.services.paging import Page
from fluxmark.services.shots.teaching import answers, digests, progress, similar, type_changes
from fluxmark.services.shots.teaching.answers import Spot
from fluxmark.services.shots.teaching.progress import NextShot, Progress
from fluxmark.services.shots.teaching.similar import Found
from fluxmark.services.shots.teaching.type_changes import OwnType
from fluxmark.web.api.common import (
    MOST_ITEMS,
    STARTS_A_JOB,
    Action,
    Anyone,
    Background,
    Body,
    Finite,
    Name,
    Number,
    Owner,
    Paging,
    Reviewer,
    Space,
    example,
)

router = APIRouter(prefix="/shots", tags=["Teaching"])


class Place(Body):
    shot_id: Number
    start: Finite
    end: Finite = Field(description="The same as `start` for an instant")

    @property
    def spot(self) -> Spot:
        return Spot(self.shot_id, self.start, self.end)


class Search(Body):
    model_config = example({"examples": [{"shot_id": 1, "start": 0.31, "end": 0.32}]})
    examples: list[Place] = Field(min_length=1, max_length=5000)
    rejected: list[Place] = Field([], max_length=5000)
    event: Name | None = Field(None, description="Leave out the time that reviews cover for it")
    signal: Name | None = Field(None, description="By default, where the examples stand out most")
    limit: int = Field(20, ge=1, le=500)
    slack: float = Field(0, ge=0, le=0.1, description="Seconds by which a first instant may be off")


class Answer(Place):
    event: Name
    is_event: bool
    action: Action | None = None


class OfType(Body):
    event: Name


class Renaming(OfType):
    name: Name


class Merging(OfType):
    into: Name


class Retiring(OfType):
    retired: bool = Field(True, description="False restores it")


@router.post("/similar")
def find_similar(workspace: Space, _: Anyone, body: Search) -> Found:
    """The stretches or instants in all shots that are most like the examples. It saves no label."""
    examples, rejected = ([each.spot for each in its] for its in (body.examples, body.rejected))
    return similar.find_similar(
        workspace,
        workspace.task(),
        examples,
        rejected,
        body.event,
        body.signal,
        body.limit,
        body.slack,
    )


@router.post("/similar/preparation", **STARTS_A_JOB)
def prepare_similar(workspace: Space, jobs: Background) -> Job:
    """Reads the shots that were never searched, as the first search would, but with progress."""
    return jobs.start("similar.prepare", "Preparing", lambda task: digests.prepare(workspace, task))


@router.post("/similar/answers", status_code=201)
def answer_similar(workspace: Space, person: Reviewer, body: Answer) -> Decision:
    """Saves that this place is, or is not, an event of the type. It covers no other time."""
    return answers.answer(workspace, person, body.spot, body.event, body.is_event, body.action)


@router.get("/teaching")
def teaching_progress(workspace: Space, window: Paging) -> Page[Progress]:
    """Each event type's held-out precision and recall, run by run."""
    return window.of_list(progress.progress(workspace))


@router.get("/teaching/next")
def shots_to_review_next(
    workspace: Space, event: Name, limit: Annotated[int, Query(ge=1, le=MOST_ITEMS)] = 10
) -> dict[str, list[NextShot]]:
    """The `items` are the shots whose review would teach most about this type."""
    return {"items": progress.next_shots(workspace, event, limit)}


@router.get("/event-types/own")
def list_own_types(workspace: Space, window: Paging) -> Page[OwnType]:
    """The workspace's own types with their former names, retired ones too."""
    return window.of_list(type_changes.own_types(workspace))


@router.post("/event-types/rename", **STARTS_A_JOB)
def rename_type(workspace: Space, _: Reviewer, jobs: Background, body: Renaming) -> Job:
    """Its labels and models follow, and imports still know the former name."""
    return jobs.start(
        "shots.types",
        f"Renaming {body.event}",
        lambda task: type_changes.rename(workspace, task, body.event, body.name),
    )


@router.post("/event-types/merge", **STARTS_A_JOB)
def merge_type(workspace: Space, _: Owner, jobs: Background, body: Merging) -> Job:
    """Its labels and coverage become those of the other type. This cannot be undone."""
    return jobs.start(
        "shots.types",
        f"Merging {body.event} into {body.into}",
        lambda task: type_changes.merge(workspace, task, body.event, body.into),
    )


@router.post("/event-types/retire", **STARTS_A_JOB)
def retire_type(workspace: Space, _: Reviewer, jobs: Background, body: Retiring) -> Job:
    """It keeps its labels, but is no longer offered, learned or predicted."""
    return jobs.start(
        "shots.types",
        f"{'Retiring' if body.retired else 'Restoring'} {body.event}",
        lambda task: type_changes.set_retired(workspace, task, body.event, body.retired),
    )
