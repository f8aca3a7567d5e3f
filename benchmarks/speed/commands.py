"""Whole commands, start-up included."""

import shutil
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import Row, duration, megabytes, run_command, timed
from fluxmark.settings import EXAMPLES
from tests.support.server import Server

SCALES = (1, 10)


def measure(inputs: Inputs) -> Iterator[Row]:
    yield "Command", "Usual size", "Ten times it"
    yield from _start_up(inputs)
    columns = [dict(_work(inputs, scale)) for scale in SCALES]
    for name in columns[0]:
        yield name, *(column[name] for column in columns)


def _cell(runs: Sequence[tuple[float, float]], combine: Callable[..., float] = sum) -> str:
    seconds, peaks = zip(*runs, strict=True)
    return f"{duration(combine(seconds))}, {megabytes(max(peaks))}"


def _start_up(inputs: Inputs) -> Iterator[Row]:
    workspace = inputs.scratch / "start-up"
    one_shot = min(inputs.campaign(1).iterdir())
    for name, arguments in {
        "`--help`": ["--help"],
        "Classify a small file of orbits": ["orbits", "classify", EXAMPLES / "ncsx_small.csv"],
        "Classify one shot": ["shots", "classify", one_shot],
    }.items():
        runs = [run_command(workspace, *arguments) for _ in range(6)][1:]
        yield name, _cell(runs, np.median), ""
    server, starts = Server(workspace), []
    for _ in range(6):
        starts.append(timed(server.start))
        server.kill()
    yield "Server ready", duration(float(np.median(starts[1:]))), ""


def _work(inputs: Inputs, scale: int) -> Iterator[tuple[str, str]]:
    workspace = inputs.scratch / f"commands-{scale}"
    (plots, labels), campaign = inputs.plots(scale), inputs.campaign(scale)
    events = campaign.with_name(f"{campaign.name}-events.csv")
    steps: dict[str, list[list[object]]] = {
        "Classify the paper's orbit set": [["orbits", "classify", plots]],
        "The paper's orbit set: import, features, labels, training, queue": [
            ["orbits", "import", plots],
            ["orbits", "import-labels", labels],
            ["orbits", "retrain"],
            ["orbits", "queue"],
        ],
        "The paper's tables (`evaluate`)": [["orbits", "evaluate"]],
        "Export orbit features": [["orbits", "export", "features"]],
        "Classify 236 shots": [["shots", "classify", campaign]],
        "236 shots: import, classify, cluster": [["shots", "import", campaign]],
        "Import their labels": [["shots", "import-labels", events]],
        "Refit on them": [["shots", "retrain"]],
        "Export a row per millisecond": [["shots", "export", "milliseconds"]],
        "Back up": [["backup", workspace / "backup.zip"]],
    }
    for name, commands in steps.items():
        yield name, _cell([run_command(workspace, *arguments) for arguments in commands])
    shutil.rmtree(workspace)
