"""Finding the stretches or instants that are most like a few examples, with no training."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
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
from fluxmark.science.shots.teaching.prominence import (
    TENTHS,
    overall,
    prominence_of_instants,
    prominence_of_stretches,
    surroundings,
)

STRETCHES = (0.45, 0.67, 1.0, 1.5, 2.2)  # the lengths tried, in those of the examples
PROPOSALS_A_SECOND = 60
LEAST_LIKENESS = 0.3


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
    detail: Floats  # the mean of the confirmed, in tenths of their length
    telling: Floats  # how far they stand out in each row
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
        found = ((p.digests.counterpart_digest(signal, role), p.start, p.end) for p in places)
        return [(digest, start, end) for digest, start, end in found if digest]

    examples = seen(confirmed)
    digest, start, _ = examples[0]
    length = float(np.median([end - start for _, start, end in examples]))
    around = surroundings(digest, start, length)
    scatter = scatter_of(around.background(length))
    yes, no = (
        scaled(np.concatenate([np.empty((0, *SHAPE)), *(patch_at(*e) for e in each)]), scatter)
        for each in (examples, seen(rejected))
    )
    fine = np.concatenate([patch_at(*each, TENTHS) for each in examples])
    if length:
        prominence = prominence_of_stretches(fine, around.background(length, TENTHS))
    else:
        prominence = prominence_of_instants(fine, around.background(0))
    agreement = likeness(yes, yes).mean().clip(0) ** 2
    # A signal is the wrong one if what the reviewer rejected looks like the examples in it.
    misleading = (likeness(no, yes).max(axis=1).clip(0) ** 2).sum()
    trust = len(yes) ** 2 / (len(yes) + 0.3 * misleading)
    promise = np.exp(np.log(overall(prominence) + 0.1).mean()) * agreement * trust
    return Query(
        signal,
        role,
        length,
        scatter,
        yes,
        no,
        fine.mean(axis=0),
        prominence.mean(axis=0),
        float(promise),
    )


def matches(query: Query, digest: Digest, most: int = 100) -> list[Match]:
    """The likest places in one shot, the likest first. No two overlap."""
    patches = Patches(digest)
    spans = _proposals(query, patches, 20 * most)
    if not len(spans):
        return []
    scores = _scores(query, scaled(patches.at(spans), query.scatter))
    if query.length:
        scores -= 0.04 * np.log2(np.diff(spans)[:, 0] / query.length) ** 2
    gap = 0 if query.length else 3.5 * digest.step
    kept: list[Match] = []
    while len(kept) < most and scores.max() > LEAST_LIKENESS:
        start, end = spans[scores.argmax()].tolist()
        kept.append(Match(round(start, 6), round(end, 6), float(scores.max())))
        scores[(spans[:, 0] < end + gap) & (spans[:, 1] > start - gap)] = 0
    return kept


def with_fitted_edges(query: Query, digest: Digest, match: Match) -> Match:
    """A search tries only a few lengths, and a match that may become a label deserves better."""
    span = np.array([match.start, match.end])
    if not query.length:
        return match
    reach = 3 * (match.end - match.start)
    patches = Patches(digest.between(match.start - reach, match.end + reach))
    # The rows that do not show the event would only add noise.
    weights = (query.telling / (np.linalg.norm(query.detail, axis=1) + 1e-9))[:, None]
    for share in (0.45, 0.12):
        moves = np.linspace(-share, share, 9) * np.diff(span)
        spans = span + np.array(list(product(moves, moves)))
        spans = spans[np.diff(spans)[:, 0] >= 0.5 * np.diff(span)]
        alike = likeness(weights * patches.at(spans, TENTHS), weights * query.detail[None])
        span = spans[alike.argmax()]
    start, end = span.round(5).tolist()
    return Match(start, end, match.likeness)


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
