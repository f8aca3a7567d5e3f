"""Island chains, and anchors for ι."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

import fluxmark
from benchmarks.speed import workspaces
from benchmarks.speed.features.interfaces import HEADING, post_file
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.pages import first_opening, serving, until_changed
from benchmarks.speed.tables import Row
from benchmarks.speed.timing import duration, once, run_command
from tests.support.data import NCSX_SMALL, answer, items
from tests.support.pendulum import Pendulum
from tests.support.server import Server

LINES, POINTS = 48, 1000
AXIS_IOTA = 1.26
CHAINS_LISTED = "document.getElementById('shares')?.textContent.includes('islands')"
FIRST_ORBIT = "document.querySelector('#orbits tbody tr').textContent"


def chains_and_anchors(inputs: Inputs) -> Iterator[Row]:
    yield HEADING
    for scale in inputs.sizes.scales:
        workspace, size = workspaces.empty(inputs), f"{LINES} lines of {scale * POINTS:,} points"
        radii, file = (np.arange(LINES) + 0.75) / LINES, workspace.with_name("plot.npy")
        np.save(file, Pendulum().trace(np.pi / 3, radii**2 / 2, scale * POINTS))
        run_command(workspace, "orbits", "import", file, "--field-periods", 1)
        with serving(workspace) as (server, page):
            post_file(server, "/orbits/chains", NCSX_SMALL)  # loads the kernels
            yield (
                "Find the island chains",
                size,
                first_opening(page, "/orbits/plots/1", CHAINS_LISTED),
                once(partial(post_file, server, "/orbits/chains", file)),
                str(run_command(workspace, "orbits", "chains", file)),
                once(partial(fluxmark.find_chains, file)),
            )
            yield "Give a rough ι, and get ι", size, *_anchoring(server, page, workspace, file)


def _anchoring(server: Server, page: Page, workspace: Path, file: Path) -> Row:
    """The page and REST change a stored plot. The command and Python classify the file."""

    def over_rest() -> None:
        answer(server.api.patch("/plots/1", json={"axis_iota": AXIS_IOTA + 1}))
        items(server.api, "/plots/1/orbits")

    page.get_by_label("Rough value", exact=True).fill(str(AXIS_IOTA))
    options = "--field-periods", 1, "--axis-iota", AXIS_IOTA
    return (
        duration(until_changed(page, partial(page.keyboard.press, "Enter"), FIRST_ORBIT)[1]),
        once(over_rest),
        str(run_command(workspace, "orbits", "classify", file, *options)),
        once(partial(fluxmark.classify_orbits, file, field_periods=1, axis_iota=AXIS_IOTA)),
    )
