"""The two models of shots: k-means, and the default method refitted on reviews."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from fluxmark.figures.clusters import elbow_figure, projections_figure, space_figure
from fluxmark.science.shots.kmeans.fitting import K_RANGE
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, VARIABLES
from fluxmark.services.jobs import Job
from fluxmark.services.shots import cluster_fits, runs
from fluxmark.services.shots.cluster_fits import ClusterReport, ClusterSettings
from fluxmark.services.shots.runs import ShotComparison
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    STARTS_A_JOB,
    Background,
    Body,
    Name,
    Number,
    Reviewer,
    Space,
    example,
    figure_response,
)

router = APIRouter(prefix="/shots", tags=["Shot models"])


class Fitting(Body):
    model_config = example({"k": 3, "variables": [*PAPER_VARIABLES, "density"]})
    k: Annotated[int, Field(ge=K_RANGE[0], le=K_RANGE[-1])] = 3
    variables: list[Name] = Field(list(PAPER_VARIABLES), description=f"Of {', '.join(VARIABLES)}")
    seed: Number = 0
    dataset_id: Number | None = None


class Refitting(Body):
    seed: Number = 0


@router.post("/clusters", **STARTS_A_JOB)
def fit_clusters(
    workspace: Space, person: Reviewer, jobs: Background, body: Fitting | None = None
) -> Job:
    """Fits k-means to 80% of the shots. Reviewers' intervals name the clusters."""
    settings = ClusterSettings(**(body or Fitting()).model_dump())
    return jobs.start(
        "shots.clusters",
        "Clustering",
        lambda task: cluster_fits.fit(workspace, task, person.name, settings),
    )


@router.get("/clusters")
def cluster_report(workspace: Space) -> ClusterReport:
    """The centres, planes, elbow, analytic model and confusion matrices of the newest fit."""
    return cluster_fits.report(workspace)


@router.get("/clusters/figures", **GIVES_A_FIGURE)
def cluster_figures(workspace: Space) -> Response:
    """`space`, `projections` and `elbow`. A point's `customdata` is its shot's id and its time."""
    report, scatter = cluster_fits.report(workspace), cluster_fits.scatter(workspace)
    return figure_response(
        {
            "space": space_figure(report.fit, scatter, report.faces, report.simulated),
            "projections": projections_figure(
                report.fit, scatter, report.analytic, report.simulated
            ),
            "elbow": elbow_figure(report.curve, report.simulated),
        }
    )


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
