"""Shots from files or from MDSplus, into the workspace."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from fluxmark.errors import BadInput, NotFound, TooLarge
from fluxmark.formats.shots import ShotOptions
from fluxmark.formats.shots.mdsplus import fetch_shot
from fluxmark.jobs.task import Task
from fluxmark.science.shots.shot import Shot
from fluxmark.services.imports.sources import ImportReport, Outcome
from fluxmark.services.shots.previews import campaign_name, opened_shots
from fluxmark.services.shots.stored_shots import store_shots
from fluxmark.services.workspace import Workspace

MOST_FETCHED = 10_000


def import_shots(
    workspace: Workspace,
    task: Task,
    paths: Sequence[Path],
    options: ShotOptions,
    dataset: str | None = None,
) -> ImportReport:
    """A bad file is reported, and the rest go in."""
    with opened_shots(paths, options) as found:
        arriving = ((file, reading.shot) for file, reading in found)
        dataset = dataset or campaign_name(paths)
        outcomes = store_shots(workspace, task, arriving, dataset, options, len(found.paths))
    return ImportReport(outcomes + found.failures)


def fetch_shots(
    workspace: Workspace,
    task: Task,
    first: int,
    last: int,
    options: ShotOptions,
    dataset: str | None = None,
) -> ImportReport:
    """From the server in the owner's settings; no client can name another."""
    address, numbers = workspace.settings.mdsplus_server, range(first, last + 1)
    if address is None:
        raise BadInput("Set FLUXMARK_MDSPLUS_SERVER to your MDSplus server's HOST or HOST:PORT.")
    if not numbers:
        raise BadInput("The last shot number lies before the first.")
    if len(numbers) > MOST_FETCHED:
        raise TooLarge(f"Fetch at most {MOST_FETCHED:,} shots at a time.")
    failures: list[Outcome] = []

    def arriving() -> Iterator[tuple[str, Shot]]:
        for number in numbers:
            task.check()
            try:
                yield str(number), fetch_shot(address, number, options).shot
            except (BadInput, NotFound) as error:
                failures.append(Outcome(str(number), "failed", str(error)))

    dataset = dataset or "Shots"
    outcomes = store_shots(workspace, task, arriving(), dataset, options, len(numbers))
    return ImportReport(outcomes + failures)
