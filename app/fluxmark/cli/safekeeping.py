"""Commands that guard against damage and mend mistakes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fluxmark.cli.terminal import Format, group, opened, say, show_records

app = typer.Typer()
bin_commands = group("List, restore and delete what was removed.")
app.add_typer(bin_commands, name="bin")

ItemId = Annotated[int, typer.Argument(help="The id, as the lists show it.")]


def _end_with(damage: Sequence[Any]) -> None:
    for each in damage:
        say(str(each))
    if left := sum(not each.mended for each in damage):
        say(f"Error: {left:,} of the workspace's parts {'is' if left == 1 else 'are'} damaged.")
        raise typer.Exit(1)


@app.command()
def backup(target: Annotated[Path, typer.Argument(help="A new zip file.")]) -> None:
    """Save the whole workspace, also while it is being served."""
    from fluxmark.services.safekeeping import backups

    with opened("repair") as (workspace, task):
        damage = backups.back_up(workspace, task, target)
    say(f"Saved {'all that is sound of ' if damage else ''}{workspace.folder} to {target}")
    _end_with(damage)


@app.command()
def restore(
    source: Annotated[Path, typer.Argument(help="A file from `backup`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Also over existing data.")] = False,
    salvage: Annotated[
        bool, typer.Option("--salvage", help="Take what is sound of a damaged backup.")
    ] = False,
) -> None:
    """Bring a backup into the workspace, also while it is being served."""
    from fluxmark.services.safekeeping import backups
    from fluxmark.services.upkeep import catch_up

    with opened("replace") as (workspace, task):
        restored = backups.restore(workspace, task, source, replace, salvage)
        catch_up(workspace, task)
    kept = f"; what it held is in {restored.kept}" if restored.kept else ""
    say(f"Restored {workspace.folder}{kept}")
    _end_with(restored.damage)


@app.command()
def check(
    backups: Annotated[
        list[Path] | None,
        typer.Option("--from", metavar="BACKUP", help="Take damaged files from this backup."),
    ] = None,
) -> None:
    """Verify the files and the database, mend what can be mended, and rebuild what is derived."""
    from fluxmark.services.safekeeping import checks

    with opened("repair") as (workspace, task):
        report = checks.check(workspace, task, backups or ())
    say(f"Checked the database and {report.files:,} files, and rebuilt all that is derived.")
    _end_with(report.damage)
    say("The workspace is sound.")


def placing_commands(kind: Literal["plots", "shots"]) -> typer.Typer:
    commands = typer.Typer()

    def change(item_id: int, name: str | None, dataset: str | None) -> None:
        from fluxmark.services import members

        with opened() as (workspace, _):
            moved = members.move(workspace, kind, item_id, name, dataset)
        show_records([moved], "id name dataset", None)

    @commands.command(help=f"Give a {kind[:-1]} a new name.")
    def rename(item_id: ItemId, name: str) -> None:
        change(item_id, name, None)

    @commands.command(help=f"Move a {kind[:-1]} to a dataset, which is made if need be.")
    def move(item_id: ItemId, dataset: str) -> None:
        change(item_id, None, dataset)

    add_remove(commands, kind)
    return commands


def add_remove(commands: typer.Typer, kind: Literal["plots", "shots", "datasets"]) -> None:
    @commands.command(help=f"Move a {kind[:-1]} to the bin, with its labels.")
    def remove(item_id: ItemId) -> None:
        from fluxmark.services.group.reviewers import owner
        from fluxmark.services.safekeeping import bin

        with opened() as (workspace, _):
            item = bin.remove(workspace, owner(workspace), kind, item_id)
        say(
            f"“{item.name}” is in the bin, with {item.labels:,} labels. "
            f"`fluxmark bin restore {item.id}` brings it back."
        )


@bin_commands.command("list")
def list_bin(format: Format = None) -> None:
    """Newest first."""
    from fluxmark.services.paging import EVERYTHING
    from fluxmark.services.safekeeping import bin

    with opened() as (workspace, _):
        found = bin.list_bin(workspace, EVERYTHING).items
    show_records(found, "id kind name dataset size labels author created", format)


@bin_commands.command("restore")
def put_back(bin_id: ItemId) -> None:
    """Put one back where it was, with its labels."""
    from fluxmark.services.safekeeping import bin

    with opened() as (workspace, _):
        item = bin.put_back(workspace, bin_id)
    say(f"“{item.name}” is back, with {item.labels:,} labels.")


@bin_commands.command()
def empty(
    item: Annotated[int | None, typer.Option(help="Only the one with this id.")] = None,
) -> None:
    """Delete what is in the bin for good, and free its disk space."""
    from fluxmark.services.safekeeping import bin

    with opened() as (workspace, task):
        emptied = bin.empty(workspace, task, item)
    say(f"Deleted {emptied.items:,} from the bin, and freed {emptied.freed_bytes / 1e6:,.1f} MB.")
