"""Fitting k-means to a campaign, naming its clusters, and choosing k."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.kmeans.clusters import PUBLISHED, ClusterFit, as_tuples, marked_counts
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, VARIABLES, Samples
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import Interval

K_RANGE = range(2, 10)
MOST_POINTS = 40_000  # place a centre to about 0.001; more would only cost time
MOST_CURVE_POINTS = 8_000  # the curve takes eight fits and is only read by eye
RESTARTS = 4
OUTLIER_SHARE = 0.001  # at each end of a variable's range, so that no glitch sets the scale


@dataclass(frozen=True)
class SseCurve:
    ks: list[int]
    sse: list[float]
    elbow: int


@dataclass(frozen=True)
class _Training:
    unfitted: ClusterFit
    points: Floats  # normalised
    weight: float  # how many training samples each point stands for


def fit_clusters(
    samples: Sequence[Samples],
    *,
    k: int = 3,
    variables: Sequence[str] = PAPER_VARIABLES,
    marks: Mapping[int, Sequence[Interval]] | None = None,
    previous: ClusterFit | None = None,
    seed: int = 0,
    test_share: float = 0.2,
) -> ClusterFit:
    """Fit the training shots. `marks`, by index of shot, name the clusters.

    A cluster without marks is named after the centres of `previous`, or else the published ones.
    """
    if k not in K_RANGE:
        raise BadInput(f"k must be from {K_RANGE[0]} to {K_RANGE[-1]}, not {k}.")
    training = _training(samples, variables, seed, test_share, MOST_POINTS)
    centres, sse = _k_means(training, k, seed)
    fit = replace(training.unfitted, centres=as_tuples(centres.tolist()), sse=sse)
    return _named(fit, samples, marks or {}, previous)


def sse_curve(
    samples: Sequence[Samples],
    *,
    variables: Sequence[str] = PAPER_VARIABLES,
    seed: int = 0,
    test_share: float = 0.2,
) -> SseCurve:
    """The paper's Figure 2. The elbow is the k that gains most beside what the next one gains."""
    training = _training(samples, variables, seed, test_share, MOST_CURVE_POINTS)
    one_cluster = training.weight * training.points.var(axis=0).sum() * len(training.points)
    sse = [_k_means(training, k, seed)[1] for k in K_RANGE]
    gains = -np.diff(np.log(np.array([one_cluster, *sse]) + 1e-3 * one_cluster + 1e-12))
    return SseCurve(list(K_RANGE), sse, K_RANGE[int(np.argmax(gains[:-1] - gains[1:]))])


def _training(
    samples: Sequence[Samples], variables: Sequence[str], seed: int, test_share: float, most: int
) -> _Training:
    if not variables or len(set(variables) & set(VARIABLES)) != len(variables):
        raise BadInput(f"Choose each variable once, from {', '.join(VARIABLES)}.")
    if not 0 <= test_share < 1:
        raise BadInput("The share of test shots must be at least 0 and below 1.")
    reasons = [shot.unusable_for(variables) for shot in samples]
    usable = [index for index, reason in enumerate(reasons) if not reason]
    if not usable:
        cause = max(reasons, key=reasons.count) if reasons else "there are no shots"
        raise BadInput(f"No shot can be clustered: {cause}.")

    random = np.random.default_rng(seed)
    shuffled = random.permutation(usable).tolist()
    held_out = int(test_share * len(usable))
    test, train = sorted(shuffled[:held_out]), sorted(shuffled[held_out:])
    share = min(1.0, most / sum(len(samples[shot].times) for shot in train))
    drawn = []
    for shot in train:
        rows = samples[shot].matrix(variables)
        drawn.append(rows[np.isfinite(rows).all(axis=1) & (random.random(len(rows)) < share)])
    raw = np.concatenate(drawn).astype(np.float64)
    if len(raw) < K_RANGE[-1]:
        raise BadInput(f"Only {len(raw)} ms have every signal, which is too little to cluster.")

    low = np.quantile(raw, OUTLIER_SHARE, axis=0, method="higher")
    high = np.quantile(raw, 1 - OUTLIER_SHARE, axis=0, method="lower")
    ranges = np.column_stack([low, np.where(high > low, high, low + 1)])
    unfitted = ClusterFit(
        tuple(variables), as_tuples(ranges.tolist()), (), (), (), tuple(train), tuple(test), 0, seed
    )
    return _Training(unfitted, np.clip(unfitted.normalise(raw), 0, 1), 1 / share)


def _k_means(training: _Training, k: int, seed: int) -> tuple[Floats, float]:
    # Imported here, as it takes a second that commands which fit nothing should not pay.
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    # One thread: the order in which several add up their sums would change the last digits.
    with threadpool_limits(1, "openmp"), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # constant signals repeat a centre
        fitted = KMeans(k, n_init=RESTARTS, random_state=seed).fit(training.points)
    return fitted.cluster_centers_, float(fitted.inertia_ * training.weight)


def _named(
    fit: ClusterFit,
    samples: Sequence[Samples],
    marks: Mapping[int, Sequence[Interval]],
    previous: ClusterFit | None,
) -> ClusterFit:
    """Name the clusters and list them in the order of EVENTS."""
    votes = np.zeros((len(EVENTS), len(fit.centres)))
    # Marks on test shots would flatter the test score, so they count only if there are no others.
    for shot in (set(marks) & set(fit.train)) or marks:
        votes += marked_counts(fit, samples[shot], marks[shot])
    # A few stray milliseconds beside a transition must not name a cluster.
    decisive = votes >= np.maximum(1, 0.25 * votes.max(axis=1, keepdims=True))
    chosen = {
        cluster: int(np.argmax(votes[:, cluster] * decisive[:, cluster]))
        for cluster in np.flatnonzero(decisive.any(axis=0)).tolist()
    }
    named_by = dict.fromkeys(chosen, "marks")

    inherits = previous is not None and set(previous.names) >= set(EVENTS)
    inherits = inherits and bool(previous and set(previous.variables) & set(fit.variables))
    distances = _distances_to_events(fit, previous if previous and inherits else PUBLISHED)
    unnamed = [cluster for cluster in range(len(fit.centres)) if cluster not in chosen]
    unused = [event for event in range(len(EVENTS)) if event not in chosen.values()]
    chosen = {cluster: int(distances[cluster].argmin()) for cluster in unnamed} | (
        chosen | _one_to_one(distances, unnamed, unused)
    )
    order = sorted(chosen, key=lambda cluster: (chosen[cluster], fit.centres[cluster]))
    fallback = "previous" if inherits else "published"
    return replace(
        fit,
        centres=tuple(fit.centres[cluster] for cluster in order),
        names=tuple(EVENTS[chosen[cluster]] for cluster in order),
        named_by=tuple(named_by.get(cluster, fallback) for cluster in order),
    )


def _distances_to_events(fit: ClusterFit, reference: ClusterFit) -> Floats:
    """Squared, from each cluster to the reference's nearest centre of each event.

    Each fit is normalised by its own ranges, so gains and units do not matter.
    """
    shared = [name for name in fit.variables if name in reference.variables]
    ours = np.array(fit.centres)[:, [fit.variables.index(name) for name in shared]]
    theirs = np.array(reference.centres)[:, [reference.variables.index(name) for name in shared]]
    distances = ((ours[:, None] - theirs) ** 2).sum(axis=2)
    names = np.array(reference.names)
    return np.column_stack([distances[:, names == event].min(axis=1) for event in EVENTS])


def _one_to_one(distances: Floats, clusters: list[int], events: list[int]) -> dict[int, int]:
    """The closest pairing that uses no cluster and no event twice."""
    pairs = min(len(clusters), len(events))
    pairings = (
        dict(zip(some_clusters, some_events, strict=True))
        for some_clusters in permutations(clusters, pairs)
        for some_events in permutations(events, pairs)
    )
    return min(pairings, key=lambda pairing: sum(distances[pair] for pair in pairing.items()))
