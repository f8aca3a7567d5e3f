"""How far two sets of labels agree beyond chance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats


@dataclass(frozen=True)
class Agreement:
    """A figure is None where it is undefined: with no labels, or with one class throughout."""

    observed: float | None  # the share of equal labels
    kappa: float | None
    class_kappas: list[float | None]  # each class against the rest
    confusion: list[list[float]]  # [first's class][second's class]


def confusion_matrix(
    first: ArrayLike, second: ArrayLike, n_classes: int, weights: ArrayLike | None = None
) -> Floats:
    """The (weighted) count of rows for each pair of class indices."""
    first, second = np.asarray(first, np.intp), np.asarray(second, np.intp)
    if first.shape != second.shape:
        raise BadInput("Both sets need one label for each row.")
    if not np.isin([first, second], range(n_classes)).all():
        raise BadInput(f"Labels must be class indices from 0 to {n_classes - 1}.")
    row_weights = None if weights is None else np.asarray(weights, np.float64)
    pairs = np.bincount(first * n_classes + second, row_weights, minlength=n_classes**2)
    return pairs.reshape(n_classes, n_classes)  # type: ignore[return-value]


def agreement(
    first: ArrayLike, second: ArrayLike, n_classes: int, weights: ArrayLike | None = None
) -> Agreement:
    """Cohen's κ = (p_observed − p_chance) / (1 − p_chance) of two arrays of class indices.

    `weights` lets a row stand for a stretch of time.
    """
    confusion = confusion_matrix(first, second, n_classes, weights)
    total = confusion.sum()
    against_rest = [np.array([own, 1 - own]) for own in np.eye(n_classes)]
    return Agreement(
        observed=float(confusion.trace() / total) if total else None,
        kappa=_kappa(confusion),
        class_kappas=[_kappa(merge @ confusion @ merge.T) for merge in against_rest],
        confusion=confusion.tolist(),
    )


def _kappa(confusion: Floats) -> float | None:
    # In terms of disagreement, whose sums are exactly 0 when κ is undefined.
    differ = ~np.eye(len(confusion), dtype=bool)
    by_chance = np.outer(confusion.sum(axis=1), confusion.sum(axis=0))[differ].sum()
    return float(1 - confusion[differ].sum() * confusion.sum() / by_chance) if by_chance else None
