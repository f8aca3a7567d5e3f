"""Training on a user's labels, and second opinions on them (section 4.1 of the orbit paper)."""

import math
from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.calibration import Calibration, fit_calibration
from fluxmark.science.learning.folds import deal_folds
from fluxmark.science.learning.forest import Forest, join_forests
from fluxmark.science.learning.grafting import graft
from fluxmark.science.learning.growth import CRITERIA, Criterion, grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.learning.ranks import RankedFeatures, rank_features
from fluxmark.science.learning.validation import N_FOLDS, Map
from fluxmark.science.orbits.classifier.label_weights import label_weights
from fluxmark.science.orbits.classifier.labelled import (
    UNLABELLED,
    FeatureSet,
    checked_table,
    columns_of,
    feature_names,
)
from fluxmark.science.orbits.classifier.models import default_model, training_set
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, FEATURE_VERSION
from fluxmark.science.orbits.plot import CLASSES

FINAL = -1  # in place of a fold: the model that saw every label
MOST_TREES = 500
# A graft has few rows to tell its label from, so it looks at more features than a new tree.
GRAFT_FEATURES_PER_NODE = 14
MOST_ROWS_TO_PRUNE_FOR = 5000  # more take nearly every branch


@dataclass(frozen=True)
class TrainingSettings:
    """With all features and the shipped set, the default model's own trees grow on.

    If more trees are wanted than it has, the rest are new. Any other choice grows new trees.
    """

    feature_set: FeatureSet = "all"
    n_trees: int = 60
    criterion: Criterion = "infogain"
    seed: int = 0
    with_shipped: bool = True

    def __post_init__(self) -> None:
        feature_names(self.feature_set)
        if not 1 <= self.n_trees <= MOST_TREES:
            raise BadInput(f"The number of trees is from 1 to {MOST_TREES}, not {self.n_trees}.")
        if self.criterion not in CRITERIA:
            raise BadInput(f"The criterion is {' or '.join(CRITERIA)}, not {self.criterion!r}.")
        if not 0 <= self.seed < 2**63:
            raise BadInput(f"The seed is from 0 to 2⁶³ − 1, not {self.seed}.")

    @property
    def extends_default(self) -> bool:
        return self.with_shipped and self.feature_set == "all"

    @property
    def only_grafts(self) -> bool:
        return self.extends_default and self.n_trees <= default_model().forest.n_trees

    @property
    def features(self) -> tuple[str, ...]:
        return default_model().features if self.extends_default else feature_names(self.feature_set)


@dataclass(frozen=True, eq=False)
class Retrained:
    model: Model
    probabilities: Floats  # (rows, classes): from trees that saw no label of the row's parent
    error: float | None  # the share of the labels that those dispute
    fold_models: tuple[Model, ...]  # each holds only the branches that its own rows take
    fold_of_row: Ints  # which of them gave the row's probabilities, or FINAL for `model`


@dataclass(frozen=True, eq=False)
class _TrainingRows:
    """The rows of the user's labelled parents, followed by the shipped ones if they are used."""

    table: Floats
    ranked: RankedFeatures
    labels: Ints
    weights: Floats
    folds: Ints
    n_own: int
    settings: TrainingSettings


def retrain(
    features: Floats,
    labels: Ints,
    groups: Ints,
    confirmed: Bools,
    settings: TrainingSettings,
    map: Map = map,
    opinions: Floats | None = None,
) -> Retrained:
    """Train on all labels, and judge each parent's rows by a model that saw none of its labels.

    `features` has a column for each of `FEATURES`, `labels` is −1 where there is none, and
    `groups` names each row's parent orbit. `opinions` are the default model's, if already known.
    """
    names = settings.features
    table, labels, groups = checked_table(features, names, labels, groups)
    labelled = labels != UNLABELLED
    fold_of_row = _folds(labels, groups, settings)
    own = fold_of_row != FINAL
    if opinions is None and settings.with_shipped:
        opinions = default_model().probabilities(features, FEATURE_NAMES)
    weights = _weights(opinions, labels, confirmed, settings)
    own_table = table if own.all() else table[own]
    rows = _training_rows(own_table, labels[own], weights[own], fold_of_row[own], settings)
    folds = range(FINAL, fold_of_row.max(initial=FINAL) + 1)
    forests, answers = zip(*map(partial(_grow_fold, rows), folds), strict=True)

    held_out = np.zeros((len(rows.table), len(CLASSES)))
    for fold, its in zip(folds[1:], answers[1:], strict=True):
        held_out[rows.folds == fold] = its
    shares = np.empty((len(table), len(CLASSES)))
    shares[own], shares[~own] = held_out[: rows.n_own], forests[0].probabilities(table[~own])
    calibration = _calibration(rows, held_out, folds.stop)
    described = asdict(settings) | {"n_trees": forests[0].n_trees}
    model, *fold_models = (
        Model(
            "orbits", names, CLASSES, forest, FEATURE_VERSION, settings.seed, described, calibration
        )
        for forest in forests
    )
    disputed = shares[labelled].argmax(axis=1) != labels[labelled]
    error = float(disputed.mean()) if len(disputed) else None
    return Retrained(model, calibration.apply(shares), error, tuple(fold_models), fold_of_row)


def _folds(labels: Ints, groups: Ints, settings: TrainingSettings) -> Ints:
    """Rows without a label share the fold of their labelled siblings."""
    labelled = labels != UNLABELLED
    n_parents = len(np.unique(groups[labelled]))
    if n_parents < 2 and not settings.with_shipped:
        raise BadInput(
            "Training without the shipped set needs labels on at least 2 different orbits, "
            f"not {n_parents}."
        )
    fold_of_group = np.full(len(groups), FINAL)
    if n_parents:
        random = np.random.default_rng(settings.seed)
        fold_of_group[groups[labelled]] = deal_folds(
            labels[labelled], groups[labelled], N_FOLDS, random
        )
    return fold_of_group[groups]


def _weights(
    opinions: Floats | None, labels: Ints, confirmed: Bools, settings: TrainingSettings
) -> Floats:
    if np.shape(confirmed) != labels.shape:
        raise BadInput(f"Each of the {len(labels)} rows must be marked as confirmed or not.")
    labelled = labels != UNLABELLED
    weights = labelled.astype(np.float64)
    if settings.with_shipped and opinions is not None:
        weights[labelled] = label_weights(
            opinions[labelled],
            labels[labelled],
            np.asarray(confirmed, bool)[labelled],
            np.random.default_rng(settings.seed),
        )
    return weights


def _training_rows(
    table: Floats, labels: Ints, weights: Floats, folds: Ints, settings: TrainingSettings
) -> _TrainingRows:
    n_own = len(table)
    if settings.with_shipped:
        shipped = training_set()
        table = np.vstack([table, columns_of(shipped.features, settings.features)])
        labels = np.append(labels, shipped.labels)
        weights = np.append(weights, np.ones(len(shipped.labels)))
        # New trees need a calibration, and a user's first labels are too few to give one.
        dealt = deal_folds(
            shipped.labels, shipped.groups, N_FOLDS, np.random.default_rng(settings.seed)
        )
        folds = np.append(folds, np.where(settings.extends_default, FINAL, dealt))
    # New trees find their way to the held-out rows by rank. Grafts rank only what they learn from.
    ranked = rank_features(table, weights > 0 if settings.only_grafts else None)
    return _TrainingRows(table, ranked, labels, weights, folds, n_own, settings)


def _grow_fold(rows: _TrainingRows, fold: int) -> tuple[Forest, Floats]:
    """The trees that did not see the fold, and their answers for it."""
    settings, held_out = rows.settings, (rows.folds == fold) & (fold != FINAL)
    weights, forests = np.where(held_out, 0.0, rows.weights), []
    asked = rows.table[held_out]
    if settings.extends_default:
        grafted = graft(
            default_model().forest.first(settings.n_trees),
            rows.table,
            rows.ranked,
            rows.labels,
            weights,
            rows.n_own,
            criterion=settings.criterion,
            features_per_node=GRAFT_FEATURES_PER_NODE,
            seed=settings.seed,
            only_for=asked if 0 < len(asked) < MOST_ROWS_TO_PRUNE_FOR else None,
        )
        forests.append(grafted)
    if missing := settings.n_trees - sum(forest.n_trees for forest in forests):
        grown = grow_forest(
            rows.ranked,
            rows.labels,
            len(CLASSES),
            n_trees=missing,
            criterion=settings.criterion,
            seed=settings.seed,
            weights=weights,
            features_per_node=math.isqrt(rows.table.shape[1]),
            only_for=np.flatnonzero(held_out),
        )
        forests.append(grown)
    forest = join_forests(forests)
    leaves = forest.leaves(asked)
    answers = forest.probabilities_at(leaves)
    return forest if fold == FINAL else forest.pruned_to_leaves(leaves), answers


def _calibration(rows: _TrainingRows, shares: Floats, n_folds: int) -> Calibration:
    if rows.settings.extends_default:
        return default_model().calibration
    judged = (rows.folds < n_folds) & (rows.weights > 0)
    # Confirmed labels are the hard cases: at full weight they would make all rows look hard.
    return fit_calibration(shares[judged], rows.labels[judged], rows.weights[judged].clip(max=1))
