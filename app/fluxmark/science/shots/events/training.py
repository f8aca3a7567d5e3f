"""Training the shipped model on simulated shots, repeatably."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.calibration import fit_calibration
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.evidence import gather_evidence
from fluxmark.science.shots.events.features import (
    FEATURE_NAMES,
    FEATURE_VERSION,
    PORTABLE_FEATURES,
    portable_view,
)
from fluxmark.science.shots.events.states import (
    ANCHORS_FILE,
    MODEL_FILE,
    STATES,
    marked_states,
    with_opinion,
)
from fluxmark.science.shots.simulation.campaign import simulate_shot
from fluxmark.science.shots.simulation.conditions import JTEXT, WIDE

TRAINING_SEED = 7001  # no test, benchmark or demo simulates with it
TRAINING_SHOTS = 4000
JTEXT_EVERY = 8  # one shot in so many has the paper's conditions, and the rest the wide ones
HELD_OUT_SHARE = 0.125  # of the shots, for the calibration and the anchors
ROWS_PER_SHOT = 40  # neighbouring milliseconds are nearly the same row
ANCHORS_PER_SHOT = 10
TREES = 32
MIN_ROWS_TO_SPLIT = 80  # about ten stretches: a leaf must not stand on one shot's luck

Rows = tuple[Floats, Ints]


def train_default(
    folder: Path, map: Callable[..., Iterable] = map, shots: int = TRAINING_SHOTS
) -> Model:
    """Write the model, and the sample of rows that keeps a refit anchored to it, into `folder`."""
    model, (features, states) = fit_model(list(map(simulated_rows, range(shots))))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MODEL_FILE).write_bytes(model.to_bytes())
    kept = slice(None, None, ROWS_PER_SHOT // ANCHORS_PER_SHOT)
    rows = with_opinion(features[kept], model).astype(np.float16)
    np.savez_compressed(folder / ANCHORS_FILE, rows=rows, states=states[kept].astype(np.uint8))
    return model


def simulated_rows(index: int) -> Rows:
    simulated = simulate_shot(TRAINING_SEED, index, WIDE if index % JTEXT_EVERY else JTEXT)
    evidence = gather_evidence(simulated.shot)
    rows = np.random.default_rng(index).permutation(len(evidence.times))[:ROWS_PER_SHOT]
    return evidence.features[rows], marked_states(evidence, simulated.truth)[rows]


def fit_model(shots: list[Rows]) -> tuple[Model, Rows]:
    """The model, and the rows that were held out of its trees to calibrate it."""
    held_out = max(1, int(HELD_OUT_SHARE * len(shots)))
    (features, states), (test_features, test_states) = (
        map(np.concatenate, zip(*part, strict=True))
        for part in (shots[held_out:], shots[:held_out])
    )
    portable = [FEATURE_NAMES.index(name) for name in PORTABLE_FEATURES]
    forest = grow_forest(
        portable_view(features)[:, portable],
        states,
        len(STATES),
        n_trees=TREES,
        criterion="infogain",
        seed=TRAINING_SEED,
        features_per_node=len(portable) // 2,
        min_rows_to_split=MIN_ROWS_TO_SPLIT,
    )
    settings = {"trained_on": "simulated shots", "shots": len(shots) - held_out}
    model = Model(
        "shots", PORTABLE_FEATURES, STATES, forest, FEATURE_VERSION, TRAINING_SEED, settings
    )
    calibration = fit_calibration(
        forest.probabilities(portable_view(test_features)[:, portable]), test_states
    )
    return replace(model, calibration=calibration), (test_features, test_states)
