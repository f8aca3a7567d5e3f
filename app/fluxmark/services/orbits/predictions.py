"""Stored features through a model, into the stored predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import Integer, bindparam, case, cast, select

from fluxmark.errors import passing_over_damage
from fluxmark.jobs.task import Task
from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.labelled import UNLABELLED
from fluxmark.science.orbits.classifier.verdict import is_withheld
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.plot import CLASSES, UNKNOWN
from fluxmark.services.datasets import in_use
from fluxmark.services.models import model_history
from fluxmark.services.orbits.plot_results import FEATURES, plot_results
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import find, update_rows
from fluxmark.storage.schema import derived_orbits, models, plots

PROBABILITY_COLUMNS = tuple(f"p_{name}" for name in CLASSES)
PREDICTED_COLUMNS = (
    *("model", "model_position", "predicted", "confidence", "changes_with_length"),
    *PROBABILITY_COLUMNS,
)

_ROWS_PER_WRITE = 500  # so that a reviewer's label never waits long for its turn
_PLOTS_AT_ONCE = 20
_ROWS_AT_ONCE = 10_000
_row = derived_orbits.c
_FACTS = (
    select(
        *_row["id", "orbit_id", "points"],
        case({name: code for code, name in enumerate(CLASSES)}, value=_row.label, else_=UNLABELLED),
        case({label_log.REVIEW: 1}, value=_row.label_source, else_=0),
        case(
            *((_row[p] == _row.confidence, code) for code, p in enumerate(PROBABILITY_COLUMNS)),
            else_=UNLABELLED,
        ),
        cast(_row.judged, Integer),
    )
    .where(_row.plot_id == bindparam("plot"))
    .order_by(_row.id)
)


@dataclass(frozen=True)
class Measured:
    """Derived orbits that can be judged, as arrays in the order of their ids."""

    ids: Ints
    orbit_ids: Ints
    points: Ints
    labels: Ints  # positions in CLASSES, or UNLABELLED
    confirmed: Bools
    likeliest: Ints  # the class that the active model puts first
    features: Floats

    def where(self, chosen: Bools) -> "Measured":
        if chosen.all():
            return self
        return Measured(*(column[chosen] for column in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Predictor:
    """A model, and for each label that it saw, the fold's model that did not see that orbit."""

    name: str
    model: Model
    label_position: int
    fold_models: tuple[Model, ...]
    seen_ids: Ints
    seen_labels: Ints
    seen_folds: Ints

    def folds_of(self, ids: Ints) -> Ints:
        """-1 where the model itself can answer."""
        folds = np.full(len(ids), -1)
        _, here, seen = np.intersect1d(ids, self.seen_ids, assume_unique=True, return_indices=True)
        folds[here] = self.seen_folds[seen]
        return folds

    def model_of(self, fold: int) -> Model:
        return self.fold_models[fold] if fold >= 0 else self.model

    def probabilities(self, ids: Ints, features: Floats) -> Floats:
        folds, result = self.folds_of(ids), np.empty((len(ids), len(CLASSES)))
        for fold in np.unique(folds):
            rows = folds == fold
            result[rows] = self.model_of(fold).probabilities(features[rows], FEATURE_NAMES)
        return result


def predictor(workspace: Workspace, name: str | None = None) -> Predictor:
    """By default, the active one."""
    with workspace.database.read() as connection:
        name = name or model_history.active_name(connection, "orbits")
        run = find(connection, models, domain="orbits", name=name)
    return _predictor(workspace, name, run and run.model_file, run and run.run_file)


@lru_cache(maxsize=2)
def _predictor(workspace: Workspace, name: str, _model_file: str, run_file: str) -> Predictor:
    model = model_history.load_model(workspace, "orbits", name)
    if run_file is None:
        nothing = np.empty(0, int)
        return Predictor(name, model, 0, (), nothing, nothing, nothing)
    run = workspace.files.arrays(run_file)
    folds = tuple(Model.from_bytes(workspace.files.get(file)) for file in run["fold_files"])
    return Predictor(
        name, model, model.label_position, folds, run["subjects"], run["labels"], run["folds"]
    )


def plot_ids(workspace: Workspace, archived_too: bool = False) -> list[int]:
    query = select(plots.c.id).order_by(plots.c.id)
    with workspace.database.read() as connection:
        return list(connection.scalars(query if archived_too else query.where(in_use(plots))))


def measured(workspace: Workspace, of_plots: Sequence[int]) -> Measured:
    facts: list[tuple[int, ...]] = []
    features: list[Floats] = [np.empty((0, len(FEATURE_NAMES)))]
    for plot_id in of_plots:  # one short read each, because SQLite's readers hold up its writers
        with workspace.database.read() as connection:
            results = plot_results(workspace, connection, plot_id)
            rows = connection.execute(_FACTS, {"plot": plot_id}).all()
        with passing_over_damage():
            features.append(results[FEATURES])
            facts += rows
    numbers = np.fromiter(chain.from_iterable(facts), np.int64).reshape(-1, 7)
    ids, orbit_ids, points, labels, confirmed, likeliest, judged = numbers.T
    everything = Measured(
        ids, orbit_ids, points, labels, confirmed > 0, likeliest, np.concatenate(features)
    )
    return everything.where(judged > 0)


def probabilities_of(task: Task, by: Predictor, rows: Measured) -> Floats:
    """On all the workers."""
    starts = range(0, len(rows.ids), _ROWS_AT_ONCE)
    parts = (slice(first, first + _ROWS_AT_ONCE) for first in starts)
    found = task.map(partial(_probabilities, by), ((rows.ids[p], rows.features[p]) for p in parts))
    return np.concatenate([np.empty((0, len(CLASSES))), *found])


def _probabilities(by: Predictor, rows: tuple[Ints, Floats]) -> Floats:
    return by.probabilities(*rows)


def prediction_columns(
    by: Predictor, features: Floats, probabilities: Floats, orbits: Sequence[int]
) -> list[dict[str, Any]]:
    """For rows in which the lengths of each orbit follow one another."""
    rows = _prediction_rows(by, features, probabilities, orbits)
    return [dict(zip(PREDICTED_COLUMNS, row, strict=True)) for row in rows]


def _prediction_rows(
    by: Predictor, features: Floats, probabilities: Floats, orbits: Sequence[int], *more: list[Any]
) -> list[tuple[Any, ...]]:
    """The values of PREDICTED_COLUMNS, and then one from each of `more`."""
    best = probabilities.argmax(axis=1)
    withheld = is_withheld(probabilities, features[:, FEATURE_NAMES.index("cut_out")] > 0)
    changes = np.zeros(len(best), bool)
    changes[1:] = (np.diff(orbits) == 0) & (np.diff(best) != 0)
    columns = (
        [by.name] * len(best),
        [by.label_position] * len(best),
        np.where(withheld, UNKNOWN, np.array(CLASSES)[best]).tolist(),
        probabilities.max(axis=1).tolist(),
        changes.tolist(),
        *probabilities.T.tolist(),
    )
    return list(zip(*columns, *more, strict=True))


def _new_predictions(by: Predictor, rows: Measured) -> list[tuple[Any, ...]]:
    probabilities = by.probabilities(rows.ids, rows.features)
    return _prediction_rows(
        by, rows.features, probabilities, rows.orbit_ids.tolist(), rows.ids.tolist()
    )


def refresh_predictions(workspace: Workspace, task: Task) -> None:
    """Each row names its model, so whatever a crash leaves behind is found and done next time."""
    with workspace.database.read() as connection:
        name = model_history.active_name(connection, "orbits")
        stale = select(_row.plot_id).where(_row.judged, _row.model != name).distinct()
        stale_plots = sorted(connection.scalars(stale))
    if not stale_plots:
        return
    active = predictor(workspace, name)
    starts = range(0, len(stale_plots), _PLOTS_AT_ONCE)
    groups = (measured(workspace, stale_plots[at : at + _PLOTS_AT_ONCE]) for at in starts)
    predicted = task.map(partial(_new_predictions, active), groups)
    for changes in task.track(predicted, "Predicting", len(starts)):
        _write(workspace, changes)


def store_predictions(
    workspace: Workspace, by: Predictor, rows: Measured, probabilities: Floats
) -> None:
    """For whole plots, whose probabilities are already at hand."""
    orbits, ids = rows.orbit_ids.tolist(), rows.ids.tolist()
    _write(workspace, _prediction_rows(by, rows.features, probabilities, orbits, ids))


def _write(workspace: Workspace, changes: Sequence[tuple[Any, ...]]) -> None:
    parts = (changes[at : at + _ROWS_PER_WRITE] for at in range(0, len(changes), _ROWS_PER_WRITE))
    workspace.database.write_each(
        parts,
        lambda connection, rows: update_rows(connection, derived_orbits, PREDICTED_COLUMNS, rows),
    )
