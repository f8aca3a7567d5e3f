import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.figures.thinning import thinned


@given(seed=st.integers(0, 1000), most=st.integers(400, 4000), favoured=st.integers(0, 200))
def test_stray_and_favoured_points_outlast_the_thinning(seed, most, favoured):
    random = np.random.default_rng(seed)
    views = random.random((2, 2, 5000))
    strays = random.choice(5000, 2, replace=False)
    views[0, 0, strays[0]], views[1, 1, strays[1]] = 3, -2
    kept = thinned(views, most, np.arange(favoured))
    assert len(set(kept)) == most
    assert {*strays, *range(favoured)} <= set(kept)
