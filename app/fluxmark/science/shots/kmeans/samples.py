"""The paper's 1 kHz samples of a shot's flat-top."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import SIGNAL_NAMES, Shot, Signal
from fluxmark.science.shots.signals.cleaning import despike
from fluxmark.science.shots.signals.discharge import Discharge, find_discharge, recorded_span
from fluxmark.science.shots.signals.resampling import (
    compact,
    millisecond_statistics,
    per_millisecond,
    reduce_bins,
    sample_indices,
)
from fluxmark.science.shots.signals.waveform import too_slow
from fluxmark.science.shots.timeline import STEP, STEPS_PER_SECOND, millisecond_edges, milliseconds

PAPER_VARIABLES = ("sxr", "rotation", "mirnov")
VARIABLES = (*PAPER_VARIABLES, "density", "ip", "rmp", "locked_mode")
SLOWEST_FOR_MODES = 15e3  # Hz: 2.5 samples in a cycle of J-TEXT's fastest tearing modes
_POOLED_SHOTS = 50


@dataclass(frozen=True)
class Samples:
    times: Floats  # the middle of each millisecond of the flat-top; none if the current failed
    values: Mapping[str, Floats]  # by variable, in raw units; NaN in gaps
    span: tuple[float, float]  # of the record
    failure: str = ""  # why the current counts as failed
    caution: str = ""  # why no answer from these samples deserves confidence

    @property
    def set_aside(self) -> str:
        """Why the paper's method cannot use this shot, or nothing."""
        return self.unusable_for(PAPER_VARIABLES)

    def unusable_for(self, variables: Sequence[str]) -> str:
        if self.failure:
            return self.failure
        if absent := [SIGNAL_NAMES[name] for name in variables if name not in self.values]:
            return f"there is no {' or '.join(absent)} signal on the flat-top"
        if not np.isfinite(self.matrix(variables)).all(axis=1).any():
            return "the signals never cover the same time"
        return ""

    def matrix(self, variables: Sequence[str]) -> Floats:
        """One column for each variable; NaN for one that the shot lacks."""
        absent = np.full(len(self.times), np.nan)
        return np.column_stack([self.values.get(name, absent) for name in variables])

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Only two, because a refit reads every shot's, and each array costs more than its size."""
        edges = millisecond_edges(self.times)[[0, -1]].tolist()
        facts = [list(self.values), edges, self.span, self.failure, self.caution]
        values = np.array(list(self.values.values()), dtype=np.float32)
        return {"facts": np.array(json.dumps(facts)), "values": values}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Samples":
        variables, edges, (start, end), *notes = json.loads(arrays["facts"].item())
        values = dict(zip(variables, arrays["values"], strict=True))
        return cls(milliseconds(*edges), values, (start, end), *notes)


def pooled(samples: Sequence[Samples], variables: Sequence[str]) -> Iterator[Samples]:
    """Many shots end to end, for sums over all milliseconds: one call a shot would cost more."""
    for first in range(0, len(samples), _POOLED_SHOTS):
        some = samples[first : first + _POOLED_SHOTS]
        columns = np.concatenate([shot.matrix(variables) for shot in some]).T
        times = np.concatenate([shot.times for shot in some])
        yield Samples(times, dict(zip(variables, columns, strict=True)), some[0].span)


def sample_shot(shot: Shot, discharge: Discharge | None = None) -> Samples:
    discharge = discharge or find_discharge(shot)
    span = recorded_span(shot)
    if discharge.failure:
        return Samples(np.empty(0), {}, span, discharge.failure)
    times = milliseconds(*discharge.flat_top)
    values, caution = {}, ""
    for name in VARIABLES:
        if (signal := shot.signal(name)) is None:
            continue
        if name == "mirnov":
            signal = compact(signal)
            column = _amplitude(signal, times)
            if signal.rate < SLOWEST_FOR_MODES:
                caution = too_slow(name, signal.rate)
        else:
            column = per_millisecond(signal, times, discharge.disruption)
        if np.isfinite(column).any():
            values[name] = column.astype(np.float32)
    return Samples(times, values, span, caution=caution)


def mirnov_amplitude(signal: Signal) -> Signal:
    """b = (max − min) / 2 within ±0.5 ms, which is l = 250 samples at 500 kHz. Spikes go first."""
    times = milliseconds(signal.start, max(signal.end, signal.start + 2 * STEP))
    return Signal(_amplitude(compact(signal), times), float(times[0]), STEPS_PER_SECOND)


def _amplitude(signal: Signal, times: Floats) -> Floats:
    if signal.rate >= 3 * STEPS_PER_SECOND:
        low, high = millisecond_statistics(signal, times)[3:]
    else:
        # A millisecond holds too few samples for a swing, so each takes in its neighbours.
        padded = np.pad(despike(signal.values), 1, mode="edge")
        neighbours = np.stack([padded[:-2], padded[1:-1], padded[2:]])
        edges = sample_indices(signal, millisecond_edges(times))
        high = reduce_bins(np.fmax, neighbours.max(axis=0), edges)
        low = reduce_bins(np.fmin, neighbours.min(axis=0), edges)
    return (high - low) / 2
