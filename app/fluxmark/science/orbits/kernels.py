"""How this package compiles its loops, and the few helpers that they share."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit

from fluxmark.science.arrays import Floats

Function = TypeVar("Function", bound=Callable[..., Any])

# Relative lengths below this are rounding; no tracer resolves them.
SMALLEST = 1e-9
_FINITE = {"nnan", "ninf", "nsz"}
_OPTIONS: dict[str, Any] = {
    "cache": True,
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # nothing calls a kernel from C, and the wrapper is slow to compile
}


def kernel(function: Function) -> Function:
    """Compile once, and run without the GIL. Kernels take finite, contiguous float64 arrays.

    Sums keep their order. Otherwise a kernel that others call would round one way when just
    compiled and another when loaded from the cache, and workers would disagree.
    """
    return njit(fastmath=_FINITE, **_OPTIONS)(function)


def inlined_kernel(function: Function) -> Function:
    """For a few lines that run once a point, where a call would cost more than they do."""
    return njit(fastmath=_FINITE, forceinline=True, **_OPTIONS)(function)


def vector_kernel(function: Function) -> Function:
    """For the hottest loops: the compiler may reorder sums to use vector instructions.

    Guard divisions with `max`, since adding a tiny number to a difference then guards nothing.
    """
    return njit(fastmath=True, **_OPTIONS)(function)


def kernel_array(values: Floats) -> Floats:
    """Any other type, layout or a read-only flag would make Numba compile the kernels again."""
    return np.require(values, np.float64, ["C", "W"])


def decades(value: float, reference: float = 1.0) -> float:
    """log10(value / reference), for two relative lengths that may be 0."""
    return math.log10(
        (value if value > SMALLEST else SMALLEST)
        / (reference if reference > SMALLEST else SMALLEST)
    )


@kernel
def solve_symmetric(system: Floats) -> Floats:
    """Solve positive definite equations in place, quickly if most entries are 0.

    `system` holds the upper triangle, and the right-hand side as one more column.
    """
    size = len(system)
    for pivot in range(size):
        for row in range(pivot + 1, size):
            if system[pivot, row] != 0:
                factor = system[pivot, row] / system[pivot, pivot]
                for column in range(np.uint64(row), np.uint64(size + 1)):
                    system[row, column] -= factor * system[pivot, column]
    solution = np.empty(size)
    for row in range(size - 1, -1, -1):
        known = system[row, size]
        for other in range(row + 1, size):
            known -= system[row, other] * solution[other]
        solution[row] = known / system[row, row]
    return solution
