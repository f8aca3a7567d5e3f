"""How long finding similar events and learning a type take in a workspace of 236 shots.

    python -m benchmarks.teaching_speed

The shots are Fluxmark's simulated ones, each with one more signal in which the events lie.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from fluxmark.formats.shots import ShotOptions
from fluxmark.science.shots.judgement import Label
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.simulation.campaign import simulate_shot
from fluxmark.services.group.reviewers import owner
from fluxmark.services.models.options import RetrainOptions
from fluxmark.services.shots import event_types, runs
from fluxmark.services.shots.files.stored_shots import store_shots
from fluxmark.services.shots.labelling import reviews
from fluxmark.services.shots.labelling.reviews import Change
from fluxmark.services.shots.teaching.answers import Spot
from fluxmark.services.shots.teaching.similar import find_similar
from fluxmark.services.workspace import Workspace
from fluxmark.settings import Settings

RATE, DIP = 20_000, 0.008


def with_dips(index: int) -> tuple[Shot, list[Label]]:
    shot, rng = simulate_shot(0, index).shot, np.random.default_rng(index)
    times = np.arange(*shot.span, 1 / RATE)
    starts = np.quantile(times, np.arange(0.2, 0.8, 0.15) + rng.uniform(0, 0.1)).round(4).tolist()
    values = rng.standard_normal(len(times))
    for start in starts:
        values -= rng.uniform(4, 8) * ((start <= times) & (times < start + DIP))
    signals = {**shot.signals, "gauge": Signal(values, times[0], RATE)}
    return replace(shot, signals=signals), [Label(start, start + DIP, "dip") for start in starts]


@contextmanager
def timed(work: str) -> Iterator[None]:
    clock, processor = time.perf_counter(), time.process_time()
    yield
    clock, processor = time.perf_counter() - clock, time.process_time() - processor
    print(f"{work}: {clock:.2f} s, with {processor:.2f} s of CPU", flush=True)


def teach(workspace: Workspace) -> None:
    task, person, first = workspace.task(), owner(workspace), with_dips(0)[1][0]
    for work in ("Find similar, the first time in this workspace", "Find similar again"):
        with timed(work):
            find_similar(workspace, task, [Spot(1, first.start, first.end)], limit=24)
    event_types.add_event_type(workspace, "dip")
    for index in range(3):
        drawn = reviews.edit(workspace, person, index + 1, [], with_dips(index)[1], Change(None))
        reviews.accept(workspace, person, index + 1, Change(drawn.id))
    with timed("Learn from three shots, score, and predict everywhere"):
        run = runs.retrain(workspace, task, person.name, RetrainOptions())
    print(*run.settings["types"], sep="\n")


def fill(workspace: Workspace, count: int) -> None:
    shots = (with_dips(index)[0] for index in range(count))
    arriving = ((shot.name, shot) for shot in shots)
    store_shots(workspace, workspace.task(), arriving, "Campaign", ShotOptions())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shots", type=int, default=236)
    count = parser.parse_args().shots
    with (
        tempfile.TemporaryDirectory() as folder,
        Workspace(Settings(workspace=Path(folder))) as workspace,
    ):
        fill(workspace, count)
        teach(workspace)


if __name__ == "__main__":
    main()
