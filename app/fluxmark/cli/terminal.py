"""Results to standard output; progress and messages to standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from fluxmark.jobs.task import Progress, Task
    from fluxmark.jobs.workers import Workers
    from fluxmark.services.imports.sources import ImportReport, Outcome
    from fluxmark.services.workspace import Opening, Workspace

Format = Annotated[
    Literal["table", "csv", "json"] | None,
    typer.Option("--format", help="By default a table on a terminal, and otherwise csv."),
]
MANY_FILES = 32
Rows = Sequence[Mapping[str, Any]]


def group(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def _printable(text: str) -> str:
    """A name from a file must not be able to steer the terminal."""
    return "".join(
        c if c.isprintable() or c in "\n\N{NO-BREAK SPACE}\u3000" else ascii(c)[1:-1] for c in text
    )


def say(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def is_for_reading(format: str | None) -> bool:
    return format == "table" or (format is None and sys.stdout.isatty())


def show(rows: Rows, columns: Iterable[str], format: str | None, title: str | None = None) -> None:
    columns = list(columns)
    if format == "json":
        print(json.dumps([{name: row.get(name) for name in columns} for row in rows], indent=1))
    elif is_for_reading(format):
        _show_table(rows, columns, title)
    else:
        from fluxmark.formats.tables import write_table

        sys.stdout.flush()
        table = {name: [row.get(name) for row in rows] for name in columns}
        sys.stdout.buffer.write(write_table(table, "csv"))


def show_records(records: Iterable[Any], columns: str, format: str | None) -> None:
    show([vars(record) for record in records], columns.split(), format)


def _show_table(rows: Rows, columns: list[str], title: str | None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cell(value: Any) -> Text:
        text = f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)
        return Text(_printable(text))

    used = [
        name for name in columns if not rows or any(row.get(name) not in (None, "") for row in rows)
    ]
    table = Table(box=box.SIMPLE_HEAD, title=title, title_justify="left", pad_edge=False)
    for name in used:
        table.add_column(name, overflow="fold")
    for row in rows:
        table.add_row(*(cell(row.get(name)) for name in used))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def deliver(parts: Iterable[bytes], output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.writelines(parts)
        return
    from fluxmark.storage.files import write_new

    write_new(output, parts)
    say(f"Wrote {output}")


def end_with(failures: Sequence["Outcome"]) -> None:
    """Bad files are named after the rest is done, and make the command fail."""
    for failure in failures:
        say(f"Error: {failure.message}")
    if failures:
        raise typer.Exit(1)


def say_passed_over(files: Sequence[str]) -> None:
    for file in files:
        say(f"Passed over: {file}")


def report_import(report: "ImportReport", format: str | None) -> None:
    say_passed_over(report.passed_over)
    if stored := [outcome for outcome in report.items if outcome.status != "failed"]:
        show_records(stored, "file status id name message", format)
    end_with([outcome for outcome in report.items if outcome.status == "failed"])


@contextmanager
def _watched(workers: "Workers") -> Iterator["Task"]:
    from fluxmark.jobs.task import Task

    if not sys.stderr.isatty():
        yield Task(workers)
        return
    from rich import progress
    from rich.console import Console

    stage = progress.TextColumn("{task.description}", markup=False)
    columns = (
        stage,
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
    )
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        line = bar.add_task("Starting", total=None)

        def report(now: "Progress") -> None:
            bar.update(line, description=_printable(now.stage), completed=now.done, total=now.total)

        yield Task(workers, report)


def expecting(paths: Sequence[Path], module: str) -> AbstractContextManager[None]:
    """Before the slow imports of a command whose workers run `module` on each of these files."""
    from fluxmark.jobs.processes import spare_process
    from fluxmark.jobs.workers import Workers
    from fluxmark.settings import Settings

    workers = Workers(Settings().scheduler)
    files = sum(len(list(islice(path.rglob("*"), MANY_FILES))) or 1 for path in paths)
    is_long = workers.is_local and workers.slots > 1 and files >= MANY_FILES
    return spare_process(f"fluxmark.services.{module}") if is_long else nullcontext()


@contextmanager
def running() -> Iterator["Task"]:
    """For work that needs no workspace."""
    from fluxmark.jobs.workers import Workers
    from fluxmark.settings import Settings

    with closing(Workers(Settings().scheduler)) as workers, _watched(workers) as task:
        yield task


@contextmanager
def opened(opening: "Opening" = "existing") -> Iterator[tuple["Workspace", "Task"]]:
    from fluxmark.services.workspace import Workspace
    from fluxmark.settings import Settings

    settings = Settings()
    if opening in ("create", "replace") and not settings.workspace.exists():
        say(f"Starting a new workspace in {settings.workspace}")
    with Workspace(settings, opening) as workspace, _watched(workspace.workers) as task:
        yield workspace, task


@contextmanager
def working(opening: "Opening" = "existing") -> Iterator[tuple["Workspace", "Task"]]:
    """For work that reads features or predictions, which must be this release's."""
    from fluxmark.services.upkeep import catch_up

    with opened(opening) as (workspace, task):
        catch_up(workspace, task)
        yield workspace, task


@contextmanager
def changing(domain: str, opening: "Opening" = "existing") -> Iterator[tuple["Workspace", "Task"]]:
    """For work that stores data or rewrites predictions, which takes turns with a server's jobs."""
    with working(opening) as (workspace, task), workspace.turn(task, domain):
        yield workspace, task
