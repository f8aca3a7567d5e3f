"""Island chains of a plot and of a series, and users' own curves."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from fluxmark.figures.chains import chain_traces, curve_traces, series_figure
from fluxmark.services.models import model_history
from fluxmark.services.orbits import plots
from fluxmark.services.orbits.chains import curves, stored
from fluxmark.services.orbits.chains.curves import Curve
from fluxmark.services.orbits.chains.reports import ChainReport, report_on
from fluxmark.services.orbits.chains.stored import Series
from fluxmark.services.orbits.files.classifications import classify_plot
from fluxmark.services.orbits.files.previews import gathered, opened_plots
from fluxmark.services.paging import Page
from fluxmark.web.api.common import (
    GIVES_A_FIGURE,
    Id,
    Name,
    Paging,
    Reviewer,
    Space,
    figure_response,
)
from fluxmark.web.api.orbits.files import Options
from fluxmark.web.api.uploads import Sent

router = APIRouter(tags=["Island chains"])


@router.post("/orbits/chains")
def chains_of_files(
    workspace: Space, sent: Sent, options: Options, window: Paging, model: Name = "default"
) -> Page[ChainReport]:
    """What `/plots/{plot_id}/chains` gives, for each plot of the files. Nothing is stored."""
    chosen = model_history.load_model(workspace, "orbits", model)
    with sent.paths() as paths, opened_plots(gathered(paths, options), options) as found:
        read = (reading.plot for _, reading in found.all_or_nothing(found))
        return window.of_list(
            [report_on(classify_plot(workspace.task(), plot, chosen)) for plot in read]
        )


@router.get("/plots/{plot_id}/chains")
def plot_chains(workspace: Space, plot_id: Id) -> ChainReport:
    """Its chains, last closed surface and shares of area, and what to trace next.

    Labels take precedence over predictions. A `value` is null where only bounds can be given.
    """
    return stored.plot_report(workspace, plot_id)


@router.get("/plots/{plot_id}/overlays", **GIVES_A_FIGURE)
def plot_overlays(workspace: Space, plot_id: Id) -> Response:
    """Traces to draw over the section: the `chains`, and the dataset's own `curves`."""
    own = curves.list_curves(workspace, plots.get_plot(workspace, plot_id).dataset_id)
    return figure_response(
        {
            "chains": chain_traces(stored.plot_report(workspace, plot_id)),
            "curves": curve_traces({curve.name: curve.pieces for curve in own}),
        }
    )


@router.get("/datasets/{dataset_id}/series")
def series_of_plots(workspace: Space, dataset_id: Id) -> Series:
    """Each plot's shares of area and its chains. A chain keeps its number from plot to plot."""
    return stored.series_of(workspace, dataset_id)


@router.get("/datasets/{dataset_id}/series/figure", **GIVES_A_FIGURE)
def series_of_plots_figure(
    workspace: Space, dataset_id: Id, parameter: Annotated[str, Query(max_length=80)] = "time"
) -> Response:
    """The chains' widths with their bounds, the shares of area and the last closed surface.

    They are drawn against each plot's `time`, on an axis that is named `parameter`.
    """
    series = stored.series_of(workspace, dataset_id)
    return figure_response(series_figure(series.plots, series.chains, parameter))


@router.get("/datasets/{dataset_id}/curves")
def list_curves(workspace: Space, dataset_id: Id, window: Paging) -> Page[Curve]:
    """The curves that are drawn over each of its plots."""
    return window.of_list(curves.list_curves(workspace, dataset_id))


@router.post("/datasets/{dataset_id}/curves", status_code=201)
def add_curves(
    workspace: Space, _: Reviewer, dataset_id: Id, sent: Sent, window: Paging
) -> Page[Curve]:
    """From a table of `R`, `Z` and optionally `curve`. Each replaces one of the same name."""
    with sent.one_path() as path:
        return window.of_list(curves.add_curves(workspace, dataset_id, path))


@router.delete("/curves/{curve_id}", status_code=204)
def remove_curve(workspace: Space, _: Reviewer, curve_id: Id) -> None:
    """From every plot of its dataset."""
    curves.remove_curve(workspace, curve_id)
