"""Commands for the workspace as a whole."""

from typing import Annotated, Literal

import typer

from fluxmark.cli.domains import Domain
from fluxmark.cli.options import Output
from fluxmark.cli.safekeeping import add_remove
from fluxmark.cli.terminal import Format, deliver, group, opened, say, show_records, working

app = typer.Typer()
datasets = group("List, rename, archive, restore and remove datasets.")
reviewers = group("Give and revoke reviewers' tokens.")
snapshots = group("Freeze the labels under a name, and export them.")
for name, commands in {
    "datasets": datasets,
    "reviewers": reviewers,
    "snapshots": snapshots,
}.items():
    app.add_typer(commands, name=name)

add_remove(datasets, "datasets")

DatasetId = Annotated[int, typer.Argument(help="The id, as `list` shows it.")]
_DATASET = "id domain name size simulated archived"
_SNAPSHOT = "id name label_position author created"


@app.command()
def undo(
    action: Annotated[str, typer.Argument(help="As `label` or the history shows it.")],
) -> None:
    """Take back one decision."""
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.labels import undo as undoing

    with working() as (workspace, _):
        decision = undoing.undo(workspace, owner(workspace), action)
    say(f"Undone by the action {decision.action}")


@datasets.command("list")
def list_datasets(
    domain: Annotated[Domain | None, typer.Option(help="Only these.")] = None, format: Format = None
) -> None:
    """Archived ones too."""
    from fluxmark.services import datasets as service
    from fluxmark.services.paging import EVERYTHING

    with opened() as (workspace, _):
        found = service.list_datasets(workspace, EVERYTHING, domain).items
    show_records(found, _DATASET, format)


def _change(dataset_id: int, name: str | None = None, archived: bool | None = None) -> None:
    from fluxmark.services.datasets import change_dataset

    with opened() as (workspace, _):
        changed = change_dataset(workspace, dataset_id, name, archived)
    show_records([changed], _DATASET, None)


@datasets.command()
def rename(dataset_id: DatasetId, name: str) -> None:
    """Give a dataset a new name."""
    _change(dataset_id, name=name)


@datasets.command()
def archive(dataset_id: DatasetId) -> None:
    """Keep it and its labels, but out of lists, queues, training and exports."""
    _change(dataset_id, archived=True)


@datasets.command("restore")
def restore_dataset(dataset_id: DatasetId) -> None:
    """Bring an archived dataset back."""
    _change(dataset_id, archived=False)


@reviewers.command("add")
def add_reviewer(
    name: str,
    role: Annotated[
        Literal["owner", "reviewer", "read-only"], typer.Option(help="What they may do.")
    ] = "reviewer",
) -> None:
    """Print a new reviewer's token. Only its hash is stored."""
    from fluxmark.services.group.reviewers import invite

    with opened("create") as (workspace, _):
        invitation = invite(workspace, name, role)
    print(invitation.token)


@reviewers.command("list")
def list_reviewers(format: Format = None) -> None:
    """Everyone but the first owner."""
    from fluxmark.services.group import reviewers as service
    from fluxmark.services.paging import EVERYTHING

    with opened() as (workspace, _):
        found = service.list_reviewers(workspace, EVERYTHING).items
    show_records(found, "name role revoked created", format)


@reviewers.command()
def revoke(name: str) -> None:
    """Their token stops working at once; their labels stay."""
    from fluxmark.services.group import reviewers as service

    with opened() as (workspace, _):
        service.revoke(workspace, name)


@snapshots.command()
def freeze(name: str, format: Format = None) -> None:
    """Freeze the labels as they are now."""
    from fluxmark.services.exports import downloads
    from fluxmark.services.group.reviewers import owner

    with opened() as (workspace, _):
        snapshot = downloads.freeze(workspace, owner(workspace), name)
    show_records([snapshot], _SNAPSHOT, format)


@snapshots.command("list")
def list_snapshots(format: Format = None) -> None:
    """Oldest first."""
    from fluxmark.services.exports import downloads
    from fluxmark.services.paging import EVERYTHING

    with opened() as (workspace, _):
        found = downloads.list_snapshots(workspace, EVERYTHING).items
    show_records(found, _SNAPSHOT, format)


@snapshots.command("export")
def export_snapshot(
    snapshot_id: Annotated[int, typer.Argument(help="The id, as `list` shows it.")],
    file: Annotated[str, typer.Argument(help="Such as orbit-labels.csv or shot-labels.parquet.")],
    output: Output = None,
) -> None:
    """Write one of a snapshot's files."""
    from fluxmark.services.exports import downloads

    with opened() as (workspace, _):
        frozen = downloads.snapshot_file(workspace, snapshot_id, file)
    deliver(frozen.parts, output)
