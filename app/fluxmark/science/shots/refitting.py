"""Learning from reviewed shots, without forgetting what the shipped model knows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events import find_events
from fluxmark.science.shots.evidence import Evidence
from fluxmark.science.shots.features import FEATURE_VERSION
from fluxmark.science.shots.scoring import wrong_milliseconds
from fluxmark.science.shots.states import (
    ANCHORS_FILE,
    REFIT_COLUMNS,
    SHIPPED,
    STATES,
    default_model,
    marked_states,
    with_opinion,
)
from fluxmark.science.shots.timeline import Interval

FOLDS = 4
TREES = 24
MOST_ROWS = 20_000  # of the reviewed shots
MIN_ROWS_TO_SPLIT = 20
# All the anchors together weigh as much as this many reviewed shots.
ANCHOR_SHOTS = 4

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
        return (
            sum(
                int(wrong_milliseconds(find_events(evidence, model), marks, evidence.times).sum())
                for (evidence, marks), model in zip(reviewed, models, strict=True)
            )
            / milliseconds
        )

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
    with (SHIPPED / ANCHORS_FILE).open("rb") as file, np.load(file) as stored:
        anchors, anchor_states = stored["rows"].astype(np.float64), stored["states"]
    weights = [np.full(len(states), 1 / len(states)) for _, states in shots]
    forest = grow_forest(
        np.concatenate([anchors, *(features for features, _ in shots)]),
        np.concatenate([anchor_states, *(states for _, states in shots)]),
        len(STATES),
        n_trees=TREES,
        criterion="infogain",
        seed=seed,
        weights=np.concatenate([np.full(len(anchors), ANCHOR_SHOTS / len(anchors)), *weights]),
        min_rows_to_split=MIN_ROWS_TO_SPLIT,
    )
    settings = {"trained_on": "reviewed shots", "shots": len(shots)}
    return Model("shots", REFIT_COLUMNS, STATES, forest, FEATURE_VERSION, seed, settings)
