import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.orbits.features.catalogue import (
    ARC_FEATURES,
    DYNAMICS_FEATURES,
    FEATURE_NAMES,
    PAPER_FEATURES,
)
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES, Orbit

FRAME = Frame((0.0, 0.0))
REORDERINGS = {
    "shuffled": lambda points: np.random.default_rng(0).random(len(points)),
    "by R": lambda points: points[:, 0],
    "by falling Z": lambda points: -points[:, 1],
    "by angle": lambda points: np.arctan2(points[:, 1], points[:, 0]) % math.tau,
    "by angle about another centre": lambda points: np.angle(points @ (1, 1j) - 0.2),
}


def measure(points, frame=FRAME, lost=False):
    return measure_orbit(Orbit("0", points, lost), frame, [len(points)])[0]


def test_each_length_is_measured_on_its_first_points_alone(make):
    points = make.chaos()
    shorter, whole = measure_orbit(Orbit("0", points), FRAME, [1000, 1500])
    assert (shorter.points, whole.points) == (1000, 1500)
    np.testing.assert_array_equal(shorter.features, measure(points[:1000]).features)


def test_the_papers_set_is_the_first_fourteen(make):
    (paper,) = measure_orbit(Orbit("0", make.chain()), FRAME, [1500], "paper")
    assert tuple(f"f{number}" for number in range(3, 17)) == PAPER_FEATURES
    np.testing.assert_array_equal(paper.features[:14], measure(make.chain()).features[:14])
    assert np.isnan(paper.features[14:]).all()


@pytest.mark.parametrize("label", CLASSES)
def test_the_layout_and_precision_of_the_array_do_not_matter(make, label):
    single = np.asfortranarray(make.of_class(label).astype(np.float32))
    single.flags.writeable = False
    expected = measure(np.array(single, dtype=float, order="C")).features
    assert tuple(np.array(FEATURE_NAMES)[~np.isfinite(expected)]) == ARC_FEATURES
    np.testing.assert_array_equal(measure(single).features, expected)


@pytest.mark.parametrize(
    ("count", "lost", "reason"),
    [(0, True, "lost after 0"), (60, True, "lost after 60"), (19, False, "Too short")],
)
def test_lost_and_short_lines_are_not_judged(make, count, lost, reason):
    measured = measure(make.chaos(count), lost=lost)
    assert not measured.judged
    assert reason in measured.note


def test_a_line_that_leaves_late_is_judged_with_a_note(make):
    early, whole = measure_orbit(Orbit("0", make.chaos(), lost=True), FRAME, [1000, 1500])
    assert (early.judged, early.note) == (True, "")
    assert whole.judged
    assert "left the plasma after 1,500" in whole.note


@given(
    rotation=st.floats(-0.49, 0.49).filter(lambda turns: abs(turns) > 0.01), bend=st.floats(0, 4)
)
def test_the_rotation_number_is_right_in_any_bean(make, rotation, bend):
    rotation += math.pi * 1e-4  # off the simple fractions that Hypothesis likes
    measured = measure(make.bean(make.surface(rotation=rotation), bend))
    assert measured.rotation_number == pytest.approx(rotation, abs=1e-4)


def test_the_radius_is_that_of_the_same_area(make):
    assert measure(make.bean(make.surface(radius=0.5))).radius == pytest.approx(1.0, rel=0.01)


@pytest.mark.parametrize(("turns", "islands"), [(0, 1), (1, 2), (1, 7), (-3, 7), (5, 12)])
def test_a_chain_gives_its_count_fraction_and_width(make, turns, islands):
    measured = measure(make.chain(turns=turns, islands=islands, width=0.06))
    assert (measured.island_count, measured.rotation_error) == (islands, 0)
    assert math.remainder(measured.rotation_number - turns / islands, 1) == pytest.approx(0)
    assert measured.island_width == pytest.approx(0.06, rel=0.04)


@pytest.mark.parametrize("islands", [1, 2, 3])
@pytest.mark.parametrize("width", [0.003, 0.01, 0.05])
def test_a_thin_crescent_has_its_width(make, islands, width):
    assert measure(make.chain(1500, 1, islands, width)).island_width == pytest.approx(
        width, rel=0.05
    )


@pytest.mark.parametrize("angle", [0.03, 0.05, 0.07, 0.1])
def test_a_short_line_near_the_separatrix_has_its_own_width_or_none(make, angle):
    line = make.standard_map(0.1, angle, 0.0, 600)
    whole = measure(line).island_width
    given = list(
        filter(None, (measure(line[:length]).island_width for length in range(20, 100, 4)))
    )
    assert len(given) >= 8
    assert given == pytest.approx([whole] * len(given), rel=0.15)


def test_what_is_not_resolved_is_not_given(make):
    assert measure(make.chaos()).rotation_number is None
    assert measure(make.surface()).island_count is None
    noisy = make.chain(width=0.002) + np.random.default_rng(0).normal(0, 0.005, (1500, 2))
    measured = measure(noisy, Frame((0.0, 0.0), noise=0.005))
    assert (measured.island_count, measured.island_width) == (5, None)


@pytest.mark.parametrize("copies", [0, 2])
def test_a_missed_or_repeated_puncture_does_not_spoil_the_rotation_number(make, copies):
    points = make.bean(make.surface(rotation=0.31234))
    measured = measure(np.repeat(points, np.where(np.arange(1500) == 600, copies, 1), axis=0))
    assert measured.rotation_number == pytest.approx(0.31234, abs=1e-6)
    assert "missing or repeated" in measured.note


def test_a_closed_line_says_so(make):
    assert "closes on itself after 5" in measure(make.surface(rotation=0.4)).note


def test_a_slab_has_its_own_angle_and_radius():
    points = np.column_stack([np.arange(500) * 0.1234 * math.tau % math.tau, np.full(500, 7.0)])
    measured = measure(points, Frame((0.0, 5.0), "slab", size=4.0))
    assert (measured.rotation_number, measured.radius) == pytest.approx((0.1234, 7.0))


@pytest.mark.parametrize("reordering", REORDERINGS)
@pytest.mark.parametrize("label", CLASSES)
def test_points_out_of_order_have_no_dynamics(make, label, reordering):
    points = make.of_class(label)
    assert measure(points).note == ""
    measured = measure(points[np.argsort(REORDERINGS[reordering](points))])
    missing = np.array(FEATURE_NAMES)[np.isnan(measured.features)]
    assert tuple(missing) == ARC_FEATURES + DYNAMICS_FEATURES
    assert "not in tracing order" in measured.note
    assert measured.rotation_number is None
    assert label != "island" or measured.island_count == 5


def test_a_slow_line_is_not_taken_for_a_sorted_one(make):
    assert measure(make.surface(rotation=5e-4)).note == ""


def test_evenly_spread_points_that_are_sorted_by_angle_are_no_slow_line(make):
    points = make.surface(500, rotation=199 / 500 + 1e-8)
    measured = measure(points[np.arctan2(points[:, 1], points[:, 0]).argsort()])
    assert "not in tracing order" in measured.note
    assert measured.rotation_number is None


def test_the_first_points_of_a_sorted_orbit_are_not_judged(make):
    points = make.surface(3000)
    piece, whole = measure_orbit(Orbit("0", points[points[:, 0].argsort()]), FRAME, [1000, 3000])
    assert (piece.judged, whole.judged) == (False, True)
