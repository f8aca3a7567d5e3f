"""Simulated inputs. Each is made when it is first asked for."""

import shutil
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.speed.timing import run_command
from fluxmark.formats.shots.jddb import write_shot
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set
from fluxmark.science.shots.arrays.simulation import Wave, record_probes
from fluxmark.science.shots.shot import Shot, Signal, single_channels
from fluxmark.science.shots.simulation.campaign import PAPER_CAMPAIGN, simulate_shot
from tests.support.data import shot_with

SEED = 90_210
PEER_SAMPLES = 300_000
PEER_SHOTS = 6
PEER_SIGNALS = ("sxr", "mirnov", "ip")
LARGE_ARRAY = (*((phi * 22.5, 0) for phi in range(12)), *((45, theta * 15) for theta in range(24)))


@dataclass(frozen=True)
class Sizes:
    scales: tuple[int, ...] = (1, 10)  # 1 is the usual size
    shots: int = PAPER_CAMPAIGN
    few_shots: int = 24
    most_shots: int = 5000
    most_orbits: int = 100_000
    pulse_seconds: int = 400
    longest_pulse_seconds: int = 1000
    repeats: int = 20


TRIAL = Sizes((1,), 16, 16, 32, 3000, 4, 10, 3)


@dataclass(frozen=True)
class Inputs:
    folder: Path
    scratch: Path
    sizes: Sizes

    def _folder(self, name: str) -> tuple[Path, bool]:
        path = self.folder / name
        is_new = not path.exists()
        path.mkdir(parents=True, exist_ok=True)
        return path, is_new

    def plots(self) -> tuple[Path, Path]:
        """A folder of four plots of the paper's size, and a table of their first labels."""
        folder, is_new = self._folder("plots")
        labels = folder.with_suffix(".csv")
        if is_new:
            rows = []
            for step, simulated in enumerate(_paper_set()):
                name = f"step{step}"
                np.savez(folder / name, *(orbit.points for orbit in simulated.plot.orbits))
                rows += [(name, *key, value) for key, value in simulated.first_labels.items()]
            table = pd.DataFrame(rows, columns=["plot", "orbit", "points", "class"])
            table.to_csv(labels, index=False)
        return folder, labels

    def many_plots(self, copies: int) -> Path:
        folder, is_new = self._folder(f"plots-{copies}")
        for copy in range(copies * is_new):
            for plot in self.plots()[0].iterdir():
                shutil.copy(plot, folder / f"{copy}-{plot.name}")
        return folder

    def campaign(self, shots: int) -> tuple[Path, Path]:
        """A folder of JDDB files, and a table of their known events."""
        folder = self.folder / f"campaign-{shots}"
        if not folder.exists():
            options = "--shots", shots, "--seed", SEED, "--folder", folder
            run_command(self.scratch / "unused", "shots", "simulate", *options)
        return folder, folder.with_name(f"{folder.name}-events.csv")

    def peer_shots(self, scale: int) -> list[Path]:
        """Three signals of 300,000 samples with a spike, as Parquet that TokTagger reads too."""
        folder, is_new = self._folder(f"peer-shots-{scale}")
        for index in range(PEER_SHOTS * is_new):
            signals = simulate_shot(SEED, index).shot.signals
            time = np.arange(scale * PEER_SAMPLES) / signals["sxr"].rate
            columns = {
                name: np.tile(_sampled(signals[name], time[:PEER_SAMPLES]), scale)
                for name in PEER_SIGNALS
            }
            columns["sxr"][123_457] = 3
            table = pd.DataFrame(columns, pd.Index(time, name="time"))
            table.to_parquet(folder / f"{index + 1}.parquet")
        return sorted(folder.iterdir())

    def long_pulse(self, seconds: int, *rates: int) -> Path:
        """Soft X-rays, a Mirnov probe and the current. A shot's flat top repeats in it."""
        path = self._folder("pulses")[0] / f"{seconds}-{'-'.join(map(str, rates))}.hdf5"
        if not path.exists():
            simulated, signals = shot_with("RTM", "ST"), {}
            (start, end), (mode, sawteeth) = simulated.shot.span, simulated.truth
            for name, rate in zip(PEER_SIGNALS, rates, strict=True):
                times = np.arange(start, end, 1 / rate)
                values = _sampled(simulated.shot.signals[name], times).astype(np.float32)
                rise, top, fall = np.split(values, times.searchsorted([mode.start, sawteeth.end]))
                top = np.resize(top, seconds * rate - len(rise) - len(fall))
                signals[name] = Signal(np.concatenate([rise, top, fall]), 0.0, rate)
            roles = single_channels({name: name for name in signals})
            write_shot(Shot(path.stem, signals, roles, simulated=True), path)
        return path

    def array_shot(self, scale: int) -> Path:
        path = self._folder("arrays")[0] / f"probes-{scale}.hdf5"
        if not path.exists():
            write_shot(shot_with_36_probes(scale), path)
        return path


def _sampled(signal: Signal, times: np.ndarray) -> np.ndarray:
    return np.interp(times, signal.times, signal.values)


def shot_with_36_probes(scale: int = 1) -> Shot:
    """At 500 kHz for 0.6 s, beside a simulated shot's other signals; or that, repeated."""
    random = np.random.default_rng(0)
    simulated = simulate_shot(0, 0)
    shot, plasma = simulated.shot, simulated.plasma
    waves = [
        Wave(2, 1, plasma.times, plasma.mode_size, plasma.mode_phase, 0.2),
        Wave(3, 2, plasma.times, 0.3 * plasma.heat, 11e3 * plasma.times * (1 + plasma.times / 9)),
    ]
    times = plasma.times[0] + np.arange(300_000) / 500e3
    probes = record_probes(random, waves, times, 0.05, LARGE_ARRAY)
    signals = {name: signal for name, signal in shot.signals.items() if name != "mirnov"}
    signals |= {channel.signal: signal for channel, signal in probes}
    repeated = {
        name: replace(each, values=np.tile(np.resize(each.values, round(0.6 * each.rate)), scale))
        for name, each in signals.items()
    }
    roles = {**shot.roles, "mirnov": tuple(channel for channel, _ in probes)}
    return replace(shot, signals=repeated, roles=roles, disruption_time=None)


@cache
def _paper_set() -> list:
    return list(paper_sized_set(SEED))


@cache
def orbits_of(points: int, number: int) -> list[np.ndarray]:
    """Orbits of all classes. A longer one than was simulated repeats itself, a hair displaced."""
    found = [orbit.points for orbit in _paper_set()[-1].plot.orbits if len(orbit.points) >= 4000]
    noise = np.random.default_rng(SEED)
    return [
        np.resize(found[place % len(found)], (points, 2)) + noise.normal(0, 1e-9, (points, 2))
        for place in range(number)
    ]
