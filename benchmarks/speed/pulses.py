"""Long pulses, from the file to the page."""

import shutil
from collections.abc import Iterator

from benchmarks.speed import workspaces
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.pages import SHOWN, first_opening, serving
from benchmarks.speed.tables import Row
from benchmarks.speed.timing import megabytes, peak_memory, run_command


def measure(inputs: Inputs) -> Iterator[Row]:
    yield "Pulse", "Import", "Open its page; the server's memory", "Goal of the import"
    long, longest = inputs.sizes.pulse_seconds, inputs.sizes.longest_pulse_seconds
    for name, (pulse, goal) in {
        f"{long} s, three signals at 50 kHz": ((long, *[50_000] * 3), "15 s of CPU, 1 GB"),
        f"{long} s, three signals at 100 kHz": ((long, *[100_000] * 3), "In proportion"),
        f"{longest:,} s, three signals at 500 kHz": ((longest, *[500_000] * 3), "In proportion"),
    }.items():
        workspace = workspaces.empty(inputs)
        cost = run_command(workspace, "shots", "import", inputs.long_pulse(*pulse))
        with serving(workspace) as (server, page):
            opening = first_opening(page, "/shots/1", SHOWN)
            memory = megabytes(peak_memory(server.process.pid))
        yield name, cost.with_cpu, f"{opening}; {memory}", goal
        shutil.rmtree(workspace)
