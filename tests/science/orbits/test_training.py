import numpy as np

from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.training import train_default
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.simulation.variety import LINES


def backwards_map(function, items):
    return [function(item) for item in list(items)[::-1]][::-1]


def test_training_is_repeatable_in_whatever_order_the_work_is_done(tmp_path):
    first = train_default(tmp_path / "first", fields=4)
    second = train_default(tmp_path / "second", map=backwards_map, fields=4)
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]

    model, shipped = Model.from_bytes(first[0].read_bytes()), np.load(first[1])
    predicted = model.probabilities(shipped["features"], FEATURE_NAMES).argmax(axis=1)
    first_field = shipped["groups"] < LINES
    assert np.mean(predicted == shipped["labels"], where=first_field) > 0.9
