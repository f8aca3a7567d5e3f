"""Parting two lines that share one peak of the spectrum, such as a 3/2 mode and a 2/1's harmonic.

Their patterns across the probes span a plane. From one window to the next each line turns by its
own phase, so the two patterns are the eigenvectors of that step (the ESPRIT method).
"""

import numpy as np

from fluxmark.science.arrays import Floats, Ints

REACH = 3  # bins on each side of a peak
OVER_NOISE = 1.6  # the power that one pattern leaves over, against the background's
LEAST_SHARE = 0.004  # of a peak's power; less could be the probes' own distortion
LARGEST_MISS = 0.25  # the share of a line's power that a steady turn may leave unexplained
LEAST_PARTING = 0.35  # between the two turns, as unit phasors


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def unmix(blocks: np.ndarray, background: Floats) -> tuple[Ints, np.ndarray, np.ndarray]:
    """Which peaks hold two lines; their (peaks, 2, probes) patterns; and (peaks, 2, bins) spectra.

    `blocks` is (peaks, probes, 3 windows, bins). `background` is all probes' noise in a bin.
    """
    count, probes, _, bins = blocks.shape
    flat = blocks.reshape(count, probes, 3 * bins)
    first = unit(blocks[:, :, 1, REACH])
    rest = flat - first[:, :, None] * (first.conj()[:, None] @ flat)
    left_over = _power(rest).sum(axis=1)
    enough = np.maximum(OVER_NOISE * 3 * bins * background, LEAST_SHARE * _power(flat).sum(axis=1))
    mixed = np.flatnonzero(left_over > enough)
    rest = rest[mixed]
    second = unit(rest[np.arange(len(mixed)), :, _power(rest.swapaxes(1, 2)).argmax(axis=1)])
    for _ in range(2):  # power iteration
        second = unit((rest @ _adjoint(unit(second.conj()[:, None] @ rest)))[..., 0])
    plane = np.stack([first[mixed], second], axis=-1)

    within = (_adjoint(plane) @ flat[mixed]).astype(complex)
    before, after = within[..., : 2 * bins], within[..., bins:]
    turns, directions = np.linalg.eig(
        after @ _adjoint(before) @ _inverse(before @ _adjoint(before))
    )
    lines = _inverse(directions) @ within
    misses = _power(lines[..., bins:] - turns[..., None] * lines[..., : 2 * bins])
    steady = (misses < LARGEST_MISS * _power(lines[..., bins:])) & (abs(abs(turns) - 1) < 0.4)
    parted = steady.all(axis=1) & (abs(turns[:, 0] - turns[:, 1]) > LEAST_PARTING)
    patterns = (plane @ directions).swapaxes(1, 2)
    return mixed[parted], patterns[parted], lines[parted, :, bins : 2 * bins]


def _power(rows: np.ndarray) -> Floats:
    return (rows.real**2 + rows.imag**2).sum(axis=-1)


def _adjoint(matrices: np.ndarray) -> np.ndarray:
    return matrices.conj().swapaxes(-1, -2)


def _inverse(matrices: np.ndarray) -> np.ndarray:
    """Of 2 × 2 matrices, of which a singular one must not stop the others."""
    return np.linalg.inv(matrices + 1e-9 * np.eye(2) * np.abs(matrices).max(initial=1e-30))
