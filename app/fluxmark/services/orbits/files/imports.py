"""Files of orbits, into the workspace."""

from collections.abc import Container, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from fluxmark.formats.orbits import PlotOptions, PlotReading
from fluxmark.jobs.task import Task
from fluxmark.science.orbits.plot import Plot
from fluxmark.services.imports.sources import ImportReport, suggested_name
from fluxmark.services.orbits.files.previews import opened_plots
from fluxmark.services.orbits.files.stored_plots import (
    fingerprint,
    measure,
    store_plot,
    stored_fingerprints,
)
from fluxmark.services.orbits.plot_results import MeasuredPlot
from fluxmark.services.workspace import Workspace


def import_plots(
    workspace: Workspace,
    task: Task,
    paths: Sequence[Path],
    options: PlotOptions,
    dataset: str | None = None,
    previewed: bool = False,
) -> ImportReport:
    """A bad file is reported, and the rest go in."""
    dataset, outcomes = dataset or suggested_name(paths, "Plots"), []
    work = partial(_measured_if_new, stored_fingerprints(workspace))
    with opened_plots(paths, options) as found:
        for file, (plot, time, measured) in found.map_tasks(task, work, "Importing plots"):
            with found.reporting(file):
                outcomes.append(
                    store_plot(workspace, task, plot, dataset, file, time, previewed, measured)
                )
    return ImportReport(outcomes + found.failures, found.passed_over)


def _measured_if_new(
    stored: Container[str], task: Task, reading: PlotReading
) -> tuple[Plot, float | None, MeasuredPlot | None]:
    plot = reading.plot
    if reading.plane:
        plot = replace(plot, name=f"{plot.name} plane {reading.plane}")
    return plot, reading.time, None if fingerprint(plot) in stored else measure(task, plot)
