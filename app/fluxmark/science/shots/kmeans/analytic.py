"""The paper's analytic model: two thresholds that stand in for the distances to three centres."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats, Ints
from fluxmark.science.shots.kmeans.boundaries import middle_plane
from fluxmark.science.shots.kmeans.clusters import (
    PAPER_EVENTS,
    PUBLISHED,
    ClusterFit,
    as_tuples,
    nothing_told,
    sampled_timeline,
)
from fluxmark.science.shots.kmeans.samples import PAPER_VARIABLES, Samples, pooled
from fluxmark.science.shots.timeline import Timeline, class_intervals

RTM, ST, LM = (PAPER_EVENTS.index(event) for event in ("RTM", "ST", "LM"))
# The paper's largest normalised I and V on the boundary between ST and LM.
PUBLISHED_MAXIMA = (0.3951, 0.5162)
CLEAR_MARGIN = 0.1  # normalised distance from a threshold at which the confidence is 0.88


@dataclass(frozen=True)
class AnalyticModel:
    """In normalised I, V and b: b > c1 is RTM; otherwise V > c2(I) is LM; otherwise ST."""

    ranges: tuple[tuple[float, ...], ...]  # of I, V and b in raw units
    c1: float
    c2: tuple[float, float]  # slope and intercept
    c3: float  # without I, V beyond it is LM
    c4: float  # without V, I beyond it is ST
    c_rtm: float  # c1 in raw units
    c_lm: tuple[float, float]  # c2 in raw units: slope and intercept
    # 1 as in the paper; -1 where LM lies at lower V, or at higher I, than ST.
    rotation_sign: int = 1
    sxr_sign: int = 1

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "AnalyticModel":
        return cls(**{name: as_tuples(value) for name, value in stored.items()})


def analytic_model(fit: ClusterFit, samples: Sequence[Samples] | None = None) -> AnalyticModel:
    """Derive the thresholds from any fit that has the paper's three variables and events.

    c1 = (b_RTM + (b_ST + b_LM) / 2) / 2, and c2 is the ST/LM middle plane without its b term.
    c3 = c2(the largest I of LM), and c4 solves c2(c4) = the largest V of ST. Those maxima come
    from `samples`; without any they are the paper's.
    """
    if not (set(PAPER_VARIABLES) <= set(fit.variables) and set(PAPER_EVENTS) <= set(fit.names)):
        raise BadInput(
            "The analytic model needs a fit on sxr, rotation and mirnov, "
            "with a cluster for each of RTM, ST and LM."
        )
    columns = [fit.variables.index(name) for name in PAPER_VARIABLES]
    ranges = np.array(fit.ranges)[columns]
    names, centres = np.array(fit.names), np.array(fit.centres)[:, columns]
    rotating, sawtooth, locked = (centres[names == event].mean(axis=0) for event in PAPER_EVENTS)
    normal, constant = middle_plane(locked, sawtooth)
    if not normal[:2].all():
        raise BadInput("The ST and LM clusters do not differ in both soft X-ray and rotation.")
    slope, intercept = float(-normal[0] / normal[1]), float(-constant / normal[1])
    rotation_sign, sxr_sign = int(np.sign(normal[1])), -int(np.sign(normal[0]))

    sxr_limit, rotation_limit = PUBLISHED_MAXIMA
    if samples and fit != PUBLISHED:
        sxr_limit = _extreme(fit, samples, "LM", "sxr", sxr_sign, locked[0])
        rotation_limit = _extreme(fit, samples, "ST", "rotation", rotation_sign, sawtooth[1])
    c1 = float(rotating[2] + (sawtooth[2] + locked[2]) / 2) / 2
    low, width = ranges[:, 0].tolist(), np.diff(ranges)[:, 0].tolist()
    raw_slope = slope * width[1] / width[0]
    return AnalyticModel(
        ranges=as_tuples(ranges.tolist()),
        c1=c1,
        c2=(slope, intercept),
        c3=slope * sxr_limit + intercept,
        c4=(rotation_limit - intercept) / slope,
        c_rtm=low[2] + c1 * width[2],
        c_lm=(raw_slope, low[1] + intercept * width[1] - raw_slope * low[0]),
        rotation_sign=rotation_sign,
        sxr_sign=sxr_sign,
    )


def analytic_timeline(model: AnalyticModel, samples: Samples) -> Timeline:
    """Apply the rule, and where a signal is missing what is left of it.

    b alone tells RTM. Without I, V > c3 is LM; without V, I > c4 is ST. The rest cannot be told.
    """
    if samples.failure or not len(samples.times):
        return nothing_told(samples, samples.set_aside)
    events, margins = _classify(model, samples)
    confidence = 1 / (1 + np.exp(-2 * np.abs(margins) / CLEAR_MARGIN))
    intervals = class_intervals(
        events, PAPER_EVENTS, samples.times, confidence, "on this side of the analytic thresholds"
    )
    no_amplitude = np.isnan(samples.matrix(["mirnov"])[:, 0])
    unseen = {"RTM": no_amplitude, "ST": events < 0, "LM": events < 0}
    return sampled_timeline(samples, intervals, unseen, samples.set_aside or "a signal has a gap")


def agreement(model: AnalyticModel, fit: ClusterFit, samples: Sequence[Samples]) -> float | None:
    """The share of clustered milliseconds to which the analytic model gives the same event."""
    event_of_cluster = np.array([[*PAPER_EVENTS, name].index(name) for name in fit.names])
    same = total = 0
    for shot in pooled(samples, fit.variables):
        clusters = fit.clusters_of(shot)
        agrees = _classify(model, shot)[0] == event_of_cluster[clusters]
        same += int(agrees[clusters >= 0].sum())
        total += int((clusters >= 0).sum())
    return same / total if total else None


def _classify(model: AnalyticModel, samples: Samples) -> tuple[Ints, Floats]:
    """Each millisecond's index in PAPER_EVENTS or -1, and its margin from the threshold."""
    low, high = np.transpose(model.ranges)
    sxr, rotation, amplitude = ((samples.matrix(PAPER_VARIABLES) - low) / (high - low)).T
    rotating = amplitude - model.c1
    locked = model.rotation_sign * (rotation - np.polyval(model.c2, sxr))
    surely_locked = model.rotation_sign * (rotation - model.c3)
    surely_sawtooth = model.sxr_sign * (sxr - model.c4)
    rules = [rotating > 0, locked > 0, locked <= 0, surely_locked > 0, surely_sawtooth > 0]
    margins = np.select(rules, [rotating, locked, locked, surely_locked, surely_sawtooth])
    return np.select(rules, [RTM, LM, ST, LM, ST], -1), np.fmin(np.abs(margins), np.abs(rotating))


def _extreme(
    fit: ClusterFit, samples: Sequence[Samples], event: str, variable: str, sign: int, centre: float
) -> float:
    """How far an event's samples reach in one variable, in the direction of `sign`."""
    members = np.array([*(name == event for name in fit.names), False])
    reach = sign * centre
    for shot in pooled(samples, fit.variables):
        points = fit.points(shot)
        values = points[members[fit.nearest(points)], fit.variables.index(variable)]
        reach = (sign * np.clip(values, 0, 1)).max(initial=reach)
    return float(sign * reach)
