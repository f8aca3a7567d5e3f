"""Simulated inputs, from seeds that nothing was trained or tuned on."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.timing import run_command
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set
from fluxmark.science.shots.simulation.campaign import PAPER_CAMPAIGN, simulate_shot

SEED = 90_210
PEER_SAMPLES = 300_000
PEER_SHOTS = 8


@dataclass(frozen=True)
class Inputs:
    """Each is made when first asked for. A `scale` of 1 is the usual size."""

    folder: Path
    scratch: Path

    def _path(self, name: str) -> tuple[Path, bool]:
        path = self.folder / name
        is_new = not path.exists()
        path.mkdir(parents=True, exist_ok=True)
        return path, is_new

    def plots(self, scale: int) -> tuple[Path, Path]:
        """A folder of plots of the paper's size, and a table of their first labels."""
        folder, is_new = self._path(f"plots-{scale}")
        labels = folder.with_suffix(".csv")
        if is_new:
            rows = []
            for copy in range(scale):
                for step, simulated in enumerate(paper_sized_set(SEED + copy)):
                    name = f"step{copy}-{step}"
                    np.savez(folder / name, *(orbit.points for orbit in simulated.plot.orbits))
                    rows += [(name, *key, value) for key, value in simulated.first_labels.items()]
            table = pd.DataFrame(rows, columns=["plot", "orbit", "points", "class"])
            table.to_csv(labels, index=False)
        return folder, labels

    def campaign(self, scale: int) -> Path:
        folder = self.folder / f"campaign-{scale}"
        if not folder.exists():
            options = "--shots", scale * PAPER_CAMPAIGN, "--seed", SEED, "--folder", folder
            run_command(self.scratch / "unused", "shots", "simulate", *options)
        return folder

    def peer_shots(self, scale: int) -> list[Path]:
        """Three signals of 300,000 samples with a spike, as Parquet that TokTagger reads too."""
        folder, is_new = self._path(f"peer-shots-{scale}")
        for index in range(PEER_SHOTS * is_new):
            signals = simulate_shot(SEED, index).shot.signals
            time = np.arange(PEER_SAMPLES) / signals["sxr"].rate
            columns = {
                name: np.tile(np.interp(time, signals[name].times, signals[name].values), scale)
                for name in ("sxr", "mirnov", "ip")
            }
            columns["sxr"][123_457] = 3
            index_time = pd.Index(
                np.arange(scale * PEER_SAMPLES) / signals["sxr"].rate, name="time"
            )
            pd.DataFrame(columns, index_time).to_parquet(folder / f"{index + 1}.parquet")
        return sorted(folder.iterdir())


@cache
def orbits_of(points: int, number: int) -> list[np.ndarray]:
    """Orbits of all classes. A longer one than was simulated repeats itself, a hair displaced."""
    plots = paper_sized_set(SEED)
    found = [orbit.points for orbit in plots[-1].plot.orbits if len(orbit.points) >= 4000]
    noise = np.random.default_rng(SEED)
    return [
        np.resize(found[place % len(found)], (points, 2)) + noise.normal(0, 1e-9, (points, 2))
        for place in range(number)
    ]
