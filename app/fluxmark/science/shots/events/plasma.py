"""A shot's plasma, and its signals as the detectors read them. None of these is stored."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.results import Result
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.discharge import Discharge, find_discharge
from fluxmark.science.shots.signals.resampling import median, scatter
from fluxmark.science.shots.signals.waveform import TINY, View, Waveform, open_view
from fluxmark.science.shots.timeline import (
    STEPS_PER_SECOND,
    Interval,
    mask_intervals,
    milliseconds,
)

NO_PLASMA = "no plasma was found at this time"
FASTEST_DENSITY = 4e3  # Hz


@dataclass(frozen=True)
class Plasma:
    discharge: Discharge
    record: spans.Span
    times: Floats  # the middle of each millisecond from the first pulse to the last
    present: Bools

    def rows(self, times: Floats) -> Ints:
        """The millisecond of each time, or the nearest."""
        rows = np.rint((times - self.times[0]) * STEPS_PER_SECOND)
        return np.minimum(np.maximum(rows, 0), len(self.times) - 1).astype(np.intp)

    def shows(self, view: View, times: Floats) -> Bools:
        """Which times have a plasma that the view does not hide."""
        return spans.contains(self.discharge.pulses, times) & ~view.blind[self.rows(times)]

    def until_end(self, times: Floats) -> Floats:
        """The time left in each time's pulse."""
        ends = np.array([end for _, end in self.discharge.pulses])
        return ends[np.minimum(np.searchsorted(ends, times), len(ends) - 1)] - times

    def unseen(self, masks: dict[str, Bools]) -> list[Interval]:
        """The time without plasma, and within it each mask under its reason, if no earlier has."""
        outside = spans.difference([self.record], self.discharge.pulses)
        unseen, left = [Interval(*span, "", 1.0, NO_PLASMA) for span in outside], self.present
        for reason, mask in masks.items():
            unseen += mask_intervals(mask & left, "", self.times, reason)
            left = left & ~mask
        return unseen


def _find_plasma(results: ShotResults) -> Plasma:
    discharge = find_discharge(results.subject)
    times = milliseconds(*discharge.plasma)
    return Plasma(discharge, results.subject.span, times, spans.contains(discharge.pulses, times))


PLASMA: Result[Shot, Plasma] = Result("plasma", 2, _find_plasma)


def _view(role: str) -> Result[Shot, View]:
    def compute(results: ShotResults) -> View:
        return open_view(results.subject, role, results[PLASMA].times)

    return Result(f"{role} view", 1, compute, (PLASMA,))


SXR, MIRNOV, DALPHA, DENSITY = map(_view, ("sxr", "mirnov", "dalpha", "density"))


def density_jumps(results: ShotResults, times: Floats) -> dict[str, Floats]:
    """How the density changes across each time: a pellet raises it, and an ELM lowers it."""
    view = results[DENSITY]
    if view.waveform is None or view.rate < 400 or not len(times):
        return dict.fromkeys(("density_jump", "density_significance"), times * np.nan)
    density: Waveform = view.waveform.averaged(FASTEST_DENSITY)
    far, before, after = (
        density.means(times + start, times + start + 0.002) for start in (-0.0052, -0.0022, 0.0008)
    )
    level = before - view.zero
    jumps = (after - before - np.clip(before - far, 0, None) * (level > 0)) * np.sign(level)
    jumps[view.blind[results[PLASMA].rows(times)]] = np.nan
    noise = scatter(density.averaged(500).values)
    usual = np.maximum(np.abs(level), abs(median(level)) / 4) + TINY
    return {
        "density_jump": np.clip(jumps / usual, -0.1, 0.1),
        "density_significance": np.clip(jumps / (noise + TINY), -10, 10),
    }
