"""Shots from files or from a server, into the workspace."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from fluxmark.errors import BadInput, NotFound, TooLarge
from fluxmark.formats import catalogue
from fluxmark.formats.shots import ShotOptions, ShotReading, ShotServer
from fluxmark.jobs.task import Task
from fluxmark.science.shots.shot import Shot
from fluxmark.services.imports.sources import ImportReport, Outcome
from fluxmark.services.shots.files.previews import campaign_name, opened_shots
from fluxmark.services.shots.files.stored_shots import store_shots
from fluxmark.services.workspace import Workspace

MOST_FETCHED = 10_000


class _Remarks:
    """What a shot was stored without, which the report must say although nothing failed."""

    def __init__(self) -> None:
        self._by_file: dict[str, list[str]] = {}

    def taken(self, file: str, reading: ShotReading) -> tuple[str, Shot]:
        self._by_file.setdefault(file, []).extend(reading.faults)
        return file, reading.shot

    def added_to(self, outcomes: list[Outcome]) -> list[Outcome]:
        return [
            replace(each, message=" ".join([each.message, *self._by_file[each.file]]).strip())
            for each in outcomes
        ]


def import_shots(
    workspace: Workspace,
    task: Task,
    paths: Sequence[Path],
    options: ShotOptions,
    dataset: str | None = None,
    previewed: bool = False,
) -> ImportReport:
    """A bad file is reported, and the rest go in."""
    remarks = _Remarks()
    with opened_shots(paths, options) as found:
        arriving = (remarks.taken(file, reading) for file, reading in found)
        dataset = dataset or campaign_name(paths)
        outcomes = store_shots(
            workspace, task, arriving, dataset, options, len(found.paths), previewed
        )
    return ImportReport(remarks.added_to(outcomes) + found.failures, found.passed_over)


def servers(workspace: Workspace) -> list[ShotServer]:
    """Those whose address the owner has set."""
    return [each for each in catalogue.declared(ShotServer) if each.address(workspace.settings)]


def _server(workspace: Workspace, name: str | None) -> tuple[ShotServer, str]:
    known = catalogue.declared(ShotServer)
    named = [each for each in known if name is None or each.name == name.lower()]
    if not named:
        raise BadInput(f"The sources are {', '.join(each.name for each in known)}.")
    ready = [(each, at) for each in named if (at := each.address(workspace.settings))]
    if not ready:
        raise BadInput(" ".join(each.how_to_set_up for each in named))
    if len(ready) > 1:
        raise BadInput(f"Choose a source: {' or '.join(each.name for each, _ in ready)}.")
    return ready[0]


def fetch_shots(
    workspace: Workspace,
    task: Task,
    first: int,
    last: int,
    options: ShotOptions,
    dataset: str | None = None,
    source: str | None = None,
) -> ImportReport:
    """From a server in the owner's settings. `source` may be left out if there is only one."""
    (server, address), numbers = _server(workspace, source), range(first, last + 1)
    if not numbers:
        raise BadInput("The last shot number lies before the first.")
    if len(numbers) > MOST_FETCHED:
        raise TooLarge(f"Fetch at most {MOST_FETCHED:,} shots at a time.")
    failures: list[Outcome] = []
    remarks = _Remarks()

    def arriving() -> Iterator[tuple[str, Shot]]:
        for number in numbers:
            task.check()
            try:
                yield remarks.taken(str(number), server.fetch(address, number, options))
            except (BadInput, NotFound) as error:
                failures.append(Outcome(str(number), "failed", str(error)))

    dataset = dataset or "Shots"
    outcomes = store_shots(workspace, task, arriving(), dataset, options, len(numbers))
    return ImportReport(remarks.added_to(outcomes) + failures)
