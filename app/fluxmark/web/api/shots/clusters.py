"""The k-means fits of shots."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from fluxmark.figures.clusters import (
    cluster_colours,
    elbow_figure,
    projections_figure,
    space_figure,
)
from fluxmark.science.shots.timeline import Timeline
from fluxmark.services.jobs import Job
from fluxmark.services.paging import Page
from fluxmark.services.shots.clusters import assigning, fits, reports
from fluxmark.services.shots.clusters.fits import StoredFit
from fluxmark.services.shots.clusters.reports import ClusterReport
from fluxmark.services.shots.options import ClusterSettings
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    STARTS_A_JOB,
    Background,
    Body,
    Name,
    Number,
    Paging,
    Reviewer,
    Space,
    example,
    figure_response,
)
from fluxmark.web.api.shots.search import Width

router = APIRouter(prefix="/shots/clusters", tags=["Shot models"])


class ClusterNames(Body):
    model_config = example({"names": ["RTM", "ST", "LM"]})
    names: list[str] = Field(description="One for each cluster; an empty one leaves it unnamed")


class FitChoice(Body):
    model_config = example({"name": "fit-1"})
    name: Name


@dataclass(frozen=True)
class Colouring:
    colours: dict[str, str]  # by the clusters' labels
    timelines: dict[int, Timeline]  # by shot, with each cluster's label as its event


@router.post("", **STARTS_A_JOB)
def fit_clusters(
    workspace: Space, person: Reviewer, jobs: Background, body: ClusterSettings | None = None
) -> Job:
    """Fits k-means to 80% of the shots, and puts the new fit in use."""
    settings = body or ClusterSettings()
    return jobs.start(
        "shots.clusters",
        "Clustering",
        lambda task: fits.fit(workspace, task, person.name, settings),
    )


@router.get("")
def cluster_report(workspace: Space) -> ClusterReport:
    """The centres, planes, elbow, analytic model and confusion matrices of the fit in use."""
    return reports.report(workspace)


@router.put("/names", **STARTS_A_JOB)
def rename_clusters(
    workspace: Space, person: Reviewer, jobs: Background, body: ClusterNames
) -> Job:
    """Stores the fit in use again, under these names. RTM, ST and LM stand for those events."""
    return jobs.start(
        "shots.clusters",
        "Renaming clusters",
        lambda task: fits.rename(workspace, task, person.name, body.names),
    )


@router.get("/fits")
def list_cluster_fits(workspace: Space, window: Paging) -> Page[StoredFit]:
    """Every fit, oldest first."""
    return fits.list_fits(workspace, window)


@router.put("/active", **STARTS_A_JOB)
def activate_cluster_fit(workspace: Space, _: Reviewer, jobs: Background, body: FitChoice) -> Job:
    """Returns to an earlier fit."""
    return jobs.start(
        "shots.clusters",
        f"Clustering with {body.name}",
        lambda task: fits.activate(workspace, task, body.name),
    )


@router.get("/colouring")
def cluster_colouring(
    workspace: Space,
    shots: Annotated[list[Number] | None, Query(max_length=1000, description="Their ids")] = None,
    width: Width = 1200,
) -> Colouring:
    """The clusters of some shots, each under its own label, also where several share an event."""
    fit = fits.in_force(workspace).fit
    return Colouring(cluster_colours(fit), assigning.colourings(workspace, fit, shots or (), width))


@router.get("/figures", **GIVES_A_FIGURE)
def cluster_figures(workspace: Space) -> Response:
    """`space`, `projections` and `elbow`. A point's `customdata` is its shot's id and its time."""
    report, scatter = reports.report(workspace), reports.scatter(workspace)
    return figure_response(
        {
            "space": space_figure(report.fit, scatter, report.faces, report.simulated),
            "projections": projections_figure(
                report.fit, scatter, report.analytic, report.simulated
            ),
            "elbow": elbow_figure(report.curve, report.simulated),
        }
    )
