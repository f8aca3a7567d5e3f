"""The orbit paper's whole evaluation (sections 4.3 and 5) on any labelled orbits.

The result holds only plain lists and numbers. Classes are indices into `CLASSES`, rows are
indices into the arrays given, and errors are shares from 0 to 1.
"""

from dataclasses import dataclass, replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.agreement import confusion_matrix
from fluxmark.science.learning.filters import ClassHistogram, class_histogram, filter_scores
from fluxmark.science.learning.folds import sample_groups
from fluxmark.science.learning.growth import CRITERIA, Criterion, grow_forest
from fluxmark.science.learning.ranks import rank_features
from fluxmark.science.learning.tree import Leaf, Split, nested_tree, tree_text
from fluxmark.science.learning.validation import (
    N_FOLDS,
    ErrorRate,
    Experiment,
    Map,
    cross_validate,
    leave_one_out,
)
from fluxmark.science.orbits.classifier.labelled import (
    UNLABELLED,
    FeatureSet,
    checked_table,
    feature_names,
)
from fluxmark.science.orbits.plot import CLASSES, LETTERS

ENSEMBLE_SIZES = (5, 11, 21)
TOP_K_TREES = 11
# With the paper's 14 features a node tries them all; from a larger set it draws as many.
_FEATURES_PER_NODE = 14
# The two figures that grow thousands of ensembles use a sample of whole parents past these sizes.
MOST_ROWS_TOP_K = 2_500
MOST_ROWS_CROSS_VALIDATION = 10_000
# The single tree stays readable: as in Figure 12, it leaves a handful of rows in 2,000 unsplit.
_LEAST_SPLIT_ROWS = 8
_LEAST_SPLIT_SHARE = 0.004
_SINGLE_TREE_BINS = 256  # no other tree makes up for a coarse cut


@dataclass(frozen=True)
class TopK:
    k: int
    grouped: ErrorRate
    ungrouped: ErrorRate


@dataclass(frozen=True)
class Ranking:
    """A column of Table 2, and its curve in Figure 11 (11 trees, Gini)."""

    filter: str  # "distance", "chi_square" or "stump"
    features: list[str]  # the best first
    scores: list[float]
    top_k: list[TopK]


@dataclass(frozen=True)
class Confusion:
    """A matrix of Table 4."""

    matrix: list[list[int]]  # [label][prediction]
    error: float
    predictions: list[int]  # for every row given; −1 where it has no label
    method: str  # what was left out, in words
    exact: bool  # False: there were too many to leave out one at a time


@dataclass(frozen=True)
class Ensemble:
    """A cell of Table 3 with its matrix of Table 4."""

    criterion: Criterion
    n_trees: int
    grouped: bool  # False: as in the paper, parts of one orbit sit on both sides of a fold
    cross_validation: ErrorRate
    left_out: Confusion


@dataclass(frozen=True)
class TreeNode:
    """A node of Figure 12. A leaf has `rows`; any other node has a question and two children."""

    node: int
    counts: list[int]
    rows: list[int] | None = None
    feature: str | None = None
    threshold: float | None = None
    missing_below: bool | None = None
    below: "TreeNode | None" = None
    above: "TreeNode | None" = None


@dataclass(frozen=True)
class Evaluation:
    feature_set: FeatureSet
    seed: int
    n_rows: int  # labelled
    n_parents: int
    class_counts: list[int]
    rankings: list[Ranking]
    histograms: dict[str, ClassHistogram]
    ensembles: list[Ensemble]
    tree: TreeNode
    tree_text: str
    top_k_rows: int  # under n_rows when a sample was used
    cross_validation_rows: int


def evaluate(
    features: Floats,
    labels: Ints,
    groups: Ints,
    feature_set: FeatureSet = "paper",
    seed: int = 0,
    map: Map = map,
) -> Evaluation:
    """Tables 2 to 4 and Figures 11 and 12, from these labels alone.

    `features` has a column for each of `FEATURES`, `labels` is −1 for rows to pass over, and
    `groups` names each row's parent orbit.
    """
    names = feature_names(feature_set)
    table, labels, groups = checked_table(features, names, labels, groups)
    rows = np.flatnonzero(labels != UNLABELLED)
    data = Experiment(
        table[rows], labels[rows], len(CLASSES), groups[rows], "gini", ENSEMBLE_SIZES, seed,
        _FEATURES_PER_NODE,
    )  # fmt: skip
    _require_enough(data)
    tree, text = _single_tree(data, names, rows)
    top_k_sample = _sample(data, MOST_ROWS_TOP_K)
    validation_sample = _sample(data, MOST_ROWS_CROSS_VALIDATION)
    return Evaluation(
        feature_set=feature_set,
        seed=seed,
        n_rows=len(rows),
        n_parents=len(np.unique(data.groups)),
        class_counts=np.bincount(data.labels, minlength=len(CLASSES)).tolist(),
        rankings=_rankings(data, top_k_sample, names, map),
        histograms={
            name: class_histogram(values, data.labels, len(CLASSES))
            for name, values in zip(names, data.table.T, strict=True)
        },
        ensembles=_ensembles(data, validation_sample, labels, map),
        tree=tree,
        tree_text=text,
        top_k_rows=len(top_k_sample.labels),
        cross_validation_rows=len(validation_sample.labels),
    )


def _require_enough(data: Experiment) -> None:
    if (n_parents := len(np.unique(data.groups))) < N_FOLDS:
        raise BadInput(
            f"An evaluation needs labels on at least {N_FOLDS} different orbits, one for each "
            f"fold. There are {n_parents}: label {N_FOLDS - n_parents} more."
        )
    if len(np.unique(data.labels)) < 2:
        raise BadInput(
            f"An evaluation needs labels of at least 2 classes; all are {CLASSES[data.labels[0]]}."
        )
    if data.seed < 0:
        raise BadInput("The seed must be 0 or more.")


def _sample(data: Experiment, most_rows: int) -> Experiment:
    rows = sample_groups(data.groups, most_rows, np.random.default_rng(data.seed), N_FOLDS)
    return replace(data, table=data.table[rows], labels=data.labels[rows], groups=data.groups[rows])


def _variant(data: Experiment, criterion: Criterion, grouped: bool) -> Experiment:
    groups = data.groups if grouped else np.arange(len(data.groups))
    return replace(data, criterion=criterion, groups=groups)


def _rankings(
    data: Experiment, sample: Experiment, names: tuple[str, ...], map: Map
) -> list[Ranking]:
    scores = filter_scores(rank_features(data.table), data.labels, data.n_classes)
    orders = {name: np.argsort(-score, kind="stable").tolist() for name, score in scores.items()}
    # Curves flatten long before a large set ends, so their later points are further apart.
    sizes = sorted({min(k, len(names)) for k in (*range(1, 15), 20, 28, 40, len(names))})
    # Filters often agree on the top k, and then share the work.
    subsets = list({frozenset(order[:k]): None for order in orders.values() for k in sizes})
    trials = [(subset, grouped) for subset in subsets for grouped in (True, False)]
    experiments = [
        replace(
            _variant(sample, "gini", grouped),
            table=sample.table[:, sorted(subset)],
            sizes=(TOP_K_TREES,),
        )
        for subset, grouped in trials
    ]
    errors = {
        trial: rates[0]
        for trial, rates in zip(trials, cross_validate(experiments, map), strict=True)
    }

    def top_k(best: list[int]) -> TopK:
        return TopK(len(best), errors[frozenset(best), True], errors[frozenset(best), False])

    return [
        Ranking(
            name,
            [names[feature] for feature in order],
            scores[name][order].tolist(),
            [top_k(order[:k]) for k in sizes],
        )
        for name, order in orders.items()
    ]


def _ensembles(data: Experiment, sample: Experiment, all_labels: Ints, map: Map) -> list[Ensemble]:
    kinds = [(criterion, grouped) for grouped in (True, False) for criterion in CRITERIA]
    validations = cross_validate([_variant(sample, *kind) for kind in kinds], map)
    left_outs = leave_one_out([_variant(data, *kind) for kind in kinds], map)
    ensembles = []
    for (criterion, grouped), rates, left_out in zip(kinds, validations, left_outs, strict=True):
        unit = "parent orbit" if grouped else "derived orbit"
        method = f"leave one {unit} out" if left_out.exact else f"leave a tenth of the {unit}s out"
        for n_trees, rate, predicted in zip(
            ENSEMBLE_SIZES, rates, left_out.predictions, strict=True
        ):
            predictions = np.full(len(all_labels), UNLABELLED)
            predictions[all_labels != UNLABELLED] = predicted
            confusion = Confusion(
                confusion_matrix(data.labels, predicted, data.n_classes).tolist(),
                float(np.mean(predicted != data.labels)),
                predictions.tolist(),
                method,
                left_out.exact,
            )
            ensembles.append(Ensemble(criterion, n_trees, grouped, rate, confusion))
    return ensembles


def _single_tree(data: Experiment, names: tuple[str, ...], rows: Ints) -> tuple[TreeNode, str]:
    forest = grow_forest(
        data.table,
        data.labels,
        data.n_classes,
        n_trees=1,
        criterion="infogain",
        seed=data.seed,
        max_bins=_SINGLE_TREE_BINS,
        min_rows_to_split=max(_LEAST_SPLIT_ROWS, round(_LEAST_SPLIT_SHARE * len(rows))),
    )
    leaves = forest.leaves_in(0, data.table)

    def describe(part: Split | Leaf) -> TreeNode:
        counts = forest.counts[part.node].astype(int).tolist()
        if isinstance(part, Leaf):
            return TreeNode(part.node, counts, rows=rows[leaves == part.node].tolist())
        return TreeNode(
            part.node,
            counts,
            feature=names[part.feature],
            threshold=part.threshold,
            missing_below=part.missing_below,
            below=describe(part.below),
            above=describe(part.above),
        )

    root = nested_tree(forest)
    return describe(root), tree_text(root, names, list(LETTERS.values()))
