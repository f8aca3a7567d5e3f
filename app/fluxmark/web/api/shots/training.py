"""The default method of shots, refitted on reviews."""

from fastapi import APIRouter

from fluxmark.services.jobs import Job
from fluxmark.services.models.options import RetrainOptions
from fluxmark.services.shots import runs
from fluxmark.services.shots.runs import ShotComparison
from fluxmark.web.api.common import (
    STARTS_A_JOB,
    Background,
    Name,
    Reviewer,
    Space,
)

router = APIRouter(prefix="/shots", tags=["Shot models"])


@router.post("/retrain", **STARTS_A_JOB)
def retrain_shots(
    workspace: Space, person: Reviewer, jobs: Background, body: RetrainOptions | None = None
) -> Job:
    """Learns every event type from the reviews. The job's result is the new run, which becomes
    active unless it is worse on held-out shots."""
    options = body or RetrainOptions()
    return jobs.start(
        "shots.retrain",
        "Refitting",
        lambda task: runs.retrain(workspace, task, person.name, options),
    )


@router.get("/models/comparison")
def compare_shot_models(workspace: Space, before: Name, after: Name) -> ShotComparison:
    """In which shots two models find different events."""
    return runs.compare(workspace, before, after)
