"""Angles, tails and whole turns, as tracers save them."""

import math

import numpy as np
import pandas as pd
import pytest

from fluxmark.formats.orbits import PlotOptions, plot_from_arrays

IOTAS = np.linspace(0.86, 0.62, 8) + 1e-3 * math.pi
TURN = {"radians": math.tau, "degrees": 360, "turns": 1, "half-turns": 2}


def read(data, **options):
    return plot_from_arrays(data, "plot", PlotOptions(**options))


def surfaces(transits, iotas=IOTAS):
    """Rotating ellipses about a helical axis, at these toroidal angles in turns."""
    lines = []
    for radius, iota in zip(np.linspace(0.05, 0.4, len(iotas)), iotas, strict=True):
        z, helix = np.exp(1j * math.tau * iota * transits), np.exp(1j * math.tau * 5 * transits)
        z = 3 + 0.2 * helix + radius * (z + 0.2 * helix * z.conj())
        lines.append(np.column_stack([z.real, z.imag]))
    return lines


def slab(count=200):
    """Each line's unwrapped angle in turns, and its flux."""
    turns = IOTAS[:, None] * np.arange(count)
    flux = np.linspace(-0.2, 0, len(IOTAS))[:, None] + 0.004 * np.cos(math.tau * turns)
    return turns, flux


def table(**columns):
    lines = next(iter(columns.values()))
    names = np.repeat(np.arange(len(lines)), len(lines[0]))
    return pd.DataFrame({"orbit": names} | {key: np.ravel(rows) for key, rows in columns.items()})


@pytest.mark.parametrize("unit", TURN)
@pytest.mark.parametrize(("lowest", "swapped"), [(0, False), (-0.5, True), (None, False)])
def test_an_angle_is_recognised_in_any_unit_range_and_column(unit, lowest, swapped):
    turns, flux = slab()
    angle = TURN[unit] * (turns if lowest is None else (turns - lowest) % 1 + lowest)
    reading = read(list(np.stack([angle, flux][:: -1 if swapped else 1], axis=-1)))
    assert reading.plot.geometry == "slab"
    assert f"in {unit}" in " ".join(reading.notes)
    for orbit, its_turns, iota in zip(reading.plot.orbits, turns, IOTAS, strict=True):
        assert np.exp(1j * orbit.points[:, 0]) == pytest.approx(np.exp(1j * math.tau * its_turns))
        assert orbit.winding == (pytest.approx(iota) if lowest is None else None)


def test_an_angle_under_the_heading_r_is_recognised_unless_the_user_says_otherwise():
    turns, flux = slab()
    data = table(R=360 * ((turns + 0.5) % 1 - 0.5), Z=flux)
    assert read(data).plot.geometry == "slab"
    plane = read(data, coordinates="cartesian").plot
    assert plane.geometry == "toroidal"
    # The lines start near 0, and no point of theirs is an overflow.
    assert [(len(orbit.points), orbit.lost) for orbit in plane.orbits] == [(200, False)] * 8


@pytest.mark.parametrize("radius", [0.5, 1, math.pi, 180])
@pytest.mark.parametrize("count", [1, 8])
def test_circles_of_a_telling_radius_are_no_angle(radius, count):
    z = np.linspace(1, 0.2, count)[:, None] * radius * np.exp(1j * math.tau * slab()[0][:count])
    assert read(list(np.stack([z.real, z.imag], axis=-1))).plot.geometry == "toroidal"


def test_islands_that_happen_to_span_two_units_are_no_angle():
    step = np.arange(500)
    centres = np.array([6.2, 5.6 + 0.7j, 5.6 + 0.97j, 5.6 - 0.97j, 5.6 - 0.7j])[step % 5]
    z = (
        centres
        + np.cos(0.1 * step) * np.where(centres.real < 6, 0.5, 0.1)
        + 0.02j * np.sin(0.1 * step)
    )
    assert read([np.column_stack([z.real, z.imag])]).plot.geometry == "toroidal"


@pytest.mark.parametrize("rotation", [0.004, 0.1713, 0.4913])
def test_a_thin_bean_two_units_high_is_no_angle(rotation):
    z = np.exp(1j * math.tau * rotation * np.arange(500))
    bean = np.column_stack([6 + 0.03 * z.real - 0.6 * z.imag**2, z.imag])
    assert read([bean]).plot.geometry == "toroidal"


def test_an_island_across_the_seam_of_a_second_angle_is_put_together():
    angle, action = np.linspace(0.05, 0.5, 10), np.zeros(10)
    states = []
    for _ in range(300):
        states.append((angle % 1, action % 1))
        action = action + 1.2 / math.tau * np.sin(math.tau * angle)
        angle = angle + action
    plot = read(list(math.tau * np.transpose(states, (2, 0, 1))[:-1])).plot
    assert plot.geometry == "slab"
    assert np.ptp(plot.orbits[-1].points[:, 1]) < 1


def test_headings_tell_a_slab_and_a_section_of_constant_theta():
    turns, flux = slab()
    angle = math.tau * (turns % 1)
    for columns, section in (
        ({"psi": flux, "theta": angle}, "phi"),
        ({"theta": angle, "pzeta": flux}, "phi"),
        ({"phi": angle, "R": 2 + flux}, "theta"),
        ({"R": 2 + flux, "Z": 0 * flux, "phi": angle}, "theta"),
        ({"psi": flux, "theta": 0 * flux, "zeta": angle}, "theta"),
    ):
        plot = read(table(**columns)).plot
        assert (plot.geometry, plot.section) == ("slab", section)
        assert plot.orbits[3].points[:, 0] == pytest.approx(angle[3])


TAILS = {
    "runaway": lambda last, step: last + 0.8 * 1.3**step,
    "late runaway": lambda last, step: last + 0.8 * 1.002**step,
    "stall": lambda last, step: (3.9, 0.1) + 0 * step,
    "slide": lambda last, step: (3.9, 0.0) + np.sin(step) * (0, 0.3),
    "fill value": lambda last, step: np.full((len(step), 2), -999.0),
    "cut short": lambda last, step: np.empty((0, 2)),
}


@pytest.mark.parametrize("tail", TAILS)
def test_a_lost_lines_tail_is_cut(tail):
    lines = surfaces(np.arange(200))
    kept = lines[-1][:73]
    lost = np.vstack([kept, TAILS[tail](kept[-1], np.arange(127.0)[:, None])])
    *others, orbit = read([*lines[:-1], lost]).plot.orbits
    assert orbit.lost
    np.testing.assert_array_equal(orbit.points, kept)
    assert [(len(other.points), other.lost) for other in others] == [(200, False)] * 7


def test_slow_rounded_and_shorter_lines_are_not_lost():
    lines = [line.round(3) for line in surfaces(np.arange(200), IOTAS * 1e-3)]
    orbits = read([*lines[:-1], lines[-1][:100]]).plot.orbits
    assert [(len(orbit.points), orbit.lost) for orbit in orbits] == [
        *[(200, False)] * 7,
        (100, False),
    ]


@pytest.mark.parametrize("sense", [1, -1])
@pytest.mark.parametrize("planes", [np.arange(4) / 4, np.arange(20) / 20, np.arange(4) / 20])
def test_several_planes_show_the_whole_turns(planes, sense):
    transits = sense * (np.arange(60)[:, None] + planes).ravel()
    r, z = np.transpose(surfaces(transits), (2, 0, 1))
    plot = read(table(R=r, Z=z, phi=math.tau * transits + 0 * r)).plot
    assert plot.field_periods == 1
    assert [orbit.winding for orbit in plot.orbits] == pytest.approx(sense * IOTAS, abs=0.2)


def test_planes_far_apart_show_none():
    transits = np.arange(200) / 2
    r, z = np.transpose(surfaces(transits), (2, 0, 1))
    plot = read(table(R=r, Z=z, phi=math.tau * transits + 0 * r)).plot
    assert {orbit.winding for orbit in plot.orbits} == {None}


def test_planes_without_angles_count_only_if_they_go_evenly_round():
    for spacing, expected in ((1 / 30, IOTAS / 5), (1 / 200, [None] * 8)):
        transits = (np.arange(60)[:, None] / 5 + np.arange(6) * spacing).ravel()
        r, z = np.reshape(surfaces(transits), (8, 60, 6, 2)).transpose(3, 1, 2, 0)
        windings = [orbit.winding for orbit in read((r, z), field_periods=5).plot.orbits]
        assert windings == pytest.approx(list(expected), abs=0.01)


def test_a_column_of_iota_or_of_an_unwrapped_angle_gets_the_sense_of_the_points():
    r, z = np.transpose(surfaces(np.arange(100)), (2, 0, 1))
    for column in ({"iota": -IOTAS[:, None] + 0 * r}, {"theta": -math.tau * slab(100)[0]}):
        plot = read(table(R=r, Z=z, **column), field_periods=1).plot
        assert [orbit.winding for orbit in plot.orbits] == pytest.approx(IOTAS)
