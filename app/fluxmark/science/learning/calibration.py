"""Turning the trees' class shares into probabilities that hold on unseen rows."""

from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats, Ints

_SHARPNESSES = np.geomspace(0.25, 4.0, 17)
_FLOORS = np.geomspace(1e-4, 0.3, 12)
# Two numbers need no more rows than this.
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Calibration:
    """p ∝ (share + floor) ^ sharpness. It keeps the order of the classes, and so the prediction."""

    sharpness: float = 1.0
    floor: float = 0.0

    def apply(self, shares: Floats) -> Floats:
        scores = (shares + self.floor) ** self.sharpness
        return scores / scores.sum(axis=-1, keepdims=True)


def fit_calibration(shares: Floats, labels: Ints, weights: Floats | None = None) -> Calibration:
    """The calibration with the least log loss on held-out class shares.

    As in Platt scaling, each of n labels counts as wrong with probability 1 / (n + 2), so that a
    few right answers cannot pass for certainty.
    """
    if len(labels) == 0:
        return Calibration()
    kept = slice(None, None, -(-len(labels) // _MOST_ROWS))
    n_classes, doubt = shares.shape[1], 1 / (len(labels) + 2)
    targets = np.where(np.eye(n_classes)[labels[kept]], 1 - doubt, doubt / max(n_classes - 1, 1))
    row_weights = np.ones(len(targets)) if weights is None else weights[kept]

    def losses(floor: float) -> Floats:
        logs = np.ascontiguousarray(np.log(shares[kept] + floor).T)
        scores = _SHARPNESSES[:, None, None] * logs
        log_totals = np.log(np.exp(scores).sum(axis=1))
        return (log_totals - (scores * targets.T).sum(axis=1)) @ row_weights

    grid = np.array([losses(floor) for floor in _FLOORS])
    floor, sharpness = np.unravel_index(grid.argmin(), grid.shape)
    return Calibration(float(_SHARPNESSES[sharpness]), float(_FLOORS[floor]))
