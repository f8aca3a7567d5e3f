import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.orbits.derived import derived_lengths


@pytest.mark.parametrize(
    ("count", "lengths"),
    [(0, [0]), (300, [300]), (1000, [1000]), (1500, [1000, 1500]), (1650, [1000, 1500, 1650])],
)
def test_lengths_step_by_500_and_end_with_the_whole_orbit(count, lengths):
    assert derived_lengths(count) == lengths


@given(st.integers(0, 10**8))
def test_all_lengths_together_are_a_few_times_a_long_orbit(count):
    lengths = derived_lengths(count)
    assert lengths == sorted(set(lengths))
    assert sum(lengths) <= 3 * count + 105_000
