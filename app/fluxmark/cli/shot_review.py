"""Commands for the stored shots and their labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import typer

from fluxmark.cli.domains import report_labels, report_run
from fluxmark.cli.options import Base, Limit, Note, OfDataset, Overwrite, Seed
from fluxmark.cli.terminal import Format, show, show_records, working

app = typer.Typer()

ShotId = Annotated[int, typer.Argument(help="The id, as `search` lists it.")]


@app.command()
def search(
    event: Annotated[str | None, typer.Option(help="Has an interval of this event.")] = None,
    min_duration: Annotated[float | None, typer.Option(help="Of over this many seconds.")] = None,
    sequence: Annotated[str | None, typer.Option(help="Such as RTM,LM.")] = None,
    state: Annotated[
        Literal["unreviewed", "partial", "edited", "reviewed", "open"] | None,
        typer.Option(help="Of its review."),
    ] = None,
    dataset: OfDataset = None,
    limit: Limit = 5000,
    format: Format = None,
) -> None:
    """List the shots that match, each with its summary."""
    from fluxmark.services.datasets import dataset_id_of
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.paging import Window
    from fluxmark.services.shots import search as searching

    with working() as (workspace, _):
        wanted = searching.ShotFilter(
            dataset_id=dataset_id_of(workspace, "shots", dataset),
            event=event,
            min_duration=min_duration,
            sequence=sequence,
            state=state,
        )
        found = searching.search(workspace, owner(workspace), wanted, Window(limit)).items
    summary = "mode_onset locking_time unlocking_time sawtooth_period mode_frequency"
    columns = f"id name state base doubt {summary} simulated".split()
    show([vars(shot) | vars(shot.summary) for shot in found], columns, format)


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
    """Add one interval, in seconds, to the reviewer's lane."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.reviews import Change, Span, add_interval

    with working() as (workspace, _):
        span, change = Span(start, end, event), Change(base, note=note)
        decision = add_interval(workspace, owner(workspace), shot_id, span, change)
    show_records([decision], "id action", format)


@app.command()
def accept(shot_id: ShotId, base: Base = None, note: Note = "", format: Format = None) -> None:
    """Mark a shot reviewed. If it has no labels, the model's intervals become its labels."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots import reviews

    with working() as (workspace, _):
        change = reviews.Change(base, note=note)
        decision = reviews.accept(workspace, owner(workspace), shot_id, change)
    show_records([decision], "id action", format)


@app.command()
def import_labels(
    path: Path,
    overwrite: Overwrite = False,
    add_events: Annotated[
        bool, typer.Option("--add-events", help="Take unknown events as new types.")
    ] = False,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="The file holds every event of its shots.")
    ] = False,
) -> None:
    """Store existing intervals from a table, TokTagger or Label Studio."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.label_import import LabelOptions, import_label_file

    with working() as (workspace, _):
        options = LabelOptions(overwrite, add_events, reviewed)
        report = import_label_file(workspace, owner(workspace), path, options)
    report_labels(report)


@app.command()
def cluster(
    k: Annotated[int, typer.Option("-k", min=2, max=9, help="The number of clusters.")] = 3,
    variables: Annotated[str, typer.Option(help="Roles, such as density.")] = "sxr,rotation,mirnov",
    dataset: OfDataset = None,
    seed: Seed = 0,
) -> None:
    """Fit k-means, and print its centres, elbow, analytic model and accuracy as JSON."""
    from fluxmark.services.datasets import dataset_id_of
    from fluxmark.services.shots import cluster_fits

    with working() as (workspace, task):
        dataset_id = dataset_id_of(workspace, "shots", dataset)
        settings = cluster_fits.ClusterSettings(k, variables.split(","), seed, dataset_id)
        cluster_fits.fit(workspace, task, workspace.settings.author, settings)
        report = cluster_fits.report(workspace)
    print(json.dumps(asdict(report)))


@app.command()
def retrain(seed: Seed = 0, format: Format = None) -> None:
    """Refit the default method on the accepted shots, and print its held-out error."""
    from fluxmark.services.shots import runs

    with working() as (workspace, task):
        run = runs.retrain(workspace, task, workspace.settings.author, seed)
    report_run([run], format)
