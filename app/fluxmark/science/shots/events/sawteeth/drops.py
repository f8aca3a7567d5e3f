"""What each sudden step in soft X-ray looks like by itself, and what else happens with it."""

from itertools import pairwise

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import DALPHA, MIRNOV, PLASMA, density_jumps
from fluxmark.science.shots.signals.steps import CLEAR_SIGNIFICANCE, Steps, at, peers, row_medians
from fluxmark.science.shots.signals.waveform import TINY, Waveform

PEER_SHARE = 0.45  # of a step's size
LONGEST_LOOK = 3.0  # s
FALL_GAPS = (5e-5, 1.5e-4, 5e-4, 1.5e-3)  # s on each side of a step, across which it is measured
# The parts of a tooth, in periods from its crash, whose levels give its shape.
PHASES = (
    (-0.92, -0.78),
    (-0.55, -0.4),
    (-0.3, -0.18),
    (-0.15, -0.04),
    (0.05, 0.16),
    (0.2, 0.32),
    (0.45, 0.6),
    (0.78, 0.92),
)
TROUGHS = (0.04, 0.1, 0.25)  # periods after a step, where it may be deepest
ELM_LAGS = (-0.001, 0.003)  # s by which an ELM follows a step that belongs to it


def describe_drops(
    results: ShotResults, emission: Waveform, steps: Steps, opposite: Steps, sign: int
) -> dict[str, Floats]:
    """`sign` is 1 for falls, and -1 for the rises of inverted sawteeth."""
    times, sizes = steps.times, steps.sizes
    last, following = peers(sizes, PEER_SHARE)
    nearby = np.array(
        [np.append(last, -1)[last], last, following, np.append(following, -1)[following]]
    )
    waits = np.diff(np.insert(at(times, nearby), 2, times, axis=0), axis=0)
    period = np.fmin(np.fmin(waits[1], waits[2]), LONGEST_LOOK)
    period = np.where(np.isnan(waits[1:3]).all(axis=0), 30 * steps.widths, period)

    def level(start: Floats, end: Floats) -> Floats:
        return sign * emission.means(times + start, times + end) / sizes

    trend = level(0 * period, period) - level(-period, 0 * period)
    shape = [level(a * period, b * period) - trend * (a + b) / 2 for a, b in PHASES]
    bright = np.abs(level(-2 * steps.widths, -steps.widths / 2))
    features = {
        "rises": np.full(len(times), float(sign < 0)),
        "significance": np.log(np.minimum(steps.significance, 30)),
        "share": np.log(1 / np.clip(bright, 1, 100)),
        "digits": np.minimum(sizes / max(emission.resolution, TINY), 4),
        "stepped_back": (_stepped(opposite, times, period) / sizes).clip(max=1.5),
        "rebound": steps.rebounds,
        "fall_time": np.log(np.maximum(steps.sharpest, 2e-4)),
        "fall_share": np.log(steps.sharpest / period).clip(-5, 0),
        "period_samples": np.log(np.minimum(period * min(emission.rate, 5e4), 100)),
        "trend": trend.clip(-3, 3),
        **{f"tooth_{place}": (b - a).clip(-3, 3) for place, (a, b) in enumerate(pairwise(shape))},
        "rhythm": np.abs(np.log(waits[1] / waits[2])).clip(0.03, 3),
        "outer_rhythm": np.fmin(*np.abs(np.log(waits[[0, 3]] / waits[[1, 2]]))).clip(0.03, 3),
        "over_peers": np.log(sizes / row_medians(at(sizes, nearby).T)).clip(-3, 1),
        "peer_significance": np.log(row_medians(at(steps.significance, nearby).T).clip(max=30)),
        "until_end": np.minimum(results[PLASMA].until_end(times), 0.003),
    }
    for place, gap in enumerate(FALL_GAPS):
        near = np.full(len(times), gap)
        far = near + np.minimum(np.maximum(gap, steps.widths / 2), period / 6)
        fallen = (level(-far, -near) - level(near, far)).clip(-1, 4)
        usable = (gap * emission.rate > 0.9) & (gap < period / 6)
        features[f"fallen_{place}"] = np.where(usable, fallen, np.nan)
    # A crash is over within a millisecond on any machine, and a beam's notch takes longer.
    near = np.minimum(max(FALL_GAPS[2], 1 / emission.rate), period / 8)
    quick = level(-2 * near, -near) - level(near, 2 * near)
    lowest = np.minimum.reduce([level(share * period, 1.4 * share * period) for share in TROUGHS])
    features["sudden"] = (quick / np.maximum(level(-0.2 * period, -near) - lowest, 0.5)).clip(
        0, 1.5
    )
    return (
        features
        | density_jumps(results, times)
        | _probe(results, times)
        | _elms(results, emission, steps, nearby, sign)
    )


def _stepped(opposite: Steps, times: Floats, period: Floats) -> Floats:
    """How far the signal steps the other way within a period: a sawtooth only ramps back."""
    sharp = opposite.significance > CLEAR_SIGNIFICANCE
    so_far = np.append(0, np.cumsum(opposite.sizes * sharp))
    firsts, lasts = np.searchsorted(opposite.times, (times - period, times + period))
    return (so_far[lasts] - so_far[firsts]) / 2


def _probe(results: ShotResults, times: Floats) -> dict[str, Floats]:
    """An ELM shakes the probe as it strikes, and a sawtooth's precursor does so before."""
    plasma, levels = results[PLASMA], np.log(np.abs(results[MIRNOV].power) + 1e-12)
    far, before, first, second, after = (
        levels[plasma.rows(times + offset)] for offset in (-0.003, -0.0011, 0.0, 0.0005, 0.003)
    )
    return {
        "probe_burst": (np.maximum(first, second) - np.maximum(far, before)).clip(-1, 3),
        "precursor": (before - after).clip(-2, 2),
    }


def _elms(
    results: ShotResults, emission: Waveform, steps: Steps, nearby: Ints, sign: int
) -> dict[str, Floats]:
    """A crash can trigger an ELM, so a step is also compared with those at the other ELMs."""
    times, elms = steps.times, results[BURSTS].accepted
    hidden = results[DALPHA].blind[results[PLASMA].rows(times)]
    place = np.searchsorted(elms, times + ELM_LAGS[0])
    lag = np.append(elms, np.inf)[place] - times
    with_elm = lag < ELM_LAGS[1]
    at_elm = np.where(hidden, np.nan, with_elm)

    def fall(at_times: Floats) -> Floats:
        before = emission.means(at_times - 9e-4, at_times - 3e-4)
        return sign * (before - emission.means(at_times + 4e-4, at_times + 1e-3))

    others = place[:, None] + np.array([-3, -2, -1, 1, 2, 3])
    others[(others < 0) | (others >= len(elms))] = -1
    usual = row_medians(at(fall(elms), others))
    own = np.maximum(fall(np.where(with_elm, times + lag.clip(max=0), times)), steps.sizes / 2)
    return {
        "at_elm": at_elm,
        "elm_lag": np.where(with_elm, lag * 1e3, np.nan),
        "other_elms_fall": np.where(with_elm, (usual / own).clip(-0.5, 2), np.nan),
        "peers_at_elms": np.nan_to_num(at(at_elm, nearby)).sum(axis=0)
        / np.maximum((nearby >= 0).sum(axis=0), 1)
        + 0 * at_elm,
    }
