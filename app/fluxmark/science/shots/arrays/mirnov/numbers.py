"""The mode numbers m and n from a mode's phase on each probe.

The phase is ψ + n φ + m θ*, where θ* = θ − λ sin θ + δ sin 2θ + ε cos θ stands for the angle in
which field lines are straight. Every (m, n) is weighed, and so are pickup and no pattern at all.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import i0e, logsumexp

from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.arrays.mirnov.probes import varies

HIGHEST_M, HIGHEST_N = 10, 8
RINGS = 3
# How common each |n| and |m| is taken to be. This decides only between numbers that fit equally.
N_ODDS = np.array([0.01, 1, 0.5, 0.15, 0.03, 0.008, 0.004, 0.002, 0.002])
M_ODDS = np.array([0.5, 1, 1, 0.7, 0.3, 0.1, 0.03, 0.002, 0.002, 0.001, 0.0005])
BELOW_UNIT_Q_ODDS = 0.0005  # of m < n, for which a tokamak has no resonant surface
PICKUP_ODDS, NO_PATTERN_ODDS = 0.5, 0.3
# λ for toroidicity and the Shafranov shift, δ for elongation, ε for a vertical shift.
DISTORTIONS = np.array(
    list(product(np.arange(-0.6, 0.85, 0.1), np.arange(-0.3, 0.35, 0.1), (-0.12, 0, 0.12)))
)
DISTORTION_COSTS = 0.5 * (((DISTORTIONS - (0.2, 0, 0)) / (0.35, 0.15, 0.1)) ** 2).sum(axis=1)
MISFITS = np.radians([7, 14, 26])  # how far good probes may lie from the model
# The share of probes that are wired in reverse: nearly none, or any.
REVERSED_SHARES, REVERSED_ODDS = np.array([0.04, 0.4]), np.array([0.95, 0.05])
STRAY_SHARE = 0.02  # of probes, whose phase means nothing
SURE = 0.98  # the probability from which a number is given
OVER_NEIGHBOURS = 10  # and how much better than the next numbers the phases alone must fit it
WIDEST_GAP = np.radians(185)  # in θ; on a shorter arc, the distortion can pass for another m
LARGEST_ERROR = 0.6  # radians; a probe with a less certain phase does not see the mode


@dataclass(frozen=True)
class PhaseFit:
    m: int | None
    n: int | None
    confidence: float  # of the numbers that are given
    pickup: float  # the probability that the line has one phase everywhere
    m_rivals: list[int]  # the likely values, the likeliest first
    n_rivals: list[int]
    # The best model, with the signs that the probes' angles give to m and n.
    signed_m: int
    signed_n: int
    distortion: list[float]  # λ, δ, ε
    offsets: list[float]  # ψ, for each kind of ring

    def expected(self, phi: Floats, theta: Floats) -> Floats:
        straight = straight_angle(np.nan_to_num(theta), np.array(self.distortion))
        offsets = np.array(self.offsets)[ring_of(phi, theta)]
        return offsets + self.signed_n * np.nan_to_num(phi) + self.signed_m * straight


def ring_of(phi: Floats, theta: Floats) -> Ints:
    """Probes with φ alone are one toroidal ring, and those with θ alone one poloidal ring.

    Nothing ties the phases of such a ring to those of the other probes, so it has its own ψ.
    """
    return np.select([np.isnan(theta), np.isnan(phi)], [1, 2], 0)


def straight_angle(theta: Floats, distortion: Floats) -> Floats:
    return theta + distortion @ np.array([-np.sin(theta), np.sin(2 * theta), np.cos(theta)])


@dataclass(frozen=True)
class Geometry:
    """The probes' angles, with the phases that each m and n would give them."""

    phi: Floats
    theta: Floats

    ms = np.arange(-HIGHEST_M, HIGHEST_M + 1)
    ns = np.arange(-HIGHEST_N, HIGHEST_N + 1)

    @cached_property
    def toroidal(self) -> np.ndarray:
        """(n, probes)"""
        return np.exp(-1j * np.outer(self.ns, np.nan_to_num(self.phi))).astype(np.complex64)

    @cached_property
    def poloidal(self) -> np.ndarray:
        """(m, distortions, probes)"""
        straight = straight_angle(np.nan_to_num(self.theta), DISTORTIONS)
        angles = (self.ms[:, None, None] * straight).astype(np.float32)
        return np.cos(angles) - 1j * np.sin(angles)

    @cached_property
    def log_odds(self) -> Floats:
        """(n, m), before any phase is seen."""
        n, m = np.abs(self.ns)[:, None], np.abs(self.ms)
        odds = np.where(m >= n, 0.6 ** np.maximum(m - 2 * n - 1, 0), BELOW_UNIT_Q_ODDS)
        odds = (
            odds * M_ODDS[m] * np.where((m == n) & (n > 1), 0.2, 1)
        )  # mostly a 1/1 mode's harmonics
        odds *= N_ODDS[n] / odds.sum(axis=1, keepdims=True) / 2
        return np.log(odds)


def fit_phases(
    geometry: Geometry, phases: Floats, errors: Floats, reversed_odds: Floats | None = None
) -> PhaseFit | None:
    """None if fewer than two probes see the mode. `errors` are infinite for a probe left out.

    `reversed_odds` is what other modes say of each probe's wiring, as a likelihood ratio.
    """
    seen = errors < LARGEST_ERROR
    if seen.sum() < 2:
        return None
    measured = np.exp(1j * phases[seen]).astype(np.complex64)
    wiring = np.ones(seen.sum()) if reversed_odds is None else reversed_odds[seen]
    ring = ring_of(geometry.phi, geometry.theta)[seen]
    toroidal, poloidal = geometry.toroidal[:, seen] * measured, geometry.poloidal[..., seen]

    n_at, m_at, shape_at = _candidates(toroidal, poloidal, errors[seen], ring)
    residuals = toroidal[n_at] * poloidal[m_at, shape_at]
    scores, offsets = -DISTORTION_COSTS[shape_at], np.zeros((len(n_at), RINGS))
    for each in np.unique(ring):
        own = ring == each
        its_scores, offsets[:, each] = _Likelihood(errors[seen][own], wiring[own]).best(
            residuals[:, own]
        )
        scores += its_scores
    fits = np.full(geometry.log_odds.shape, -np.inf)
    np.maximum.at(fits, (n_at, m_at), scores)

    # Pickup couples into each cable with either sign.
    in_phase = _Likelihood(errors[seen], np.ones(len(wiring)), np.array([0.6, 0.4]))
    pickup = in_phase.best(measured[None])[0][0] + np.log(PICKUP_ODDS)
    weighed = fits + geometry.log_odds
    total = logsumexp([logsumexp(weighed), pickup, np.log(NO_PATTERN_ODDS)])
    chances = np.exp(weighed - total)
    pickup_chance = np.exp(pickup - total) + chances[HIGHEST_N, HIGHEST_M]
    chances[HIGHEST_N, HIGHEST_M] = 0

    n, n_chance, n_rivals = _decide(chances.sum(axis=1), fits.max(axis=1))
    m, m_chance, m_rivals = _decide(chances.sum(axis=0), fits.max(axis=0))
    best = np.argmax(scores + geometry.log_odds[n_at, m_at])
    if not _encircles(geometry.theta[seen], residuals[best] * np.exp(-1j * offsets[best, ring])):
        m, m_chance, m_rivals = None, 1.0, []
    return PhaseFit(
        m=m,
        n=n,
        confidence=min(n_chance, m_chance),
        pickup=float(pickup_chance),
        m_rivals=m_rivals,
        n_rivals=n_rivals if varies(geometry.phi[seen]) else [],
        signed_m=int(geometry.ms[m_at[best]]),
        signed_n=int(geometry.ns[n_at[best]]),
        distortion=DISTORTIONS[shape_at[best]].round(3).tolist(),
        offsets=offsets[best].round(4).tolist(),
    )


def _encircles(theta: Floats, residuals: np.ndarray) -> bool:
    """Whether the probes that see a mode go far enough around the plasma to count its m."""
    angles = np.sort(theta[np.isfinite(theta)] % (2 * np.pi))
    gap = np.diff(angles, append=angles[:1] + 2 * np.pi).max() if len(angles) else np.inf
    wiring_is_known = np.mean(residuals.real < 0) <= 0.25
    return bool(gap <= (WIDEST_GAP if wiring_is_known else WIDEST_GAP / 3))


def _candidates(toroidal: np.ndarray, poloidal: np.ndarray, errors: Floats, ring: Ints) -> Ints:
    """For each (n, m) that could matter, the distortions that suit it best, as three indices.

    Doubled phases ignore the wiring, and plain ones bear more noise, so both propose one.
    """
    weights = (1 / (errors**2 + MISFITS[1] ** 2)).astype(np.float32)
    flat = poloidal.reshape(-1, poloidal.shape[-1]).T
    found = []
    for power in (1, 2):
        left, right = toroidal**power * weights, flat if power == 1 else flat * flat
        sums = np.sum([abs(left[:, ring == each] @ right[ring == each]) for each in set(ring)], 0)
        fits = sums.reshape(len(toroidal), *poloidal.shape[:2]) / power**2 - DISTORTION_COSTS
        best = fits.max(axis=-1)
        n_at, m_at = np.nonzero(best >= min(0.55 * best.max(), best.max() - 60 / power**2))
        found.append((n_at, m_at, fits[n_at, m_at].argmax(axis=-1)))
    return np.hstack(found)


@dataclass(frozen=True)
class _Likelihood:
    """Of residual phases, against that of phases with no pattern."""

    errors: Floats
    wiring: Floats
    share_odds: Floats | None = None

    def best(self, residuals: np.ndarray) -> tuple[Floats, Floats]:
        """For each row of unit phasors, the log-likelihood at its best ψ, and that ψ."""
        weights = 1 / (self.errors**2 + MISFITS[1] ** 2)
        halved = np.angle(residuals**2 @ weights) / 2
        offsets = np.array([np.angle(residuals @ weights), halved, halved + np.pi])
        cosines = (residuals * np.exp(-1j * offsets).astype(np.complex64)[..., None]).real
        odds = REVERSED_ODDS if self.share_odds is None else self.share_odds
        terms = []
        for misfit in MISFITS:
            sharpness = (1 / (self.errors**2 + misfit**2)).astype(np.float32)
            # Von Mises, floored so that no float underflows, which is slow.
            right, reverse = (
                np.exp(np.maximum(sharpness * (sign * cosines - 1), -30)) / i0e(sharpness)
                for sign in (1, -1)
            )
            offset_range = min(1.0, 1 / np.sqrt(2 * np.pi * sharpness.sum()))
            for share, share_odds in zip(REVERSED_SHARES, odds, strict=True):
                chance = share * self.wiring / (share * self.wiring + 1 - share)
                each = right + chance.astype(np.float32) * (reverse - right)
                logs = np.log((1 - STRAY_SHARE) * each + STRAY_SHARE).sum(axis=-1)
                terms.append(logs + np.log(share_odds * offset_range / len(MISFITS)))
        scores = np.logaddexp.reduce(terms)
        return scores.max(axis=0), np.take_along_axis(offsets, scores.argmax(axis=0)[None], 0)[0]


def _decide(chances: Floats, fits: Floats) -> tuple[int | None, float, list[int]]:
    """From the chance and the fit of each signed value: the size, its chance, and its rivals."""
    zero = len(chances) // 2
    sizes = np.abs(np.arange(len(chances)) - zero)
    by_size = np.bincount(sizes, chances)
    order = np.argsort(-by_size)
    size = int(order[0])
    rivals = [int(each) for each in order[:4] if by_size[each] > (1 - SURE) / 4]
    # What is common must never stand in for a measurement.
    measured = fits[sizes == size].max() > fits[abs(sizes - size) == 1].max() + np.log(
        OVER_NEIGHBOURS
    )
    if by_size[size] >= SURE and measured:
        return size, float(by_size[size]), rivals
    return None, 1.0, rivals
