import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from fluxmark.figures.sections import section_figure
from fluxmark.figures.thinning import thinned, thinned_section
from fluxmark.science.orbits.plot import Orbit, Plot
from tests.support.data import circles


@given(seed=st.integers(0, 1000), most=st.integers(400, 4000), favoured=st.integers(0, 200))
def test_stray_and_favoured_points_outlast_the_thinning(seed, most, favoured):
    random = np.random.default_rng(seed)
    views = random.random((2, 2, 5000))
    strays = random.choice(5000, 2, replace=False)
    views[0, 0, strays[0]], views[1, 1, strays[1]] = 3, -2
    kept = thinned(views, most, np.arange(favoured))
    assert len(set(kept)) == most
    assert {*strays, *range(favoured)} <= set(kept)


def test_a_thinned_section_has_a_point_beside_each_that_it_left_out():
    lines = circles(3, 20_000)
    lines[0, 12_345] = 2.3, 0.3
    plot = Plot("plot", tuple(Orbit(str(number), line) for number, line in enumerate(lines)))
    whole = section_figure(plot, ["quasiperiodic"] * 3)
    assert thinned_section(whole, 60_000) is whole
    traces = thinned_section(whole, 3000)["data"]
    assert sum(len(trace["x"]) for trace in traces) <= 3000
    for trace, line in zip(traces, lines, strict=True):
        assert KDTree(np.column_stack([trace["x"], trace["y"]])).query(line)[0].max() < 0.007
