"""Files and arrays of orbits: preview, import, or classify without storing."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Response
from pydantic import Field

from fluxmark.figures.sections import section_figure
from fluxmark.formats.orbits import PlotOptions, plot_from_arrays
from fluxmark.jobs.task import Task
from fluxmark.science.orbits.finding import Finding
from fluxmark.science.orbits.plot import UNKNOWN
from fluxmark.services.imports.sources import ImportReport
from fluxmark.services.jobs import Job
from fluxmark.services.labels.label_files import LabelImport
from fluxmark.services.models import model_history
from fluxmark.services.orbits.files import imports, previews
from fluxmark.services.orbits.files.classifications import (
    ClassifiedPlot,
    classify_plot,
    classify_reading,
)
from fluxmark.services.orbits.files.previews import PlotPreview, gathered, opened_plots
from fluxmark.services.orbits.labelling import label_import
from fluxmark.web.api.common import (
    STARTS_A_JOB,
    Background,
    Body,
    Finite,
    Name,
    Number,
    Owner,
    Reviewer,
    Space,
    example,
    figure_response,
)
from fluxmark.web.api.options import query_options
from fluxmark.web.api.uploads import DrawnPreview, Sent

router = APIRouter(prefix="/orbits", tags=["Orbit files"])


Options = Annotated[PlotOptions, query_options(PlotOptions)]


class Orbits(Body):
    model_config = example({"orbits": [[[1.7, 0.0], [1.6, 0.1], [1.5, 0.0]]]})
    orbits: list[list[tuple[Finite, Finite]]] = Field(description="Each orbit's R, Z in order")
    name: Name = "plot"


@dataclass(frozen=True)
class ClassifiedOrbit(Finding):
    predicted: Annotated[str, Field(serialization_alias="class")]
    plot: str
    orbit: str
    points: int


@dataclass(frozen=True)
class Classified:
    items: list[ClassifiedOrbit]
    notes: list[str]  # on whole plots: where ι has its whole turns from, or what would settle them

    @classmethod
    def of(cls, plots: Iterable[ClassifiedPlot]) -> "Classified":
        items, notes = [], []
        for each in plots:
            items += [ClassifiedOrbit(predicted=row.pop("class"), **row) for row in each.rows()]
            notes += [f"{each.plot.name}: {note}" for note in each.notes]
        return cls(items, notes)


@router.post("/classify")
def classify_orbit_files(
    workspace: Space, sent: Sent, options: Options, model: Name = "default"
) -> Classified:
    """One row for every orbit of the files. Nothing is stored."""
    work = partial(classify_reading, model_history.load_model(workspace, "orbits", model))
    with sent.paths() as paths, opened_plots(gathered(paths, options), options) as found:
        classified = found.map_tasks(workspace.task(), work, "Classifying")
        return Classified.of(plot for _, plot in found.all_or_nothing(classified))


@router.post("/classify/arrays")
def classify_orbit_arrays(
    workspace: Space, body: Orbits, options: Options, model: Name = "default"
) -> Classified:
    """The same for points sent as JSON."""
    named = {str(number): points for number, points in enumerate(body.orbits)}
    plot = plot_from_arrays(named, body.name, options).plot
    chosen = model_history.load_model(workspace, "orbits", model)
    return Classified.of([classify_plot(workspace.task(), plot, chosen)])


@router.post("/preview", response_model=DrawnPreview[PlotPreview])
def preview_plots(sent: Sent, options: Options) -> Response:
    """What an import with these options would understand."""
    with sent.paths() as paths:
        preview, plot = previews.preview_plots(gathered(paths, options), options)
    figure = plot and section_figure(plot, [UNKNOWN] * len(plot.orbits))
    return figure_response(vars(preview) | {"figure": figure})


@router.post("/import", **STARTS_A_JOB)
def import_plots(
    workspace: Space,
    _: Reviewer,
    jobs: Background,
    sent: Sent,
    options: Options,
    dataset: Name | None = None,
) -> Job:
    """The job's result lists each file with its outcome. A bad file stops no other."""
    received = sent.paths()

    def work(task: Task) -> ImportReport:
        with received as paths:
            return imports.import_plots(
                workspace, task, gathered(paths, options), options, dataset, sent.previewed
            )

    return jobs.start("orbits.import", "Importing plots", work)


@router.post("/labels/import")
def import_orbit_labels(
    workspace: Space,
    person: Owner,
    sent: Sent,
    plot_id: Number | None = None,
    overwrite: bool = False,
) -> LabelImport:
    """One table of labels, whole or not at all. `plot_id` is for a table that names no plot."""
    with sent.one_path() as path:
        return label_import.import_label_file(workspace, person, path, plot_id, overwrite)
