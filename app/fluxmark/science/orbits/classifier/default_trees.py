"""Grow and calibrate the default model's trees on simulated orbits."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.calibration import fit_calibration
from fluxmark.science.learning.forest import LEAF, Forest, join_forests
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.learning.validation import Map
from fluxmark.science.orbits.features.catalogue import (
    DYNAMICS_FEATURES,
    FEATURE_NAMES,
    FEATURE_VERSION,
)
from fluxmark.science.orbits.plot import CHAOTIC, CLASSES
from fluxmark.science.orbits.simulation.variety import LINES

CALIBRATION_FIELDS = 0.05  # the share that the trees never see
BATCHES, TREES_PER_BATCH = 6, 10
GROWTH: dict[str, Any] = {"criterion": "infogain", "features_per_node": 24, "min_rows_to_split": 16}
# Shape alone often cannot tell the class, and the leaves must be large enough to say so.
SHAPE_GROWTH = GROWTH | {"min_rows_to_split": 60}
# Separatrices are the rarest, and easiest to miss. Slow islands are lost among the surfaces.
CLASS_WEIGHTS = np.array([1.0, 2.0, 1.2, 1.0])
# A window often cannot tell a separatrix from its neighbours, and users trace fewer than we do.
WINDOW_WEIGHTS = np.array([1.0, 0.6, 1.6, 1.0])
STICKY_WEIGHT = 0.35  # a third of our lines start beside an X-point, and few of a user's do
# Those that draw a loop this well (log) are rare, and the ones that pass for islands most surely.
CLEAR_LOOP, LOOP_WEIGHT = -1.0, 1.2
# Only a sticky line that looks like an island is learnt; any other would blur the other classes.
# It has left its X-point, has not passed an island, and has turned back.
STICKY_SWINGS, TURNED_BACK = (-0.7, 0.08), 0.5  # spacings (log); a share of the swing
LIKE_A_SEA = 0.75  # the share of the votes that makes a sticky line stochastic
WITHOUT_ORDER = 2  # one row in this many is learnt again with its dynamics hidden


class Examples(NamedTuple):
    """Simulated orbits whose class is known, a row each."""

    features: Floats
    labels: Ints  # indices into CLASSES
    groups: Ints  # the same for every view of one line
    places: Ints  # among the orbits that the row's field gives
    sticky: Bools  # chaotic, but between classes at this length

    @property
    def fields(self) -> Ints:
        return self.groups // LINES

    @property
    def in_window(self) -> Bools:
        return self.feature("cut_out") > 0

    @property
    def weights(self) -> Floats:
        swing = self.feature("swing")
        like_island = (STICKY_SWINGS[0] < swing) & (swing < STICKY_SWINGS[1])
        like_island &= self.feature("backtrack_share") > TURNED_BACK
        of_class = np.where(self.in_window, WINDOW_WEIGHTS[self.labels], CLASS_WEIGHTS[self.labels])
        of_sticky = np.where(self.feature("loop_misfit") < CLEAR_LOOP, LOOP_WEIGHT, STICKY_WEIGHT)
        return np.where(self.sticky, of_sticky * like_island, of_class)

    def feature(self, name: str) -> Floats:
        return self.features[:, FEATURE_NAMES.index(name)]

    def where(self, rows: Bools | Ints) -> "Examples":
        return Examples._make(column[rows] for column in self)


def with_nearer_chaos(examples: Examples, seed: int) -> Examples:
    """Give each sticky line the chaotic class whose clear members it is most like.

    All that is known of it is that it is chaotic. Any other choice would move the boundary
    between separatrices and stochastic lines.
    """
    clear = examples.where(np.isin(examples.labels, CHAOTIC) & ~examples.sticky)
    clear = clear.where(~clear.in_window)
    forest = _grow(clear.features, clear.labels, clear.weights, GROWTH, seed)
    separatrix, stochastic = CHAOTIC
    is_sea = forest.probabilities(examples.features)[:, stochastic] > LIKE_A_SEA
    nearer = np.where(is_sea, stochastic, separatrix)
    return examples._replace(labels=np.where(examples.sticky, nearer, examples.labels))


def train_model(
    examples: Examples, names: Sequence[str] = FEATURE_NAMES, map: Map = map, seed: int = 0
) -> Model:
    """Trees on the features of these names, calibrated on the last fields."""
    examples = examples.where(examples.weights > 0)
    spared = examples.fields >= int((1 - CALIBRATION_FIELDS) * examples.fields.max())
    learnt = examples.where(~spared)
    whole, arcs = learnt.where(~learnt.in_window), learnt.where(learnt.in_window)
    grown = partial(_forest, names=names, map=map, seed=seed)
    if "unordered" in names:
        in_order = whole.where(whole.feature("unordered") == 0)
        without = grown(_without_order(whole), SHAPE_GROWTH)
        forest = _under_one_question(names.index("unordered"), grown(in_order, GROWTH), without)
    else:
        forest = grown(whole, GROWTH)
    if "cut_out" in names and len(arcs.labels):
        forest = _under_one_question(names.index("cut_out"), forest, grown(arcs, SHAPE_GROWTH))
    shares = forest.probabilities(_table(examples.where(spared), names))
    calibration = fit_calibration(shares, examples.labels[spared])
    settings = {**GROWTH, "trees": forest.n_trees, "simulated_rows": len(spared)}
    return Model(
        "orbits", tuple(names), CLASSES, forest, FEATURE_VERSION, seed, settings, calibration
    )


def _table(examples: Examples, names: Sequence[str]) -> Floats:
    return examples.features[:, [FEATURE_NAMES.index(name) for name in names]]


def _without_order(examples: Examples) -> Examples:
    """The rows that have no order, and a share of the others with their dynamics hidden."""
    in_share = (np.arange(len(examples.labels)) % WITHOUT_ORDER == 0) & ~examples.sticky
    chosen = examples.where(in_share | (examples.feature("unordered") > 0))
    chosen.features[:, np.isin(FEATURE_NAMES, (*DYNAMICS_FEATURES, "unordered"))] = np.nan
    return chosen


def _forest(
    examples: Examples, growth: dict[str, Any], names: Sequence[str], map: Map, seed: int
) -> Forest:
    grow = partial(_grow, _table(examples, names), examples.labels, examples.weights, growth)
    return join_forests(list(map(grow, range(seed * BATCHES, (seed + 1) * BATCHES))))


def _grow(
    table: Floats, labels: Ints, weights: Floats, growth: dict[str, Any], seed: int
) -> Forest:
    """Features that no row has are left out, so that no node wastes a draw on them."""
    measured = np.flatnonzero(~np.isnan(table).all(axis=0)).astype(np.int32)
    options = {**growth, "n_trees": TREES_PER_BATCH, "weights": weights}
    forest = grow_forest(table[:, measured], labels, len(CLASSES), seed=seed, **options)
    return replace(forest, feature=np.where(forest.feature == LEAF, LEAF, measured[forest.feature]))


def _under_one_question(feature: int, no: Forest, yes: Forest) -> Forest:
    """Trees that first ask whether a feature is 1, and go on as a tree of either forest.

    One feature means different things for arcs, for unordered points and for traced lines, so in
    one forest they would blur each other.
    """
    count = no.n_trees
    questions = Forest(
        np.arange(count, dtype=np.int32),
        np.full(count, feature, np.int32),
        np.full(count, 0.5),
        no.roots + count,
        np.ones(count, bool),
        no.counts[no.roots] + yes.counts[yes.roots],
    )
    joined = join_forests([questions, no, yes])
    trees = np.split(np.arange(len(joined.feature)), joined.roots[1:])
    order = [
        np.concatenate([trees[i], one[:1], other[:1], one[1:], other[1:]])
        for i, (one, other) in enumerate(zip(trees[count:-count], trees[-count:], strict=True))
    ]
    return replace(joined, roots=questions.roots).of_nodes(np.concatenate(order))
