"""Dealing rows into folds and samples without parting the rows of a group."""

import numpy as np
from numpy.typing import ArrayLike

from fluxmark.science.arrays import Ints


def group_indices(groups: ArrayLike) -> Ints:
    """The groups renumbered 0, 1, 2, …"""
    return np.unique(np.asarray(groups), return_inverse=True)[1]


def deal_folds(labels: Ints, groups: Ints, n_folds: int, random: np.random.Generator) -> Ints:
    """Each row's fold. Groups are dealt class by class, so the folds have like classes."""
    group_of_row = group_indices(groups)
    class_counts = np.zeros((group_of_row.max() + 1, labels.max() + 1))
    np.add.at(class_counts, (group_of_row, labels), 1)
    order = np.lexsort((random.random(len(class_counts)), class_counts.argmax(axis=1)))
    return (order.argsort() % n_folds)[group_of_row]


def sample_groups(
    groups: Ints, most_rows: int, random: np.random.Generator, least_groups: int = 1
) -> Ints:
    """The indices of the rows of as many random groups as fit, but of `least_groups` at least."""
    group_of_row = group_indices(groups)
    order = random.permutation(group_of_row.max() + 1)
    n_fitting = np.count_nonzero(np.bincount(group_of_row)[order].cumsum() <= most_rows)
    return np.flatnonzero(np.isin(group_of_row, order[: max(int(n_fitting), least_groups)]))
