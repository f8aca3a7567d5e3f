import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.shots import spans

TIMES = np.arange(20) + 0.5
edges = st.integers(0, 20)
span_lists = st.lists(st.tuples(edges, edges).map(sorted).map(tuple), max_size=6)


def painted(some):
    return np.array([any(start <= time < end for start, end in some) for time in TIMES])


@given(span_lists, span_lists)
def test_the_algebra_agrees_with_sets_of_times(first, second):
    ours, theirs = spans.union(first), spans.union(second)
    for result, expected in (
        (spans.union(first, second), painted(first) | painted(second)),
        (spans.intersection(ours, theirs), painted(first) & painted(second)),
        (spans.difference(ours, theirs), painted(first) & ~painted(second)),
    ):
        assert spans.contains(result, TIMES).tolist() == expected.tolist()
        assert spans.duration(result) == expected.sum()
        assert (np.diff(np.ravel(result)) > 0).all()
