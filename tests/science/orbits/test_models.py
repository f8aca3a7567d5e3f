from dataclasses import replace

import numpy as np
import pytest

from fluxmark.formats.orbits import read_plot
from fluxmark.science.orbits.derived import derived_lengths
from fluxmark.science.orbits.features import FEATURE_NAMES, FEATURE_VERSION, PAPER_FEATURES
from fluxmark.science.orbits.frame import find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.models import default_model, published_model, training_set
from fluxmark.science.orbits.plot import CLASSES, LETTERS, Orbit, Plot
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set

NCSX = "Q" * 16 + "I" * 6 + "Q?Q" + "-" * 5  # ? is not scored, and - is not judged


def measure_all(plot):
    frame = find_frame(plot)
    return [measure_orbit(orbit, frame, [len(orbit.points)])[0] for orbit in plot.orbits]


def classes_of(measurements, model):
    table = np.array([measured.features for measured in measurements])
    return [CLASSES[best] for best in model.probabilities(table, FEATURE_NAMES).argmax(axis=1)]


def letters_of(plot):
    measurements = measure_all(plot)
    labels = classes_of(measurements, default_model())
    return "".join(
        LETTERS[label] if measured.judged else "-"
        for label, measured in zip(labels, measurements, strict=True)
    )


def changed(plot, change):
    return replace(plot, orbits=tuple(replace(o, points=change(o.points)) for o in plot.orbits))


@pytest.fixture(scope="module")
def ncsx(examples):
    return read_plot(examples / "ncsx_simsopt.npz").plot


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


def test_both_models_on_a_set_like_the_papers():
    measurements, truths = [], []
    for simulated in paper_sized_set():
        frame = find_frame(simulated.plot)
        for position, orbit in enumerate(simulated.plot.orbits):
            for measured in measure_orbit(orbit, frame, derived_lengths(len(orbit.points))[::2]):
                if truth := simulated.truth[position, measured.points]:
                    measurements.append(measured)
                    truths.append(truth)
    for model, least in ((published_model(), 0.9), (default_model(), 0.98)):
        assert np.mean(np.array(classes_of(measurements, model)) == truths) >= least


@pytest.mark.parametrize("bend", [0, 3])
@pytest.mark.parametrize("noise", [0, 3e-3])
@pytest.mark.parametrize("label", CLASSES)
def test_plain_cases_are_right_in_a_bean_and_under_noise(make, label, noise, bend):
    points = make.bean(make.of_class(label), bend)
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    assert letters_of(Plot("one", (Orbit("0", points),), axis=(0.0, 0.0))) == LETTERS[label]


def test_a_loop_beside_the_axis_is_an_island_and_dashes_are_a_surface(make):
    orbits = [make.surface(radius=radius) for radius in (0.2, 0.5, 1.0)]
    orbits += [make.surface(rotation=0.4 + 5e-5, radius=0.6), make.surface(radius=0.1) + 0.55]
    assert letters_of(Plot("plot", tuple(Orbit("", points) for points in orbits))) == "QQQQI"


CHANGES = {
    "as traced": lambda points: points,
    "300 points": lambda points: points[:300],
    "mirrored millimetres": lambda points: points * (1000, -1000),
    "four decimals": lambda points: points.round(4),
    "2 mm of noise": lambda points: points + np.random.default_rng(0).normal(0, 2e-3, points.shape),
    "shuffled": lambda points: np.random.default_rng(0).permutation(points),
    "sorted": lambda points: points[points[:, 0].argsort()],
}


@pytest.mark.parametrize("change", CHANGES)
def test_every_judged_ncsx_orbit_is_right(ncsx, change):
    letters = letters_of(changed(ncsx, CHANGES[change]))
    assert f"{letters[:23]}?{letters[24:]}" == NCSX


def test_the_physics_of_ncsx(ncsx):
    assert find_frame(ncsx).axis == pytest.approx((1.5987, 0), abs=5e-4)
    measured = measure_all(ncsx)
    numbers = [abs(measured[orbit].rotation_number) for orbit in (0, 15, 18)]
    assert numbers == pytest.approx([0.395759, 0.423270, 3 / 7], abs=1e-5)
    assert {(each.island_count, each.resonance) for each in measured[16:22]} == {(7, "3/7")}


@pytest.mark.parametrize(("name", "traced", "lost"), [("tokamak", 32, 3), ("stellarator", 22, 4)])
def test_the_short_lines_of_spec_are_surfaces(samples, name, traced, lost):
    letters = letters_of(read_plot(samples / "orbits" / f"spec_{name}.h5").plot)
    assert letters == "Q" * traced + "-" * lost


def test_the_slab_of_spec_has_no_chaos(samples):
    letters = letters_of(read_plot(samples / "orbits" / "spec_slab.h5").plot)
    assert letters[7:11] == "QQQQ"
    assert not set(letters) & set("SR")
