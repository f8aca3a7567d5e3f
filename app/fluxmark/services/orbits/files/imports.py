"""Files of orbits, into the workspace."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fluxmark.formats.orbits import PlotOptions
from fluxmark.jobs.task import Task
from fluxmark.services.imports.sources import ImportReport, suggested_name
from fluxmark.services.orbits.files.previews import opened_plots
from fluxmark.services.orbits.files.stored_plots import store_plot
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
    with opened_plots(paths, options) as found:
        for file, reading in task.track(found, "Importing plots", len(found.paths)):
            with found.reporting(file):
                plot, time = reading.plot, reading.time
                if reading.plane:
                    plot = replace(plot, name=f"{plot.name} plane {reading.plane}")
                outcomes.append(store_plot(workspace, task, plot, dataset, file, time, previewed))
    return ImportReport(outcomes + found.failures, found.passed_over)
