"""From rotation numbers to ι, q and mode numbers."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.orbits.measurement import Measurement
from fluxmark.science.orbits.physics.profile import find_profile
from fluxmark.science.orbits.physics.transform import Settings, find_transform, rounded
from fluxmark.science.orbits.plot import Anchor, Orbit, Plot

RADII = np.linspace(0.05, 1, 30)
TOKAMAK = 1 / (0.86 + 2.4 * RADII**2)
ERROR = 1e-6


def settle(turns, radii=RADII, windings=None, slab=None, **settings):
    """The profile and its transform, for lines that make these turns from puncture to puncture."""
    measurements = [
        Measurement(300, np.empty(0), True, "", radius, math.remainder(each, 1), ERROR)
        for radius, each in zip(radii, turns, strict=True)
    ]
    orbits = [
        Orbit(str(i), np.array([[0, 0], [1, slab[i] if slab is not None else 0]]), winding=winding)
        for i, winding in enumerate([None] * len(radii) if windings is None else windings)
    ]
    plot = Plot("plot", tuple(orbits), "toroidal" if slab is None else "slab")
    profile = find_profile(plot, measurements)
    return profile.turns, find_transform(profile.span, Settings(**{"field_periods": 1} | settings))


def iotas(*given, **options):
    turns, transform = settle(*given, **options)
    return [(found := transform.iota(each, ERROR)) and found.value for each in turns]


def close(values):
    return pytest.approx(list(values), abs=1e-4)


def test_without_a_rough_value_there_are_only_candidates():
    turns, transform = settle(TOKAMAK)
    assert set(iotas(TOKAMAK)) == {None}
    assert transform.iota_candidates(turns[0])[:4] == [0.155, 0.845, 1.155, 1.845]
    (right,) = (each for each in transform.candidates if each.axis_iota == 1.155)
    assert iotas(TOKAMAK, added_turns=right.added_turns) == close(TOKAMAK)
    assert "rough ι or q" in transform.note


@given(st.floats(0.7, 0.88), st.floats(1.3, 6), st.sampled_from([-1, 1]), st.randoms())
def test_a_rough_value_settles_any_tokamak_in_any_order(q_axis, q_edge, sense, random):
    radii = np.array(random.sample(RADII.tolist(), len(RADII)))
    true = 1 / (q_axis + (q_edge - q_axis) * radii**2)
    anchor = Anchor("axis", true.max() + 0.002)
    assert iotas(sense * true, radii, anchor=anchor) == close(true)


def test_a_value_between_two_candidates_or_far_from_all_settles_nothing():
    for anchor, periods, words in ((1.0, 1, "Several"), (2.5, 5, "No profile")):
        options = {"anchor": Anchor("axis", anchor), "field_periods": periods}
        assert set(iotas(TOKAMAK / periods, **options)) == {None}
        assert words in settle(TOKAMAK / periods, **options)[1].note


def test_a_close_value_settles_a_profile_whose_mirror_is_within_a_tenth():
    true = np.linspace(0.96, 0.4, len(RADII))
    assert iotas(true, anchor=Anchor("axis", 0.95)) == close(true)
    assert set(iotas(true, anchor=Anchor("axis", 0.99))) == {None}


def test_the_punctures_per_turn_are_never_assumed():
    assert set(iotas(TOKAMAK, field_periods=None, anchor=Anchor("axis", 1.15))) == {None}


@pytest.mark.parametrize("backwards", [np.arange(30) % 2, np.arange(30) > 11, np.arange(30) == 20])
def test_lines_may_run_backwards(backwards):
    turns = np.where(backwards, -TOKAMAK, TOKAMAK)
    assert iotas(turns, anchor=Anchor("edge", 0.3)) == close(TOKAMAK)
    assert iotas(turns, windings=turns + 0.1) == close(TOKAMAK)


def test_reversed_shear_is_not_taken_for_a_line_that_runs_backwards():
    true = 0.52 - 0.9 * (RADII - 0.5) ** 2
    assert iotas(true, anchor=Anchor("axis", 0.3)) == close(true)


def test_iota_keeps_its_sign_where_it_passes_through_zero():
    true = np.linspace(-0.1, 0.1, 30)
    for sense in (1, -1):
        assert iotas(sense * true, windings=sense * true) == close(sense * true)
    assert iotas(true, anchor=Anchor("axis", -0.1)) == close(true)


def test_the_innermost_line_of_a_slab_may_have_the_highest_coordinate():
    assert iotas(TOKAMAK, -RADII, slab=RADII, anchor=Anchor("axis", 1.2)) == close(TOKAMAK)
    outside_in = iotas(TOKAMAK[::-1], RADII[::-1], slab=RADII[::-1], anchor=Anchor("axis", 1.2))
    assert outside_in == close(TOKAMAK[::-1])


def test_a_stray_line_shifts_no_other():
    turns = np.where(np.arange(30) == 12, TOKAMAK + 0.45, TOKAMAK)
    found = iotas(turns, anchor=Anchor("axis", 1.2))
    assert found[:12] + found[13:] == close(np.delete(TOKAMAK, 12))


def test_a_section_of_constant_theta_turns_by_q():
    options = {"section": "theta", "field_periods": None, "anchor": Anchor("edge", 1 / 3.2)}
    assert iotas(1 / TOKAMAK, **options) == close(TOKAMAK)


@pytest.mark.parametrize(
    ("turns", "islands", "settings", "numbers"),
    [
        (2 / 3, 3, {}, (3, 2)),
        (1 / 5, 5, {"field_periods": 5}, (5, 5)),
        (1.0, 1, {"symmetry": 5}, (5, 5)),
        (3 / 2, 2, {"section": "theta"}, (3, 2)),
        (0.0, 1, {}, (1, 0)),
    ],
)
def test_mode_numbers(turns, islands, settings, numbers):
    (found,), transform = settle([turns], [1.0], [turns], **settings)
    assert transform.mode_numbers(found, islands) == numbers
    assert (transform.q(found, 0.0) is None) == (turns == 0)


@given(st.floats(-50, 50), st.floats(1e-8, 1))
def test_rounding_keeps_the_truth_within_the_error(value, error):
    shown = rounded(value, error)
    assert abs(shown.value - value) + error <= shown.error * (1 + 1e-6)
    assert shown.error <= 2.5 * error
