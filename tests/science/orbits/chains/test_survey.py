import math
from dataclasses import replace

import numpy as np
import pytest
from pydantic_core import to_json

import fluxmark
from fluxmark.science.orbits.plot import CLASSES
from fluxmark.settings import EXAMPLES
from tests.support.pendulum import AXIS, Pendulum

FIELD = Pendulum()


def report(lines, **options):
    return fluxmark.find_chains(list(lines), **options).reports[0]


def apart(points, others):
    return np.linalg.norm(np.array(points)[:, None] - others, axis=2).min(axis=1).max()


def holds(size, truth):
    return size.low <= truth <= (size.high or math.inf)


@pytest.mark.parametrize(
    ("field", "through"),
    [
        (FIELD, "O"),
        (FIELD, "X"),  # no line enters it
        (Pendulum(1, 1, 0.04), "O"),
        (Pendulum(4, 2, 0.02), "O"),  # two sets of two islands, of which the lines enter one
        (Pendulum(7, 3, 0.008, elongation=3), "X"),
    ],
)
def test_a_pendulum_is_measured_out_to_its_separatrix(field, through):
    (chain,) = report(field.lines(through)).chains
    assert (chain.m, bool(chain.lines)) == (field.m, through == "O")
    assert chain.area.value == pytest.approx(field.area, rel=0.02)
    assert holds(chain.area, field.area)
    assert chain.residue == pytest.approx(field.residue, rel=0.04)
    assert apart(field.o_points, chain.o_points) < 0.005
    assert apart(field.x_points, chain.x_points) < 0.005
    assert chain.radius == pytest.approx(math.sqrt(2 * field.flux), rel=0.01)


def test_the_width_grows_with_the_island_whichever_lines_are_inside():
    for half_width in (0.008, 0.012, 0.03):
        field = Pendulum(half_width=half_width, elongation=1)
        (chain,) = report(field.lines()).chains
        inner, outer = np.sqrt(2 * (field.flux + np.array([-half_width, half_width])))
        assert chain.width.value == pytest.approx(outer - inner, rel=0.02)


def test_noise_widens_the_bounds_and_they_still_hold():
    (exact,) = report(FIELD.lines()).chains
    for seed in range(4):
        noise = np.random.default_rng(seed).normal(0, 1e-3, FIELD.lines().shape)
        (chain,) = report(FIELD.lines() + noise).chains
        assert holds(chain.area, FIELD.area)
        assert chain.area.high / chain.area.low > exact.area.high / exact.area.low


def test_good_surfaces_alone_have_no_chain_even_with_noise():
    lines = Pendulum(half_width=0).lines()
    for noise in (0, 1e-3):
        found = report(lines + np.random.default_rng(0).normal(0, noise, lines.shape))
        assert found.chains == []
        assert found.shares["surfaces"] == pytest.approx(1)
        assert found.last_surface.radius_high is None


def test_loops_alone_give_a_lower_bound_and_the_advice_gives_the_rest():
    field = Pendulum(half_width=0.03)
    lines = field.trace(math.pi / 3, field.flux + np.array([0.002, 0.008, 0.014]))
    found = report(lines, axis=(AXIS, 0))
    (chain,) = found.chains
    assert (chain.area.value, chain.width.value, chain.separatrices) == (None, None, [])
    assert 0.1 * field.area < chain.area.low < field.area
    assert chain.residue == pytest.approx(field.residue, rel=0.05)
    for _ in range(2):
        starts = np.array([(start.r, start.z) for start in found.next_starts])
        lines = np.vstack([lines, field.trace(*field.states(starts))])
        found = report(lines, axis=(AXIS, 0))
    assert found.chains[0].area.value == pytest.approx(field.area, rel=0.03)


def test_shares_are_of_area_and_not_of_lines():
    field = Pendulum(half_width=0.03)
    even = report(field.lines())
    assert even.shares["islands"] == pytest.approx(field.area / even.area, rel=0.03)
    inside = field.trace(math.pi / 3, field.flux + np.linspace(0.002, 0.028, 20))
    assert report([*field.lines(), *inside]).shares == pytest.approx(even.shares, abs=0.01)
    outer = report(field.lines()[12:], axis=(AXIS, 0))
    assert outer.shares["unsampled"] == pytest.approx(0.24, abs=0.02)


def test_a_line_is_further_from_a_good_surface_the_wider_its_loop():
    lines = FIELD.trace(math.pi / 3, FIELD.flux + np.array([0.002, 0.004, 0.008]))
    *surfaces, small, middle, large = report([*FIELD.lines()[:12], *lines]).surface_distances
    assert max(surfaces) < small / 20
    assert (middle / small, large / small) == pytest.approx((2, 4), rel=0.25)


def test_labels_take_precedence():
    lines = FIELD.lines()
    found = report(lines)
    (inside,) = found.chains[0].lines
    assert report(lines, labels={inside: "quasiperiodic"}).chains == []
    chaotic_edge = report(lines, labels={22: "stochastic", 23: "stochastic"})
    assert (found.last_surface.line, chaotic_edge.last_surface.line) == (23, 21)
    assert chaotic_edge.shares["chaos"] > 0.05
    with pytest.raises(fluxmark.FluxmarkError, match="no orbit named"):
        report(lines, labels={99: "island"})


def test_a_slab_keeps_its_own_coordinates():
    angles, fluxes = FIELD.states(FIELD.lines()[8:])
    (chain,) = report(np.stack([angles % math.tau, fluxes], axis=-1), coordinates="slab").chains
    assert chain.area.value == pytest.approx(FIELD.area, rel=0.02)
    assert chain.width.value == pytest.approx(2 * FIELD.half_width, rel=0.02)
    assert apart([[math.pi * k / 3, FIELD.flux] for k in (1, 3, 5)], chain.o_points) < 0.01


def test_plots_with_next_to_nothing_in_them():
    for lines in ([[[1.0, 0.0]]], [np.ones((50, 2))], FIELD.lines()[:1], FIELD.lines()[:2, :25]):
        assert report(map(np.array, lines)).chains == []


def test_a_series_keeps_each_chain_its_number():
    plots = [
        list(field.lines())
        for field in (FIELD, Pendulum(4, 2, 0.02), replace(FIELD, half_width=0.03))
    ]
    series = fluxmark.follow_chains(plots, values=[1, 2, 4], parameter="current")
    assert series.table[["time", "m", "chain"]].values.tolist() == [[1, 3, 0], [2, 4, 1], [4, 3, 0]]
    assert series.figure().layout.xaxis.title.text == "current"


def test_the_seven_islands_of_ncsx():
    found = fluxmark.find_chains(EXAMPLES / "ncsx_simsopt.npz")
    chain = found.table.iloc[0]
    assert (chain.m, chain.orbits) == (7, "16 17 18 19 20 21")
    assert found.points.query("chain == 0").point.value_counts().to_dict() == {"O": 7, "X": 7}


def test_lines_that_run_backwards_change_nothing():
    lines = [line[:: (-1) ** i] for i, line in enumerate(FIELD.lines("X"))]
    (chain,) = report(lines).chains
    assert chain.area.value == pytest.approx(FIELD.area, rel=0.02)


def test_two_chains_overlap_by_their_half_widths():
    inner, outer = (
        Pendulum(3, 1, flux=0.12, elongation=1),
        Pendulum(5, 2, 0.01, flux=0.12 + 2 / 9, elongation=1),
    )
    first, second = report([*inner.lines()[:16], *outer.lines()[16:]]).chains
    overlap = (first.width.value + second.width.value) / 2 / (second.radius - first.radius)
    assert first.chirikov_outer == second.chirikov_inner == pytest.approx(overlap, rel=0.03)


@pytest.mark.parametrize("seed", range(12))
def test_any_lines_with_any_labels_give_ordered_bounds(seed):
    rng = np.random.default_rng(seed)
    pool = [*FIELD.lines(), *Pendulum(1, 1, 0.1).lines(), *rng.normal((AXIS, 0), 0.4, (4, 300, 2))]
    chosen = rng.choice(len(pool), rng.integers(1, 30))
    lines = [pool[i][: rng.choice([5, 20, 40, 300, 300])] for i in chosen]
    labels = {i: str(rng.choice(CLASSES)) for i in range(len(lines)) if rng.random() < 0.5}
    found = report(lines, labels=labels)
    for size in (size for chain in found.chains for size in (chain.width, chain.area)):
        assert 0 <= size.low <= (size.value or size.low) <= (size.high or math.inf)
    assert found.shares is None or sum(found.shares.values()) == pytest.approx(1)
    assert np.isfinite([(start.r, start.z) for start in found.next_starts]).all()
    assert "NaN" not in to_json(found).decode()
