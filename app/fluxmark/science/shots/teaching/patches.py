"""A patch is a coarse picture of one signal around an event: its level and octaves through time.

It is stretched to the event's length, so that a long dip and a short one look alike.
"""

import math

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.signals.cleaning import bridged
from fluxmark.science.shots.teaching.digest import OCTAVES, Digest

# The edges of a patch's columns: in lengths of a lasting event, or in steps around an instant.
LASTING_EDGES = np.array([-0.6, -0.3, 0, 0.2, 0.4, 0.6, 0.8, 1, 1.3, 1.6])
INSTANT_EDGES = np.array([-16, -8, -4, -2, -0.6, 0.6, 2, 4, 8, 16])
SHAPE = (1 + len(OCTAVES), len(LASTING_EDGES) - 1)
BACKGROUND_WINDOWS = 150
LEAST_SCATTER = 0.25  # in the level's noise, and in the logarithm of power
LEVEL_WEIGHT = 4  # the level is one row against many octaves
SIZE_WEIGHT = 0.3  # the power of the ratio of two patches' sizes in their likeness

# Each octave takes a little of its neighbours, since no two events have the same frequency.
_BLUR = 0.6 * np.eye(len(OCTAVES)) + 0.2 * (np.eye(len(OCTAVES), k=1) + np.eye(len(OCTAVES), k=-1))


class Patches:
    """Cuts patches from one signal of one shot."""

    def __init__(self, digest: Digest) -> None:
        self.digest = digest
        self.sums = np.zeros((SHAPE[0], len(digest.level) + 1))
        self.sums[0, 1:], self.sums[1:, 1:] = bridged(digest.level), digest.power
        np.cumsum(self.sums, axis=1, out=self.sums)

    def at(self, spans: Floats, edges: Floats = LASTING_EDGES) -> Floats:
        """(spans, rows, columns), each row less its mean. The spans of instants have no length."""
        lengths = np.diff(spans) / self.digest.step
        offsets = lengths.clip(1) * edges if lengths.any() else INSTANT_EDGES
        places = (spans[:, :1] - self.digest.start) / self.digest.step + offsets
        whole = np.floor(places).astype(np.intp).clip(0, self.sums.shape[1] - 2)
        below = self.sums[:, whole]
        sums = below + (self.sums[:, whole + 1] - below) * (places - whole)
        means = (np.diff(sums) / np.diff(places)).transpose(1, 0, 2)
        means[:, 1:] = _BLUR @ means[:, 1:]
        return means - means.mean(axis=2, keepdims=True)

    def background(self, length: float, edges: Floats = LASTING_EDGES) -> Floats:
        """Patches of that length from all through the record."""
        starts = np.linspace(self.digest.start, self.digest.end - length, BACKGROUND_WINDOWS)
        return self.at(np.column_stack([starts, starts + length]), edges)


def patch_at(digest: Digest, start: float, end: float, edges: Floats = LASTING_EDGES) -> Floats:
    """(1, rows, columns), without reading the rest of the signal."""
    reach = end - start + 20 * digest.step
    return Patches(digest.between(start - reach, end + reach)).at(np.array([[start, end]]), edges)


def scatter_of(background: Floats) -> Floats:
    """How much each row usually varies."""
    return np.hypot(np.median(background.std(axis=2), axis=0), LEAST_SCATTER)


def scaled(patches: Floats, scatter: Floats) -> Floats:
    """With each row in units of its scatter. The level is compressed, as the powers already are."""
    result = patches / scatter[:, None]
    size = result[:, 0].std(axis=1, keepdims=True) + 1e-9
    result[:, 0] *= LEVEL_WEIGHT * np.arcsinh(size / 2) / size
    return result


def likeness(patches: Floats, others: Floats) -> Floats:
    """(patches, others): 1 for the same shape and size, and 0 or less for nothing in common."""
    ours, theirs = (
        each.reshape(len(each), math.prod(each.shape[1:])) for each in (patches, others)
    )
    sizes, other_sizes = (np.linalg.norm(each, axis=1) + 1e-9 for each in (ours, theirs))
    ratio = sizes[:, None] / other_sizes
    cosine = ours @ theirs.T / np.outer(sizes, other_sizes)
    return cosine * np.minimum(ratio, 1 / ratio) ** SIZE_WEIGHT
