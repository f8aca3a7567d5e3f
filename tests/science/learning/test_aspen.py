import doctest

import pytest
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from fluxmark.science.learning import aspen
from fluxmark.science.learning.aspen import AspenClassifier


@parametrize_with_checks([AspenClassifier(), AspenClassifier(11, "infogain", max_features=None)])
def test_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_is_about_as_accurate_as_a_random_forest(criterion):
    digits = load_digits(return_X_y=True)
    ours, theirs = (
        cross_val_score(kind(21, criterion=criterion, random_state=0), *digits).mean()
        for kind in (AspenClassifier, RandomForestClassifier)
    )
    assert ours > theirs - 0.01


def test_the_example_in_the_docstring():
    assert tuple(doctest.testmod(aspen)) == (0, 2)
