"""Whole plots."""

from fastapi import APIRouter, Response
from pydantic import ConfigDict, Field

from fluxmark.figures.sections import profile_figure, section_figure
from fluxmark.figures.thinning import thinned_section
from fluxmark.services.jobs import Job
from fluxmark.services.orbits import plots, runs
from fluxmark.services.orbits.options import PlotChange, TransformChange
from fluxmark.services.orbits.plots import DerivedOrbit, PlotSummary
from fluxmark.services.paging import Page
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


class PlotSettings(PlotChange):
    model_config = example({"field_periods": 5, "axis_iota": 0.86}) | ConfigDict(defer_build=False)
    name: Name = "plot"


class DatasetSettings(TransformChange):
    model_config = PlotSettings.model_config


class AxisChange(Body):
    model_config = example({"axis": [1.6, 0.0]})
    axis: tuple[Finite, Finite] | None = Field(description="R and Z; null estimates it")


@router.get("/plots")
def list_plots(
    workspace: Space, window: Paging, dataset_id: Number | None = None
) -> Page[PlotSummary]:
    """With the count of each class."""
    return plots.list_plots(workspace, window, dataset_id)


@router.get("/plots/{plot_id}")
def get_plot(workspace: Space, plot_id: Id) -> PlotSummary:
    """Its axis, its settings and the count of each class."""
    return plots.get_plot(workspace, plot_id)


@router.patch("/plots/{plot_id}")
def change_plot(workspace: Space, _: Reviewer, plot_id: Id, change: PlotSettings) -> PlotSummary:
    """Only the fields that are sent change."""
    return plots.change_plot(workspace, plot_id, **change.changes())


@router.patch("/datasets/{dataset_id}/plots")
def change_plots(
    workspace: Space, _: Reviewer, dataset_id: Id, change: DatasetSettings
) -> Page[PlotSummary]:
    """Gives all the dataset's plots these punctures per turn, or this rough ι or q."""
    return plots.change_dataset(workspace, dataset_id, **change.changes())


@router.put("/plots/{plot_id}/axis", **STARTS_A_JOB)
def move_axis(workspace: Space, _: Reviewer, jobs: Background, plot_id: Id, to: AxisChange) -> Job:
    """Measures and predicts the plot again. Labels stay."""
    if to.axis:
        plots.check_axis(workspace, plot_id, to.axis)
    title = f"Moving the axis of {plots.get_plot(workspace, plot_id).name}"
    return jobs.start(
        "orbits.axis", title, lambda task: runs.move_axis(workspace, task, plot_id, to.axis)
    )


@router.get("/plots/{plot_id}/orbits")
def list_orbits(workspace: Space, plot_id: Id, window: Paging) -> Page[DerivedOrbit]:
    """Each orbit at its whole length, in the order of its file."""
    return plots.list_orbits(workspace, plot_id, window)


@router.get("/plots/{plot_id}/figures", **GIVES_A_FIGURE)
def plot_figures(workspace: Space, plot_id: Id, points: Number | None = None) -> Response:
    """The `section` coloured by class, and the `profile` of rotation against radius.

    With `points`, the section has about that many at most, and `thinned` says if it lost any.
    """
    plot, orbits = plots.plot_with_orbits(workspace, plot_id)
    rows = [vars(orbit) | {"class": orbit.label or orbit.predicted} for orbit in orbits]
    classes, ids = [row["class"] for row in rows], [orbit.orbit_id for orbit in orbits]
    whole = section_figure(plot, classes, ids)
    section = thinned_section(whole, points) if points else whole
    return figure_response(
        {
            "section": section,
            "thinned": section is not whole,
            "profile": profile_figure(rows, plot.simulated),
        }
    )
