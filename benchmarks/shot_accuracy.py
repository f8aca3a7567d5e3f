"""The shot methods on simulated campaigns whose seeds and conditions no training has seen."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.events.evidence import Evidence, gather_evidence
from fluxmark.science.shots.events.finding import default_model, find_events
from fluxmark.science.shots.events.refitting import refit
from fluxmark.science.shots.events.scoring import wrong_milliseconds
from fluxmark.science.shots.kmeans.analytic import agreement, analytic_model
from fluxmark.science.shots.kmeans.clusters import PUBLISHED, cluster_timeline, confusion
from fluxmark.science.shots.kmeans.fitting import fit_clusters, sse_curve
from fluxmark.science.shots.kmeans.samples import Samples, sample_shot
from fluxmark.science.shots.shot import EVENTS, Shot
from fluxmark.science.shots.simulation.campaign import PAPER_CAMPAIGN, simulate_shot
from fluxmark.science.shots.simulation.conditions import JTEXT, UNSEEN, Conditions
from fluxmark.science.shots.timeline import Interval, Timeline, event_mask, event_masks

SEED = 6060
CRASH_TOLERANCE = 0.001  # s
# One gain for the whole campaign, without which k-means could not work at all.
SHIFTED = replace(
    JTEXT,
    gain=(37.0, 37.0),
    rates=(400e3,),
    sawtooth_period=(0.008, 0.024),
    mode_frequency=(6e3, 20e3),
)
CAMPAIGNS = {"J-TEXT": JTEXT, "Shifted": SHIFTED, "Free": UNSEEN}
WITHOUT = {
    "default": (),
    "default, no rotation": ("rotation",),
    "default, soft X-ray and Mirnov only": ("rotation", "ip", "rmp"),
    "default, soft X-ray only": ("rotation", "ip", "rmp", "mirnov"),
}
REVIEWED_COUNTS = (1, 5, 20, 60)


@dataclass(frozen=True)
class Case:
    truth: list[Interval]
    crash_times: Floats
    samples: Samples
    evidence: dict[str, Evidence]  # for each entry of WITHOUT
    seconds: float  # of CPU, to sample the shot and classify it


def run_case(index: int, conditions: Conditions) -> Case:
    simulated = simulate_shot(SEED, index, conditions)
    start = time.process_time()
    samples, evidence = sample_shot(simulated.shot), gather_evidence(simulated.shot)
    find_events(evidence, default_model())
    seconds = time.process_time() - start
    variants = {
        name: gather_evidence(without(simulated.shot, roles)) if roles else evidence
        for name, roles in WITHOUT.items()
    }
    return Case(simulated.truth, simulated.crash_times, samples, variants, seconds)


def without(shot: Shot, roles: Sequence[str]) -> Shot:
    return replace(
        shot, roles={role: name for role, name in shot.roles.items() if role not in roles}
    )


def table(title: str, header: str, rows: Iterable[Sequence[object]]) -> None:
    columns = header.split(", ")
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def paper_row(name: str, cases: list[Case]) -> list[object]:
    samples, marks = [case.samples for case in cases], dict(enumerate(c.truth for c in cases))
    fit = fit_clusters(samples)
    scores, published = confusion(fit, samples, marks), confusion(PUBLISHED, samples, marks)
    shares = (
        scores.train_accuracy,
        scores.test_accuracy,
        agreement(analytic_model(fit, samples), fit, samples),
        published.test_accuracy,
    )
    return [name, sse_curve(samples).elbow, *(f"{share:.2%}" for share in shares)]


def scored_times(case: Case) -> Floats:
    """The flat-top where k-means has all its signals, so that every method has the same time."""
    complete = np.isfinite(case.samples.matrix(PUBLISHED.variables)).all(axis=1)
    return case.samples.times[complete]


def scores(cases: list[Case], timelines: list[Timeline]) -> list[str]:
    """Errors, "cannot tell", locked-mode recall, boundary error, and F1 where events coexist."""
    truth, found, unseen = (
        np.concatenate(
            [
                event_masks(part, EVENTS, scored_times(case))
                for case, part in zip(cases, parts, strict=True)
            ]
        )
        for parts in (
            [case.truth for case in cases],
            [timeline.intervals for timeline in timelines],
            [timeline.cannot_tell for timeline in timelines],
        )
    )
    offsets = [
        min(
            (
                abs(getattr(other, side) - getattr(true, side))
                for other in timeline.intervals
                if other.event == true.event
            ),
            default=np.inf,
        )
        for case, timeline in zip(cases, timelines, strict=True)
        for true in case.truth
        for side in ("start", "end")
    ]
    overlaps = [
        event_masks(case.truth, EVENTS, scored_times(case)).sum(axis=1) > 1 for case in cases
    ]
    coexisting = np.concatenate([np.full(len(both), both.any()) for both in overlaps])
    hits, size = (truth & found)[coexisting].sum(axis=0), truth[coexisting].sum(axis=0)
    f1 = 2 * hits / np.maximum(size + found[coexisting].sum(axis=0), 1)
    locked = EVENTS.index("LM")
    return [
        f"{((truth != found) & ~unseen).any(axis=1).mean():.2%}",
        f"{(truth & unseen).any(axis=1).mean():.2%}",
        f"{found[truth[:, locked], locked].mean():.1%}",
        f"{np.median(offsets) * 1e3:.2f} ms",
        " / ".join(f"{value:.3f}" for value in f1) if coexisting.any() else "–",
    ]


def method_rows(name: str, cases: list[Case]) -> Iterable[list[str]]:
    fit = fit_clusters([case.samples for case in cases])
    yield [name, "k-means", *scores(cases, [cluster_timeline(fit, c.samples) for c in cases])]
    for method in WITHOUT:
        timelines = [find_events(case.evidence[method], default_model()) for case in cases]
        yield [name, method, *scores(cases, timelines)]


def crash_row(name: str, cases: list[Case]) -> list[object]:
    misses, inventions = [], []
    for case in cases:
        evidence, true = case.evidence["default"], case.crash_times
        found = evidence.crashes.times
        distances = np.abs(true[:, None] - found)
        visible = ~event_mask(evidence.cannot_tell, "ST", true)
        misses += distances.min(axis=1, initial=np.inf)[visible].tolist()
        inventions += distances.min(axis=0, initial=np.inf).tolist()
    return [
        name,
        len(misses),
        f"{np.mean(np.less(misses, CRASH_TOLERANCE)):.1%}",
        f"{np.mean(np.less(inventions, CRASH_TOLERANCE)):.1%}",
        f"{np.median(misses) * 1e6:.0f} µs",
        f"{np.median([case.seconds for case in cases]) * 1e3:.0f} ms",
    ]


def confidence_rows(cases: list[Case]) -> Iterable[list[object]]:
    stated, right = [], []
    for case in cases:
        for evidence in case.evidence.values():
            for interval in find_events(evidence, default_model()).intervals:
                inside = evidence.times[event_mask([interval], interval.event, evidence.times)]
                stated.append(interval.confidence)
                right.append(event_mask(case.truth, interval.event, inside).mean())
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 1)):
        chosen = np.greater_equal(stated, low) & np.less(stated, high)
        means = (f"{np.mean(values, where=chosen):.3f}" for values in (stated, right))
        yield [f"{low} to {high}", chosen.sum(), *means]


def stricter_lab(case: Case) -> list[Interval]:
    """Reviewers for whom an oscillation above 8 kHz is another kind of mode than a tearing one."""
    track = case.evidence["default"].track

    def is_slow(interval: Interval) -> bool:
        fast = track.frequency[event_mask([interval], "RTM", track.times)] > 8e3
        return fast.sum() <= len(fast) / 2

    return [interval for interval in case.truth if interval.event != "RTM" or is_slow(interval)]


def refit_row(name: str, reviewed: list[tuple[Evidence, list[Interval]]]) -> list[str]:
    rest = reviewed[max(REVIEWED_COUNTS) :]

    def error(model: Model) -> str:
        wrong = [
            wrong_milliseconds(find_events(evidence, model), marks, evidence.times)
            for evidence, marks in rest
        ]
        return f"{np.concatenate(wrong).mean():.2%}"

    refits = [refit(reviewed[:count]) for count in REVIEWED_COUNTS]
    errors = [error(refitted.model) for refitted in refits]
    return [name, error(default_model()), *errors, f"{refits[-1].held_out_error:.2%}"]


def main() -> None:
    run_case(0, JTEXT)  # compile or load the kernels
    campaigns = {
        name: [run_case(index, conditions) for index in range(PAPER_CAMPAIGN)]
        for name, conditions in CAMPAIGNS.items()
    }
    table(
        "The paper's method",
        "Campaign, Elbow, k-means on training shots, On test shots, Analytic agrees, Published",
        [paper_row("J-TEXT", campaigns["J-TEXT"])],
    )
    table(
        "Events",
        "Campaign, Method, Wrong, Cannot tell, LM recall, Edge error, F1 of RTM / ST / LM",
        (row for name, cases in campaigns.items() for row in method_rows(name, cases)),
    )
    table(
        "Crashes and time",
        "Campaign, Crashes, Found, Real, Time error, CPU per shot",
        (crash_row(name, cases) for name, cases in campaigns.items()),
    )
    free = campaigns["Free"]
    table("Confidence", "Stated, Intervals, Mean stated, Share right", confidence_rows(free))
    labs = {
        "Count no mode above 8 kHz": [(c.evidence["default"], stricter_lab(c)) for c in free],
        "Have soft X-ray only": [
            (c.evidence["default, soft X-ray only"], c.truth) for c in campaigns["J-TEXT"]
        ],
        "Agree with the model": [(c.evidence["default"], c.truth) for c in free],
    }
    table(
        "Refitting",
        f"Reviewers, Shipped, {', '.join(map(str, REVIEWED_COUNTS))} reviewed, Its own estimate",
        (refit_row(name, reviewed) for name, reviewed in labs.items()),
    )


if __name__ == "__main__":
    main()
