"""Smooth coordinates for a band of the section, in which the unperturbed map is a plain twist.

θ is near the straight-field-line angle, in turns, and x runs from −1 to 1 across the band. They
need not be exact: the map that is fitted in them takes up what they miss.
"""

import math
from dataclasses import dataclass

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.orbits.chains.fourier import sampled
from fluxmark.science.orbits.chains.section import Places, turns_of
from fluxmark.science.orbits.chains.surfaces import ORDERS, Nest
from fluxmark.science.orbits.kernels import kernel, kernel_array

NODES = 256
FAR = 3.0  # half-widths from the middle; a place that cannot be located is put here
AXIS_WEIGHT = 1e-6  # enough to give a lone surface a thickness
CURVATURE_RIDGE = 0.05


@dataclass(frozen=True)
class Band:
    middle: float  # as a radius
    half_width: float
    table: Places  # (node, power of x, value or its change per node)
    guide: Floats  # θ at even polar angles of the straightened section

    def place(self, turns: Floats, across: Floats) -> Places:
        flat = _place(self.table, kernel_array(turns.ravel()), kernel_array(across.ravel()))
        return flat.reshape(turns.shape)

    def locate(self, places: Places) -> tuple[Floats, Floats]:
        guesses = self.guide[(turns_of(places) * NODES).astype(int)]
        return _locate(self.table, np.ascontiguousarray(places), guesses)


def band_between(nest: Nest, inner: float, outer: float) -> Band:
    middle, half_width = (inner + outer) / 2, (outer - inner) / 2
    spectra = _smooth_spectra(nest, middle, half_width)
    table = sampled(np.stack([spectra, spectra * (1j * math.tau / NODES * ORDERS)], axis=1), NODES)
    angles = turns_of(table[0, 0])
    even = np.arange(NODES) / NODES
    guide = np.interp(even, angles, np.exp(1j * math.tau * even), period=1)
    return Band(middle, half_width, np.ascontiguousarray(table.transpose(2, 0, 1)), turns_of(guide))


def _smooth_spectra(nest: Nest, middle: float, half_width: float) -> Places:
    """Each harmonic as a parabola in x through the nearby surfaces, without their resonances."""
    across = (np.append(nest.radii, 0.0) - middle) / half_width
    spectra = np.vstack([nest.spectra, np.zeros(len(ORDERS))])
    reach = max(1.0, np.sort(np.abs(across))[:4].max())
    nearness = 1 / (1 + (across[:-1] / reach) ** 8)
    powers = np.vander(across / reach, 3, increasing=True)
    # A surface beside a chain is bent by it, which shows in harmonics that others lack.
    weights = nearness / (np.abs(nest.spectra) ** 2 @ ORDERS**6 / nest.radii**2)
    weights = np.append(weights / weights.sum(), AXIS_WEIGHT)
    gram = powers.T @ (weights[:, None] * powers) + np.diag([0, 0, CURVATURE_RIDGE])
    parabolas = np.linalg.solve(gram, powers.T * weights) @ spectra
    return parabolas / reach ** np.arange(3)[:, None]


@kernel
def _evaluate(table: Places, turns: float, across: float) -> tuple[complex, complex, complex]:
    """The place, and its derivatives by θ and x, from cubic pieces between the nodes."""
    cell = math.floor(turns * NODES)
    t = turns * NODES - cell
    left, right = cell % NODES, (cell + 1) % NODES
    place = along = outwards = 0j
    for power in range(2, -1, -1):
        start, slope = table[left, power, 0], table[left, power, 1]
        rise = table[right, power, 0] - start
        cubic = slope + table[right, power, 1] - 2 * rise
        square = rise - slope - cubic
        outwards = outwards * across + place
        place = place * across + start + t * (slope + t * (square + t * cubic))
        along = along * across + slope + t * (2 * square + 3 * t * cubic)
    return place, along * NODES, outwards


@kernel
def _place(table: Places, turns: Floats, across: Floats) -> Places:
    places = np.empty(len(turns), np.complex128)
    for i in range(len(turns)):
        places[i] = _evaluate(table, turns[i], across[i])[0]
    return places


@kernel
def _locate(table: Places, places: Places, guesses: Floats) -> tuple[Floats, Floats]:
    turns, across = np.zeros(len(places)), np.full(len(places), FAR)
    for i in range(len(places)):
        angle, x = guesses[i], 0.0
        for _ in range(12):
            place, along, outwards = _evaluate(table, angle, x)
            miss = places[i] - place
            jacobian = outwards.real * along.imag - outwards.imag * along.real
            if jacobian <= 0 or abs(x) > FAR:
                break
            turn = (outwards.real * miss.imag - outwards.imag * miss.real) / jacobian
            step = (miss.real * along.imag - miss.imag * along.real) / jacobian
            damping = max(1.0, abs(turn) / 0.05, abs(step))
            angle, x = angle + turn / damping, x + step / damping
            if abs(turn) < 1e-5 and abs(step) < 1e-4:
                turns[i], across[i] = angle, x
                break
    return turns, across
