"""Checks, backups and the `Workspace` object."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import fluxmark
from benchmarks.speed import workspaces
from benchmarks.speed.features.interfaces import HEADING
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.tables import Row
from benchmarks.speed.timing import duration, median_of, once, run_command
from tests.support.data import run_job
from tests.support.server import Server


def measure(inputs: Inputs) -> Iterator[Row]:
    yield HEADING
    # Copied rows share their files, which would flatter a check and a backup.
    few, many = inputs.sizes.few_shots, inputs.sizes.shots
    for shots in sorted({few, many}):
        workspace, size = workspaces.usual(inputs, shots), f"4 plots, {shots:,} shots"
        over_rest, in_python = _checks(workspace) if shots == few else ("", "")
        yield "`check`", size, "", over_rest, str(run_command(workspace, "check")), in_python
        backup = workspace.with_name("backup.zip")
        yield "`backup`", size, "", "", str(run_command(workspace, "backup", backup)), ""
        backup.unlink()
    for scale in inputs.sizes.scales:
        shots = scale * inputs.sizes.shots
        workspace = workspaces.enlarge(workspaces.usual(inputs), shots=shots)
        for name, figure in _object(workspace).items():
            yield f"`fluxmark.Workspace`: {name}", f"{shots:,} shots", "", "", "", figure


def _checks(workspace: Path) -> tuple[str, str]:
    with Server(workspace) as server:
        over_rest = once(partial(run_job, server.api, "/check"))
    with fluxmark.Workspace(workspace) as opened:
        return over_rest, once(opened.check)


def _object(workspace: Path) -> dict[str, str]:
    opening = median_of(lambda: fluxmark.Workspace(workspace).close(), 3)
    with fluxmark.Workspace(workspace) as opened:
        numbers = iter(range(1, 10))
        return {
            "open": duration(opening),
            "list all shots": duration(median_of(opened.shots.search, 3)),
            "accept a shot": duration(median_of(lambda: opened.shots.accept(next(numbers)))),
            "export the predictions": once(partial(opened.shots.export, "predictions")),
        }
