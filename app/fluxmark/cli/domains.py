"""Commands that are the same for orbits and for shots."""

from collections.abc import Sequence
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from fluxmark.cli.options import NewFile, OfDataset, Output
from fluxmark.cli.terminal import (
    Format,
    changing,
    deliver,
    group,
    running,
    say,
    show,
    show_records,
    working,
)

if TYPE_CHECKING:
    from fluxmark.services.domains import DomainServices

Domain = Literal["orbits", "shots"]

_FORMAT_BY_SUFFIX = {".parquet": "parquet", ".json": "toktagger", ".zip": "jddb"}


def _services(domain: Domain) -> "DomainServices":
    from fluxmark.services.domains import domain_named

    return domain_named(domain)


def report_labels(report: Any) -> None:
    say(f"Added {report.added:,} labels; {report.unchanged:,} were there already.")
    for note in report.notes:
        say(note)


def report_run(runs: Sequence[Any], format: str | None) -> None:
    show_records(
        runs, "name active labels_seen labels_changed error baseline_error created", format
    )


def report_training(run: Any, format: str | None) -> None:
    report_run([run], format)
    if run.note:
        say(run.note)


def domain_commands(domain: Domain, tables: str, training: str) -> typer.Typer:
    """`tables` lists its exports, and `training` is the module that makes its shipped model."""
    app = typer.Typer()
    app.add_typer(_model_commands(domain), name="models")

    def export(
        table: str = typer.Argument("labels", help=f"One of {tables}."),
        output: Output = None,
        format: Annotated[
            Literal["csv", "parquet", "toktagger", "jddb"] | None,
            typer.Option(help="By default as the output's name says, or else csv."),
        ] = None,
        dataset: OfDataset = None,
    ) -> None:
        """Write labels, predictions or another table."""
        from fluxmark.services.datasets import dataset_id_of
        from fluxmark.services.exports import downloads
        from fluxmark.services.exports.tables import Selection

        chosen = format or _FORMAT_BY_SUFFIX.get(output.suffix.lower() if output else "", "csv")
        with working() as (workspace, _):
            selection = Selection(workspace, dataset_id_of(workspace, domain, dataset))
            deliver(downloads.export(selection, domain, table, chosen).parts, output)

    def agreement(format: Format = None) -> None:
        """Print Cohen's κ between the labels and blind second opinions."""
        from fluxmark.services.labels.agreement import reviewer_agreement

        with working() as (workspace, _):
            report = reviewer_agreement(workspace, _services(domain).opinions)
        rows = [
            {"reviewers": name, "items": each.items, "kappa": each.kappa} | each.kappa_by_class
            for name, each in [
                ("everyone", report.overall),
                *((" and ".join(pair.reviewers), pair) for pair in report.pairs),
            ]
        ]
        show(rows, rows[0], format)

    def history(
        subject_id: Annotated[int, typer.Argument(metavar="ID", help=f"Of one of the {domain}.")],
        format: Format = None,
    ) -> None:
        """List every row of the label log for one orbit or shot, newest first."""
        from fluxmark.services.labels import decisions
        from fluxmark.services.paging import EVERYTHING

        with working() as (workspace, _):
            rows = decisions.history(workspace, domain, subject_id, EVERYTHING).items
        show_records(rows, "id action points start end value author source time note", format)

    def train_default(folder: Annotated[Path, typer.Option("--output", help="A folder.")]) -> None:
        """Simulate, and train the default model again, as it ships."""
        with running() as task:
            import_module(training).train_default(folder, map=task.mapper("Training"))
        say(f"Wrote the model to {folder}")

    for command in (export, agreement, history, train_default):
        app.command()(command)
    return app


def _model_commands(domain: Domain) -> typer.Typer:
    app = group("The training runs: list, compare, choose, export and import.")

    @app.command("list")
    def list_runs(format: Format = None) -> None:
        """The built-in models, then every run."""
        from fluxmark.services.models import model_history
        from fluxmark.services.paging import EVERYTHING

        with working() as (workspace, _):
            runs = model_history.list_runs(workspace, domain, EVERYTHING).items
        report_run(runs, format)

    @app.command()
    def use(name: str) -> None:
        """Make a model the active one, and predict everything again."""
        with changing(domain) as (workspace, task):
            _services(domain).activate(workspace, task, name)

    @app.command()
    def compare(before: str, after: str, format: Format = None) -> None:
        """List the predictions that differ between two models."""
        with working() as (workspace, _):
            changed = _services(domain).compare(workspace, before, after).changed
        columns = " ".join(field.name for field in fields(_services(domain).changed_item))
        show_records(changed, columns, format)

    @app.command()
    def export(name: str, output: NewFile) -> None:
        """Write a model as a file that `classify --model` takes."""
        from fluxmark.services.models.model_files import named_model

        deliver([named_model(domain, name).to_bytes()], output)

    @app.command()
    def labels(name: str, output: Output = None) -> None:
        """Write the labels that a run learned from, as CSV."""
        from fluxmark.services.exports.downloads import labels_seen_by

        with working() as (workspace, _):
            deliver(labels_seen_by(workspace, domain, name).parts, output)

    @app.command("import")
    def import_model(path: Path, format: Format = None) -> None:
        """Store a model file under its name."""
        from fluxmark.services.models import model_history

        with working("create") as (workspace, _):
            run = model_history.import_model(workspace, workspace.settings.author, domain, path)
        report_run([run], format)

    return app
