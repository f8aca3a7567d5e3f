"""ASPEN beside scikit-learn's random forest, with as many trees, on one core."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.learning.aspen import AspenClassifier
from fluxmark.science.orbits.classifier.simulated_table import simulated_table
from fluxmark.science.orbits.features.catalogue import PAPER_FEATURES

N_TREES = 21
N_FOLDS = 5
ROWS_FOR_ONE_FOLD = 50_000  # from here on, one fold's test rows give a steady error


def data_sets() -> Iterator[tuple[str, Floats, Ints, Ints]]:
    """Each with a name, features, labels, and the groups that a fold must keep whole."""
    for name, load in (("Breast cancer", load_breast_cancer), ("Digits", load_digits)):
        table, labels = load(return_X_y=True)
        yield name, table, labels, np.arange(len(labels))
    table, labels, groups, *_ = simulated_table()
    yield "Simulated orbits, paper's features", table[:, : len(PAPER_FEATURES)], labels, groups
    yield "Simulated orbits, all features", table, labels, groups
    for n_rows in (10_000, 100_000):
        table, labels = make_classification(
            n_rows, 50, n_informative=12, n_classes=4, random_state=0
        )
        yield "Synthetic, log-normal", np.exp(table), labels, np.arange(n_rows)


def measure(classifier: Any, table: Floats, labels: Ints, groups: Ints) -> tuple[float, float]:
    """The mean CPU seconds of a fit, and the mean error on the held-out fold."""
    folds = list(GroupKFold(N_FOLDS, shuffle=True, random_state=0).split(table, labels, groups))
    seconds, errors = [], []
    for training, test in folds[: 1 if len(labels) >= ROWS_FOR_ONE_FOLD else N_FOLDS]:
        start = time.process_time()
        classifier.fit(table[training], labels[training])
        seconds.append(time.process_time() - start)
        errors.append(1 - classifier.score(table[test], labels[test]))
    return np.mean(seconds), np.mean(errors)


def main() -> None:
    AspenClassifier(1).fit([[0], [1]], [0, 1])  # compile or load the kernel
    print("| Data | Size | Criterion | ASPEN error | Forest error | ASPEN | Forest | Faster |")
    print("|---|---|---|---|---|---|---|---|")
    for name, table, labels, groups in data_sets():
        for criterion in ("gini", "entropy"):
            (our_time, our_error), (their_time, their_error) = (
                measure(kind(N_TREES, criterion=criterion, random_state=0), table, labels, groups)
                for kind in (AspenClassifier, RandomForestClassifier)
            )
            print(
                f"| {name} | {len(table):,} × {table.shape[1]} | {criterion} "
                f"| {our_error:.1%} | {their_error:.1%} "
                f"| {1000 * our_time:,.0f} ms | {1000 * their_time:,.0f} ms "
                f"| {their_time / our_time:.1f}× |"
            )


if __name__ == "__main__":
    main()
