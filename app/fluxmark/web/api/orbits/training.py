"""Retrain the orbit model, compare its runs, and evaluate the labels as the paper does."""

from fastapi import APIRouter, Response

from fluxmark.errors import NotFound
from fluxmark.figures.evaluation import histogram_figure, top_k_figure
from fluxmark.services.jobs import Job, get_job
from fluxmark.services.models.options import OrbitTraining
from fluxmark.services.orbits import evaluations, runs
from fluxmark.services.orbits.options import EvaluationOptions
from fluxmark.services.orbits.runs import OrbitComparison
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    STARTS_A_JOB,
    Background,
    Id,
    Name,
    Reviewer,
    Space,
    figure_response,
)

router = APIRouter(prefix="/orbits", tags=["Orbit models"])

EVALUATION = "reports.evaluation"


@router.post("/retrain", **STARTS_A_JOB)
def retrain_orbits(
    workspace: Space, person: Reviewer, jobs: Background, body: OrbitTraining | None = None
) -> Job:
    """The job's result is the new run. It becomes active unless it is worse on held-out labels."""
    options = body or OrbitTraining()
    return jobs.start(
        "orbits.retrain",
        "Retraining",
        lambda task: runs.retrain(workspace, task, person.name, options),
    )


@router.get("/models/comparison")
def compare_orbit_models(workspace: Space, before: Name, after: Name) -> OrbitComparison:
    """Which derived orbits two models give different classes."""
    return runs.compare(workspace, before, after)


@router.post("/evaluation", **STARTS_A_JOB)
def evaluate_orbits(
    workspace: Space, _: Reviewer, jobs: Background, body: EvaluationOptions | None = None
) -> Job:
    """The job's result has the paper's Tables 2 to 4 and Figures 11 and 12, for these labels."""
    choice = (body or EvaluationOptions()).model_dump()
    return jobs.start(
        EVALUATION,
        "Evaluating",
        lambda task: evaluations.evaluate_labels(workspace, task, **choice),
    )


@router.get("/evaluation/{job_id}/figures", **GIVES_A_FIGURE)
def evaluation_figures(workspace: Space, job_id: Id) -> Response:
    """`top_k`, and each feature's histograms under its name."""
    job = get_job(workspace, job_id)
    if job.kind != EVALUATION or job.state != "done":
        raise NotFound(f"Job {job_id} is no finished evaluation")
    evaluation, simulated = job.result["evaluation"], job.result["simulated"]
    figures = {
        name: histogram_figure(name, histogram, simulated)
        for name, histogram in evaluation["histograms"].items()
    }
    return figure_response(figures | {"top_k": top_k_figure(evaluation["rankings"], simulated)})
