"""Training on a user's labels, and second opinions on them (section 4.1 of the orbit paper)."""

import math
from dataclasses import asdict, dataclass

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.calibration import fit_calibration
from fluxmark.science.learning.folds import deal_folds
from fluxmark.science.learning.forest import Forest
from fluxmark.science.learning.growth import Criterion, grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.learning.ranks import RankedFeatures, rank_features
from fluxmark.science.learning.validation import N_FOLDS, Map
from fluxmark.science.orbits.features import FEATURE_VERSION
from fluxmark.science.orbits.labelled import (
    UNLABELLED,
    FeatureSet,
    checked_table,
    feature_names,
)
from fluxmark.science.orbits.plot import CLASSES

FINAL = -1


@dataclass(frozen=True)
class TrainingSettings:
    feature_set: FeatureSet = "all"
    n_trees: int = 40
    criterion: Criterion = "infogain"
    seed: int = 0
    with_shipped: bool = True


@dataclass(frozen=True, eq=False)
class Retrained:
    model: Model
    probabilities: Floats
    error: float | None
    fold_models: tuple[Model, ...]
    fold_of_row: Ints


def _grow(task: tuple[RankedFeatures, Ints, Floats, TrainingSettings]) -> Forest:
    ranked, labels, weights, settings = task
    return grow_forest(
        ranked,
        labels,
        len(CLASSES),
        n_trees=settings.n_trees,
        criterion=settings.criterion,
        seed=settings.seed,
        weights=weights,
        features_per_node=math.ceil(math.sqrt(len(ranked.ranks))),
    )


def retrain(
    features: Floats,
    labels: Ints,
    groups: Ints,
    confirmed: Bools,
    settings: TrainingSettings,
    map: Map = map,
) -> Retrained:
    names = feature_names(settings.feature_set)
    table, labels, groups = checked_table(features, names, labels, groups)
    labelled = labels != UNLABELLED
    if len(np.unique(groups[labelled])) < 2:
        raise BadInput("Training needs labels on at least 2 different orbits.")
    fold_of_group = np.full(groups.max() + 1, FINAL)
    fold_of_group[groups[labelled]] = deal_folds(
        labels[labelled], groups[labelled], N_FOLDS, np.random.default_rng(settings.seed)
    )
    fold_of_row = fold_of_group[groups]
    folds = [*range(fold_of_row.max() + 1), FINAL]
    ranked = rank_features(table)
    forests = list(
        map(_grow, [(ranked, labels, labelled & (fold_of_row != fold), settings) for fold in folds])
    )
    shares = np.empty((len(table), len(CLASSES)))
    for fold, forest in zip(folds, forests, strict=True):
        shares[fold_of_row == fold] = forest.probabilities(table[fold_of_row == fold])
    calibration = fit_calibration(shares[labelled], labels[labelled])
    *fold_models, model = (
        Model(
            "orbits",
            names,
            CLASSES,
            forest,
            FEATURE_VERSION,
            settings.seed,
            asdict(settings),
            calibration,
        )
        for forest in forests
    )
    error = float(np.mean(shares[labelled].argmax(axis=1) != labels[labelled]))
    return Retrained(model, calibration.apply(shares), error, tuple(fold_models), fold_of_row)
