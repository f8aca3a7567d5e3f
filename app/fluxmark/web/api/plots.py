"""Whole plots and series of them."""

from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from fluxmark.figures.sections import profile_figure, section_figure, series_figure
from fluxmark.formats.orbits.options import MOST_FIELD_PERIODS
from fluxmark.services.jobs import Job
from fluxmark.services.orbits import plots, runs
from fluxmark.services.orbits.plots import DerivedOrbit, PlotSummary
from fluxmark.services.paging import EVERYTHING, Page
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    STARTS_A_JOB,
    Background,
    Body,
    Finite,
    Id,
    Name,
    Number,
    Paging,
    Reviewer,
    Space,
    example,
    figure_response,
)

router = APIRouter(tags=["Plots"])


class PlotChange(Body):
    model_config = example({"field_periods": 5})
    name: Name = "plot"
    field_periods: Annotated[int, Field(ge=1, le=MOST_FIELD_PERIODS)] | None = None
    added_turns: Annotated[int, Field(ge=-20, le=20)] = 0
    time: Finite | None = None


class AxisChange(Body):
    model_config = example({"axis": [1.6, 0.0]})
    axis: tuple[Finite, Finite] | None = Field(description="R and Z; null estimates it")


@router.get("/plots")
def list_plots(
    workspace: Space, window: Paging, dataset_id: Number | None = None
) -> Page[PlotSummary]:
    """With the count of each class, so that one dataset's plots are its series against time."""
    return plots.list_plots(workspace, window, dataset_id)


@router.get("/plots/{plot_id}")
def get_plot(workspace: Space, plot_id: Id) -> PlotSummary:
    """Its axis, its settings and the count of each class."""
    return plots.get_plot(workspace, plot_id)


@router.patch("/plots/{plot_id}")
def change_plot(workspace: Space, _: Reviewer, plot_id: Id, change: PlotChange) -> PlotSummary:
    """Only the fields that are sent change."""
    return plots.change_plot(workspace, plot_id, **change.model_dump(exclude_unset=True))


@router.put("/plots/{plot_id}/axis", **STARTS_A_JOB)
def move_axis(workspace: Space, _: Reviewer, jobs: Background, plot_id: Id, to: AxisChange) -> Job:
    """Measures and predicts the plot again. Labels stay."""
    title = f"Moving the axis of {plots.get_plot(workspace, plot_id).name}"
    return jobs.start(
        "orbits.axis", title, lambda task: runs.move_axis(workspace, task, plot_id, to.axis)
    )


@router.get("/plots/{plot_id}/orbits")
def list_orbits(workspace: Space, plot_id: Id, window: Paging) -> Page[DerivedOrbit]:
    """Each orbit at its whole length, in the order of its file."""
    return plots.list_orbits(workspace, plot_id, window)


@router.get("/plots/{plot_id}/figures", **GIVES_A_FIGURE)
def plot_figures(workspace: Space, plot_id: Id) -> Response:
    """The `section` coloured by class, and the `profile` of rotation against radius."""
    plot, orbits = plots.plot_with_orbits(workspace, plot_id)
    rows = [vars(orbit) | {"class": orbit.label or orbit.predicted} for orbit in orbits]
    classes, ids = [row["class"] for row in rows], [orbit.orbit_id for orbit in orbits]
    return figure_response(
        {
            "section": section_figure(plot, classes, ids),
            "profile": profile_figure(rows, plot.simulated),
        }
    )


@router.get("/datasets/{dataset_id}/series/figure", **GIVES_A_FIGURE)
def series_of_plots_figure(workspace: Space, dataset_id: Id) -> Response:
    """The shares of good surfaces, islands and chaos against time."""
    series = plots.list_plots(workspace, EVERYTHING, dataset_id).items
    return figure_response(series_figure([vars(plot) for plot in series]))
