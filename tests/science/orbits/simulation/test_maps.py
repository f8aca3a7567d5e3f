import math

import numpy as np
import pytest

from fluxmark.science.orbits.simulation import maps
from fluxmark.science.orbits.simulation.fields import HELD_OUT_FAMILIES, TRAINING_FAMILIES
from fluxmark.science.orbits.simulation.sections import HELD_OUT_SECTIONS, TRAINING_SECTIONS
from fluxmark.science.orbits.simulation.starts import periodic_points, random_starts
from fluxmark.science.orbits.simulation.truth import trace_lines

STEP = 1e-6


def standard_map(kick):
    return maps.Field(maps.STANDARD, np.array([kick, 0, 0, 0.0]), "annulus", (-0.5, 0.5), (-40, 40))


@pytest.mark.parametrize("family", dict.fromkeys(TRAINING_FAMILIES + HELD_OUT_FAMILIES))
def test_every_map_preserves_area(family):
    rng = np.random.default_rng(1)
    field = family(rng)
    starts = random_starts(field, 8, rng)

    def slope(direction):
        ahead, behind = (field.trace(starts + s * direction, np.zeros(2))[1] for s in (1, -1))
        return field.difference(ahead, behind) / (2 * STEP)

    (a, c), (b, d) = (slope(STEP * unit[:, None]) for unit in np.eye(2))
    np.testing.assert_allclose(a * d - b * c, 1, atol=1e-4)


@pytest.mark.parametrize("kind", dict.fromkeys(TRAINING_SECTIONS + HELD_OUT_SECTIONS))
@pytest.mark.parametrize("seed", range(5))
def test_a_section_keeps_the_axis_and_does_not_fold(kind, seed):
    section = kind(np.random.default_rng(seed))
    z = np.outer(np.linspace(0.05, 1, 12), np.exp(1j * np.linspace(0, math.tau, 60)))
    along, across = section(z + STEP) - section(z), section(z + 1j * STEP) - section(z)
    assert section(np.zeros(1, complex)) == 0
    assert (along.conj() * across).imag.min() > 0


def test_the_benchmark_shares_no_map_and_no_section_with_training():
    rng = np.random.default_rng(0)
    trained, held_out = (
        {family(rng).family for family in families}
        for families in (TRAINING_FAMILIES, HELD_OUT_FAMILIES)
    )
    assert not trained & held_out
    assert not set(TRAINING_SECTIONS) & set(HELD_OUT_SECTIONS)


def test_the_growth_rate_of_strong_chaos_is_chirikovs():
    _, growth = standard_map(10.0).trace_with_growth(np.array([[0.1], [0.2]]), np.zeros(500))
    assert growth[-1, 0] / 500 == pytest.approx(math.log(10 / 2), rel=0.1)


def test_newton_finds_the_standard_maps_fixed_points():
    field = standard_map(0.5)
    x_points, o_points = periodic_points(field, np.random.default_rng(0))
    for points, place in ((x_points, [[0], [0]]), (o_points, [[0.5], [0]])):
        assert np.hypot(*field.difference(points, np.array(place))).min() < 1e-9


@pytest.mark.parametrize(
    ("kick", "start", "label", "encircles_axis"),
    [
        (0.5, (0.5, 0.37), "quasiperiodic", True),
        (0.5, (0.5, 0.1), "island", False),
        (0.5, (0.5, 0.505), "island", True),
        (0.5, (1e-4, 0.0), "separatrix", True),
        (2.0, (1e-4, 0.0), "stochastic", True),
    ],
)
def test_classes_come_from_the_dynamics(kick, start, label, encircles_axis):
    (line,) = trace_lines(standard_map(kick), np.array([start]).T, np.random.default_rng(0))
    assert (line.label_at(2000), line.encircles_axis) == (label, encircles_axis)


def test_a_separatrix_has_no_class_until_it_has_passed_on_both_sides():
    (line,) = trace_lines(standard_map(0.5), np.array([[1e-7], [0]]), np.random.default_rng(0))
    assert line.label_at(25) is None
    action = line.states[: line.shown_from, 1]
    assert action.min() < -0.1 < 0.1 < action.max()
