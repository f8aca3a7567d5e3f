"""Mode numbers and events from arrays, on the second simulator; and the times for 36 probes.

python -m benchmarks.mode_accuracy [FIRST_SEED] [SHOTS]
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from fastapi.testclient import TestClient

from benchmarks.independent_shots import EventScore, ModeScore, score_events, score_modes, simulate
from benchmarks.speed.inputs import shot_with_36_probes
from fluxmark.formats.shots import ShotOptions
from fluxmark.science.results import Results
from fluxmark.science.shots.arrays.modes import Mode, find_modes
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.simulation.campaign import simulate_shot
from fluxmark.science.shots.timeline import Timeline
from fluxmark.services.shots.files.stored_shots import store_shots
from fluxmark.services.workspace import Workspace
from fluxmark.settings import Settings
from tests.support.fixtures import client_of
from tests.support.server import TOKEN

OPENINGS = 9  # each of another shot, so that nothing is in memory


def analyse(shot: Shot) -> tuple[Timeline, list[Mode]]:
    results = Results.of(shot)
    events = predict(BUILT_IN, results, {})
    return events, find_modes(results, events)


def main(first_seed: int = 1000, shots: int = 300) -> None:
    numbers, events = ModeScore(), defaultdict(EventScore)
    for seed in range(first_seed, first_seed + shots):
        (single, truth), (full, _) = simulate(seed, arrays=False), simulate(seed, arrays=True)
        probes_alone = replace(
            single,
            signals={
                **single.signals,
                **{each.signal: its for each, its in full.channels("mirnov")},
            },
            roles={**single.roles, "mirnov": full.roles["mirnov"]},
        )
        cases = {"One probe": single, "Mirnov arrays": probes_alone, "All arrays": full}
        for words, shot in cases.items():
            found, modes = analyse(shot)
            events[words] += score_events(truth, found.intervals, found.cannot_tell)
        numbers += score_modes(truth, modes)
    print(f"Mode numbers: {numbers}", *(f"{w}: {score}" for w, score in events.items()), sep="\n")
    print_speeds()


def cpu_time(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def print_speeds() -> None:
    large = shot_with_36_probes()
    analysis = np.median([cpu_time(partial(analyse, large)) for _ in range(5)])
    print(f"Events and modes of 36 probes at 500 kHz for 0.6 s: {analysis:.2f} s of CPU")
    for words, shot in (("1 probe", simulate_shot(0, 0).shot), ("36 probes", large)):
        with (
            TemporaryDirectory() as folder,
            Workspace(Settings(workspace=folder, token=TOKEN)) as space,
        ):
            copies = [(str(number), replace(shot, name=str(number))) for number in range(OPENINGS)]
            stored = store_shots(space, space.task(), copies, "Shots", ShotOptions(), OPENINGS)
            api = client_of(space)
            times = [cpu_time(partial(open_shot, api, each.id)) for each in stored]
        print(f"Serving the page of a shot with {words}: {1000 * np.median(times):.0f} ms of CPU")


def open_shot(api: TestClient, shot_id: int) -> None:
    """What the page asks for before it draws."""
    for path in ("", "/intervals", "/figure"):
        api.get(f"/shots/{shot_id}{path}").raise_for_status()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
