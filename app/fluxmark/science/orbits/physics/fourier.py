"""Least-squares Fourier series in an angle, which need far fewer punctures than an average."""

import math
from typing import NamedTuple

import numpy as np

from fluxmark.science.arrays import Floats

RIDGE = 1e-10  # keeps harmonics tame that the points do not tell apart


class Fit(NamedTuple):
    coefficients: Floats  # a row for each column of the basis
    residuals: Floats


def harmonics(turns: Floats, count: int) -> Floats:
    """Columns 1, cos θ, sin θ, cos 2θ, …, sin(count θ), for θ in turns."""
    powers = np.empty((len(turns), count + 1), complex)
    powers[:, 0], powers[:, 1:] = 1j, np.exp(1j * math.tau * turns)[:, None]
    np.cumprod(powers[:, 1:], axis=1, out=powers[:, 1:])
    return powers.view(float)[:, 1:]


def least_squares(basis: Floats, values: Floats) -> Fit:
    """For columns of about unit size. `values` may have several columns too."""
    gram = basis.T @ basis
    gram.flat[:: len(gram) + 1] += RIDGE * len(basis)
    coefficients = np.linalg.solve(gram, basis.T @ values)
    return Fit(coefficients, values - basis @ coefficients)


def largest_gap(turns: Floats) -> float:
    """The largest share of the turn without one of these angles."""
    ordered = np.sort(turns % 1)
    return float(max(np.diff(ordered).max(initial=0), ordered[0] + 1 - ordered[-1]))
