"""Commands for the stored shots and their labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fluxmark.cli.domains import report_labels, report_training
from fluxmark.cli.options import Base, Limit, Note, OfDataset, OptionSet, taking
from fluxmark.cli.terminal import Format, changing, show, show_records, working
from fluxmark.services.models.options import RetrainOptions
from fluxmark.services.shots.options import ClusterSettings, LabelOptions, ShotFilter

app = typer.Typer()

ShotId = Annotated[int, typer.Argument(help="The id, as `search` lists it.")]


@app.command()
@taking(lambda: OptionSet(ShotFilter))
def search(
    options: ShotFilter, dataset: OfDataset = None, limit: Limit = 5000, format: Format = None
) -> None:
    """List the shots that match, each with its summary."""
    from fluxmark.services.datasets import dataset_id_of
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.paging import Window
    from fluxmark.services.shots import search as searching
    from fluxmark.services.shots.event_types import list_event_types

    with working() as (workspace, _):
        dataset_id = dataset_id_of(workspace, "shots", dataset) or options.dataset_id
        wanted = options.model_copy(update={"dataset_id": dataset_id})
        found = searching.search(workspace, owner(workspace), wanted, Window(limit)).items
        measures = [each.name for kind in list_event_types(workspace) for each in kind.summaries]
    columns = ["id", "name", "state", "base", "doubt", *measures, "simulated"]
    show([vars(shot) | shot.summary for shot in found], columns, format)


@app.command(context_settings={"ignore_unknown_options": True})  # for negative times
def label(
    shot_id: ShotId,
    start: float,
    end: float,
    event: str,
    base: Base = None,
    note: Note = "",
    format: Format = None,
) -> None:
    """Add one event to the reviewer's lane, in seconds. A point event ends as it starts."""
    from fluxmark.science.shots.judgement import Label
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.labelling.reviews import Change, add_interval

    with working() as (workspace, _):
        added, change = Label(start, end, event), Change(base, note=note)
        decision = add_interval(workspace, owner(workspace), shot_id, added, change)
    show_records([decision], "id action", format)


@app.command()
def accept(
    shot_id: ShotId,
    covers: Annotated[
        str | None, typer.Option(metavar="NAME,NAME", help="The types judged; by default all.")
    ] = None,
    base: Base = None,
    note: Note = "",
    format: Format = None,
) -> None:
    """Mark a shot reviewed. The model's suggestions become labels where the review says nothing."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.labelling import reviews

    with working() as (workspace, _):
        change = reviews.Change(base, note=note, covers=covers.split(",") if covers else None)
        decision = reviews.accept(workspace, owner(workspace), shot_id, change)
    show_records([decision], "id action", format)


@app.command()
@taking(lambda: OptionSet(LabelOptions))
def import_labels(path: Path, options: LabelOptions) -> None:
    """Store existing intervals from a table, TokTagger or Label Studio."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.labelling.label_import import import_label_file

    with working() as (workspace, _):
        report = import_label_file(workspace, owner(workspace), path, options)
    report_labels(report)


@app.command()
@taking(lambda: OptionSet(ClusterSettings))
def cluster(
    options: ClusterSettings,
    dataset: OfDataset = None,
    use: Annotated[
        str | None, typer.Option(metavar="FIT", help="Return to this fit, and fit nothing.")
    ] = None,
    rename: Annotated[
        str | None, typer.Option(metavar="NAME,NAME", help="Name the clusters, and fit nothing.")
    ] = None,
) -> None:
    """Fit k-means, and print its centres, elbow, analytic model and accuracy as JSON."""
    from fluxmark.services.datasets import dataset_id_of
    from fluxmark.services.shots.clusters import fits, reports

    with changing("shots") as (workspace, task):
        author = workspace.settings.author
        if use:
            fits.activate(workspace, task, use)
        if rename is not None:
            fits.rename(workspace, task, author, rename.split(","))
        elif not use:
            dataset_id = dataset_id_of(workspace, "shots", dataset) or options.dataset_id
            fits.fit(workspace, task, author, options.model_copy(update={"dataset_id": dataset_id}))
        report = reports.report(workspace)
    print(json.dumps(asdict(report)))


@app.command()
@taking(lambda: OptionSet(RetrainOptions))
def retrain(options: RetrainOptions, format: Format = None) -> None:
    """Learn every event type from the reviews. The run becomes active unless it is worse."""
    from fluxmark.services.shots import runs

    with changing("shots") as (workspace, task):
        run = runs.retrain(workspace, task, workspace.settings.author, options)
    report_training(run, format)
