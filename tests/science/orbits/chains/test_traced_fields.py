"""Against fields that were traced by other programs."""

import json

import pytest

import fluxmark


def test_the_widths_of_a_scan_rise_as_the_true_ones_do(samples):
    traced = samples / "orbits" / "traced"
    answers = json.loads((traced / "answers.json").read_text())
    names = [f"scan_{step}.npz" for step in range(9)]
    found = fluxmark.follow_chains([traced / name for name in names]).table.query("m == 2")
    assert found.chain.nunique() == 1
    true = [answers[name]["full_width_outboard"] for name in names]
    assert found.width.tolist() == pytest.approx(true, rel=0.06)


def test_twin_chains_stay_apart(samples):
    twins = fluxmark.find_chains(samples / "orbits/traced/reversed_twin.npz").table.query("m == 2")
    assert twins.radius.tolist() == pytest.approx([0.275, 0.42], abs=0.01)
    assert twins.chirikov_outer.iloc[0] == twins.chirikov_inner.iloc[1] < 1


# From the coils, by fields/separatrix.py.
@pytest.mark.parametrize(
    ("name", "m", "width", "area", "residue", "o_r"),
    [
        ("ncsx_simsopt.npz", 7, 0.09729, 0.06062, 0.2080, 1.70406),
        ("traced/w7x.npz", 5, 0.09485, 0.22932, 0.08216, 6.23485),
        ("traced/w7x_edge.npz", 5, 0.09485, 0.22932, 0.08216, 6.23485),
    ],
)
def test_stellarators_agree_with_their_coils(samples, name, m, width, area, residue, o_r):
    chain = fluxmark.find_chains(samples / "orbits" / name).table.iloc[0]
    assert chain.m == m
    assert (chain.width, chain.area) == pytest.approx((width, area), rel=0.01)
    assert chain.area_low < area < chain.area_high
    assert chain.residue == pytest.approx(residue, rel=0.04)
    assert (chain.o_r, chain.o_z) == pytest.approx((o_r, 0), abs=0.002)
