"""Fitting k-means to a campaign, and choosing k."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats
from fluxmark.science.shots.kmeans.clusters import ClusterFit, as_tuples
from fluxmark.science.shots.kmeans.naming import named
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, VARIABLES, Samples
from fluxmark.science.shots.timeline import Interval

K_RANGE = range(2, 10)
MOST_POINTS = 40_000  # place a centre to about 0.001; more would only cost time
MOST_CURVE_POINTS = 8_000  # the curve takes eight fits and is only read by eye
RESTARTS = 4
SEEDING_POINTS, SEEDING_TRIALS = 1000, 4
CONVERGED = 1e-6  # change in the mean distance to the centres, in normalised units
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
    """Fit the training shots. `marks`, by index of shot, and `previous` help to name clusters."""
    if k not in K_RANGE:
        raise BadInput(f"k must be from {K_RANGE[0]} to {K_RANGE[-1]}, not {k}.")
    training = _training(samples, variables, seed, test_share, MOST_POINTS)
    centres, sse = _k_means(training, k, seed)
    fit = replace(training.unfitted, centres=as_tuples(centres.tolist()), sse=sse)
    return named(fit, samples, marks or {}, previous)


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
    """The best of several starts. SciPy's, since scikit-learn's takes a second to import."""
    from scipy.cluster.vq import kmeans, vq

    random, points, fits = np.random.default_rng(seed), training.points, []
    for _ in range(RESTARTS):
        start = _spread_centres(points[random.choice(len(points), SEEDING_POINTS)], k, random)
        centres = kmeans(points, start, thresh=CONVERGED, check_finite=False)[0]
        fits.append((float((vq(points, centres, check_finite=False)[1] ** 2).sum()), centres))
    sse, centres = min(fits, key=lambda fit: fit[0])
    # Constant signals leave clusters empty, which then repeat a centre.
    return np.resize(centres, (k, points.shape[1])), sse * training.weight


def _spread_centres(points: Floats, k: int, random: np.random.Generator) -> Floats:
    """Greedy k-means++: each is the best of a few points, drawn by their distance from the rest."""
    centres = [points[0]]
    nearest = ((points - points[0]) ** 2).sum(axis=1)
    for _ in range(1, k):
        drawn = np.searchsorted(nearest.cumsum(), random.random(SEEDING_TRIALS) * nearest.sum())
        trials = points[np.minimum(drawn, len(points) - 1)]
        distances = np.minimum(nearest, ((points - trials[:, None]) ** 2).sum(axis=2))
        best = distances.sum(axis=1).argmin()
        centres.append(trials[best])
        nearest = distances[best]
    return np.array(centres)
