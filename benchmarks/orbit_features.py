"""The paper's features, beside the plain loop that the paper describes."""

import math
import time
import timeit
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.geometry.frame import Frame, find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES, Orbit
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set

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


def cpu_seconds(work: Callable[[], object], repeats: int) -> float:
    """The best of several runs."""
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1))


def paper_feature_row(name: str, orbit: Orbit, frame: Frame) -> list[str]:
    plain = cpu_seconds(lambda: plain_windows(*frame.polar(orbit.points[:3000])), 2)
    ours = cpu_seconds(lambda: measure_orbit(orbit, frame, [3000], "paper"), 200)
    return [name, f"{plain * 1e3:.0f} ms", f"{ours * 1e3:.2f} ms", f"{plain / ours:.0f}×"]


def measure() -> Iterator[Sequence[str]]:
    simulated = paper_sized_set()[1]
    orbits, frame = list(simulated.plot.orbits), find_frame(simulated.plot)
    one_of = {simulated.truth.get((position, 4000)): orbit for position, orbit in enumerate(orbits)}
    yield "The paper's features, 3,000 points", "Plain NumPy", "Fluxmark", "Faster by"
    yield from (paper_feature_row(name, one_of[name], frame) for name in CLASSES)
