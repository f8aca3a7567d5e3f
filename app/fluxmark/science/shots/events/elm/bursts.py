"""Bursts of Dα light: the candidates for ELMs."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots import spans
from fluxmark.science.shots.events.elm.flashes import Flashes, find_flashes
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.judging.judges import JUDGES, judge
from fluxmark.science.shots.events.plasma import DALPHA, DENSITY, PLASMA, density_jumps
from fluxmark.science.shots.signals.resampling import median
from fluxmark.science.shots.signals.steps import at, peers, row_medians
from fluxmark.science.shots.signals.waveform import TINY, Waveform, too_slow
from fluxmark.science.shots.timeline import Interval

WORKING_RATE = 25e3  # Hz, at least
SLOWEST = 900.0  # Hz
SLOWEST_FOR_ALL = 4e3  # Hz: a slower signal shows only the longest ELMs
AFTER = (-0.15, 0.0, 0.12, 0.3, 0.6, 1.2, 2.4, 5, 10, 20)  # ms: the light is measured in between
BEFORE = (-6, -3, -1.5, -0.7)  # ms
AFTERGLOW = 0.1  # of a burst's height, more than its neighbours leave
LAST_MOMENTS = 0.025  # s
CROWDED = 0.009  # s
SAME_WIDTH = 0.35  # the logarithm of the ratio
TAIL = 0.003  # s after an ELM, in which a far smaller burst is part of it
FILAMENT = 0.04  # of the largest bursts
CLEAR_BURST, LONE_CHANCE = 20, 0.15  # standard deviations, and the forest's least opinion
CLOSEST = 0.001  # s between two ELMs


def _find_bursts(results: ShotResults) -> Candidates:
    plasma, view = results[PLASMA], results[DALPHA]
    slow = {too_slow("dalpha", view.rate): plasma.present & (view.rate < SLOWEST_FOR_ALL)}
    unseen = plasma.unseen(view.unseen | slow)
    if view.waveform is None or view.rate < SLOWEST:
        return Candidates(unseen)
    light = view.waveform.between(plasma.times[0] - 0.01, plasma.times[-1] + 0.03)
    light = light.averaged(WORKING_RATE)
    dark = view.zero
    if view.waveform.start < plasma.times[0] - 0.004:
        dark = median(view.waveform.between(plasma.times[0] - 0.02, plasma.times[0] - 0.003).values)
    if _points_down(light, dark):
        light, dark = replace(light, values=-light.values), -dark
    rises = find_flashes(light)
    rises = rises.pick(plasma.shows(view, rises.times))
    times = rises.times
    if not len(times):
        return Candidates(unseen)
    features = _shapes(light, rises, dark) | density_jumps(results, times)
    features["until_end"] = np.minimum(plasma.until_end(times), LAST_MOMENTS)
    features["since_start"] = np.minimum((times - plasma.times[0]) / np.ptp(plasma.times), 0.1)
    chances, features["novelty"] = judge(results, "ELM", features)
    _follow_neighbours(rises, chances)
    # Light that stays on just before the plasma ends is the start of its collapse.
    chances[(features["afterglow"] > AFTERGLOW) & (features["until_end"] < LAST_MOMENTS)] /= 2.1
    in_tail = (features["after_larger"] < np.log(TAIL)) & (features["over_peers"] < -1.2)
    chances[in_tail] /= 2.1
    # Faint flickers beside large ELMs are filaments, unless the forest is sure of them.
    chances[(features["over_largest"] < np.log(FILAMENT)) & (chances < 0.8)] /= 2.1
    close, likelier = np.diff(times) < CLOSEST, np.diff(chances) > 0
    chances[np.append(close & likelier, False) | np.append(False, close & ~likelier)] /= 2.1
    found = Candidates(unseen, times, times, chances, features)
    return replace(found, unseen=[*unseen, *_lone_bursts(found)])


def _lone_bursts(found: Candidates) -> list[Interval]:
    """An ELM is known by its series, so a clear burst in a shot without any is undecided."""
    if len(found.accepted):
        return []
    clear = (found.features["significance"] > np.log(CLEAR_BURST)) & (found.chances > LONE_CHANCE)
    clear &= found.features["until_end"] >= LAST_MOMENTS
    reason = "the signals do not decide whether a lone burst of Dα is an ELM"
    around = spans.union((time - CLOSEST, time + CLOSEST) for time in found.starts[clear].tolist())
    return [Interval(start, end, "", 0.5, reason) for start, end in around]


def _follow_neighbours(rises: Flashes, chances: Floats) -> None:
    """A doubtful burst amid frequent ELMs, or like those of a series, is one too. In place."""
    sure = np.flatnonzero(chances > 0.5)
    places = np.searchsorted(sure, np.arange(len(chances)))[:, None] + np.arange(-2, 2)
    nearby = np.append(sure, -1)[np.where((places < 0) | (places >= len(sure)), -1, places)]
    waits = np.abs(at(rises.times, nearby) - rises.times[:, None])
    period = np.fmax.reduce(np.diff(at(rises.times, nearby), axis=1), axis=1)
    same_shape = np.abs(np.log(at(rises.widths, nearby) / rises.widths[:, None])) < SAME_WIDTH
    near = (waits < CROWDED) | same_shape & (waits < 3 * period[:, None])
    near &= waits > 0
    alike = rises.sizes > 0.6 * row_medians(at(rises.sizes, nearby))
    chosen = alike & (near.sum(axis=1) >= 2) & (chances > 0.08)
    chances[chosen] = np.maximum(chances[chosen], 0.6)


def _points_down(light: Waveform, dark: float) -> bool:
    """A photomultiplier's signal is negative. A baseline that has sunk still bursts upwards."""
    if median(light.values) > dark or len(light.values) < light.rate / 100:
        return False
    steps = np.diff(light.averaged(2e3).values).astype(float)
    return bool(np.sum((steps - steps.mean()) ** 3) < 0)


def _shapes(light: Waveform, rises: Flashes, dark: float) -> dict[str, Floats]:
    times = rises.times
    lead = np.maximum(0.8 * rises.rise_times, 1.5e-4)
    base = light.means(times - lead - np.maximum(rises.rise_times, 3e-4), times - lead)

    def profile(offsets: tuple[float, ...]) -> Floats:
        ranges = pairwise(np.array(offsets) / 1e3)
        return np.array([light.means(times + a, times + b) - base for a, b in ranges])

    after, before = profile(AFTER), profile(BEFORE)
    height = np.maximum(after[:6].max(axis=0), rises.sizes) + TINY
    shape = np.clip(after / height, -1, 3)
    last, following = peers(height, 0.4)
    nearby = np.array(
        [last, np.append(last, -1)[last], following, np.append(following, -1)[following]]
    )
    waits = np.abs(at(times, nearby) - times)
    larger = peers(height, 2.0)
    return {
        "significance": np.log(np.minimum(rises.significance, 40)),
        "over_quiet": np.log(np.minimum(rises.over_quiet, 40)),
        "peers_over_quiet": np.log(row_medians(at(rises.over_quiet, nearby).T).clip(max=40)),
        "height": np.log(np.clip(height / np.maximum(base - dark, height / 20), 0.01, 20)),
        "width": np.log(rises.widths),
        "rise_time": np.log(rises.rise_times),
        "samples_wide": np.minimum(
            np.diff(AFTER)[:5] @ np.maximum(shape[:5], 0) * light.rate / 1e3, 6
        ),
        "over_largest": np.log(height / np.sort(height)[-4:].mean()).clip(-4, 0),
        "asymmetry": np.log(rises.widths / rises.rise_times),
        "step_share": rises.sizes / height,
        "afterglow": shape[6:8].min(axis=0) - row_medians(at(shape[6:8].min(axis=0), nearby).T),
        "lowest_after": shape[4:8].min(axis=0),
        **{f"light_after_{place}": row for place, row in enumerate(shape)},
        **{
            f"light_before_{place}": np.clip(row / height, -2, 2)
            for place, row in enumerate(before)
        },
        "nearest_peer": np.log(np.fmin(np.fmin(waits[0], waits[2]), 0.1)),
        "rhythm": np.abs(np.log(waits[0] / waits[2])).clip(max=3),
        "peer_count": np.count_nonzero(waits < 0.25, axis=0).astype(float),
        "over_peers": np.log(height / row_medians(at(height, nearby).T)).clip(-3, 1),
        "peer_significance": np.log(row_medians(at(rises.significance, nearby).T).clip(max=40)),
        "peer_width": np.log(rises.widths / row_medians(at(rises.widths, nearby).T)),
        "after_larger": np.log(np.fmin(times - at(times, larger[0]), 0.1)),
        "before_larger": np.log(np.fmin(at(times, larger[1]) - times, 0.1)),
    }


BURSTS = stored_candidates("ELM candidates", 3, _find_bursts, DALPHA, DENSITY, JUDGES)
