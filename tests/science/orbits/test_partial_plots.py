"""Windows, and plots without a core: the answer is right, or it asks for what is missing."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark import classify_orbits
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.geometry.nearest import nearest_neighbours
from fluxmark.science.orbits.plot import Orbit, Plot

RADII = np.linspace(0.2, 1, 12)
IOTAS = 0.47 - 0.2 * RADII**2 + 1e-3 * math.e
WINDOWS = {
    "box": lambda x, y: (x > 0.3) & (np.abs(y) < 0.4),
    "wedge": lambda x, y: np.abs(np.arctan2(y, x) - 0.2) < 0.7,
    "disc": lambda x, y: np.hypot(x - 0.9, y) < 0.5,
}


def nested(make, count=3000):
    return [make.surface(count, iota, radius) for iota, radius in zip(IOTAS, RADII, strict=True)]


def inside(window, lines):
    return [line[window(*line.T)] for line in lines]


def island(make, sizes, count=600):
    """Loops that each line returns to at every puncture, at radius 1 on the outer side."""
    swings = [math.tau * 0.06 * (1 - size**2 / 3) * np.arange(count) for size in sizes]
    return [
        make.points((1 + 0.05 * size * np.cos(swing)) * np.exp(0.5j * size * np.sin(swing)))
        for size, swing in zip(sizes, swings, strict=True)
    ]


@pytest.mark.parametrize("axis", [None, (0, 0)])
@pytest.mark.parametrize("window", WINDOWS)
def test_a_window_of_any_shape_gives_classes_and_no_rotation(make, window, axis):
    lines = inside(WINDOWS[window], [*nested(make)[5:], make.chain(3000, width=0.05) * 1.15])
    table = classify_orbits(lines, axis=axis, field_periods=1, axis_iota=0.4).table
    right = table["class"] == ["quasiperiodic"] * 7 + ["island"]
    assert (right | (table["class"] == "unknown")).all()
    assert right.sum() >= 6
    assert table[["rotation_number", "iota", "island_width"]].isna().all(axis=None)
    assert table["note"].str.contains("whole section round the axis").all()
    assert set(table["note"].str.contains("Give the axis")) == {axis is None}


def test_the_whole_surfaces_of_a_window_have_their_iota_once_the_axis_is_given(make):
    lines = inside(lambda x, y: (x > -0.85) & (y < 0.9), nested(make, 1000))
    whole = np.array([len(line) == 1000 for line in lines])
    without, given = (
        classify_orbits(lines, axis=axis, field_periods=1, axis_iota=0.46).table
        for axis in (None, (0, 0))
    )
    assert without["rotation_number"].isna().all()
    assert list(given["iota"][whole]) == pytest.approx(IOTAS[whole], abs=1e-4)
    assert given["iota"][~whole].isna().all()
    assert not given["lost"].any()


def test_lines_that_never_enter_a_window_are_not_lost(make):
    lines = inside(WINDOWS["box"], nested(make))
    assert not len(lines[0])
    assert not classify_orbits(lines).table["lost"].any()
    assert classify_orbits([lines[0], *nested(make)]).table["lost"][0]


@pytest.mark.parametrize(
    ("lengths", "lost"), [([140], True), ([131], True), ([150], False), ([140, 140], False)]
)
def test_an_edge_line_that_ends_early_is_lost_unless_its_length_looks_chosen(make, lengths, lost):
    short = [make.surface(length, radius=1.2) for length in lengths]
    table = classify_orbits([*nested(make, 300), *short]).table
    assert list(table["lost"][-len(lengths) :]) == [lost] * len(lengths)


def test_one_arc_alone_gets_no_rotation(make):
    (arc,) = inside(WINDOWS["box"], [make.surface(3000)])
    assert classify_orbits([arc], axis=(0, 0)).table["rotation_number"].isna().all()


def test_whole_lines_of_different_lengths_are_no_window(make):
    lines = [*nested(make), make.chain(3000) * 1.15, make.separatrix(3000) * 1.6]
    orbits = (Orbit("", line[: 200 + 130 * place]) for place, line in enumerate(lines))
    assert find_frame(Plot("ragged", tuple(orbits))).window is None


def test_sorted_lines_are_no_window(make):
    lines = [line[line[:, 0].argsort()] for line in nested(make, 1000)]
    assert find_frame(Plot("sorted", tuple(Orbit("", line) for line in lines))).window is None


@pytest.mark.parametrize("edge", [[], [1.15, 1.2, 1.3]], ids=["alone", "at the inner edge"])
def test_an_island_without_a_core_is_never_taken_for_it(make, edge):
    lines = [*island(make, (0.3, 0.6, 0.9)), *(make.surface(600, 0.0731, r) for r in edge)]
    lines = [np.add(line, (3, 0)) for line in lines]
    loops = classify_orbits(lines).table[:3]
    is_right = (loops["class"] == "island") & (loops["rotation_number"] == 0)
    asks = (loops["class"] == "unknown") & loops["note"].str.contains("Give the axis")
    assert (is_right | (asks & loops["rotation_number"].isna())).all()
    table = classify_orbits(lines, axis=(3, 0)).table
    assert list(table["class"]) == ["island"] * 3 + ["quasiperiodic"] * len(edge)


@given(st.integers(0, 2**32 - 1), st.integers(5, 60), st.floats(1e-3, 1e3))
def test_nearest_neighbours_are_those_of_a_full_search(seed, count, stretch):
    points = np.random.default_rng(seed).normal(size=(count, 2)) * (1, stretch)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert (nearest_neighbours(points, 4) == distances.argsort(axis=1)[:, 1:5]).all()
