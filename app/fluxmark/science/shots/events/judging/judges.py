"""The shipped yes-or-no forests, and how far they may be trusted on unfamiliar signals."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.judging.candidates import Table
from fluxmark.science.shots.shot import Shot

SHIPPED = files("fluxmark.science.shots.events.judging") / "shipped"
MODEL_SUFFIX = ".model"
FAMILIAR = 0.2  # half-ranges by which the features together may lie outside those of training


@cache
def _shipped_judges() -> Mapping[str, Model]:
    return {
        file.name.removesuffix(MODEL_SUFFIX): Model.from_bytes(file.read_bytes())
        for file in SHIPPED.iterdir()
        if file.name.endswith(MODEL_SUFFIX)
    }


# A result, so that training can supply its own, and new forests outdate all stored evidence.
JUDGES: Result[Shot, Mapping[str, Model]] = Result("judges", 2, lambda results: _shipped_judges())


def matrix(table: Table, names: tuple[str, ...]) -> Floats:
    return np.array([table[name] for name in names], dtype=np.float32).T.copy()


def judge(results: ShotResults, name: str, table: Table) -> tuple[Floats, Floats]:
    """Each candidate's chance of being an event, and how unlike the events of training it is."""
    count = len(next(iter(table.values())))
    if (model := results[JUDGES].get(name)) is None or not count:  # it is yet to be trained
        return np.zeros(count), np.zeros(count)
    rows = matrix(table, model.features)
    chances = model.probabilities(rows, model.features)[:, 1].astype(float)
    lows, highs = np.array(model.settings["ranges"])
    beyond = np.fmax(np.fmax(lows - rows, rows - highs), 0) / np.maximum((highs - lows) / 2, 1e-3)
    novelty = np.maximum(np.minimum(beyond, 1).sum(axis=1) - FAMILIAR, 0)
    # Trees answer as firmly outside what they have met as inside it.
    return np.minimum(chances, 0.5 + np.abs(chances - 0.5) / (1 + 2 * novelty)), novelty
