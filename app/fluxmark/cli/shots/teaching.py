"""Commands for finding similar events, and for a workspace's event types."""

from typing import Annotated

import typer

from fluxmark.cli.options import Limit
from fluxmark.cli.shots.review import ShotId
from fluxmark.cli.terminal import Format, changing, group, say, show, show_records, working

app = typer.Typer()
types = group("The event types: how well each is learned; add, rename, merge and retire.")
app.add_typer(types, name="types")


@app.command(context_settings={"ignore_unknown_options": True})  # for negative times
def similar(
    shot_id: ShotId,
    start: float,
    end: Annotated[float | None, typer.Argument(help="Left out for an instant.")] = None,
    signal: Annotated[str | None, typer.Option(help="By default, where it stands out.")] = None,
    event: Annotated[
        str | None, typer.Option(help="Leave out the time that reviews cover for this type.")
    ] = None,
    limit: Limit = 20,
    format: Format = None,
) -> None:
    """List the stretches or instants in all shots that are most like this one, in seconds."""
    from fluxmark.services.shots.teaching.answers import Spot
    from fluxmark.services.shots.teaching.similar import find_similar

    example = Spot(shot_id, start, start if end is None else end)
    with working() as (workspace, task):
        found = find_similar(workspace, task, [example], (), event, signal, limit)
    say(f"Searched {found.signal} in {found.searched:,} shots; {found.lacking:,} lack that signal.")
    show_records(found.items, "shot_id shot start end likeness simulated", format)


@types.command()
def scores(format: Format = None) -> None:
    """Print each type's held-out precision and recall, run by run."""
    from fluxmark.services.shots.teaching.progress import progress

    with working() as (workspace, _):
        rows = [vars(each) | vars(its) for each in progress(workspace) for its in each.rounds]
    show(rows, ["event", "run", "shots", "events", "precision", "recall", "outcome"], format)


@types.command("next")
def next_shots(event: str, limit: Limit = 10, format: Format = None) -> None:
    """List the shots whose review would teach most about this type."""
    from fluxmark.services.shots.teaching import progress

    with working() as (workspace, _):
        found = progress.next_shots(workspace, event, limit)
    show_records(found, "shot_id shot reason", format)


@types.command("list")
def list_types(format: Format = None) -> None:
    """List the types in use, then the retired ones."""
    from fluxmark.services.shots.event_types import list_event_types
    from fluxmark.services.shots.teaching.type_changes import own_types

    with working() as (workspace, _):
        rows = [vars(kind) | {"retired": False} for kind in list_event_types(workspace)]
        rows += [vars(kind) | {"built_in": False} for kind in own_types(workspace) if kind.retired]
    show(rows, ["name", "instant", "built_in", "retired"], format)


@types.command()
def add(
    name: str,
    instant: Annotated[bool, typer.Option("--instant", help="It is a point event.")] = False,
) -> None:
    """Add an event type of your own."""
    from fluxmark.services.shots.event_types import add_event_type

    with working("create") as (workspace, _):
        add_event_type(workspace, name, instant)


@types.command()
def rename(event: str, name: str) -> None:
    """Rename a type. Its labels and models follow, and imports still know the former name."""
    from fluxmark.services.shots.teaching import type_changes

    with changing("shots") as (workspace, task):
        type_changes.rename(workspace, task, event, name)


@types.command()
def merge(event: str, into: str) -> None:
    """Make a type's labels and coverage those of another type. This cannot be undone."""
    from fluxmark.services.shots.teaching import type_changes

    with changing("shots") as (workspace, task):
        type_changes.merge(workspace, task, event, into)


@types.command()
def retire(
    event: str,
    restore: Annotated[bool, typer.Option("--restore", help="Bring it back.")] = False,
) -> None:
    """Stop offering, learning and predicting a type. Its labels stay."""
    from fluxmark.services.shots.teaching import type_changes

    with changing("shots") as (workspace, task):
        type_changes.set_retired(workspace, task, event, not restore)
