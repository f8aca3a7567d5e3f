"""Least-squares Fourier series in an angle, which need far fewer punctures than an average."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.kernels import kernel

RIDGE = 1e-10  # keeps harmonics tame that the points do not tell apart


class Fit(NamedTuple):
    coefficients: Floats  # a row for each column of the basis
    residuals: Floats


@kernel
def harmonics(turns: Floats, count: int) -> Floats:
    """Columns 1, cos θ, sin θ, cos 2θ, …, sin(count θ), for θ in turns."""
    basis = np.empty((len(turns), 2 * count + 1))
    for i, turn in enumerate(turns):
        angle = math.tau * (turn - math.floor(turn + 0.5))
        step, power = complex(math.cos(angle), math.sin(angle)), 1 + 0j
        basis[i, 0] = 1.0
        for order in range(count):
            power *= step
            basis[i, 2 * order + 1], basis[i, 2 * order + 2] = power.real, power.imag
    return basis


def least_squares(basis: Floats, values: Floats) -> Fit:
    """For columns of about unit size. `values` has a column for each series to fit."""
    coefficients = _solve(basis.T @ basis, basis.T @ values, RIDGE * len(basis))
    return Fit(coefficients, values - basis @ coefficients)


def largest_gap(turns: Floats) -> float:
    """The largest share of the turn without one of these angles."""
    ordered = turns - np.floor(turns)
    ordered.sort()
    return _largest_step(ordered)


@kernel
def _largest_step(ordered: Floats) -> float:
    largest = ordered[0] + 1 - ordered[-1]
    for i in range(1, len(ordered)):
        largest = max(largest, ordered[i] - ordered[i - 1])
    return float(largest)


@kernel
def _solve(gram: Floats, sides: Floats, ridge: float) -> Floats:
    """By elimination, in place. At these sizes NumPy's solver spends longer on its checks."""
    size, columns = np.uint64(len(gram)), np.uint64(sides.shape[1])
    for pivot in range(size):
        gram[pivot, pivot] = max(gram[pivot, pivot], 0.0) + ridge
        for row in range(pivot + np.uint64(1), size):
            factor = gram[pivot, row] / gram[pivot, pivot]
            for column in range(row, size):
                gram[row, column] -= factor * gram[pivot, column]
            for column in range(columns):
                sides[row, column] -= factor * sides[pivot, column]
    for last in range(len(gram) - 1, -1, -1):
        for column in range(columns):
            sides[last, column] /= gram[last, last]
        for above in range(last):
            for column in range(columns):
                sides[above, column] -= gram[above, last] * sides[last, column]
    return sides
