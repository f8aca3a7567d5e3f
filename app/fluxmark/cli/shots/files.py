"""Commands that take files of shots."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fluxmark.cli.options import IntoDataset, ModelName, NewFile, Paths, Seed, shot_options, taking
from fluxmark.cli.pictures import save_picture
from fluxmark.cli.terminal import (
    Format,
    changing,
    end_with,
    expecting,
    report_import,
    running,
    say,
    say_passed_over,
    show,
)
from fluxmark.errors import BadInput

app = typer.Typer()

_CLASSIFYING = "shots.files.classifications"

Method = Annotated[
    Literal["default", "kmeans", "published", "analytic"],
    typer.Option(help="kmeans fits the shots given; the last two have the paper's constants."),
]
CannotTell = Annotated[
    bool, typer.Option(help="Add rows such as “cannot tell LM” for time that could not be judged.")
]


def _over_shots(task: Any, found: Any) -> Any:
    from fluxmark.services.shots.files.classifications import in_files

    say_passed_over(found.passed_over)
    said: set[str] = set()

    def remark(file: str, notes: Sequence[str]) -> None:
        for note in notes:
            if note not in said:  # a campaign's files mostly repeat one another
                say(f"{file}: {note}")
        said.update(notes)

    return in_files(task, found, remark)


@app.command()
@taking(shot_options)
def classify(
    paths: Paths,
    options: Any,
    method: Method = "default",
    model: ModelName = "default",
    cannot_tell: CannotTell = True,
    format: Format = None,
) -> None:
    """Print the intervals of each event that lasts. Needs no workspace."""
    with expecting(paths, _CLASSIFYING), _classified(paths, options, method, model) as shots:
        rows = [row for shot in shots for row in shot.rows(cannot_tell)]
        show(rows, ["shot", "start", "end", "event", "confidence", "reason"], format)


@app.command()
@taking(shot_options)
def point_events(
    paths: Paths,
    options: Any,
    method: Method = "default",
    model: ModelName = "default",
    cannot_tell: CannotTell = True,
    format: Format = None,
) -> None:
    """Print the time of each crash, ELM and disruption. Needs no workspace."""
    if method != "default":
        raise BadInput(f"The method {method} finds no point events; only the default one does.")
    with expecting(paths, _CLASSIFYING), _classified(paths, options, method, model) as shots:
        rows = [row for shot in shots for row in shot.point_rows(cannot_tell)]
        show(rows, ["shot", "time", "event", "confidence", "until", "reason"], format)


@contextmanager
def _classified(paths: list[Path], options: Any, method: Any, model: str) -> Iterator[list[Any]]:
    """A bad file is named, and makes the command fail once the rest has been printed."""
    from fluxmark.services.models.model_files import named_model
    from fluxmark.services.shots.files.classifications import classify_shots
    from fluxmark.services.shots.files.previews import opened_shots

    with running() as task, opened_shots(paths, options) as found:
        try:
            results = classify_shots(_over_shots(task, found), method, named_model("shots", model))
        finally:
            for failure in found.failures:
                say(f"Error: {failure.message}")
    if not results:
        raise typer.Exit(1)
    yield results
    if found.failures:
        raise typer.Exit(1)


@app.command()
@taking(shot_options)
def crashes(paths: Paths, options: Any, format: Format = None) -> None:
    """Print the time and relative size of each sawtooth crash. Needs no workspace."""
    from fluxmark.services.shots.files.classifications import crash_rows

    _show_found(paths, options, crash_rows, ["shot", "time", "size"], format)


@app.command()
@taking(shot_options)
def modes(paths: Paths, options: Any, format: Format = None) -> None:
    """Print each mode with its frequency, amplitude, m and n. Needs no workspace."""
    from fluxmark.services.shots.modes.finding import MODE_COLUMNS, mode_rows

    _show_found(paths, options, mode_rows, ["shot", *MODE_COLUMNS], format)


def _show_found(
    paths: list[Path], options: Any, rows_of: Any, columns: list[str], format: Format
) -> None:
    from fluxmark.services.shots.files.previews import opened_shots

    with running() as task, opened_shots(paths, options) as found:
        rows = [row for its in _over_shots(task, found)(rows_of) for row in its]
    if len(found.failures) < found.total:
        show(rows, columns, format)
    end_with(found.failures)


@app.command("import")
@taking(shot_options)
def import_shots(
    paths: Paths, options: Any, dataset: IntoDataset = None, format: Format = None
) -> None:
    """Store shots, with their predictions, for review."""
    with (
        expecting(paths, "shots.files.stored_shots"),
        changing("shots", "create") as (workspace, task),
    ):
        from fluxmark.services.shots.files import imports

        report = imports.import_shots(workspace, task, paths, options, dataset)
    report_import(report, format)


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
    from fluxmark.services.shots.files import imports

    with changing("shots", "create") as (workspace, task):
        report = imports.fetch_shots(workspace, task, first, last, options, dataset, source)
    report_import(report, format)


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
    arrays: Annotated[
        bool, typer.Option("--arrays", help="With 18 probes, saddle loops and soft X-ray chords.")
    ] = False,
) -> None:
    """Make a simulated J-TEXT-like campaign."""
    from fluxmark.services import demo

    if folder:
        with running() as task:
            events = demo.write_simulated_shots(task, folder.absolute(), shots, seed, int(arrays))
        say(f"Wrote {shots:,} simulated shots to {folder}, and their known events to {events}")
    else:
        with changing("shots", "create") as (workspace, task):
            demo.add_simulated_shots(workspace, task, shots, seed, int(arrays))
        say(f"Stored {shots:,} simulated shots in {workspace.folder}")
