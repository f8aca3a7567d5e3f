"""Clocks, peak memory, and the tables they go into."""

import os
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from tests.support.server import COMMAND, environment

Row = Sequence[str]


def print_table(title: str, rows: Iterable[Row]) -> None:
    """The first row is the heading."""
    print(f"\n## {title}\n")
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if number == 0:
            print(f"|{'---|' * len(row)}")


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def megabytes(number: float) -> str:
    return f"{number / 1e6:,.0f} MB"


def timed(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def median_of(act: Callable[[], object], times: int = 5) -> float:
    """After one call that is not counted, which loads the kernels."""
    return float(np.median([timed(act) for _ in range(times + 1)][1:]))


def spread(seconds: Sequence[float]) -> str:
    """The median, and the 95th percentile."""
    return " / ".join(duration(value) for value in np.percentile(seconds, (50, 95)))


def run_command(workspace: Path, *arguments: object) -> tuple[float, float]:
    """Seconds, and peak bytes of memory."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        env=environment({"workspace": workspace}),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    peak = 0.0
    while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
        peak = max(peak, peak_memory(process.pid))
        time.sleep(0.005)
    seconds = time.perf_counter() - start
    if process.wait():
        raise RuntimeError(f"fluxmark {arguments} failed")
    return seconds, peak


def peak_memory(pid: int) -> float:
    """Linux's high-water mark. The exit status's own figure would count this process too."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0)
