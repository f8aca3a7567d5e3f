"""Learning from reviewed shots, without forgetting what the shipped model knows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.forest import join_forests
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.learning.ranks import rank_features
from fluxmark.science.learning.tree import Leaf, Split, forest_of, nested_tree
from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.events.features import FEATURE_NAMES, FEATURE_VERSION
from fluxmark.science.shots.events.finding import find_events
from fluxmark.science.shots.events.scoring import wrong_milliseconds
from fluxmark.science.shots.events.states import (
    ANCHORS_FILE,
    HAS_EVENT,
    REFIT_COLUMNS,
    SHIPPED,
    STATES,
    default_model,
    marked_states,
    with_opinion,
)
from fluxmark.science.shots.timeline import Interval

FOLDS = 4
TREES = 16
SHOTS_FOR_TWO_QUESTIONS = 20  # with fewer, a second question mostly fits chance
WEIGHT_SHAPE = 4  # of the gamma distribution of a shot's weight, which then varies by half
MOST_ROWS = 20_000  # of the reviewed shots
MIN_ROWS_TO_SPLIT = 20
# Anchors are simulated rows that ship with the model. Together they weigh as this many shots.
ANCHOR_SHOTS = 3

Reviewed = tuple[Evidence, Sequence[Interval]]


@dataclass(frozen=True)
class Refitted:
    """The errors are shares of the reviewed milliseconds; None if only one shot was reviewed."""

    model: Model
    held_out_error: float | None  # of models that had not seen the shot that they were scored on
    baseline_error: float | None  # of the shipped model on the same shots
    shots: int
    milliseconds: int


def refit(
    reviewed: Sequence[Reviewed], seed: int = 0, map: Callable[..., Iterable] = map
) -> Refitted:
    """Grow trees that correct the shipped model's opinion where the reviews differ from it.

    Time in a reviewed shot without an interval has no event. Events of other types are ignored.
    """
    reviewed = [shot for shot in reviewed if len(shot[0].times)]
    if not reviewed:
        raise BadInput("There is no reviewed shot with a plasma to learn from.")
    random = np.random.default_rng(seed)
    most_rows = max(1, MOST_ROWS // len(reviewed))
    rows = [_rows(shot, most_rows, random) for shot in reviewed]
    folds = min(FOLDS, len(reviewed)) if len(reviewed) > 1 else 0
    fold_of_shot = random.permutation(len(reviewed)) % FOLDS
    training_sets = [
        [rows[shot] for shot in np.flatnonzero(fold_of_shot != fold)] for fold in range(folds)
    ]
    model, *fold_models = map(partial(_grow, seed=seed), [rows, *training_sets])
    milliseconds = sum(len(evidence.times) for evidence, _ in reviewed)
    if not folds:
        return Refitted(model, None, None, 1, milliseconds)

    def error(models: list[Model]) -> float:
        wrong = [
            wrong_milliseconds(find_events(evidence, model), marks, evidence.times)
            for (evidence, marks), model in zip(reviewed, models, strict=True)
        ]
        return float(np.concatenate(wrong).mean())

    held_out = error([fold_models[fold] for fold in fold_of_shot])
    baseline = error([default_model()] * len(reviewed))
    return Refitted(model, held_out, baseline, len(reviewed), milliseconds)


def _rows(shot: Reviewed, most: int, random: np.random.Generator) -> tuple[Floats, Ints]:
    evidence, marks = shot
    if evidence.feature_version != FEATURE_VERSION:
        raise BadInput("A shot's evidence is from another version of Fluxmark: gather it again.")
    kept = random.permutation(len(evidence.times))[:most]
    features = with_opinion(evidence.features[kept], default_model())
    return features, marked_states(evidence, marks)[kept]


def _grow(shots: list[tuple[Floats, Ints]], seed: int) -> Model:
    """Each tree first asks what the shipped model says, then a question or two to correct it.

    Milliseconds of one shot are nearly copies, so deep trees would only learn to know the shots.
    """
    with (SHIPPED / ANCHORS_FILE).open("rb") as file, np.load(file) as stored:
        anchors = stored["rows"].astype(np.float64), stored["states"]
    rows, states = map(np.concatenate, zip(anchors, *shots, strict=True))
    lengths = np.array([len(its_states) for _, its_states in (anchors, *shots)])
    random = np.random.default_rng(seed)
    # Each tree weighs the shots anew, so that a question which suits one shot by luck is outvoted.
    shot_weights = random.gamma(WEIGHT_SHAPE, 1 / WEIGHT_SHAPE, size=(TREES, len(lengths)))
    shot_weights[:, 0] = ANCHOR_SHOTS
    opinions = (rows[:, len(FEATURE_NAMES) :, None] >= 0.5) == HAS_EVENT.T
    depth = 1 if len(shots) < SHOTS_FOR_TWO_QUESTIONS else 2
    weights = np.repeat(shot_weights / lengths, lengths, axis=1)
    corrections = [
        _trees(rows[chosen], states[chosen], weights[:, chosen], depth, seed)
        if chosen.any()
        else [Leaf(np.eye(len(STATES))[state].tolist())] * TREES
        for state, chosen in enumerate(opinions.all(axis=1).T)
    ]
    forest = join_forests(
        [forest_of(_by_opinion(trees)) for trees in zip(*corrections, strict=True)]
    )
    settings = {"trained_on": "reviewed shots", "shots": len(shots)}
    return Model("shots", REFIT_COLUMNS, STATES, forest, FEATURE_VERSION, seed, settings)


def _trees(
    rows: Floats, states: Ints, weights: Floats, depth: int, seed: int
) -> list[Split | Leaf]:
    """One tree for each row of `weights`."""
    grow = partial(
        grow_forest,
        rank_features(rows),
        states,
        len(STATES),
        n_trees=1,
        criterion="infogain",
        max_depth=depth,
        min_rows_to_split=MIN_ROWS_TO_SPLIT,
    )
    return [
        nested_tree(grow(weights=its_weights, seed=seed + tree))
        for tree, its_weights in enumerate(weights)
    ]


def _by_opinion(trees: Sequence[Split | Leaf]) -> Split | Leaf:
    """One tree that hands each row to the tree of its state, by the shipped model's opinion."""
    if len(trees) == 1:
        return trees[0]
    half = len(trees) // 2
    event = half.bit_length() - 1
    return Split(
        len(FEATURE_NAMES) + event, 0.5, _by_opinion(trees[:half]), _by_opinion(trees[half:])
    )
