"""The default method of shots, refitted on reviews."""

from fastapi import APIRouter

from fluxmark.services.jobs import Job
from fluxmark.services.shots import runs
from fluxmark.services.shots.runs import ShotComparison
from fluxmark.web.api.common import (
    STARTS_A_JOB,
    Background,
    Body,
    Name,
    Number,
    Reviewer,
    Space,
)

router = APIRouter(prefix="/shots", tags=["Shot models"])


class Refitting(Body):
    seed: Number = 0


@router.post("/retrain", **STARTS_A_JOB)
def retrain_shots(
    workspace: Space, person: Reviewer, jobs: Background, body: Refitting | None = None
) -> Job:
    """Refits the default method on the accepted shots. The job's result has its held-out error."""
    seed = (body or Refitting()).seed
    return jobs.start(
        "shots.retrain",
        "Refitting",
        lambda task: runs.retrain(workspace, task, person.name, seed),
    )


@router.get("/models/comparison")
def compare_shot_models(workspace: Space, before: Name, after: Name) -> ShotComparison:
    """In which shots two models find different events."""
    return runs.compare(workspace, before, after)
