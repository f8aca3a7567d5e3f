"""Fourier series through points at uneven angles."""

import math

import numpy as np
from scipy.linalg import lapack

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.section import Places
from fluxmark.science.orbits.kernels import kernel_array, vector_kernel

STIFFNESS = 1e-10  # times k⁴: bridges the gaps between dashes, and is too weak to bend a full curve


def waves(turns: Floats, highest: int) -> Floats:
    """cos 2πkθ and sin 2πkθ for k from 0 to `highest`, with shape (k, 2, points)."""
    return _waves(kernel_array(turns), highest)


@vector_kernel
def _waves(turns: Floats, highest: int) -> Floats:
    table = np.empty((highest + 1, 2, len(turns)))
    for i in range(len(turns)):
        table[0, 0, i], table[0, 1, i] = 1.0, 0.0
        table[1, 0, i] = math.cos(math.tau * turns[i])
        table[1, 1, i] = math.sin(math.tau * turns[i])
    cosine, sine = table[1, 0], table[1, 1]
    for k in range(2, highest + 1):
        last_cosine, last_sine = table[k - 1, 0], table[k - 1, 1]
        next_cosine, next_sine = table[k, 0], table[k, 1]
        for i in range(len(turns)):
            next_cosine[i] = last_cosine[i] * cosine[i] - last_sine[i] * sine[i]
            next_sine[i] = last_sine[i] * cosine[i] + last_cosine[i] * sine[i]
    return table


@vector_kernel
def gram_matrix(moments: Floats, harmonics: int, terms: int) -> Floats:
    """The normal equations of the basis (cos 2πkθ or sin 2πkθ) × xˡ, in the order (k, kind, l).

    A product of two basis functions is a sum of two others, so the matrix needs only `moments`,
    the sums of each such function over the points, up to twice the order.
    """
    gram = np.empty((2 * harmonics * terms, 2 * harmonics * terms))
    for j in range(harmonics):
        for k in range(harmonics):
            sign, apart = (1.0 if j >= k else -1.0), abs(j - k)
            for a in range(terms):
                for b in range(terms):
                    cos_sum, sin_sum = moments[j + k, 0, a + b], moments[j + k, 1, a + b]
                    cos_apart, sin_apart = moments[apart, 0, a + b], sign * moments[apart, 1, a + b]
                    row, column = 2 * j * terms + a, 2 * k * terms + b
                    gram[row, column] = (cos_apart + cos_sum) / 2
                    gram[row, column + terms] = (sin_sum - sin_apart) / 2
                    gram[row + terms, column] = (sin_sum + sin_apart) / 2
                    gram[row + terms, column + terms] = (cos_apart - cos_sum) / 2
    return gram


def factorised(gram: Floats, ridge: Floats) -> Floats:
    """Cholesky's factor of `gram` with `ridge` added to its diagonal. It overwrites `gram`."""
    gram.flat[:: len(gram) + 1] += ridge
    return lapack.dpotrf(gram.T, lower=True, clean=False, overwrite_a=True)[0]


def solved(factor: Floats, sides: Floats) -> Floats:
    return lapack.dpotrs(factor, sides, lower=True)[0]


@vector_kernel
def fit_series(turns: Floats, values: Floats, highest: int) -> tuple[Floats, float]:
    """The coefficients of each row of `values`, as (row, k and kind), and the RMS residual."""
    table, size = _waves(turns, 2 * highest), 2 * highest + 2
    basis, moments = table.reshape(-1, len(turns)), np.zeros((2 * highest + 1, 2, 1))
    for term in range(len(basis)):
        moments[term // 2, term % 2, 0] = _dot(basis[term], basis[0])
    lower = gram_matrix(moments, highest + 1, 1)
    for i in range(size):  # Cholesky's method; LAPACK is slower on so small a matrix
        lower[i, i] += STIFFNESS * len(turns) * ((i // 2) ** 4 + 1e-3)
        for j in range(i + 1):
            rest = lower[i, j] - _dot(lower[i, :j], lower[j, :j])
            lower[i, j] = rest / lower[j, j] if j < i else math.sqrt(max(rest, 1e-20))
    series, squares = np.empty((len(values), size)), 0.0
    for row in range(len(values)):
        found, left = series[row], values[row].copy()
        for i in range(size):
            found[i] = (_dot(basis[i], left) - _dot(lower[i, :i], found[:i])) / lower[i, i]
        for i in range(size - 1, -1, -1):
            found[i] /= lower[i, i]
            for j in range(i):
                found[j] -= lower[i, j] * found[i]
            for point in range(len(left)):
                left[point] -= found[i] * basis[i, point]
        squares += _dot(left, left)
    return series, math.sqrt(squares / max(len(turns) - size, 1))


@vector_kernel
def _dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


def sampled(spectrum: Places, count: int) -> Places:
    """Σ c_k exp(2πikθ) at `count` even angles. The last axis of `spectrum` runs from −k to k."""
    highest = spectrum.shape[-1] // 2
    padded = np.zeros((*spectrum.shape[:-1], count), complex)
    padded[..., np.arange(-highest, highest + 1)] = spectrum
    return np.fft.ifft(padded, norm="forward")
