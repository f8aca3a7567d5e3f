"""Why the model says what it says of one derived orbit."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from sqlalchemy import select

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.models import training_set
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, FEATURES
from fluxmark.science.orbits.geometry.views import thumbnail
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.orbits import plot_results, predictions
from fluxmark.services.orbits.details import Thumbnail, orbit_in_plot
from fluxmark.services.orbits.labelling.queues import items_by_id
from fluxmark.services.orbits.labelling.reviews import lengths_in_scope
from fluxmark.services.orbits.predictions import Measured, Predictor
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import find
from fluxmark.storage.schema import derived_orbits

RELATIVES = 6
_MEANINGS = {feature.name: feature.meaning for feature in FEATURES}


@dataclass(frozen=True)
class PathStep:
    feature: str
    meaning: str
    value: float | None  # null if it could not be measured
    threshold: float
    below: bool


@dataclass(frozen=True)
class Relative:
    """A training orbit. Those of the shipped, simulated set have no id."""

    name: str
    label: str
    picture: Thumbnail
    orbit_id: int | None = None
    points: int | None = None


@dataclass(frozen=True)
class Explanation:
    """Lists of four are in the order Q, S, I, R."""

    model: str
    held_out: bool  # by the fold of that run which did not see this orbit's labels
    probabilities: list[float]
    votes: list[int]
    path: list[PathStep]  # through one tree that agrees with the ensemble
    leaf: list[float]  # each class's share of the training weight there
    relatives: list[Relative]


def explain(workspace: Workspace, orbit_id: int, points: int | None) -> Explanation:
    derived_id, features = _stored_features(workspace, orbit_id, points)
    active = predictions.predictor(workspace)
    fold = int(active.folds_of(np.array([derived_id]))[0])
    model = active.model_of(fold)
    forest, own = model.forest, model.select(features[None], FEATURE_NAMES)
    probabilities = model.probabilities(features[None], FEATURE_NAMES)[0]
    leaves = forest.leaves(own)[0]
    # The tree whose leaf holds most for that class makes the broadest case.
    support = forest.counts[leaves]
    winner = probabilities.argmax()
    tree = int(np.argmax(support[:, winner] * (support.argmax(axis=1) == winner)))
    path = [
        PathStep(
            feature=model.features[step.feature],
            meaning=_MEANINGS[model.features[step.feature]],
            value=None if math.isnan(step.value) else step.value,
            threshold=step.threshold,
            below=step.went_below,
        )
        for step in forest.path(tree, own[0])
    ]
    return Explanation(
        model=active.name,
        held_out=fold >= 0,
        probabilities=probabilities.tolist(),
        votes=forest.votes(own)[0].tolist(),
        path=path,
        leaf=(support[tree] / support[tree].sum()).tolist(),
        relatives=_relatives(workspace, active, fold, orbit_id, _Leaf(model, tree, features)),
    )


def _stored_features(workspace: Workspace, orbit_id: int, points: int | None) -> tuple[int, Floats]:
    with workspace.database.read() as connection:
        (length,) = lengths_in_scope(connection, orbit_id, points, "this")
        row = find(connection, derived_orbits, orbit_id=orbit_id, points=length)
        assert row is not None
        results = plot_results.plot_results(workspace, connection, row.plot_id)
        mine = select(derived_orbits.c.id).filter_by(plot_id=row.plot_id)
        place = sorted(connection.scalars(mine)).index(row.id)
    if not row.judged:
        raise BadInput(f"No model can judge this orbit. {row.note}")
    return row.id, results[plot_results.FEATURES][place]


@dataclass(frozen=True)
class _Leaf:
    model: Model
    tree: int
    features: Floats

    def closest(self, candidates: Floats) -> list[int]:
        """The rows of `candidates` in this leaf, closest first, by differences in spreads."""
        own, others = (self.model.select(x, FEATURE_NAMES) for x in (self.features, candidates))
        leaf = self.model.forest.leaves_in(self.tree, own[None])[0]
        rows = np.flatnonzero(self.model.forest.leaves_in(self.tree, others) == leaf)
        apart = np.nan_to_num(np.abs(others[rows] - own))
        distance = (apart / (apart.sum(axis=0) + 1e-30)).sum(axis=1)
        closest: list[int] = rows[np.argsort(distance, kind="stable")].tolist()
        return closest


@lru_cache(maxsize=1)
def _seen_by(workspace: Workspace, run: Predictor) -> Measured:
    every = predictions.measured(workspace, predictions.plot_ids(workspace, archived_too=True))
    return every.where(np.isin(every.ids, run.seen_ids))


def _relatives(
    workspace: Workspace, run: Predictor, fold: int, orbit_id: int, leaf: _Leaf
) -> list[Relative]:
    """The user's own orbits first, each parent once; then the shipped ones."""
    chosen: dict[int, int] = {}
    if len(run.seen_ids):
        seen = _seen_by(workspace, run)
        trained_on = (run.folds_of(seen.ids) != fold) | (fold < 0)
        for row in leaf.closest(seen.features):
            if trained_on[row] and seen.orbit_ids[row] != orbit_id and len(chosen) < RELATIVES:
                chosen.setdefault(seen.orbit_ids[row], int(seen.ids[row]))
    with workspace.database.read() as connection:
        items = items_by_id(connection, list(chosen.values()))
    relatives = []
    for item, derived_id in zip(items, chosen.values(), strict=True):
        orbit = orbit_in_plot(workspace, item.orbit_id, item.points)
        label = CLASSES[run.seen_labels[np.searchsorted(run.seen_ids, derived_id)]]
        picture = Thumbnail.of(thumbnail(orbit.points, orbit.frame))
        relatives.append(
            Relative(f"{item.orbit} · {item.plot}", label, picture, item.orbit_id, item.points)
        )
    if run.model.settings.get("with_shipped", True):
        shipped = training_set()
        for row in leaf.closest(shipped.features)[: RELATIVES - len(relatives)]:
            label = CLASSES[shipped.labels[row]]
            relatives.append(Relative("simulated", label, Thumbnail.of(shipped.thumbnail(row))))
    return relatives
