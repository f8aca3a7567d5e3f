import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import chi2_contingency, entropy
from sklearn.tree import DecisionTreeClassifier

from fluxmark.science.learning.filters import class_histogram, filter_scores
from fluxmark.science.learning.ranks import rank_features

LABELS = np.repeat([0, 1, 3], 200)  # one of the four classes is absent


def scores_of(*columns):
    return filter_scores(rank_features(np.column_stack(columns)), LABELS, 4)


def test_every_filter_ranks_by_how_much_a_feature_tells():
    noise = np.random.default_rng(0).normal(size=600)
    heavy_tailed = np.exp(30 * (LABELS + noise / 3))
    scores = scores_of(noise, heavy_tailed, LABELS + 2 * noise, np.ones(600), noise * np.nan)
    for score in scores.values():
        assert score[1] > score[2] > score[0] > 0
        assert score[3:] == pytest.approx([0, 0])


def test_scores_match_independent_formulas():
    values = np.random.default_rng(0).binomial(2, 0.3 + LABELS / 10)
    table = np.array([np.bincount(values[label == LABELS]) for label in (0, 1, 3)])
    tree = DecisionTreeClassifier(max_depth=1).fit(values[:, None], LABELS).tree_
    scores = scores_of(values)
    assert scores["chi_square"][0] == pytest.approx(chi2_contingency(table).statistic)
    assert scores["stump"][0] == pytest.approx(
        tree.impurity * [1, -1, -1] @ tree.n_node_samples / 600
    )
    pairs = sum(entropy(first, second) for first in table for second in table)
    assert scores["distance"][0] == pytest.approx(pairs, rel=0.03)


def test_being_missing_counts_as_a_value():
    missing, marked = (scores_of(np.where(LABELS == 1, mark, 0.0)) for mark in (np.nan, 1.0))
    for name in marked:
        assert missing[name] == pytest.approx(marked[name])


@given(arrays(np.float64, 12), st.sampled_from([1, 1e-30]))
def test_a_histogram_holds_every_row(values, scale):
    labels = np.arange(12) % 3
    histogram = class_histogram(values * scale, labels, 4)
    assert (np.sum(histogram.counts, axis=1) + histogram.missing).tolist() == [4, 4, 4, 0]
    assert np.isfinite(histogram.edges).all() and (np.diff(histogram.edges) > 0).all()


def test_the_axis_suits_the_spread():
    even = np.linspace(0, 1, 600)
    assert class_histogram(even, LABELS, 4).scale == "linear"
    decades = class_histogram(1e-9**even, LABELS, 4)
    assert decades.scale == "log"
    assert np.sum(decades.counts, axis=0).tolist() == [20] * 30
