"""Cross-validation and leave-one-out: each row is predicted by trees that never saw its group.

The work is cut into `Trial`s, which `run_trial` answers wherever the caller's `map` sends them.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.folds import deal_folds, group_indices
from fluxmark.science.learning.growth import Criterion, grow_forest
from fluxmark.science.learning.ranks import rank_features

Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

N_RUNS = 5
N_FOLDS = 5
# Leaving each group out in turn costs groups × rows. Past this, a tenth is left out at a time.
MOST_LEAVE_OUT_WORK = 6_000_000
BOUNDED_FOLDS = 10
# Trials of about this many rows × folds keep two cores busy, and can be cancelled soon.
_WORK_PER_TRIAL = 100_000


@dataclass(frozen=True, eq=False)
class Experiment:
    """Ensembles of one kind on one table. The smaller sizes are the first trees of the largest."""

    table: Floats
    labels: Ints
    n_classes: int
    groups: Ints  # for ungrouped folds, a group for each row
    criterion: Criterion
    sizes: tuple[int, ...]
    seed: int
    features_per_node: int | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    experiment: Experiment
    fold_of_row: Ints
    folds: range
    seed: int


@dataclass(frozen=True)
class ErrorRate:
    """Shares of the rows, from 0 to 1."""

    error: float
    standard_error: float  # over the runs: what other folds and trees would change
    sampling_error: float  # over the groups: what other data of the same kind would change


@dataclass(frozen=True, eq=False)
class LeftOut:
    predictions: Ints  # (sizes, rows)
    n_folds: int
    exact: bool  # whether each group had a fold of its own


def cross_validate(experiments: Sequence[Experiment], map: Map = map) -> list[list[ErrorRate]]:
    """[experiment][size]: five runs of five folds. Equal groups and seeds give equal folds."""
    plans = []
    for experiment in experiments:
        random = np.random.default_rng(experiment.seed)
        plans += [
            _trials(
                experiment,
                deal_folds(experiment.labels, experiment.groups, N_FOLDS, random),
                random,
            )
            for _ in range(N_RUNS)
        ]
    runs = iter(_predict(plans, map))
    rates = []
    for experiment in experiments:
        wrong = np.stack([next(runs) != experiment.labels for _ in range(N_RUNS)], axis=1)
        rates.append([_error_rate(of_size, experiment.groups) for of_size in wrong])
    return rates


def leave_one_out(experiments: Sequence[Experiment], map: Map = map) -> list[LeftOut]:
    """Predict each group from all the others or, for large tables, each tenth of the groups."""
    plans, shapes = [], []
    for experiment in experiments:
        random = np.random.default_rng(experiment.seed)
        fold_of_row = group_indices(experiment.groups)
        n_groups = int(fold_of_row.max()) + 1
        exact = n_groups * len(fold_of_row) <= MOST_LEAVE_OUT_WORK or n_groups <= BOUNDED_FOLDS
        if not exact:
            fold_of_row = deal_folds(experiment.labels, experiment.groups, BOUNDED_FOLDS, random)
        plans.append(_trials(experiment, fold_of_row, random))
        shapes.append((n_groups if exact else BOUNDED_FOLDS, exact))
    return [
        LeftOut(predictions, *shape)
        for predictions, shape in zip(_predict(plans, map), shapes, strict=True)
    ]


def run_trial(trial: Trial) -> Ints:
    """(sizes, rows): the predicted class of the rows in the trial's folds, and −1 elsewhere."""
    experiment = trial.experiment
    ranked = rank_features(experiment.table)
    predictions = np.full((len(experiment.sizes), len(experiment.labels)), -1, np.int8)
    for fold in trial.folds:
        held_out = trial.fold_of_row == fold
        forest = grow_forest(
            ranked,
            experiment.labels,
            experiment.n_classes,
            n_trees=max(experiment.sizes),
            criterion=experiment.criterion,
            seed=trial.seed + fold,
            weights=~held_out,
            features_per_node=experiment.features_per_node,
            only_for=np.flatnonzero(held_out),
        )
        counts = forest.counts[forest.leaves(experiment.table[held_out])].astype(np.float64)
        running = (counts / counts.sum(axis=2, keepdims=True)).cumsum(axis=1)
        predictions[:, held_out] = running[:, np.subtract(experiment.sizes, 1)].argmax(axis=2).T
    return predictions


def _trials(experiment: Experiment, fold_of_row: Ints, random: np.random.Generator) -> list[Trial]:
    folds, seed = range(fold_of_row.max() + 1), int(random.integers(2**62))
    step = max(_WORK_PER_TRIAL // len(fold_of_row), 1)
    return [
        Trial(experiment, fold_of_row, folds[start : start + step], seed) for start in folds[::step]
    ]


def _predict(plans: list[list[Trial]], map: Map) -> list[Ints]:
    """Run all trials through one call of `map`, and merge those of each plan."""
    answers = iter(list(map(run_trial, [trial for plan in plans for trial in plan])))
    return [np.max([next(answers) for _ in plan], axis=0) for plan in plans]


def _error_rate(wrong: Bools, groups: Ints) -> ErrorRate:
    """From a (runs, rows) table of mistakes. The sampling error is that of a cluster sample."""
    run_errors, error = wrong.mean(axis=1), float(wrong.mean())
    excess = np.bincount(group_indices(groups), wrong.mean(axis=0) - error)
    return ErrorRate(
        error,
        standard_error=float(run_errors.std(ddof=1) / np.sqrt(len(run_errors))),
        sampling_error=float(excess.std(ddof=1) * np.sqrt(len(excess)) / len(groups)),
    )
