"""Doublets, windows, drift, clinging lines and loop widths, on fields written down here."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from benchmarks.traced_orbits import score_samples
from fluxmark import classify_orbits
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import Orbit
from tests.support.data import NCSX_SMALL

RADII = np.linspace(0.2, 1, 12)
IOTAS = 0.47 - 0.2 * RADII**2 + 1e-3 * math.e
FIXTURES = Path(__file__).parents[2] / "fixtures"
RELEASED_MODEL = FIXTURES / "orbit-model-0.1.0.zip"


def nested(make, count=400):
    return [make.surface(count, iota, radius) for iota, radius in zip(IOTAS, RADII, strict=True)]


def doublet(starts):
    """Lines of 400 punctures, and the ι of each."""
    y = np.array(starts)
    x, lines, turned = np.zeros_like(y), [], np.zeros_like(y)
    centres = np.where(np.abs(y) < math.sqrt(2), np.sign(y), 0)
    for _ in range(400):
        lines.append(np.column_stack([5 + x, y]))
        for _ in range(60):
            before = x + 1j * (y - centres)
            y = y + 0.05 * x
            x = x + 0.05 * (y - y**3)
            turned += np.angle((x + 1j * (y - centres)) / before) / math.tau
    return np.swapaxes(lines, 0, 1), np.abs(turned) / 400


def test_a_doublet_has_two_axes_and_iota_about_each():
    lines, iotas = doublet([1.1, 1.2, 1.3, 1.55, 1.7, 1.85, -1.15, -1.25, -1.35, 1.4143])
    result = classify_orbits(lines, field_periods=1, axis_iota=0.7)
    frame = result.classified.frame
    assert sorted([frame.axis[1], frame.second_axis[1]]) == pytest.approx([-1, 1], abs=0.02)
    table = result.table[:-1]  # the last line runs along the figure of eight
    assert set(table["class"]) == {"quasiperiodic"}
    assert list(table["iota"]) == pytest.approx(iotas[:-1], abs=1e-3)
    assert "doublet" in " ".join(result.notes)


@pytest.mark.parametrize("cores", [[1.3, -1.15], [1.05, 1.15, 1.25, -1.1, -1.2]])
@pytest.mark.parametrize("length", [80, 400])
def test_a_doublet_is_found_although_most_lines_circle_both_axes(cores, length):
    lines, _ = doublet([*cores, *np.linspace(1.45, 2, 12)])
    result = classify_orbits(lines[:, :length])
    frame = result.classified.frame
    assert sorted([frame.axis[1], frame.second_axis[1]]) == pytest.approx([-1, 1], abs=0.1)
    assert set(result.table["class"][: len(cores)]) == {"quasiperiodic"}


@pytest.mark.parametrize("islands", [2, 3, 5])
@pytest.mark.parametrize("with_core", [True, False])
def test_islands_that_each_hold_their_own_lines_are_no_doublet(make, islands, with_core):
    chains = [make.chain(400 * islands, 1, islands, width) for width in (0.1, 0.2)]
    loops = [chain[island::islands] for chain in chains for island in range(islands)]
    radii = (0.2, 0.5, 0.8) * with_core + (1.2, 1.3)
    surfaces = [make.surface(400, 0.381966, radius) for radius in radii]
    assert classify_orbits([*surfaces, *loops]).classified.frame.second_axis is None


def test_an_island_without_a_width_says_what_would_give_one(make):
    chain = make.chain(width=0.002) * 1.2 + np.random.default_rng(0).normal(0, 0.005, (1500, 2))
    row = classify_orbits([*nested(make), chain]).classified.rows()[-1]
    assert (row["class"], row["island_width"]) == ("island", None)
    assert "trace the line longer" in row["note"]


def test_two_lines_alone_are_taken_to_run_the_same_way(make):
    lines = [make.surface(300, 0.1585, 0.1), make.surface(300, -0.1183, 0.6)]
    table = classify_orbits(lines, field_periods=1, axis_iota=1.2).table
    assert list(table["iota"]) == pytest.approx([1.1585, 0.8817], abs=1e-4)


def test_a_lone_island_beside_the_core_is_no_second_core(make):
    loops = [make.chain(400, 0, 1, width) for width in (0.1, 0.2, 0.3)]
    result = classify_orbits([*(line * 0.7 for line in nested(make)), *loops])
    assert result.classified.frame.second_axis is None
    assert list(result.table["class"][-3:]) == ["island"] * 3


def test_a_drifting_tracer_is_told_from_chaos(make):
    lines = []
    for start in RADII:
        radius = start * np.linspace(1, 0.9, 300)
        z = radius * np.exp(1j * math.tau * np.cumsum(0.47 - 0.2 * radius**2))
        lines.append(make.bean(make.points(z), bend=1.5))
    table = classify_orbits(lines, field_periods=1, axis_iota=0.45).table
    assert set(table["class"]) == {"quasiperiodic"}
    assert table["note"].str.contains("tighter tolerance").all()
    assert list(table["drift"]) == pytest.approx(-0.2 * RADII, rel=0.15)
    given = table["iota"].notna()
    assert ((table["iota"] - (0.47 - 0.2 * RADII**2)).abs() <= table["iota_error"])[given].all()
    assert classify_orbits(nested(make)).table["drift"].isna().all()


def test_chaos_that_clings_to_an_island_is_not_surely_an_island():
    """Lines of the standard map about its chain of two, with their truth from a twin line."""
    angle, action = np.zeros(60), np.linspace(0.5, 0.575, 60)
    angle, action = np.r_[angle + 0.5, angle + 0.5 + 1e-12], np.r_[action, action]
    states = []
    for _ in range(300):
        states.append((angle % 1, action))
        action = action + 1.15 / math.tau * np.sin(math.tau * angle)
        angle = angle + action
    growth = np.abs(angle[60:] - angle[:60]) / 1e-12
    table = classify_orbits(np.transpose(states, (2, 0, 1))[:60], coordinates="slab").table
    surely_island = (table["class"] == "island") & (table["confidence"] > 0.9)
    assert surely_island[growth < 300].sum() > 10
    assert (growth > 1e5).sum() > 10
    assert not surely_island[growth > 1e5].any()


def test_a_loops_width_does_not_depend_on_the_other_lines(make):
    chain = make.bean(make.chain(500, 1, 5, width=0.06), bend=2)
    others = [make.bean(line * 0.85, bend=2) for line in nested(make)]
    alone, among = (classify_orbits(lines).table.iloc[0] for lines in ([chain], [chain, *others]))
    assert alone["island_width"] == pytest.approx(among["island_width"], rel=0.005)


def test_two_poloidal_turns_give_the_rotation_number(make):
    points = make.bean(make.surface(50, rotation=0.0407), bend=0.5)
    (measured,) = measure_orbit(Orbit("0", points), Frame((0.0, 0.0)), [50])
    assert abs(measured.rotation_number - 0.0407) <= measured.rotation_error < 4e-4


def test_a_model_that_the_first_release_exported_still_classifies(make):
    lines = [make.of_class(label) for label in ("quasiperiodic", "island", "stochastic")]
    table = classify_orbits(lines, axis=(0, 0), model=RELEASED_MODEL).table
    assert list(table["class"]) == ["quasiperiodic", "island", "stochastic"]


def test_the_features_that_it_reads_keep_their_values():
    """Of a surface and an island of NCSX, as that release measured them."""
    names = Model.from_bytes(RELEASED_MODEL.read_bytes()).features
    found = classify_orbits(NCSX_SMALL).features("all").loc[3:4, list(names)]
    expected = json.loads((FIXTURES / "orbit-features-0.1.0.json").read_text())
    np.testing.assert_allclose(found.to_numpy(float), expected, rtol=1e-3, atol=1e-4)


def test_files_from_other_tracers(samples):
    score = score_samples(samples)
    assert score.share("wrong", "known") <= 0.02
    assert score.share("surely wrong", "known") <= 0.003
    assert score.share("unjudged", "known") <= 0.03
    assert score.share("anchored iota missing", "anchored iotas") <= 0.05
    faults = ("iota off", "anchored iota off", "width off", "width missing", "loss missed")
    assert [fault for fault in score.faults if fault.startswith(faults)] == []
