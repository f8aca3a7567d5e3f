"""Whole commands, start-up included."""

import os
from collections.abc import Iterator
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.speed import workspaces
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.tables import Row
from benchmarks.speed.timing import (
    Cost,
    duration,
    on_one_core,
    once,
    peak_memory,
    run_command,
    timed,
)
from fluxmark.settings import EXAMPLES
from tests.support.server import Server


def start_up(inputs: Inputs) -> Iterator[Row]:
    yield "Command", "Time and memory", "Goal"
    workspace = workspaces.empty(inputs)
    one_shot = min(inputs.campaign(inputs.sizes.few_shots)[0].iterdir())
    for name, arguments in {
        "`--help`": ["--help"],
        "Classify a small file of orbits": ["orbits", "classify", EXAMPLES / "ncsx_small.csv"],
        "Classify one shot": ["shots", "classify", one_shot],
    }.items():
        runs = [run_command(workspace, *arguments) for _ in range(3)]
        yield name, str(sorted(runs, key=lambda run: run.seconds)[1]), ""
    server, starts = Server(workspace), []
    for _ in range(3):
        starts.append(timed(server.start))
        server.kill()
    yield "`serve`, until it answers", duration(float(np.median(starts))), ""
    yield "The first `demo`, until a page shows its progress", _first_demo(inputs), "5 s"


def _first_demo(inputs: Inputs) -> str:
    """With no kernel compiled yet."""
    demo = Server(workspaces.empty(inputs), "demo")
    with patch.dict(os.environ, NUMBA_CACHE_DIR=str(workspaces.empty(inputs))):
        try:
            return once(lambda: demo.start().api.get(f"{demo.url}/").raise_for_status())
        finally:
            demo.kill()


def campaigns(inputs: Inputs) -> Iterator[Row]:
    yield "Command", "Time and memory", "Goal"
    shots, (plots, labels) = inputs.sizes.shots, inputs.plots()
    run = partial(run_command, workspaces.empty(inputs))
    yield "Classify the paper's orbit set", str(run("orbits", "classify", plots)), ""
    steps = ["import", plots], ["import-labels", labels], ["retrain"], ["queue"]
    first, *others = (run("orbits", *arguments) for arguments in steps)
    yield "Import it with its labels, train, and list the queue", str(sum(others, first)), ""
    importing = workspaces.imported(inputs, shots)[1]
    yield f"Import, classify and cluster {shots:,} shots", importing.with_cpu, "12 s"
    run = partial(run_command, workspaces.usual(inputs))
    yield "Import their labels", str(run("shots", "import-labels", inputs.campaign(shots)[1])), ""
    yield "Retrain on them", str(run("shots", "retrain")), ""


def second_core(inputs: Inputs) -> Iterator[Row]:
    yield "Command", "One core", "Two cores", "Gain", "Goal"
    copies, shots = inputs.sizes.scales[-1], inputs.sizes.shots
    campaign = inputs.campaign(shots)[0]
    for name, arguments in {
        f"Classify {4 * copies} plots": ("orbits", "classify", inputs.many_plots(copies)),
        f"Classify {shots:,} shots": ("shots", "classify", campaign),
        "The same, four times over": ("shots", "classify", *[campaign] * 4),
    }.items():
        run = partial(run_command, workspaces.empty(inputs), *arguments)
        with on_one_core():
            one = run()
        two = run()
        yield name, str(one), str(two), f"{one.seconds / two.seconds:.2f}", "1.8"


def exports(inputs: Inputs) -> Iterator[Row]:
    yield "Table", "Command, CSV", "Command, Parquet", "REST, CSV", "Goal"
    orbits, shots = inputs.sizes.most_orbits, inputs.sizes.scales[-1] * inputs.sizes.shots
    workspace = workspaces.enlarge(workspaces.usual(inputs), orbits, shots)
    for name, (domain, table) in {
        f"The features of {orbits:,} derived orbits": ("orbits", "features"),
        f"A row for each millisecond of {shots:,} shots": ("shots", "milliseconds"),
    }.items():
        export = partial(run_command, workspace, domain, "export", table, "--format")
        costs = export("csv"), export("parquet")
        with Server(workspace) as server:
            seconds = timed(partial(_download, server, f"/{domain}/exports/{table}"))
            served = Cost(seconds, 0, peak_memory(server.process.pid))
        yield name, *map(str, costs), str(served), "300 MB"


def _download(server: Server, path: str) -> None:
    with server.api.stream("GET", path) as response:
        for _ in response.raise_for_status().iter_raw():
            pass
