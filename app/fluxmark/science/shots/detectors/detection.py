"""Running the detectors on a shot, each on what the one before it found."""

from dataclasses import dataclass, replace

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.detectors.crashes import NO_CRASHES, Crashes, detect_crashes
from fluxmark.science.shots.detectors.demodulation import without_oscillation
from fluxmark.science.shots.detectors.pickup import find_lines, without_modes
from fluxmark.science.shots.detectors.ridge import Ridge, follow_ridge
from fluxmark.science.shots.detectors.waveform import (
    SLOWEST_WAVEFORM,
    Channel,
    Waveform,
    open_channel,
    slow_waveform,
)
from fluxmark.science.shots.kmeans.samples import SLOWEST_FOR_MODES, too_slow
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.discharge import Discharge, find_discharge, recorded_span
from fluxmark.science.shots.signals.resampling import per_millisecond
from fluxmark.science.shots.timeline import milliseconds

SHORTEST_PLASMA = 4  # ms
ABOVE_FAST_TEETH = 2400.0  # Hz: a lower line in soft X-ray may be the sawteeth, and has to stay
SHORTEST_DARKNESS = 0.003  # s without plasma, from which the soft X-ray zero is taken


@dataclass(frozen=True)
class Detection:
    discharge: Discharge
    times: Floats  # the middle of each millisecond with plasma
    sxr: Channel
    probe: Channel  # where modes are looked for: Mirnov, or else soft X-ray
    ridge: Ridge | None
    emission: Waveform | None  # soft X-ray: zero without plasma, positive, and without the mode
    crashes: Crashes


def detect(shot: Shot) -> Detection:
    discharge = find_discharge(shot)
    times = milliseconds(*discharge.plasma)
    if len(times) < SHORTEST_PLASMA:
        nothing = Channel(None, {"the record is too short": np.ones(len(times), dtype=bool)})
        return Detection(discharge, times, nothing, nothing, None, None, NO_CRASHES)

    sxr = open_channel(shot, "sxr", times, SLOWEST_WAVEFORM)
    probe = _better_probe(open_channel(shot, "mirnov", times, SLOWEST_FOR_MODES), sxr)
    ridge = None
    if probe.waveform is not None:
        lines = find_lines(probe.waveform, discharge.plasma)
        if probe is not sxr:
            lines = without_modes(lines, probe.waveform, sxr.waveform, discharge.plasma)
        ridge = follow_ridge(probe.waveform, times, probe.blind, lines)
    if sxr.waveform is None:
        sxr, level = _slow_emission(shot, sxr, discharge, times)
        return Detection(discharge, times, sxr, probe, ridge, level, NO_CRASHES)

    emission = sxr.waveform
    if ridge is not None:
        lowest = ABOVE_FAST_TEETH if probe is sxr else 0
        mode = replace(ridge, found=ridge.found & (ridge.frequency > lowest))
        emission = replace(emission, values=without_oscillation(emission, mode, times))
    emission = _from_zero(emission, discharge)
    crashes = detect_crashes(emission, times, sxr.blind)
    return Detection(discharge, times, sxr, probe, ridge, emission, crashes)


def _better_probe(mirnov: Channel, sxr: Channel) -> Channel:
    """The Mirnov signal, unless soft X-ray sees far more of the shot."""
    if sxr.waveform is not None and sxr.waveform.rate < SLOWEST_FOR_MODES:
        reasons = {too_slow("sxr", sxr.waveform.rate): np.ones_like(sxr.blind)}
        sxr = Channel(None, reasons)
    if (~sxr.blind).sum() > 2 * (~mirnov.blind).sum():
        return sxr
    if mirnov.waveform is None:
        return Channel(
            None, {", and ".join([*mirnov.unseen, next(iter(sxr.unseen))]): mirnov.blind}
        )
    return mirnov


def _slow_emission(
    shot: Shot, sxr: Channel, discharge: Discharge, times: Floats
) -> tuple[Channel, Waveform | None]:
    """A signal too slow for crashes still shows the loss that a locked mode causes."""
    signal = shot.signal("sxr")
    if signal is None or (gaps := np.isnan(per_millisecond(signal, times))).all():
        return sxr, None
    record = milliseconds(*recorded_span(shot))
    level = slow_waveform("sxr", per_millisecond(signal, record), record)
    return replace(sxr, gaps=gaps), _from_zero(level, discharge)


def _from_zero(sxr: Waveform, discharge: Discharge) -> Waveform:
    """Remove the amplifier's offset, and turn a negative-going signal over."""
    first, last = sxr.positions(np.array(discharge.plasma)).tolist()
    stride = max(1, len(sxr.values) // 2000)
    low, middle, high = np.quantile(
        sxr.values[first : last + 1 : stride], (0.02, 0.5, 0.98)
    ).tolist()
    dark = round(SHORTEST_DARKNESS * sxr.rate)
    opening = float(np.median(sxr.values[:dark]))
    # Without a current to go by, a record that opens far below its high level opens dark.
    if first >= dark or abs(opening) < high / 4:
        zero = opening
    elif len(sxr.values) - last >= 3 * dark:
        zero = float(np.median(sxr.values[-dark:]))
    else:
        zero = max(high, 0) if middle < 0 and high < -low / 4 else min(low, 0)
    return replace(sxr, values=(sxr.values - zero) * (1 if high + low >= 2 * zero else -1))
