"""The speed of orbit features and of the default classification, on simulated orbits.

python -m benchmarks.orbit_features
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.orbit_accuracy import print_table
from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.derived import derived_lengths
from fluxmark.science.orbits.features import FEATURE_NAMES
from fluxmark.science.orbits.frame import Frame, find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.models import default_model
from fluxmark.science.orbits.plot import CLASSES, Orbit
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set
from fluxmark.science.orbits.verdict import verdict
from fluxmark.science.orbits.views import orbit_view

WINDOW = math.radians(2)


def plain_windows(theta: Floats, r: Floats) -> Floats:
    """lserr, spread and conc of each valid window in order of θ, as the paper describes them."""
    windows = []
    for centre in np.sort(theta):
        apart = (theta - centre + math.pi) % math.tau - math.pi
        inside = np.abs(apart) <= WINDOW / 2
        windows.append((apart[inside], r[inside] - r[inside].min()))
    widest = max(heights.max() for _, heights in windows)
    rows = []
    for angles, heights in windows:
        if len(angles) > 4:
            heights = heights / widest
            errors = heights - np.polyval(np.polyfit(angles, heights, 2), angles)
            grid = np.histogram2d(angles, heights, 4, [[-WINDOW / 2, WINDOW / 2], [0, 1]])[0]
            rows.append([np.abs(errors).max(), np.count_nonzero(grid) / 16, len(angles) / len(r)])
    return np.array(rows).T


def seconds(work: Callable[[], object], repeats: int, clock: Callable[[], float]) -> float:
    """The best of several runs."""
    times = []
    for _ in range(repeats):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


cpu_seconds = partial(seconds, clock=time.process_time)


def classify(orbits: list[Orbit], frame: Frame) -> None:
    rows = [measure_orbit(orbit, frame, [1000])[0].features for orbit in orbits]
    for probabilities in default_model().probabilities(np.array(rows), FEATURE_NAMES):
        verdict(probabilities, 1000)


def paper_feature_row(name: str, orbit: Orbit, frame: Frame) -> list[object]:
    plain = cpu_seconds(lambda: plain_windows(*frame.polar(orbit.points[:3000])), 3)
    ours = cpu_seconds(lambda: measure_orbit(orbit, frame, [3000], "paper"), 200)
    return [name, f"{plain * 1e3:.0f} ms", f"{ours * 1e3:.2f} ms", f"{plain / ours:.0f}×"]


def long_orbit_row(count: int) -> list[object]:
    phase = np.arange(count) * math.tau * (math.sqrt(5) - 1) / 2
    loop = np.column_stack([np.cos(phase), np.sin(phase)])
    row: list[object] = [f"{count:,}"]
    for points in (loop, (1, 0) + loop / 200):
        work = partial(measure_orbit, Orbit("0", points), Frame((0, 0)), derived_lengths(count))
        row.append(f"{cpu_seconds(work, 1):.2f} s")
    return row


def main() -> None:
    simulated = paper_sized_set()[1]
    orbits, frame = list(simulated.plot.orbits), find_frame(simulated.plot)
    one_of = {simulated.truth.get((position, 4000)): orbit for position, orbit in enumerate(orbits)}
    print_table(
        ["The paper's features, 3,000 points", "Plain NumPy", "Fluxmark", "Faster by"],
        *(paper_feature_row(name, one_of[name], frame) for name in CLASSES),
    )

    work = partial(classify, frame=frame)
    one_core = cpu_seconds(lambda: work(orbits), 5) / len(orbits)
    elapsed = []
    for threads in (1, 2):
        with ThreadPoolExecutor(threads) as pool:
            run = partial(lambda pool: list(pool.map(work, [orbits] * 4)), pool)
            elapsed.append(seconds(run, 5, time.perf_counter))
    view = cpu_seconds(lambda: orbit_view(one_of["separatrix"].points[:4000], frame), 20)
    framing = cpu_seconds(lambda: find_frame(simulated.plot), 3)
    print_table(
        ["Task", "Result"],
        ["Default classification of a 1,000-point orbit, one core", f"{one_core * 1e3:.2f} ms"],
        ["The same on two threads", f"{elapsed[0] / elapsed[1]:.2f}× as fast"],
        ["Axis, shape and noise of a plot of 66 orbits", f"{framing * 1e3:.0f} ms"],
        ["Review panels of 4,000 points", f"{view * 1e3:.1f} ms"],
    )
    print_table(
        ["Points, at every derived length", "Round the axis", "All in one window"],
        *(long_orbit_row(count) for count in (100_000, 1_000_000)),
    )


if __name__ == "__main__":
    main()
