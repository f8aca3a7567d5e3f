"""Make the default model: simulate, measure, grow, calibrate. One seed always gives one model."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.model import Model
from fluxmark.science.learning.validation import Map
from fluxmark.science.orbits.classifier.default_trees import (
    Examples,
    train_model,
    with_nearer_chaos,
)
from fluxmark.science.orbits.classifier.models import MODEL_FILE, TRAINING_FILE, TrainingSet
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.geometry.frame import Frame, find_frame
from fluxmark.science.orbits.geometry.views import THUMBNAIL_POINTS, thumbnail
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES, Orbit
from fluxmark.science.orbits.simulation.variety import LINES, varied_field

SEED = 0
FIELDS = 1400
SHIPPED_ROWS, SHIPPED_FIELDS = 4000, 240  # those fields are traced again for their thumbnails
LEAST_DOUBT, MOST_DOUBT = 0.03, 0.15
WINDOW_CHANCE = 0.2  # few plots are windows, and most of their lines are in some doubt


def train_default(
    folder: Path, map: Map = map, seed: int = SEED, fields: int = FIELDS
) -> list[Path]:
    """Write the model and its shipped training set into `folder`, and return the two paths."""
    examples = simulate_examples(map, seed, fields)
    model = train_model(examples, FEATURE_NAMES, map, seed)
    shipped = _shipped_set(examples, model, map, seed)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MODEL_FILE).write_bytes(model.to_bytes())
    shipped.save(folder / TRAINING_FILE)
    return [folder / MODEL_FILE, folder / TRAINING_FILE]


def simulate_examples(map: Map = map, seed: int = SEED, fields: int = FIELDS) -> Examples:
    parts = map(partial(_field_examples, seed), range(fields))
    rows = (row for part in parts for row in part)
    examples = Examples._make(np.array(column) for column in zip(*rows, strict=True))
    return with_nearer_chaos(examples, seed)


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


def _shipped_set(examples: Examples, model: Model, map: Map, seed: int) -> TrainingSet:
    """A sample that favours the rows near a boundary, from which a retrained model learns most."""
    # Rows that the default model must not learn would blur a retrained one too.
    pool = examples.where((examples.fields < SHIPPED_FIELDS) & (examples.weights > 0))
    shares = model.forest.probabilities(pool.features)
    doubt = 1 - shares[np.arange(len(shares)), pool.labels]
    class_size = np.bincount(pool.labels)[pool.labels]
    chance = (LEAST_DOUBT + doubt.clip(max=MOST_DOUBT)) / class_size**0.5
    chance[pool.in_window] *= WINDOW_CHANCE
    size = min(SHIPPED_ROWS, len(chance))
    rows = np.random.default_rng(seed).choice(len(chance), size, False, chance / chance.sum())
    chosen = pool.where(np.sort(rows))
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
