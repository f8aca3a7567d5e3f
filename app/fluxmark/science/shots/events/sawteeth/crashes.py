"""Sawtooth crashes: sudden steps in soft X-ray that repeat, with a slow return between them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_dilation, median_filter

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.results import Result
from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates
from fluxmark.science.shots.events.judging.judges import JUDGES, judge
from fluxmark.science.shots.events.plasma import PLASMA, SXR
from fluxmark.science.shots.events.sawteeth.drops import describe_drops
from fluxmark.science.shots.events.sawteeth.emission import EMISSION
from fluxmark.science.shots.events.sawteeth.rhythm import in_context
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.signals.resampling import median
from fluxmark.science.shots.signals.steps import find_steps
from fluxmark.science.shots.signals.waveform import too_slow
from fluxmark.science.shots.timeline import runs

SLOWEST = 900.0  # Hz
FEWEST_SAMPLES = 10  # in the shortest sawtooth
# Large machines have long pulses and slow sawteeth, so the shortest is taken as a share of the
# pulse, within these seconds.
SHORTEST_SHARE, SHORTEST_TEETH = 1 / 500, (0.00125, 0.01)
WIDEST_STEP = 0.014  # s
PELLET = 0.06  # of the density, which no crash adds
SLOWEST_FALL = 0.002  # s
FEWEST_CRASHES = 4  # fewer must each be the surer
CLOCKWORK = 0.02  # of the period: slow falls that keep time so well are a machine's
# Seconds on each side of a fall, between which the level is taken.
NOTCH_CORE, NOTCH_WHOLE = (1.5e-4, 3.5e-4), (8e-4, 1.2e-3)
LONGEST_WAIT = 2.4  # periods: one crash may be missed
LONGEST_PAUSE = 0.008  # s without crashes that does not end a run of fast teeth


@dataclass(frozen=True)
class Train:
    members: Ints  # among the steps
    period: float
    chance: float


def _needed_rate(results: ShotResults) -> float:
    """The rate below which sawteeth could pass unnoticed."""
    longest = max(end - start for start, end in results[PLASMA].discharge.pulses)
    usual = float(np.clip(SHORTEST_SHARE * longest, *SHORTEST_TEETH))
    return 0.999 * FEWEST_SAMPLES / (results.subject.hints.sawtooth_periods or (usual,))[0]


def _find_steps(results: ShotResults) -> Candidates:
    """Every step, with the chance that it is a crash by its own looks."""
    plasma, view, emission = results[PLASMA], results[SXR], results[EMISSION]
    slow = {too_slow("sxr", view.rate): plasma.present & (view.rate < _needed_rate(results))}
    nothing = Candidates(plasma.unseen(view.unseen | slow))
    if emission is None or view.rate < SLOWEST:
        return nothing
    # A step into or out of a blind stretch is the amplifier's, not the plasma's.
    beside_blind = replace(view, unseen={"": binary_dilation(view.blind)})
    found = find_steps(emission, WIDEST_STEP)
    tables = [
        describe_drops(results, emission, steps, found[sign > 0], sign)
        | {"time": steps.times, "size": steps.sizes}
        for sign, every in zip((1, -1), found, strict=True)
        if len((steps := every.pick(plasma.shows(beside_blind, every.times))).times)
    ]
    if not tables:
        return nothing
    order = np.argsort(np.concatenate([table["time"] for table in tables]))
    features = {
        name: np.concatenate([table[name] for table in tables])[order] for name in tables[0]
    }
    times = features.pop("time")
    chances, _ = judge(results, "step", features)
    return replace(nothing, starts=times, ends=times, chances=chances, features=features)


def _judge_in_context(results: ShotResults) -> Candidates:
    steps = results[LONE_STEPS]
    if not len(steps.starts):
        return steps
    features = {**steps.features, **in_context(steps.starts, steps.features, steps.chances)}
    chances, features["novelty"] = judge(results, "crash", features)
    # A train's rhythm must not carry a pellet, or a fall far slower than its crashes.
    fuelled = (features["density_jump"] > PELLET) & (features["density_significance"] > 6)
    fuelled &= features["trend"] < 0.3  # a plasma that recovers from a mode grows denser too
    slow = features["fall_time"] > np.maximum(
        np.log(SLOWEST_FALL), features["usual_fall_time"] + 1.5
    )
    chances[fuelled | slow] /= 4
    # A mode that grows until each drop suggests crashes, even if an ELM comes with every one.
    heralded = (features["at_elm"] > 0) & (features["precursor"] > 1) & (features["rhythm"] < 0.3)
    heralded &= (features["significance"] > np.log(12)) & ~fuelled
    chances[heralded] = np.maximum(chances[heralded], 0.4)
    return replace(steps, chances=chances, features=features)


LONE_STEPS: Result[Shot, Candidates] = Result(
    "lone steps", 2, _find_steps, (EMISSION, BURSTS, JUDGES)
)
STEPS: Result[Shot, Candidates] = Result("steps", 3, _judge_in_context, (LONE_STEPS,))


def find_trains(results: ShotResults, least_chance: float) -> list[Train]:
    """The unbroken runs of two or more steps that each have this chance."""
    steps, plasma = results[STEPS], results[PLASMA]
    hidden_so_far = np.cumsum(results[SXR].blind | ~plasma.present)
    trains = []
    for rises in (0, 1):
        members = np.flatnonzero((steps.chances > least_chance) & (steps.column("rises") == rises))
        if len(members) < 2:
            continue
        times = steps.starts[members]
        waits = np.diff(times)
        usual = median_filter(waits, 7, mode="mirror") if len(waits) > 2 else waits.min()
        longest = np.maximum(LONGEST_WAIT * usual, usual + np.minimum(4 * usual, LONGEST_PAUSE))
        linked = (waits <= longest) & (np.diff(hidden_so_far[plasma.rows(times)]) == 0)
        for first, last in runs(linked):
            own = members[first : last + 1]
            period = float(np.median(waits[first:last]))
            train = Train(own, period, float(steps.chances[own].mean()))
            if _is_plausible(train, steps, least_chance) and not _are_notches(results, train):
                trains.append(train)
    return _without_rivals(trains, steps.starts)


def _is_plausible(train: Train, steps: Candidates, least_chance: float) -> bool:
    """What only a whole train shows: too few crashes, or a staircase."""

    def usual(name: str) -> float:
        return median(steps.features[name][train.members])

    lacking = max(FEWEST_CRASHES - len(train.members), 0)
    # A digitiser turns a ramp into steps of one level each.
    staircase = (
        median(np.abs(steps.features["trend"][train.members] + 1)) < 0.12
        or abs(usual("digits") - 1) < 0.2
    )
    staircase |= lacking > 0 and usual("stepped_back") > 0.4
    return train.chance > least_chance + 0.15 * lacking and not staircase


def _are_notches(results: ShotResults, train: Train) -> bool:
    """Falls that take a millisecond or more, and are set by a clock."""
    steps, emission = results[STEPS], results[EMISSION]
    times = steps.starts[train.members]
    if emission is None or emission.rate * NOTCH_CORE[0] < 0.9 or train.period < 4 * NOTCH_WHOLE[1]:
        return False
    jitter = median(np.abs(np.diff(times) / train.period - 1))
    if jitter > CLOCKWORK or median(steps.features["significance"][train.members]) < np.log(12):
        return False
    core, whole = (
        np.mean(
            emission.means(times - far, times - near) - emission.means(times + near, times + far)
        )
        for near, far in (NOTCH_CORE, NOTCH_WHOLE)
    )
    return bool(abs(core) < abs(whole) / 2)


def _without_rivals(trains: list[Train], times: Floats) -> list[Train]:
    """Falls and rises can both look like teeth for a while: the clearer account wins."""
    kept: list[Train] = []
    for train in sorted(trains, key=lambda train: train.members[0]):
        if kept and times[train.members[0]] < times[kept[-1].members[-1]]:
            train = max(kept.pop(), train, key=lambda each: each.chance * len(each.members))
        kept.append(train)
    return kept


TRAINS: Result[Shot, list[Train]] = Result(
    "trains", 2, lambda results: find_trains(results, 0.5), (STEPS,)
)
