"""Commands for the labels of orbits."""

from pathlib import Path
from typing import Annotated, Any

import typer

from fluxmark.cli.domains import report_labels, report_training
from fluxmark.cli.options import Base, Limit, Note, OptionSet, Overwrite, taking
from fluxmark.cli.terminal import Format, changing, show_records, working
from fluxmark.services.models.options import OrbitTraining

app = typer.Typer()

OrbitId = Annotated[int, typer.Argument(help="As `queue` lists it.")]


@app.command()
def queue(
    name: Annotated[str, typer.Argument(help="Such as misclassified or unlabelled.")] = "default",
    limit: Limit = 20,
    format: Format = None,
) -> None:
    """List the derived orbits that most need a look."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.orbits.labelling import queues
    from fluxmark.services.paging import Window

    with working() as (workspace, _):
        choice: Any = name
        page = queues.queue(
            workspace, owner(workspace), choice, queues.QueueFilter(), Window(limit)
        )
    show_records(page.items, "orbit_id plot orbit points label predicted confidence base", format)


@app.command()
def label(
    orbit_id: OrbitId,
    points: int,
    value: Annotated[str, typer.Argument(metavar="CLASS")],
    base: Base = None,
    note: Note = "",
    format: Format = None,
) -> None:
    """Label one derived orbit."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.orbits.labelling.reviews import OrbitLabel, label_orbits

    with working() as (workspace, _):
        wanted = OrbitLabel(orbit_id, points, value.lower(), base, note=note)
        decision = label_orbits(workspace, owner(workspace), [wanted])
    show_records([decision], "id action", format)


@app.command()
def import_labels(
    path: Path,
    plot: Annotated[str | None, typer.Option(help="For a table that names no plot.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Store existing labels from a CSV or Parquet table."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.orbits.labelling import label_import

    with working() as (workspace, _):
        plot_id = None if plot is None else label_import.plot_id_of(workspace, plot)
        report = label_import.import_label_file(
            workspace, owner(workspace), path, plot_id, overwrite
        )
    report_labels(report)


@app.command()
@taking(lambda: OptionSet(OrbitTraining))
def retrain(
    options: OrbitTraining,
    labels_only: Annotated[
        bool, typer.Option("--labels-only", help="Leave out the shipped training set.")
    ] = False,
    format: Format = None,
) -> None:
    """Train on the labels. The run becomes active unless it is worse on held-out labels."""
    from fluxmark.services.orbits import runs

    options = options.model_copy(update={"with_shipped": options.with_shipped and not labels_only})
    with changing("orbits") as (workspace, task):
        run = runs.retrain(workspace, task, workspace.settings.author, options)
    report_training(run, format)
