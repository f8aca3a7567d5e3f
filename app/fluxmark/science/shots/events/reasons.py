"""Why an interval was found, in plain words with their numbers."""

import numpy as np

from fluxmark.science.shots.detectors.mode_edges import SLOWED
from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.kmeans.samples import SIGNAL_NAMES

NO_DIRECT_SIGN = "it resembles the shots that the model learned from"


def explain(event: str, start: float, end: float, evidence: Evidence) -> str:
    signs = {"RTM": _rotating, "ST": _sawtooth, "LM": _locked}[event](start, end, evidence)
    return "; ".join(signs) or NO_DIRECT_SIGN


def _rotating(start: float, end: float, evidence: Evidence) -> list[str]:
    inside = (start <= evidence.times) & (evidence.times < end)
    inside &= ~np.isnan(evidence.track.frequency)
    if not inside.any():
        return []
    low, high = (
        f"{value / 1e3:.1f}"
        for value in np.quantile(evidence.track.frequency[inside], (0.05, 0.95))
    )
    decibels = 10 / np.log(10) * np.median(evidence.feature("mode_prominence")[inside])
    return [
        f"the {SIGNAL_NAMES[evidence.track.role]} signal oscillates at "
        f"{low if low == high else f'{low} to {high}'} kHz, {decibels:.0f} dB above its noise"
    ]


def _sawtooth(start: float, end: float, evidence: Evidence) -> list[str]:
    crashes = evidence.crashes
    inside = (start <= crashes.times) & (crashes.times <= end)
    if inside.sum() < 2:
        return []
    period, size = np.median(np.diff(crashes.times[inside])), np.median(crashes.sizes[inside])
    change = "drop" if size > 0 else "rise (inverted sawteeth)"
    return [
        f"{inside.sum()} soft X-ray crashes, {period * 1e3:.1f} ms apart, "
        f"each a {abs(size):.0%} {change}"
    ]


def _locked(start: float, end: float, evidence: Evidence) -> list[str]:
    first, last = np.searchsorted(evidence.times, (start, end))
    # The first quarter may belong to the transition.
    row = first + (last - first) // 4

    def value(name: str) -> float:
        return float(evidence.feature(name)[row])

    slowing, loss = value("slowing_before"), 1 - value("level_over_last_activity")
    signs = {
        f"a rotating mode lost {slowing:.0%} of its frequency and stopped": slowing > SLOWED,
        "the sawteeth stopped": value("sawteeth_before") > value("in_sawteeth"),
        f"soft X-ray fell by {loss:.0%}": loss > 0.05,
        f"the rotation shifted by {value('rotation_significance'):.0f} times its scatter": (
            value("rotation_shift") > 0.5
        ),
        f"the locked-mode signal is at {value('locked_signal'):.0%} of its highest": (
            value("locked_signal") > 0.3
        ),
        "the RMP is on": value("rmp") > 0.5,
        "a mode spins up afterwards": value("spin_up_after") > SLOWED,
    }
    return [sign for sign, holds in signs.items() if holds]
