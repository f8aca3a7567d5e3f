"""The plasma, the crashes and the modes, as they are drawn over the signals."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.results import Arrays, Result, Results
from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.rotating_mode.episodes import TRACKS
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS
from fluxmark.science.shots.events.sawteeth.candidates import CRASHES, TEETH
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.spans import Span
from fluxmark.science.shots.timeline import STEP, milliseconds


@dataclass(frozen=True)
class Crashes:
    times: Floats
    sizes: Floats  # the drop as a share of the level; negative for inverted sawteeth
    trains: Ints  # which unbroken run of sawteeth each belongs to, from 0


@dataclass(frozen=True)
class ModeTrack:
    """One value a millisecond; NaN where no mode rotates."""

    times: Floats
    frequency: Floats  # Hz
    amplitude: Floats  # in the units of the signal
    role: str  # of that signal: "mirnov", "sxr", or "" if neither could show a mode


@dataclass(frozen=True)
class Evidence:
    pulses: list[Span]  # the time with plasma
    crashes: Crashes
    modes: list[ModeTrack]  # each from its onset to its end; several may rotate at once
    role: str

    @cached_property
    def track(self) -> ModeTrack:
        """The strongest mode at each time."""
        times = milliseconds(self.pulses[0][0], self.pulses[-1][1]) if self.pulses else np.empty(0)
        frequency, amplitude = np.full((2, len(times)), np.nan)
        for mode in self.modes:
            rows = np.searchsorted(times, mode.times - STEP / 2)
            stronger = ~(mode.amplitude < amplitude[rows])
            frequency[rows[stronger]] = mode.frequency[stronger]
            amplitude[rows[stronger]] = mode.amplitude[stronger]
        return ModeTrack(times, frequency, amplitude, self.role)

    def to_arrays(self) -> Arrays:
        crashes = self.crashes
        rows = [(mode.times, mode.frequency, mode.amplitude) for mode in self.modes]
        return {
            "pulses": np.array(self.pulses),
            "crashes": np.array([crashes.times, crashes.sizes, crashes.trains]),
            "modes": np.hstack([np.empty((3, 0)), *rows]),
            "mode_ends": np.cumsum([len(mode.times) for mode in self.modes], dtype=np.int64),
            "role": np.array(self.role),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Evidence":
        (times, sizes, trains), role = arrays["crashes"], str(arrays["role"])
        modes = np.split(arrays["modes"], arrays["mode_ends"], axis=1)[:-1]
        return cls(
            [(start, end) for start, end in arrays["pulses"].tolist()],
            Crashes(times, sizes, trains.astype(np.intp)),
            [ModeTrack(rows[0], rows[1], rows[2], role) for rows in modes],
            role,
        )


def find_crashes(shot: Shot) -> Crashes:
    return _crashes(Results.of(shot))


def _crashes(results: ShotResults) -> Crashes:
    found, teeth = results[CRASHES], results[TEETH]
    sizes = np.exp(found.column("share")) * (1 - 2 * found.column("rises"))
    trains = np.searchsorted(teeth.starts[teeth.chances > 0.5], found.accepted, "right") - 1
    return Crashes(found.accepted.round(6), sizes[found.chances > 0.5].astype(float), trains)


def _gather(results: ShotResults) -> Evidence:
    pulses = results[PLASMA].discharge.pulses
    if not pulses:
        return Evidence(pulses, _crashes(results), [], "")
    probe, sources, modes = results[OSCILLATIONS].probe, results[TRACKS].sources, []
    for episode in results[ACTIVITY].episodes:
        parts = [
            (tracks, tracks.part(track))
            for _, tracks, track in map(sources.__getitem__, episode.members)
        ]
        rows = np.hstack(
            [(t.times[part], t.peaks.frequency[part], t.peaks.amplitude[part]) for t, part in parts]
        )
        known, frequency, amplitude = rows[:, np.argsort(rows[0])]
        if len(times := milliseconds(episode.onset.time, episode.end.time)):
            sizes = probe.unit * np.interp(times, known, amplitude)
            modes.append(ModeTrack(times, np.interp(times, known, frequency), sizes, probe.role))
    return Evidence(pulses, _crashes(results), modes, probe.role if probe.waveform else "")


EVIDENCE: Result[Shot, Evidence] = Result(
    "evidence", 2, _gather, (CRASHES, TEETH), Evidence.to_arrays, Evidence.from_arrays
)
