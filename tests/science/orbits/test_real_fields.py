"""The default model on traced fields, none of which it was trained on."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from fluxmark.formats.orbits import read_plot
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.plot import Orbit, Plot

FIELDS = Path(__file__).parent / "fields"


def changed(plot, change):
    return replace(plot, orbits=tuple(replace(o, points=change(o.points)) for o in plot.orbits))


@pytest.fixture(scope="module")
def ncsx(examples):
    return read_plot(examples / "ncsx_simsopt.npz").plot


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
def test_every_judged_ncsx_orbit_is_right(judge, ncsx, change):
    letters = judge.letters(changed(ncsx, CHANGES[change]))
    assert re.fullmatch("Q{16}I{6}Q.Q-{5}", letters)


def test_the_physics_of_ncsx(judge, ncsx):
    assert find_frame(ncsx).axis == pytest.approx((1.5987, 0), abs=5e-4)
    measured = judge.measurements(ncsx)
    numbers = [abs(measured[orbit].rotation_number) for orbit in (0, 15, 18)]
    assert numbers == pytest.approx([0.395759, 0.423270, 3 / 7], abs=1e-5)
    assert {(m.island_count, abs(m.rotation_number)) for m in measured[16:22]} == {(7, 3 / 7)}


@pytest.mark.parametrize(("name", "traced", "lost"), [("tokamak", 32, 3), ("stellarator", 22, 4)])
def test_the_short_lines_of_spec_are_surfaces(judge, samples, name, traced, lost):
    letters = judge.letters(read_plot(samples / "orbits" / f"spec_{name}.h5").plot)
    assert letters == "Q" * traced + "-" * lost


def test_the_slab_of_spec_has_no_chaos(judge, samples):
    letters = judge.letters(read_plot(samples / "orbits" / "spec_slab.h5").plot)
    assert letters[7:11] == "QQQQ"
    assert not set(letters) & set("SR")


@pytest.mark.parametrize(
    ("machine", "classes", "axis_r"),
    [
        # Line 8 is within 1e-6 of 4/23: its points move less than they scatter.
        ("w7x", "Q{8}[QI]Q{10}I{4}Q", 5.9486),
        # Line 15 is a chain of 26 islands that takes 4,000 punctures to go round one.
        ("hsx", "Q{15}[QI]QQIRR-{3}", 1.0323),
        ("giuliani", "Q{11}-{13}", 1.2090),
    ],
)
def test_noisy_and_drifting_traces_of_other_machines(judge, machine, classes, axis_r):
    lines = np.load(FIELDS / f"{machine}.npz")["points"].astype(float)
    plot = Plot(machine, tuple(Orbit("", line[np.isfinite(line[:, 0])]) for line in lines))
    assert find_frame(plot).axis == pytest.approx((axis_r, 0), abs=3e-3)
    assert re.fullmatch(classes, judge.letters(plot))
