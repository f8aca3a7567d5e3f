import json
from dataclasses import asdict

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.science.orbits.classifier import evaluation
from fluxmark.science.orbits.classifier.evaluation import evaluate
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, PAPER_FEATURES


def orbits(n_parents):
    """Three like rows for each parent. f6 and f8 tell the class, roughly; the rest is noise."""
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(n_parents), 3)
    labels = groups % 4
    features = random.normal(size=(n_parents, len(FEATURE_NAMES)))[groups]
    features += random.normal(0, 0.01, features.shape)
    features[:, FEATURE_NAMES.index("f6")] += 4 * (labels // 2)
    features[:, FEATURE_NAMES.index("f8")] += 4 * (labels % 2)
    features[:, FEATURE_NAMES.index("f4")] = np.nan
    return features, labels, groups


FEATURES, LABELS, GROUPS = orbits(60)
LABELS[:7] = -1


@pytest.fixture(scope="module")
def found():
    return evaluate(FEATURES, LABELS, GROUPS)


def test_the_result_is_strict_json(found):
    assert json.loads(json.dumps(asdict(found), allow_nan=False)) == asdict(found)
    assert (found.n_rows, found.n_parents, found.class_counts) == (173, 58, [42, 42, 44, 45])
    assert tuple(found.histograms) == PAPER_FEATURES


def test_the_filters_find_the_two_telling_features_and_both_are_needed(found):
    assert [ranking.filter for ranking in found.rankings] == ["distance", "chi_square", "stump"]
    for ranking in found.rankings:
        assert set(ranking.features[:2]) == {"f6", "f8"}
        assert ranking.scores == sorted(ranking.scores, reverse=True)
        assert [point.k for point in ranking.top_k] == list(range(1, 15))
        assert ranking.top_k[0].grouped.error > 0.3 > 0.15 > ranking.top_k[1].grouped.error


def test_each_cell_of_a_matrix_leads_back_to_its_rows(found):
    assert len({(each.criterion, each.n_trees, each.grouped) for each in found.ensembles}) == 12
    for ensemble in found.ensembles:
        predictions = np.array(ensemble.left_out.predictions)
        np.testing.assert_array_equal(predictions == -1, LABELS == -1)
        for (label, predicted), count in np.ndenumerate(ensemble.left_out.matrix):
            assert np.sum((label == LABELS) & (predictions == predicted)) == count
        assert ensemble.left_out.error == pytest.approx(
            1 - np.trace(ensemble.left_out.matrix) / 173
        )


def test_the_ungrouped_figures_flatter_and_are_named(found):
    for grouped, ungrouped in zip(found.ensembles[:6], found.ensembles[6:], strict=True):
        assert grouped.cross_validation.error > ungrouped.cross_validation.error
        assert (grouped.grouped, grouped.left_out.method) == (True, "leave one parent orbit out")
        assert ungrouped.left_out.method == "leave one derived orbit out"


def test_the_tree_sorts_every_labelled_row_into_the_leaf_that_its_questions_say(found):
    def check(node, rows):
        assert node.counts == np.bincount(LABELS[rows], minlength=4).tolist()
        if node.rows is not None:
            assert node.rows == rows.tolist()
            return 1
        below = FEATURES[rows, FEATURE_NAMES.index(node.feature)] < node.threshold
        return check(node.below, rows[below]) + check(node.above, rows[~below])

    assert check(found.tree, np.flatnonzero(LABELS >= 0)) == found.tree_text.count("class") >= 4


def test_all_features_on_the_fewest_orbits():
    found = evaluate(*orbits(5), feature_set="all")
    assert sorted(found.rankings[0].features) == sorted(FEATURE_NAMES)
    assert found.rankings[0].top_k[-1].k == len(FEATURE_NAMES)


def test_a_large_set_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(evaluation, "MOST_ROWS_TOP_K", 20)
    monkeypatch.setattr(evaluation, "MOST_ROWS_CROSS_VALIDATION", 40)
    found = evaluate(*orbits(20))
    assert (found.top_k_rows, found.cross_validation_rows, found.n_rows) == (18, 39, 60)


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (np.full(180, -1), "at least 5 different orbits.*label 5 more"),
        (np.where(GROUPS < 3, GROUPS, -1), "label 2 more"),
        (np.full(180, 2), "2 classes; all are island"),
        (np.full(180, 4), "class indices"),
        (LABELS[1:], "one label"),
    ],
)
def test_unfit_labels_are_refused_with_the_cause(labels, cause):
    with pytest.raises(BadInput, match=cause):
        evaluate(FEATURES, labels, GROUPS)
