"""Commands that take files of shots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fluxmark.cli.options import IntoDataset, ModelName, NewFile, Paths, Seed, shot_options, taking
from fluxmark.cli.pictures import save_picture
from fluxmark.cli.terminal import Format, end_with, report_import, running, say, show, working

app = typer.Typer()

Method = Annotated[
    Literal["default", "kmeans", "published", "analytic"],
    typer.Option(help="kmeans fits the shots given; the last two have the paper's constants."),
]
_NOTED_SHOTS = 5


def _shots(found: Any) -> Iterator[Any]:
    said: set[str] = set()
    for file, reading in found:
        for note in set(reading.notes) - said:  # a campaign's files mostly repeat one another
            say(f"{file}: {note}")
        said.update(reading.notes)
        yield reading.shot


@app.command()
@taking(shot_options)
def classify(
    paths: Paths,
    options: Any,
    method: Method = "default",
    model: ModelName = "default",
    cannot_tell: Annotated[
        bool, typer.Option("--cannot-tell", help="Add rows for where an event cannot be told.")
    ] = False,
    format: Format = None,
) -> None:
    """Print the intervals of each event. Needs no workspace."""
    from fluxmark.services.models.model_files import named_model
    from fluxmark.services.shots.classifications import classify_shots
    from fluxmark.services.shots.previews import opened_shots

    with running() as task, opened_shots(paths, options) as found:
        try:
            shots = task.track(_shots(found), "Classifying", len(found.paths))
            results = classify_shots(task, shots, method, named_model("shots", model))
        finally:
            for failure in found.failures:
                say(f"Error: {failure.message}")
    if results:
        columns = ["shot", "start", "end", "event", "confidence", "reason"]
        show([row for shot in results for row in shot.rows(cannot_tell)], columns, format)
    if not cannot_tell:
        _say_what_cannot_be_told(results)
    if found.failures:
        raise typer.Exit(1)


def _say_what_cannot_be_told(results: list[Any]) -> None:
    """No row means no event, so the user must hear where that is not known."""
    affected = [shot for shot in results if shot.cannot_tell]
    for shot in affected[:_NOTED_SHOTS]:
        longest = {
            each.event: each for each in sorted(shot.cannot_tell, key=lambda i: i.end - i.start)
        }
        for each in longest.values():
            times = f"from {each.start:.4g} to {each.end:.4g} s"
            say(f"{shot.shot}: cannot tell {each.event} {times}: {each.reason}")
    if affected:
        say(f"--cannot-tell lists all such times, in {len(affected):,} of {len(results):,}.")


@app.command()
@taking(shot_options)
def crashes(paths: Paths, options: Any, format: Format = None) -> None:
    """Print the time and relative size of each sawtooth crash. Needs no workspace."""
    from fluxmark.services.shots.classifications import crash_rows
    from fluxmark.services.shots.previews import opened_shots

    with running() as task, opened_shots(paths, options) as found:
        rows = list(crash_rows(task, task.track(_shots(found), "Searching", len(found.paths))))
    if len(found.failures) < found.total:
        show(rows, ["shot", "time", "size"], format)
    end_with(found.failures)


@app.command("import")
@taking(shot_options)
def import_shots(
    paths: Paths, options: Any, dataset: IntoDataset = None, format: Format = None
) -> None:
    """Store shots, with their predictions, for review."""
    from fluxmark.services.shots import imports

    with working() as (workspace, task):
        report = imports.import_shots(workspace, task, paths, options, dataset)
    report_import(report.items, format)


@app.command()
@taking(shot_options)
def fetch(
    first: int,
    last: int,
    options: Any,
    source: Annotated[
        str | None, typer.Option(help="Such as mdsplus, if several are set up.")
    ] = None,
    dataset: IntoDataset = None,
    format: Format = None,
) -> None:
    """Store a range of shots from a server in the settings."""
    from fluxmark.services.shots import imports

    with working() as (workspace, task):
        report = imports.fetch_shots(workspace, task, first, last, options, dataset, source)
    report_import(report.items, format)


@app.command()
@taking(shot_options)
def figure(
    path: Path,
    output: NewFile,
    options: Any,
    method: Method = "default",
    start: Annotated[float | None, typer.Option(help="Seconds.")] = None,
    end: Annotated[float | None, typer.Option(help="Seconds.")] = None,
    hide: Annotated[list[str] | None, typer.Option(help="A panel, by its role or name.")] = None,
) -> None:
    """Draw a shot coloured by event, as .png, .svg or .pdf."""
    from fluxmark.notebook.shots import classify_shot

    save_picture(
        classify_shot(path, method=method, **vars(options)).figure(start, end, hide or ()), output
    )


@app.command()
def simulate(
    shots: Annotated[int, typer.Option(min=1, max=9999, help="By default as in the paper.")] = 236,
    folder: Annotated[
        Path | None, typer.Option(help="Write JDDB files here, and not to the workspace.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Make a simulated J-TEXT-like campaign."""
    from fluxmark.services import demo

    if folder:
        with running() as task:
            events = demo.write_simulated_shots(task, folder.absolute(), shots, seed)
        say(f"Wrote {shots:,} simulated shots to {folder}, and their known events to {events}")
    else:
        with working() as (workspace, task):
            demo.add_simulated_shots(workspace, task, shots, seed)
        say(f"Stored {shots:,} simulated shots in {workspace.folder}")
