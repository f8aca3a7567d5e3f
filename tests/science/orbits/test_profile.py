import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.orbits.measurement import Measurement
from fluxmark.science.orbits.physics.profile import continuous_turns


def seen(radius, turns):
    number = None if turns is None else math.remainder(turns, 1)
    return Measurement(1000, np.empty(0), radius=radius, rotation_number=number)


@given(st.floats(0.7, 1.9), st.floats(2.2, 6), st.sampled_from([-1, 1]), st.randoms())
def test_a_tokamaks_q_below_two_is_recovered(q_axis, q_edge, sense, random):
    radii = np.linspace(0.05, 1, 30).tolist()
    random.shuffle(radii)
    iotas = [1 / (q_axis + (q_edge - q_axis) * radius**2) for radius in radii]
    measurements = [seen(radius, sense * iota) for radius, iota in zip(radii, iotas, strict=True)]
    assert continuous_turns(measurements) == pytest.approx(iotas)


def test_a_stray_or_unresolved_orbit_shifts_no_other():
    true = [0.3, 0.32, 0.34, -0.15, 0.38, None, 0.42]
    turns = continuous_turns([seen(1 - place / 10, each) for place, each in enumerate(true)])
    assert turns[4:] == [pytest.approx(0.38), None, pytest.approx(0.42)]
