"""Commands that look at one stored shot, and correct it."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fluxmark.cli.options import Base, Note
from fluxmark.cli.shots.review import ShotId
from fluxmark.cli.terminal import Format, group, say, show, show_records, working
from fluxmark.errors import BadInput

app = typer.Typer()
profiles = group("Machine profiles, which say which signal plays which role.")
app.add_typer(profiles, name="profiles")

Seconds = Annotated[float | None, typer.Option(help="Seconds.")]
Events = Annotated[list[str] | None, typer.Option(metavar="START,END,EVENT", help="Repeatable.")]
_EVENT = ["start", "end", "event"]


def _shown(shot_id: int) -> Any:
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.labelling.review_view import get_lane

    with working() as (workspace, _):
        return get_lane(workspace, owner(workspace), shot_id)


@app.command()
def events(shot_id: ShotId, format: Format = None) -> None:
    """List what the shot page shows: the reviewer's events, and the suggestions that stand."""
    from fluxmark.services.shots.labelling.shown_events import shown_events

    lane = _shown(shot_id)
    rows = [row | {"base": lane.base} for row in shown_events(asdict(lane))]
    show(rows, [*_EVENT, "suggested", "base"], format)


@app.command()
def coverage(shot_id: ShotId, format: Format = None) -> None:
    """List the time that a shot's review has searched for each event type."""
    from fluxmark.services.shots.labelling.shown_events import covered_spans

    show(covered_spans(asdict(_shown(shot_id))), _EVENT, format)


@app.command()
def edit(
    shot_id: ShotId,
    remove: Events = None,
    add: Events = None,
    base: Base = None,
    note: Note = "",
    format: Format = None,
) -> None:
    """Remove and add events, the reviewer's or suggested ones. It covers only their time."""
    from fluxmark.science.shots.judgement import Label
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.labelling import reviews

    def label(text: str) -> Label:
        try:
            start, end, event = text.split(",")
            return Label(float(start), float(end), event)
        except ValueError:
            raise BadInput(f"Give an event as START,END,EVENT, and not as “{text}”.") from None

    removed, added = ([label(text) for text in given or ()] for given in (remove, add))
    with working() as (workspace, _):
        change = reviews.Change(base, note=note)
        decision = reviews.edit(workspace, owner(workspace), shot_id, removed, added, change)
    show_records([decision], "id action", format)


@app.command()
def traces(
    shot_id: ShotId,
    start: Seconds = None,
    end: Seconds = None,
    width: Annotated[int, typer.Option(min=2, max=10_000, help="Steps.")] = 1200,
    format: Format = None,
) -> None:
    """Print each signal's least and greatest sample in each step, or all if they are few."""
    from fluxmark.services.shots import details

    with working() as (workspace, _):
        signals = details.traces(workspace, shot_id, start, end, width).signals
    rows = [
        {"name": each.name, "role": each.role, "time": time, "low": low, "high": high}
        for each in signals
        for time, low, high in zip(each.times, each.low, each.high, strict=True)
    ]
    show(rows, ["name", "role", "time", "low", "high"], format)


@app.command()
def correct_mode(
    shot_id: ShotId,
    number: Annotated[int, typer.Argument(help="Its place among the shot's modes, from 0.")],
    numbers: Annotated[str, typer.Argument(metavar="M/N", help="Such as 2/1, or ?/1.")],
    base: Base = None,
    note: Note = "",
    format: Format = None,
) -> None:
    """Give one of a stored shot's modes other numbers."""
    from fluxmark.science.shots.arrays.modes import parse_numbers
    from fluxmark.services.group.reviewers import owner
    from fluxmark.services.shots.modes import reviews

    correction = reviews.Correction(*parse_numbers(numbers), base, note)
    with working() as (workspace, _):
        decision = reviews.correct_mode(workspace, owner(workspace), shot_id, number, correction)
    show_records([decision], "id action", format)


@app.command()
def fits(format: Format = None) -> None:
    """List every fit of k-means, oldest first."""
    from fluxmark.services.paging import EVERYTHING
    from fluxmark.services.shots.clusters.fits import list_fits

    with working() as (workspace, _):
        found = list_fits(workspace, EVERYTHING).items
    show_records(found, "name active author created", format)


@profiles.command("list")
def list_profiles(format: Format = None) -> None:
    """The built-in ones, then the workspace's own."""
    from fluxmark.services.shots.files import profiles as service

    with working() as (workspace, _):
        show_records(service.list_profiles(workspace), "name", format)


@profiles.command()
def save(path: Annotated[Path, typer.Argument(exists=True, dir_okay=False)]) -> None:
    """Store a profile's JSON file, in place of one with the same name."""
    from fluxmark.services.shots.files import profiles as service
    from fluxmark.services.shots.files.previews import named_profile

    with working("create") as (workspace, _):
        saved = service.save_profile(workspace, named_profile(str(path.absolute())))
    say(f"Saved the profile “{saved.name}”.")
