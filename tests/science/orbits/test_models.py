import numpy as np
import pytest

from fluxmark.science.orbits.classifier.models import default_model, published_model, training_set
from fluxmark.science.orbits.derived import derived_lengths
from fluxmark.science.orbits.features.catalogue import (
    FEATURE_NAMES,
    FEATURE_VERSION,
    PAPER_FEATURES,
)
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES, LETTERS, Orbit, Plot
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set


def test_the_shipped_files_fit_the_features():
    model, shipped = default_model(), training_set()
    assert (model.features, model.feature_version) == (FEATURE_NAMES, FEATURE_VERSION)
    assert shipped.features.shape == (len(shipped.labels), len(FEATURE_NAMES))
    assert set(shipped.labels) == {0, 1, 2, 3}
    assert 0 <= shipped.thumbnail(7).min() < shipped.thumbnail(7).max() <= 1


def test_the_published_tree_holds_the_papers_orbits_and_paths():
    model = published_model()
    assert model.forest.counts[0].sum() == pytest.approx(1884)
    rows = [
        {"f6": 0.001},
        {"f6": 0.03, "f8": 0.5, "f7": 0.3},
        {"f16": 1},
        {"f6": 0.03, "f8": 0.875},
        {"f6": 0.03, "f8": 0.75, "f4": 0.01, "f13": 0.5},
    ]
    table = [[row.get(name, 0) for name in PAPER_FEATURES] for row in rows]
    assert model.probabilities(table, PAPER_FEATURES).argmax(axis=1).tolist() == [0, 1, 2, 3, 1]


def test_both_models_on_a_set_like_the_papers(judge):
    measurements, truths = [], []
    for simulated in paper_sized_set():
        frame = find_frame(simulated.plot)
        for position, orbit in enumerate(simulated.plot.orbits):
            for measured in measure_orbit(orbit, frame, derived_lengths(len(orbit.points))[::2]):
                if truth := simulated.truth[position, measured.points]:
                    measurements.append(measured)
                    truths.append(truth)
    for model, least in ((published_model(), 0.9), (default_model(), 0.98)):
        assert np.mean(np.array(judge.classes(measurements, model)) == truths) >= least


@pytest.mark.parametrize("bend", [0, 3])
@pytest.mark.parametrize("noise", [0, 3e-3])
@pytest.mark.parametrize("label", CLASSES)
def test_plain_cases_are_right_in_a_bean_and_under_noise(judge, make, label, noise, bend):
    points = make.bean(make.of_class(label), bend)
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    assert judge.letters(Plot("one", (Orbit("0", points),), axis=(0.0, 0.0))) == LETTERS[label]


def test_a_loop_beside_the_axis_is_an_island_and_dashes_are_a_surface(judge, make):
    orbits = [make.surface(radius=radius) for radius in (0.2, 0.5, 1.0)]
    orbits += [make.surface(rotation=0.4 + 5e-5, radius=0.6), make.surface(radius=0.1) + 0.55]
    assert judge.letters(Plot("plot", tuple(Orbit("", points) for points in orbits))) == "QQQQI"
