"""The tree engine as a scikit-learn estimator."""

import math
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from fluxmark.science.arrays import Floats
from fluxmark.science.learning.growth import grow_forest


class AspenClassifier(ClassifierMixin, BaseEstimator):
    """An ensemble of trees with approximate splits. Features may be missing (NaN).

    Parameters
    ----------
    n_estimators
        The number of trees.
    criterion
        "gini" or "infogain", which scikit-learn calls "entropy".
    random_state
        A seed, a `numpy.random.RandomState`, or None.
    max_features
        How many features each node tries: "sqrt" of their number as in a random forest, a count,
        or None for all of them as in the orbit paper.

    Examples
    --------
    >>> trees = AspenClassifier(n_estimators=11, random_state=0)
    >>> trees.fit([[0.1], [0.2], [0.8], [0.9]], ["thin", "thin", "wide", "wide"]).predict([[1.0]])
    array(['wide'], dtype='<U4')
    """

    def __init__(
        self,
        n_estimators: int = 100,
        criterion: Literal["gini", "infogain", "entropy"] = "gini",
        random_state: int | np.random.RandomState | None = None,
        max_features: Literal["sqrt"] | int | None = "sqrt",
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.random_state = random_state
        self.max_features = max_features

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, targets = validate_data(self, X, y, ensure_all_finite="allow-nan")
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        square_root = math.ceil(math.sqrt(table.shape[1]))
        self.forest_ = grow_forest(
            table,
            labels,
            len(self.classes_),
            n_trees=self.n_estimators,
            criterion="infogain" if self.criterion == "entropy" else self.criterion,
            seed=check_random_state(self.random_state).randint(2**31 - 1),
            features_per_node=square_root if self.max_features == "sqrt" else self.max_features,
        )
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        table = validate_data(self, X, ensure_all_finite="allow-nan", reset=False)
        return self.forest_.probabilities(table)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
