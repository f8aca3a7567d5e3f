"""Calls from Python, in a process that has loaded its kernels."""

import os
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
import pandas as pd

import fluxmark
from benchmarks.speed.inputs import Inputs, orbits_of
from benchmarks.speed.timing import Row, duration, median_of, megabytes

ORBITS = 660


@contextmanager
def _on_cores(number: int) -> Iterator[None]:
    """The workers are as many as the cores that this thread may use."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:number])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _cell(act: Callable[[], object]) -> str:
    seconds = median_of(act, 3)
    tracemalloc.start()
    act()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{duration(seconds)}, {megabytes(peak)}"


def _in_one_window(points: int) -> np.ndarray:
    angle, radius = np.random.default_rng(0).random((2, points)) * [[0.01], [0.1]] + [[0], [1]]
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def measure(inputs: Inputs) -> Iterator[Row]:
    yield "Call", "Usual size", "Ten times it"
    classify = fluxmark.classify_orbits
    frames = [pd.read_parquet(inputs.peer_shots(scale)[0]) for scale in (1, 10)]
    calls = {
        "`classify_orbits`, 66 orbits of 1,000 points": [
            partial(classify, orbits_of(1000, 66 * scale)) for scale in (1, 10)
        ],
        "Its figure": [classify(orbits_of(1000, 66 * scale)).figure for scale in (1, 10)],
        "One orbit of 100,000 points": [
            partial(classify, orbits_of(100_000 * scale, 1)) for scale in (1, 10)
        ],
        "The same, all in one 2° window": [
            partial(classify, [_in_one_window(100_000 * scale)], axis=(0, 0)) for scale in (1, 10)
        ],
        "`classify_shot`, 3 × 300,000 samples": [
            partial(fluxmark.classify_shot, frame) for frame in frames
        ],
        "Its figure ": [fluxmark.classify_shot(frame).figure for frame in frames],
    }
    for name, acts in calls.items():
        yield name, *map(_cell, acts)

    per_orbit = []
    for cores in (1, 2):
        with _on_cores(cores):
            per_orbit.append(median_of(partial(classify, orbits_of(1000, ORBITS))) / ORBITS)
    yield "A 1,000-point orbit of 660, on one core", duration(per_orbit[0]), ""
    yield "The gain from a second core", f"{per_orbit[0] / per_orbit[1]:.2f}×", ""
