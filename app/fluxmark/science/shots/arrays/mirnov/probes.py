"""The Mirnov probes of a shot on one time base, with their angles and their faults."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.fft import rfft

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.shots.shot import Channel, Shot, Signal
from fluxmark.science.shots.signals.resampling import sample_indices, sample_times

SLOWEST_RATE = 15e3  # Hz; below this, the usual tearing modes are aliased
LONGEST_GAP = 8  # samples, across which a signal is interpolated
SLOWEST_SHARE = 0.15  # of the array's usual rate; a slower probe would show aliases
SAMPLED_STRETCHES, STRETCH_SAMPLES = 16, 256  # in which probes are compared
COPY_LIKENESS = 0.98  # two sensors never share their noise so exactly

DEAD, SLOW, COPY = "dead", "too slow", "a copy of another probe"


@dataclass(frozen=True)
class ProbeArray:
    """The probes that carry a signal of their own. Angles are radians, and NaN where unknown."""

    names: list[str]
    signals: list[Signal]
    phi: Floats
    theta: Floats
    placed: Bools  # its phase can enter a fit
    faults: dict[str, str]  # by name, also of the probes that were left out
    scales: Floats  # each probe's usual size
    clock: Signal  # the time base on which all are read

    @property
    def measures_n(self) -> bool:
        return varies(self.phi[self.placed])

    @property
    def measures_m(self) -> bool:
        return varies(self.theta[self.placed])

    def samples(self, first: int, last: int) -> Floats:
        """(probes, samples) by the clock's indices, over `scales` so that no unit overflows."""
        block = _samples(self.signals, self.clock, first, last)
        block /= self.scales[:, None].astype(np.float32)
        return block


def probe_array(shot: Shot) -> ProbeArray | None:
    """None unless at least two fast probes work."""
    channels = shot.channels("mirnov")
    if len(channels) < 2:
        return None
    faults = {channel.signal: DEAD for channel, signal in channels if not spread(signal)}
    alive = [s for each, s in channels if each.signal not in faults and s.rate >= SLOWEST_RATE]
    if len(alive) < 2:
        return None
    clock = _clock(alive)
    for channel, signal in channels:
        if signal.rate < max(SLOWEST_SHARE * clock.rate, SLOWEST_RATE):
            faults.setdefault(channel.signal, SLOW)
    kept = [channel for channel, _ in channels if channel.signal not in faults]
    signals = [shot.signals[channel.signal] for channel in kept]
    phi, theta = channel_angles(kept)
    placed = np.isfinite(phi) | np.isfinite(theta)

    places = np.column_stack([phi, theta])
    originals = _originals(signals, clock)
    own = originals == np.arange(len(kept))
    for copy in np.flatnonzero(~own):
        original = originals[copy]
        faults[kept[copy].signal] = COPY
        if not np.allclose(places[copy], places[original], equal_nan=True):
            # Nothing says at which of the two places the signal was measured.
            placed[original] = False
            faults[kept[original].signal] = COPY
    if own.sum() < 2:
        return None
    indices = np.flatnonzero(own)
    names, signals = [kept[at].signal for at in indices], [signals[at] for at in indices]
    scales = np.array([spread(signal) for signal in signals])
    return ProbeArray(names, signals, phi[own], theta[own], placed[own], faults, scales, clock)


def spread(signal: Signal) -> float:
    """The mean step between samples across the record; 0 if the sensor is dead."""
    sampled = np.asarray(signal.values[:: max(1, len(signal.values) // 2003)])
    present = sampled[np.isfinite(sampled)]
    return float(np.abs(np.diff(present.astype(float))).mean()) if len(present) > 1 else 0.0


def _clock(signals: list[Signal]) -> Signal:
    """The longest of the signals at the median rate, evenly sampled."""
    rate = sorted(signal.rate for signal in signals)[len(signals) // 2]
    usual = max((each for each in signals if each.rate == rate), key=lambda s: s.end - s.start)
    count = round((usual.end - usual.start) * rate)
    return Signal(np.broadcast_to(np.float32(0), count), usual.start, rate)


def _samples(signals: list[Signal], clock: Signal, first: int, last: int) -> Floats:
    block = np.zeros((len(signals), last - first), dtype=np.float32)
    for row, signal in zip(block, signals, strict=True):
        if signal.uneven_times is None and (signal.start, signal.rate) == (clock.start, clock.rate):
            values = signal.values[max(first, 0) : max(last, 0)]
            before = min(max(-first, 0), len(row))
            row[before : before + len(values)] = values
            if len(values):  # held at both ends, since a step would show at every frequency
                row[:before], row[before + len(values) :] = values[0], values[-1]
        else:
            times = clock.start + np.arange(first, last) / clock.rate
            low, high = sample_indices(signal, times[[0, -1]]).tolist()
            near = np.arange(max(low - 1, 0), min(high + 1, len(signal.values)))
            known = sample_times(signal, near)
            row[:] = np.interp(times, known, signal.values[near])
            for gap in np.flatnonzero(np.diff(known) * signal.rate > LONGEST_GAP):
                row[slice(*np.searchsorted(times, known[gap : gap + 2]))] = np.nan
        if not np.isfinite(row.sum()):
            present = np.isfinite(row)
            row[~present] = row[present].mean() if present.any() else 0
    return block


def channel_angles(channels: Sequence[Channel]) -> tuple[Floats, Floats]:
    """Without θ, the angle about the middle of the probes' own outline."""
    phi, theta, r, z = np.array(
        [(each.phi, each.theta, each.r, each.z) for each in channels], dtype=float
    ).T
    phi, theta = np.radians(phi), np.radians(theta)
    located = np.isfinite(r) & np.isfinite(z)
    if located.any():
        width, height = np.ptp(r[located]), np.ptp(z[located])
        # Probes on one wall alone outline no centre, and then only their heights tell them apart.
        if width > 0.15 * height and height > 0.15 * width:
            middle_r, middle_z = (each[located].min() for each in (r + width / 2, z + height / 2))
            theta = np.where(np.isnan(theta), np.arctan2(z - middle_z, r - middle_r), theta)
        elif np.isnan(theta).all():
            row = located & np.isclose(z, np.median(z[located]), atol=0.01)
            phi = np.where(row, phi, np.nan)
    return phi, theta


def varies(angles: Floats) -> bool:
    known = np.exp(1j * angles[np.isfinite(angles)])
    return bool(np.any(np.abs(known - known[:1]) > 0.01))


def _originals(signals: list[Signal], clock: Signal) -> np.ndarray:
    """For each probe the first with the same noise, at any gain; mostly itself."""
    firsts = np.linspace(0, max(len(clock.values) - STRETCH_SAMPLES, 0), SAMPLED_STRETCHES)
    stretches = [_samples(signals, clock, at, at + STRETCH_SAMPLES) for at in map(int, firsts)]
    spectra = rfft(np.diff(stretches) * np.hanning(STRETCH_SAMPLES - 1))
    # With every frequency given the same weight, noise counts and a shared mode does not.
    phases = np.hstack(list(spectra / np.maximum(np.abs(spectra), 1e-300)))
    products = np.abs(phases @ phases.conj().T)
    sizes = np.sqrt(np.diag(products))
    alike = products > COPY_LIKENESS * np.outer(sizes, sizes)
    return np.argmax(alike | np.eye(len(signals), dtype=bool), axis=1)
