"""Finding the stretches or instants that are most like a few examples, with no training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.teaching.digest import Digest, Digests
from fluxmark.science.shots.teaching.patches import (
    INSTANT_EDGES,
    LASTING_EDGES,
    SHAPE,
    Patches,
    likeness,
    patch_at,
    scaled,
    scatter_of,
)

STRETCHES = (0.45, 0.67, 1.0, 1.5, 2.2)  # the lengths tried, in those of the examples
PROPOSALS_A_SECOND = 60
LEAST_LIKENESS = 0.3
TENTHS = np.arange(-6, 17) / 10  # the edges of a finer patch, in which the event is columns 6 to 15
BACKGROUND_LENGTHS = 200  # of a long record, so many lengths around the example are background


class Place(NamedTuple):
    digests: Digests  # of its shot
    start: float
    end: float


class Match(NamedTuple):
    start: float
    end: float
    likeness: float


@dataclass(frozen=True)
class Query:
    """The examples as they look in one signal."""

    signal: str
    role: str
    length: float  # 0 for instants
    scatter: Floats
    confirmed: Floats  # scaled patches
    rejected: Floats
    promise: float  # how well this signal singles the examples out

    @cached_property
    def outline(self) -> tuple[Floats, Floats]:
        """The blend of rows that carries most of the examples, and its shape through time."""
        rows, _, columns = np.linalg.svd(self.confirmed.mean(axis=0), full_matrices=False)
        return rows[:, 0] / self.scatter, columns[0]


def queries_for(confirmed: Sequence[Place], rejected: Sequence[Place] = ()) -> list[Query]:
    """One for each signal that was recorded through an example, the most promising first."""
    roles: dict[str, str] = {}
    for digests, start, end in confirmed:
        known = digests.counterparts(roles)
        taken = {digests.counterpart(name, roles[name]) for name in known}
        for name, digest in digests.items():
            if (
                name not in taken
                and digest.start - digest.step <= start <= end <= digest.end + digest.step
            ):
                roles[name] = digests.role_of(name)
    queries = [_query(name, role, confirmed, rejected) for name, role in roles.items()]
    return sorted(queries, key=lambda query: -query.promise)


def _query(signal: str, role: str, confirmed: Sequence[Place], rejected: Sequence[Place]) -> Query:
    def seen(places: Sequence[Place]) -> list[tuple[Digest, float, float]]:
        names = [digests.counterpart(signal, role) for digests, _, _ in places]
        return [(p.digests[n], p.start, p.end) for p, n in zip(places, names, strict=True) if n]

    examples = seen(confirmed)
    digest, start, end = examples[0]
    length = float(np.median([end - start for _, start, end in examples]))
    reach = BACKGROUND_LENGTHS * max(length, 20 * digest.step)
    around = Patches(digest.between(start - reach, end + reach))
    scatter = scatter_of(around.background(length))
    yes, no = (
        scaled(np.concatenate([np.empty((0, *SHAPE)), *(patch_at(*e) for e in each)]), scatter)
        for each in (examples, seen(rejected))
    )
    if length:
        fine = np.concatenate([patch_at(*each, TENTHS) for each in examples])
        prominence = _prominence_of_stretches(fine, around.background(length, TENTHS))
    else:
        prominence = _prominence_of_instants(yes, scaled(around.background(0), scatter))
    agreement = likeness(yes, yes).mean().clip(0) ** 2
    # A signal is the wrong one if what the reviewer rejected looks like the examples in it.
    misleading = (likeness(no, yes).max(axis=1).clip(0) ** 2).sum()
    trust = len(yes) ** 2 / (len(yes) + 0.3 * misleading)
    promise = np.exp(np.log(prominence + 0.1).mean()) * agreement * trust
    return Query(signal, role, length, scatter, yes, no, float(promise))


def _prominence_of_instants(patches: Floats, background: Floats) -> Floats:
    def abruptness(patches: Floats) -> Floats:
        return np.linalg.norm(np.diff(patches[:, :, 3:6]), axis=(1, 2))

    return abruptness(patches) / (np.quantile(abruptness(background), 0.95) + 1)


def _prominence_of_stretches(patches: Floats, background: Floats) -> Floats:
    """How far the marked time stands out from both its sides, with changes just at its edges."""

    def contrast(rows: Floats, *pairs: tuple[slice, slice]) -> Floats:
        left, right = (rows[..., a].mean(axis=-1) - rows[..., b].mean(axis=-1) for a, b in pairs)
        return np.sqrt((left * right).clip(0))

    sides = (np.s_[6:16], np.s_[2:6]), (np.s_[6:16], np.s_[16:20])
    edges = (np.s_[6:8], np.s_[4:6]), (np.s_[14:16], np.s_[16:18])
    unrest = np.sqrt((patches[..., :6].var(axis=-1) + patches[..., 16:].var(axis=-1)) / 2)
    usual = np.quantile(contrast(background, *sides), 0.95, axis=0)
    rows = np.sqrt(contrast(patches, *sides) * contrast(patches, *edges))
    rows /= unrest + usual / 2 + 0.1
    rows[:, 0] *= 2
    return np.linalg.norm(rows, axis=1)


def matches(query: Query, digests: Digests, most: int = 100) -> list[Match]:
    """The likest places in one shot, the likest first. No two overlap."""
    name = digests.counterpart(query.signal, query.role)
    if name is None:
        return []
    patches = Patches(digests[name])
    spans = _proposals(query, patches, 20 * most)
    if not len(spans):
        return []
    scores = _scores(query, scaled(patches.at(spans), query.scatter))
    if query.length:
        scores -= 0.04 * np.log2(np.diff(spans)[:, 0] / query.length) ** 2
    gap = 0 if query.length else 3.5 * patches.digest.step
    kept: list[Match] = []
    while len(kept) < most and scores.max() > LEAST_LIKENESS:
        start, end = spans[scores.argmax()].tolist()
        kept.append(Match(round(start, 6), round(end, 6), float(scores.max())))
        scores[(spans[:, 0] < end + gap) & (spans[:, 1] > start - gap)] = 0
    return kept


def _scores(query: Query, patches: Floats) -> Floats:
    alike = likeness(patches, query.confirmed)
    scores = (alike.max(axis=1) + alike.mean(axis=1)) / 2
    if len(query.rejected):
        nearer = likeness(patches, query.rejected).max(axis=1) - alike.max(axis=1)
        scores -= 2 * (nearer + 0.02).clip(0)
    return scores


def _proposals(query: Query, patches: Patches, most: int) -> Floats:
    """The spans at which the examples' outline fits best. It is far cheaper than whole patches."""
    digest, (blend, shape) = patches.digest, query.outline
    sums = blend @ patches.sums
    steps = np.arange(len(sums))
    lengths = {max(round(query.length * share / digest.step), 1) for share in STRETCHES}
    most = min(most, int(PROPOSALS_A_SECOND * (digest.end - digest.start))) // len(lengths) + 5
    proposed = [np.empty((0, 2))]
    for length in sorted(each for each in lengths if each < len(sums) - 1):
        stride = max(length // 10, 1)
        starts = steps[:-length:stride]
        offsets = length * LASTING_EDGES if query.length else INSTANT_EDGES + 0.5
        means = np.diff(np.interp(offsets[:, None] + starts, steps, sums), axis=0)
        means /= np.diff(offsets)[:, None]
        means -= means.mean(axis=0)
        # Mostly the correlation with the shape, and a little the size.
        fit = (shape @ means) ** 3 / ((means**2).sum(axis=0) + 1) ** 1.35
        peaks = np.flatnonzero(fit == maximum_filter1d(fit, max(length // stride, 3) | 1))
        best = starts[peaks[np.argsort(-fit[peaks])[:most]]]
        proposed.append(best[:, None] + ([0, length] if query.length else [0.5, 0.5]))
    return digest.start + np.concatenate(proposed) * digest.step
