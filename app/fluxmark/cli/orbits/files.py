"""Commands that take files of orbits."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fluxmark.cli.options import IntoDataset, ModelName, NewFile, Paths, Seed, plot_options, taking
from fluxmark.cli.pictures import save_picture
from fluxmark.cli.terminal import (
    Format,
    Rows,
    changing,
    end_with,
    expecting,
    report_import,
    running,
    say,
    say_passed_over,
    show,
)

app = typer.Typer()


def classify_each(
    paths: Sequence[Path], options: Any, model: str, use: Callable[[Any], Any]
) -> tuple[list[Any], Any]:
    """What `use` makes of each classified plot, and the files that failed."""
    from fluxmark.services.models.model_files import named_model
    from fluxmark.services.orbits.files.previews import opened_plots

    chosen, results = named_model("orbits", model), []
    with running() as task, opened_plots(paths, options) as found:
        say_passed_over(found.passed_over)
        work = partial(_classified, chosen, use)
        for file, (notes, result) in found.map_tasks(task, work, "Classifying"):
            for note in notes:
                say(f"{file}: {note}")
            results.append(result)
    return results, found.failures


def _classified(
    model: Any, use: Callable[[Any], Any], task: Any, reading: Any
) -> tuple[list[str], Any]:
    from fluxmark.services.orbits.files.classifications import classify_plot

    classified = classify_plot(task, reading.plot, model)
    return [*reading.notes, *classified.notes], use(classified)


def _classify(
    paths: Sequence[Path],
    options: Any,
    model: str,
    rows_of: Callable[[Any], Rows],
    format: str | None,
) -> None:
    with expecting(paths, "orbits.files.classifications"):
        tables, failures = classify_each(paths, options, model, rows_of)
    if rows := [row for table in tables for row in table]:
        show(rows, rows[0], format)
    end_with(failures)


@app.command()
@taking(plot_options)
def classify(
    paths: Paths, options: Any, model: ModelName = "default", format: Format = None
) -> None:
    """Print the class and the physics of every orbit. Needs no workspace."""
    _classify(paths, options, model, lambda plot: plot.rows(), format)


@app.command()
@taking(plot_options)
def features(
    paths: Paths,
    options: Any,
    feature_set: Annotated[
        Literal["paper", "all"], typer.Option("--set", help="The paper's f3 to f16, or all.")
    ] = "paper",
    format: Format = None,
) -> None:
    """Print the features of every orbit. Needs no workspace."""
    _classify(paths, options, "default", lambda plot: plot.feature_rows(feature_set), format)


@app.command("import")
@taking(plot_options)
def import_plots(
    paths: Paths, options: Any, dataset: IntoDataset = None, format: Format = None
) -> None:
    """Store plots, with their predictions, for review."""
    with (
        expecting(paths, "orbits.files.imports"),
        changing("orbits", "create") as (workspace, task),
    ):
        from fluxmark.services.orbits.files import imports

        report = imports.import_plots(workspace, task, paths, options, dataset)
    report_import(report, format)


@app.command()
@taking(plot_options)
def figure(
    path: Path,
    output: NewFile,
    options: Any,
    model: ModelName = "default",
    profile: Annotated[
        bool, typer.Option("--profile", help="Draw rotation against radius.")
    ] = False,
    unit: Annotated[str, typer.Option(help="Of length, for the axes.")] = "file's units",
) -> None:
    """Draw a plot coloured by class, as .png, .svg or .pdf."""
    from fluxmark.notebook.orbits import classify_orbits

    result = classify_orbits(path, model=model, **vars(options))
    save_picture(result.profile(unit) if profile else result.figure(unit), output)


@app.command()
def simulate(seed: Seed = 0) -> None:
    """Store a simulated set of the paper's size, with first labels that are partly wrong."""
    from fluxmark.services.demo import add_simulated_orbits

    with changing("orbits", "create") as (workspace, task):
        add_simulated_orbits(workspace, task, seed)
    say(f"Stored in {workspace.folder}")
