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
