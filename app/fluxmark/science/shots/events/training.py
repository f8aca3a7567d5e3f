"""Training the shipped forests on simulated shots, repeatably.

Each forest judges candidates whose features depend on those before it, so they are trained in
turn, each on other shots than the one before.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats
from fluxmark.science.learning.calibration import fit_calibration
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.results import Results
from fluxmark.science.shots.events.disruption.declaration import QUENCHES
from fluxmark.science.shots.events.elm.bursts import BURSTS
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Candidates, Table
from fluxmark.science.shots.events.judging.correcting import ANCHORS_FILE, Corrector
from fluxmark.science.shots.events.judging.judges import JUDGES, MODEL_SUFFIX, matrix
from fluxmark.science.shots.events.locked_mode.candidates import STRETCHES
from fluxmark.science.shots.events.locked_mode.signs import count_signs
from fluxmark.science.shots.events.plasma import PLASMA
from fluxmark.science.shots.events.rotating_mode.candidates import MODES
from fluxmark.science.shots.events.rotating_mode.episodes import TRACKS
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS
from fluxmark.science.shots.events.sawteeth.candidates import CRASHES, TEETH
from fluxmark.science.shots.events.sawteeth.crashes import LONE_STEPS, STEPS
from fluxmark.science.shots.simulation.campaign import SimulatedShot, simulate_shot
from fluxmark.science.shots.simulation.conditions import CROWDED, JTEXT, WIDE
from fluxmark.science.shots.timeline import STEP, event_mask, has_partner, instants

TRAINING_SEED = 7001  # no test, benchmark or demo simulates with it
TRAINING_SHOTS = 1200  # for each forest
CAMPAIGNS = (*[CROWDED] * 8, WIDE, JTEXT)  # in turn
HELD_OUT_EVERY = 8  # one shot in so many calibrates the forest
ROWS_PER_SHOT = 30  # of each verdict: the crashes of one shot are nearly the same row
VARIANT_WEIGHT = 0.25
TREES = 32
RANGE = (0.002, 0.998)  # the quantiles between which a feature's value is familiar
ANCHOR_SHOTS = 120
ANCHORS_PER_SHOT = 4  # of each verdict
# What a simulation cannot know about another machine. A refit may use these.
LOCAL_FEATURES = ("size", "frequency", "lowest", "highest", "loudness", "sxr_depth", "novelty")

Judges = Mapping[str, Model]
Rows = tuple[tuple[str, ...], Floats, Bools, Floats]  # the names, rows, verdicts and weights


@dataclass(frozen=True)
class Stage:
    name: str
    event: str
    candidates: Callable[[ShotResults], Candidates]
    min_rows_to_split: int  # a leaf must not stand on one shot's luck
    variants: Callable[[Table], list[Table]] | None = None


def _bursts(results: ShotResults) -> Candidates:
    return results[BURSTS]


def _lone_steps(results: ShotResults) -> Candidates:
    return results[LONE_STEPS]


def _steps(results: ShotResults) -> Candidates:
    return results[STEPS]


def _tracks(results: ShotResults) -> Candidates:
    return results[TRACKS].candidates


def _stretches(results: ShotResults) -> Candidates:
    return results[STRETCHES]


def _with_fewer_signals(table: Table) -> list[Table]:
    """The same stretches as a machine without some of the diagnostics would show them."""
    variants: list[Table] = []
    for lost in (("rotation", "locked", "rmp"), ("rotation", "level", "rmp")):
        variant = {name: table[name] + (np.nan if name.startswith(lost) else 0) for name in table}
        variants.append(variant | {"lock_signs": count_signs(variant)})
    return variants


STAGES = (
    Stage("ELM", "ELM", _bursts, 30),
    Stage("step", "crash", _lone_steps, 40),
    Stage("crash", "crash", _steps, 40),
    Stage("RTM", "RTM", _tracks, 16),
    Stage("LM", "LM", _stretches, 30, _with_fewer_signals),
)
CORRECTORS = (
    Corrector("RTM", MODES, True),
    Corrector("ST", TEETH, True),
    Corrector("LM", STRETCHES, True),
    Corrector("crash", CRASHES, False),
    Corrector("ELM", BURSTS, False),
    Corrector("disruption", QUENCHES, False),
)


def train_default(
    folder: Path, map: Callable[..., Iterable] = map, shots: int = TRAINING_SHOTS
) -> None:
    """Write the forests, and the rows that keep a refit anchored to them, into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    judges: dict[str, Model] = {}
    for place, stage in enumerate(STAGES):
        indices = range(place % 2 * shots, (place % 2 + 1) * shots)
        judges[stage.name] = fit_judge(
            stage, list(map(partial(simulated_rows, stage, judges), indices))
        )
        (folder / f"{stage.name}{MODEL_SUFFIX}").write_bytes(judges[stage.name].to_bytes())
    write_anchors(folder, list(map(partial(anchor_rows, judges), range(min(shots, ANCHOR_SHOTS)))))


def _simulate(judges: Judges, index: int) -> tuple[SimulatedShot, ShotResults]:
    made = simulate_shot(TRAINING_SEED, index, CAMPAIGNS[index % len(CAMPAIGNS)])
    supplied: Any = judges
    return made, Results(lambda: made.shot, lambda result: supplied if result is JUDGES else None)


def simulated_rows(stage: Stage, judges: Judges, index: int) -> Rows | None:
    made, results = _simulate(judges, index)
    times = results[PLASMA].times
    if not len(times) or not len((found := stage.candidates(results)).starts):
        return None
    if (found.ends > found.starts).any():
        verdicts, weights = _overlaps(made, stage.event, found, times)
        if stage.event == "RTM":  # pickup beneath a mode is still pickup
            verdicts &= _follows_a_mode(made, found, results[OSCILLATIONS].probe.rate)
    else:
        truth = instants(made.point_events, stage.event)
        nearest = np.searchsorted((found.starts[:-1] + found.starts[1:]) / 2, truth)
        verdicts = np.isin(np.arange(len(found.starts)), nearest) & has_partner(found.starts, truth)
        weights = np.ones(len(verdicts))
    order = np.random.default_rng(index).permutation(len(verdicts))
    kept = np.concatenate(
        [order[verdicts[order] == side][:ROWS_PER_SHOT] for side in (False, True)]
    )
    # Rows stand in part for those that were left out, or rare shots would outweigh usual ones.
    counts = np.bincount(verdicts, minlength=2)[verdicts.astype(int)]
    weights = weights * np.sqrt(np.maximum(counts / ROWS_PER_SHOT, 1)) * (weights > 0)
    names = tuple(name for name in found.features if name not in LOCAL_FEATURES)
    tables = [found.features, *(stage.variants(found.features) if stage.variants else ())]
    rows = np.concatenate([matrix(table, names)[kept] for table in tables])
    shares = np.repeat([1, *[VARIANT_WEIGHT] * (len(tables) - 1)], len(kept))
    return (
        names,
        rows,
        np.tile(verdicts[kept], len(tables)),
        np.tile(weights[kept], len(tables)) * shares,
    )


def _overlaps(
    made: SimulatedShot, event: str, found: Candidates, times: Floats
) -> tuple[Bools, Floats]:
    """Whether each candidate is the event, and a weight that grows with its length."""
    so_far = np.append(0, np.cumsum(event_mask(made.truth, event, times)))
    firsts, lasts = np.searchsorted(times, (found.starts, found.ends))
    verdicts = so_far[lasts] - so_far[firsts] > (lasts - firsts) / 2
    return verdicts, np.sqrt(np.clip((found.ends - found.starts) / STEP, 1, 150))


def _follows_a_mode(made: SimulatedShot, found: Candidates, rate: float) -> Bools:
    """Whether each track lies on a true mode, on one of its harmonics or on an alias of these."""
    moments = np.linspace(found.starts, found.ends, 9)
    frequency, follows = found.features["frequency"], np.zeros(len(found.starts), dtype=bool)
    is_brief = found.features["frames"] < np.log(32)
    for mode, harmonic in product(made.modes, (1, 2, 3)):
        true = harmonic * np.interp(moments, mode.times, mode.frequency)
        true = np.abs((true + rate / 2) % rate - rate / 2)
        near = (
            np.abs(true.mean(axis=0) - frequency)
            < 0.04 * frequency + 0.5 * np.ptp(true, axis=0) + 40
        )
        # Pickup holds still beneath a mode, which only a long track shows.
        wander = np.median(np.abs(true - np.median(true, axis=0)), axis=0)
        near &= is_brief | (found.features["wander"] > np.minimum(0.2 * wander / frequency, 0.004))
        follows |= near & (mode.times[0] < moments[4]) & (moments[4] < mode.times[-1])
    return follows


def fit_judge(stage: Stage, shots: list[Rows | None]) -> Model:
    usable = [shot for shot in shots if shot is not None]
    names = usable[0][0]
    rows, verdicts, weights = (
        np.concatenate([shot[part] for shot in usable]) for part in (1, 2, 3)
    )
    held_out = np.repeat(
        np.arange(len(usable)) % HELD_OUT_EVERY == 1, [len(shot[2]) for shot in usable]
    )
    forest = grow_forest(
        rows,
        verdicts.astype(int),
        2,
        n_trees=TREES,
        criterion="infogain",
        seed=TRAINING_SEED,
        weights=weights * ~held_out,
        features_per_node=len(names) // 3,
        min_rows_to_split=stage.min_rows_to_split,
    )
    calibration = fit_calibration(
        forest.probabilities(rows[held_out]), verdicts[held_out].astype(int), weights[held_out]
    )
    ranges = [
        np.quantile(present, RANGE).tolist()
        if len(present := column[~np.isnan(column)])
        else [0, 0]
        for column in rows[verdicts].T
    ]
    settings = {
        "trained_on": "simulated shots",
        "shots": len(shots),
        "ranges": np.transpose(ranges).tolist(),
    }
    model = Model("shots", names, ("no", "yes"), forest, 2, TRAINING_SEED, settings)
    return replace(model, calibration=calibration)


def anchor_rows(judges: Judges, index: int) -> dict[str, tuple[tuple[str, ...], Floats]]:
    _, results = _simulate(judges, index)
    random, found = np.random.default_rng(index), {}
    for corrector in CORRECTORS:
        if len(results[corrector.evidence].starts):
            names = corrector.names(results)
            rows = random.permutation(corrector.rows(results, names)[1])
            sides = [rows[(rows[:, 0] > 0.5) == side][:ANCHORS_PER_SHOT] for side in (False, True)]
            found[corrector.event] = names, np.concatenate(sides)
    return found


def write_anchors(folder: Path, shots: list[dict[str, tuple[tuple[str, ...], Floats]]]) -> None:
    arrays: dict[str, Any] = {}
    for event in (corrector.event for corrector in CORRECTORS):
        if parts := [shot[event] for shot in shots if event in shot]:
            arrays[f"{event} names"] = np.array(parts[0][0])
            arrays[event] = np.concatenate([rows for _, rows in parts])
    np.savez_compressed(folder / ANCHORS_FILE, **arrays)
