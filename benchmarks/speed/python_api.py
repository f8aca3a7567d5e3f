"""Calls from Python, in a process that has loaded its kernels."""

import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import fluxmark
from benchmarks.speed import workspaces
from benchmarks.speed.inputs import Inputs, orbits_of
from benchmarks.speed.tables import Cells, Row, side_by_side
from benchmarks.speed.timing import duration, megabytes, timed
from tests.support.pendulum import Pendulum


def compile_kernels(inputs: Inputs) -> None:
    """By a little of every kind of work, so that no figure holds a first compile."""
    campaign, events = inputs.campaign(inputs.sizes.few_shots)
    plots, labels = inputs.plots()
    fluxmark.find_chains(Pendulum().lines())
    fluxmark.classify_shot(inputs.peer_shots(1)[0]).figure()
    with fluxmark.Workspace(workspaces.empty(inputs), create=True) as workspace:
        workspace.orbits.import_files(plots)
        workspace.orbits.import_labels(labels)
        workspace.orbits.retrain()
        workspace.shots.import_files([campaign, inputs.array_shot(1)])
        workspace.shots.import_labels(events)
        workspace.shots.types.add("own")
        for shot_id in (1, 2, 3):
            workspace.shots.events(shot_id)
            workspace.shots.label(shot_id, 0.2, 0.22, "own")
        workspace.shots.similar(1, 0.2, 0.22)
        workspace.shots.retrain()


def _cell(act: Callable[[], object]) -> str:
    tracemalloc.start()
    act()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{duration(float(np.median([timed(act) for _ in range(3)])))}, {megabytes(peak)}"


def _in_one_window(points: int) -> np.ndarray:
    angle, radius = np.random.default_rng(0).random((2, points)) * [[0.01], [0.1]] + [[0], [1]]
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def measure(inputs: Inputs) -> Iterator[Row]:
    scales = inputs.sizes.scales
    yield "Call", *("Usual size" if scale == 1 else f"{scale} times it" for scale in scales)
    rows = side_by_side((_column(inputs, scale) for scale in scales), {})
    yield from (row[:-1] for row in rows)


def _column(inputs: Inputs, scale: int) -> Cells:
    classify, plot = fluxmark.classify_orbits, orbits_of(1000, 66 * scale)
    frame = pd.read_parquet(inputs.peer_shots(scale)[0])
    crowded = [_in_one_window(100_000 * scale)]
    for name, act in {
        "`classify_orbits`, 66 orbits of 1,000 points": partial(classify, plot),
        "The plot's figure": classify(plot).figure,
        "One orbit of 100,000 points": partial(classify, orbits_of(100_000 * scale, 1)),
        "The same, all in one 2° window": partial(classify, crowded, axis=(0, 0)),
        "`classify_shot`, 3 × 300,000 samples": partial(fluxmark.classify_shot, frame),
        "The shot's figure": fluxmark.classify_shot(frame).figure,
    }.items():
        yield name, _cell(act)
