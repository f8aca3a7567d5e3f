"""Clocks and peak memory."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.server import COMMAND, environment


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def megabytes(number: float) -> str:
    return f"{number / 1e6:,.0f} MB"


def timed(act: Callable[[], object]) -> float:
    start = time.perf_counter()
    act()
    return time.perf_counter() - start


def once(act: Callable[[], object]) -> str:
    return duration(timed(act))


def median_of(act: Callable[[], object], times: int = 5) -> float:
    """After one call that is not counted, which loads the kernels."""
    return float(np.median([timed(act) for _ in range(times + 1)][1:]))


def spread(seconds: Sequence[float]) -> str:
    """The median, and the 95th percentile."""
    return " / ".join(duration(value) for value in np.percentile(seconds, (50, 95)))


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_bytes: float

    def __add__(self, later: "Cost") -> "Cost":
        peak = max(self.peak_bytes, later.peak_bytes)
        return Cost(self.seconds + later.seconds, self.cpu_seconds + later.cpu_seconds, peak)

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {megabytes(self.peak_bytes)}"

    @property
    def with_cpu(self) -> str:
        return f"{self}; {duration(self.cpu_seconds)} of CPU"


def run_command(workspace: Path, *arguments: object) -> Cost:
    with tempfile.TemporaryFile("w+") as messages:
        start, cpu_before = time.perf_counter(), _children_cpu()
        process = subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            env=environment({"workspace": workspace}),
            stdout=subprocess.DEVNULL,
            stderr=messages,
        )
        peak = 0.0
        while os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None:
            peak = max(peak, peak_memory(process.pid))
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if process.wait():
            messages.seek(0)
            raise RuntimeError(f"fluxmark {arguments} failed: {messages.read()}")
    return Cost(seconds, _children_cpu() - cpu_before, peak)


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def peak_memory(pid: int) -> float:
    """Linux's high-water mark. The exit status's own figure would count this process too."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")), 0)


@contextmanager
def on_one_core() -> Iterator[None]:
    """Commands that start meanwhile inherit it, and have as many workers as cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
