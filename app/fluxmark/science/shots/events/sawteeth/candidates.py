"""The candidates for crashes and for sawteeth, which must agree with each other."""

from dataclasses import replace

import numpy as np

from fluxmark.science.shots import spans
from fluxmark.science.shots.events.activity import ACTIVITY
from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, stored_candidates
from fluxmark.science.shots.events.judging.detector import UNDECIDED
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.sawteeth.crashes import STEPS, Train, find_trains
from fluxmark.science.shots.timeline import Interval

PERIODS = (6e-4, 2.2)  # s
FEW_CRASHES = 0.5  # how far a train with fewer crashes than a full one is drawn towards doubt
FULL_TRAIN = 5
CLEAR_OF_ELMS = 1 - UNDECIDED
LEAST_KEPT = 0.01  # a step with less chance is kept for refits only if it is clear of the noise
CLEAR = np.log(4.5)
OF_TRAINS = ("share", "rises", "significance", "at_elm", "fall_time", "probe_burst", "novelty")


def _in_range(results: ShotResults, train: Train) -> bool:
    shortest, longest = results.subject.hints.sawtooth_periods or PERIODS
    return shortest <= train.period <= longest


def _unseen(results: ShotResults) -> list[Interval]:
    shortest, longest = results.subject.hints.sawtooth_periods or PERIODS
    reason = f"steps repeat at a period outside {shortest * 1e3:.4g} to {longest * 1e3:.4g} ms"
    return [
        *results[STEPS].unseen,
        *(
            Interval(teeth.start, teeth.end, "", 1.0, reason)
            for teeth in results[ACTIVITY].sawteeth
            if not _in_range(results, teeth.train)
        ),
    ]


def _find_crashes(results: ShotResults) -> Candidates:
    steps = results[STEPS]
    in_train = np.zeros(len(steps.starts), dtype=bool)
    for teeth in results[ACTIVITY].sawteeth:
        is_told = _in_range(results, teeth.train) and not _may_be_elms(results, teeth.train)
        in_train[teeth.train.members] = is_told
    chances = np.where(in_train, steps.chances, np.minimum(steps.chances, UNDECIDED))
    kept = (chances > LEAST_KEPT) | (steps.column("significance") > CLEAR)
    features = {name: column[kept] for name, column in steps.features.items()}
    times = steps.starts[kept]
    unseen = [*_unseen(results), *_undecided(results[TEETH])]
    return Candidates(unseen, times, times, chances[kept], features)


def _undecided(teeth: Candidates) -> list[Interval]:
    """Where there may be sawteeth, there may be crashes."""

    def above(chance: float) -> spans.Spans:
        chosen = teeth.chances > chance
        return spans.union(
            zip(teeth.starts[chosen].tolist(), teeth.ends[chosen].tolist(), strict=True)
        )

    reason = "the signals do not decide whether the steps in soft X-ray are sawteeth"
    return [
        Interval(*span, "", 1.0, reason) for span in spans.difference(above(UNDECIDED), above(0.5))
    ]


def _find_sawteeth(results: ShotResults) -> Candidates:
    steps, pulses = results[STEPS], results[PLASMA].discharge.pulses
    found = [
        (teeth.start, teeth.end, teeth.train)
        for teeth in results[ACTIVITY].sawteeth
        if _in_range(results, teeth.train)
    ]
    for train in find_trains(results, UNDECIDED * 0.7):
        chances = steps.chances[train.members]
        if len(chances) > 2 and _in_range(results, train) and (chances <= 0.5).mean() > 0.3:
            first, last = steps.starts[train.members[[0, -1]]]
            found.append(
                (first, last, replace(train, chance=float(chances[chances <= 0.5].mean())))
            )
    rows = [
        (
            *span,
            _chance(results, train),
            len(train.members),
            train.period,
            *(steps.features[name][train.members].mean() for name in OF_TRAINS),
        )
        for start, end, train in found
        for span in spans.within(pulses, start, end)
    ]
    starts, ends, chances, *columns = np.array(rows).reshape(-1, 5 + len(OF_TRAINS)).T
    features = dict(zip(("count", "period", *OF_TRAINS), columns, strict=True))
    return Candidates(_unseen(results), starts, ends, chances, features)


def _may_be_elms(results: ShotResults, train: Train) -> bool:
    """Without Dα, or amid more ELMs than steps, the steps must clearly look like crashes."""
    if train.chance >= CLEAR_OF_ELMS:
        return False
    steps = results[STEPS]
    first, last = np.searchsorted(results[BURSTS].accepted, steps.starts[train.members[[0, -1]]])
    lacks_dalpha = np.isnan(steps.features["at_elm"][train.members]).mean() > 0.5
    return bool(lacks_dalpha or last - first > len(train.members))


def _chance(results: ShotResults, train: Train) -> float:
    if train.chance <= 0.5 or _may_be_elms(results, train):
        return min(train.chance, 0.49)
    lacking = max(FULL_TRAIN - len(train.members), 0)
    return 0.5 + (train.chance - 0.5) * (1 - FEW_CRASHES * lacking / FULL_TRAIN)


TEETH = stored_candidates("ST candidates", 2, _find_sawteeth, ACTIVITY)
CRASHES = stored_candidates("crash candidates", 2, _find_crashes, TEETH)
