"""Make the default model: simulate, measure, grow, calibrate. One seed always gives one model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.calibration import fit_calibration
from fluxmark.science.learning.forest import Forest, join_forests
from fluxmark.science.learning.growth import grow_forest
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.models import MODEL_FILE, TRAINING_FILE, TrainingSet
from fluxmark.science.orbits.features.catalogue import (
    DYNAMICS_FEATURES,
    FEATURE_NAMES,
    FEATURE_VERSION,
)
from fluxmark.science.orbits.geometry.frame import Frame, find_frame
from fluxmark.science.orbits.geometry.views import THUMBNAIL_POINTS, thumbnail
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES, Orbit
from fluxmark.science.orbits.simulation.variety import LINES, varied_field

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

SEED = 0
FIELDS = 1000
CALIBRATION_FIELDS = 0.05  # the share that the trees never see
BATCHES, TREES_PER_BATCH = 6, 10
GROWTH: dict[str, Any] = {"criterion": "infogain", "features_per_node": 24, "min_rows_to_split": 24}
CLASS_WEIGHTS = np.array([1.0, 2.0, 1.0, 1.0])  # separatrices are the rarest, and easiest to miss
# A window often cannot tell a separatrix from its neighbours, and users trace fewer than we do.
WINDOW_WEIGHTS = np.array([1.0, 0.3, 1.0, 1.0])
STICKY_WEIGHT = 0.4  # a third of our lines start beside an X-point, and few of a user's do
# In spacings (log). A sticky line that has not left its X-point shows no chaos, and one that has
# passed an island is not taken for one; either would only blur the other classes.
STICKY_SWINGS = (-0.7, 0.08)
WITHOUT_ORDER = 4  # one row in this many is learnt again with its dynamics hidden
SHIPPED_ROWS, SHIPPED_FIELDS = 4000, 240  # those fields are traced again for their thumbnails
LEAST_DOUBT, MOST_DOUBT = 0.03, 0.15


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


def train_default(
    folder: Path, map: Mapper = map, seed: int = SEED, fields: int = FIELDS
) -> list[Path]:
    """Write the model and its shipped training set into `folder`, and return the two paths."""
    examples = simulate_examples(map, seed, fields)
    model = train_model(examples, FEATURE_NAMES, map, seed)
    shipped = _shipped_set(examples, model, map, seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MODEL_FILE).write_bytes(model.to_bytes())
    shipped.save(folder / TRAINING_FILE)
    return [folder / MODEL_FILE, folder / TRAINING_FILE]


def simulate_examples(map: Mapper = map, seed: int = SEED, fields: int = FIELDS) -> Examples:
    parts = map(partial(_field_examples, seed), range(fields))
    rows = (row for part in parts for row in part)
    return Examples._make(np.array(column) for column in zip(*rows, strict=True))


def train_model(
    examples: Examples, names: Sequence[str] = FEATURE_NAMES, map: Mapper = map, seed: int = SEED
) -> Model:
    """Trees on the features of these names, calibrated on the last fields."""
    table = examples.features[:, [FEATURE_NAMES.index(name) for name in names]]
    spared = examples.fields >= int((1 - CALIBRATION_FIELDS) * examples.fields.max())
    rows, labels = table[~spared], examples.labels[~spared]
    unordered = np.where(np.isin(names, DYNAMICS_FEATURES), np.nan, rows[::WITHOUT_ORDER])
    weights = _weights(examples)[~spared]
    labels = np.append(labels, labels[::WITHOUT_ORDER])
    weights = np.append(weights, weights[::WITHOUT_ORDER])
    grow = partial(_grow, np.vstack([rows, unordered]), labels, weights)
    forest = join_forests(list(map(grow, range(seed * BATCHES, (seed + 1) * BATCHES))))
    spared &= _weights(examples) > 0
    calibration = fit_calibration(forest.probabilities(table[spared]), examples.labels[spared])
    settings = {**GROWTH, "trees": forest.n_trees, "simulated_rows": len(table)}
    return Model(
        "orbits", tuple(names), CLASSES, forest, FEATURE_VERSION, seed, settings, calibration
    )


def _weights(examples: Examples) -> Floats:
    cut_out, swing = (examples.features[:, FEATURE_NAMES.index(n)] for n in ("cut_out", "swing"))
    weights = np.where(examples.sticky, STICKY_WEIGHT, CLASS_WEIGHTS[examples.labels])
    weights = np.where(cut_out > 0, WINDOW_WEIGHTS[examples.labels], weights)
    like_island = (STICKY_SWINGS[0] < swing) & (swing < STICKY_SWINGS[1])
    return np.where(examples.sticky & ~like_island, 0.0, weights)


def _grow(table: Floats, labels: Ints, weights: Floats, seed: int) -> Forest:
    options = {**GROWTH, "n_trees": TREES_PER_BATCH, "weights": weights}
    return grow_forest(table, labels, len(CLASSES), seed=seed, **options)


def _labelled_orbits(seed: int, number: int) -> Iterator[tuple[Orbit, Frame, int, int, bool]]:
    """Each orbit of one field that has a class, with its frame, label, group and stickiness."""
    lines, shown = varied_field(seed, number)
    for plot, members, traced in shown:
        frame = find_frame(plot)
        if traced and not frame.window:
            continue
        for orbit, member in zip(plot.orbits, members, strict=True):
            line, length = lines[member], traced or len(orbit.points)
            label, is_sticky = line.training_label_at(length), line.label_at(length) is None
            # The true classes are about the first axis, where a second core counts as an island.
            if label and frame.core_of(orbit.points) != 1:
                yield orbit, frame, CLASSES.index(label), number * LINES + member, is_sticky


def _field_examples(seed: int, number: int) -> Sequence[tuple[Floats, int, int, int, bool]]:
    rows = []
    for place, (orbit, frame, label, group, sticky) in enumerate(_labelled_orbits(seed, number)):
        (measured,) = measure_orbit(orbit, frame, [len(orbit.points)])
        if measured.judged:
            rows.append((measured.features.astype(np.float32), label, group, place, sticky))
    return rows


def _shipped_set(examples: Examples, model: Model, map: Mapper, seed: int) -> TrainingSet:
    """A sample that favours the rows near a boundary, from which a retrained model learns most."""
    # Rows that the default model must not learn would blur a retrained one too.
    pooled = (examples.fields < SHIPPED_FIELDS) & (_weights(examples) > 0)
    pool = Examples._make(column[pooled] for column in examples)
    shares = model.forest.probabilities(pool.features)
    doubt = 1 - shares[np.arange(len(shares)), pool.labels]
    class_size = np.bincount(pool.labels)[pool.labels]
    chance = (LEAST_DOUBT + doubt.clip(max=MOST_DOUBT)) / class_size**0.5
    size = min(SHIPPED_ROWS, len(chance))
    rows = np.random.default_rng(seed).choice(len(chance), size, False, chance / chance.sum())
    chosen = Examples._make(column[np.sort(rows)] for column in pool)
    wanted = [
        (int(field), chosen.places[chosen.fields == field]) for field in np.unique(chosen.fields)
    ]
    pictures = np.concatenate(list(map(partial(_thumbnails, seed), wanted)))
    return TrainingSet(chosen.features, chosen.labels, chosen.groups, pictures)


def _thumbnails(seed: int, wanted: tuple[int, Ints]) -> Ints:
    """A short orbit's points are repeated, so that all pictures fit one array."""
    number, places = wanted
    orbits = list(_labelled_orbits(seed, number))
    pictures = [thumbnail(orbits[place][0].points, orbits[place][1]) for place in places]
    pictures = [np.resize(picture, (THUMBNAIL_POINTS, 2)) for picture in pictures]
    return np.rint(np.array(pictures) * np.iinfo(np.uint8).max).astype(np.uint8)
