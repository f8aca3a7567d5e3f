"""The shot methods on simulated shots whose seeds no training has seen.

Name `campaigns` or `independent` to print only that part.
"""

import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.independent_shots import EventScore, score_events, simulate
from fluxmark.science.arrays import Floats
from fluxmark.science.results import Results
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.event_type import Example, ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.outline import evidence_of
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.kmeans.analytic import agreement, analytic_model
from fluxmark.science.shots.kmeans.clusters import PUBLISHED, cluster_timeline, confusion
from fluxmark.science.shots.kmeans.fitting import fit_clusters, sse_curve
from fluxmark.science.shots.kmeans.samples import Samples, sample_shot
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.simulation.campaign import PAPER_CAMPAIGN, simulate_shot
from fluxmark.science.shots.simulation.conditions import JTEXT, UNSEEN, Conditions
from fluxmark.science.shots.timeline import Interval, Timeline, event_mask, event_masks, instants

SEED = 6060
INDEPENDENT_SEEDS = range(5000, 6000)
EVENTS = ("RTM", "ST", "LM")
POINT_EVENTS = ("crash", "ELM", "disruption")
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
    "default, soft X-ray and Mirnov only": ("rotation", "ip", "rmp"),
    "default, soft X-ray only": ("rotation", "ip", "rmp", "mirnov"),
}
LACKING = {
    "All that a shot has": (),
    "No Dα": ("dalpha",),
    "No probe": ("mirnov",),
    "Soft X-ray, probe and current": ("dalpha", "density", "locked_mode", "rotation", "rmp"),
    "Probe and current": ("sxr", "ece", "dalpha", "density", "locked_mode", "rotation", "rmp"),
}
REVIEWED_COUNTS = (1, 5, 20, 60)
UNREVIEWED = 80


@dataclass(frozen=True)
class Case:
    truth: list[Interval]
    crash_times: Floats
    samples: Samples
    results: ShotResults  # its stored evidence
    timelines: dict[str, Timeline]  # by the entries of WITHOUT
    seconds: float  # of CPU, to sample the shot and classify it


def classify(shot: Shot) -> tuple[ShotResults, Timeline]:
    """As an import does: the evidence is gathered and kept, and the signals are let go."""
    fresh = Results.of(shot)
    kept = {result.name: result.to_arrays(fresh[result]) for result in evidence_of(BUILT_IN)}
    stored: ShotResults = Results(NotImplemented, lambda result: kept[result.name])
    return stored, predict(BUILT_IN, stored, {})


def run_case(index: int, conditions: Conditions) -> Case:
    simulated = simulate_shot(SEED, index, conditions)
    start = time.process_time()
    samples, (results, timeline) = sample_shot(simulated.shot), classify(simulated.shot)
    seconds = time.process_time() - start
    timelines = {
        name: classify(without(simulated.shot, roles))[1] if roles else timeline
        for name, roles in WITHOUT.items()
        if conditions is JTEXT or not roles
    }
    return Case(simulated.truth, simulated.crash_times, samples, results, timelines, seconds)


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
        f"{unseen.any(axis=1).mean():.2%}",
        f"{(truth & unseen).any(axis=1).mean():.2%}",
        f"{found[truth[:, locked], locked].mean():.1%}",
        f"{np.median(offsets) * 1e3:.2f} ms",
        " / ".join(f"{value:.3f}" for value in f1) if coexisting.any() else "–",
    ]


def method_rows(name: str, cases: list[Case]) -> Iterable[list[str]]:
    fit = fit_clusters([case.samples for case in cases])
    yield [name, "k-means", *scores(cases, [cluster_timeline(fit, c.samples) for c in cases])]
    for method in cases[0].timelines:
        timelines = [case.timelines[method] for case in cases]
        yield [name, method, *scores(cases, timelines)]


def crash_row(name: str, cases: list[Case]) -> list[object]:
    misses, inventions = [], []
    for case in cases:
        timeline, true = case.timelines["default"], case.crash_times
        found = instants(timeline.intervals, "crash")
        distances = np.abs(true[:, None] - found)
        visible = ~event_mask(timeline.cannot_tell, "crash", true)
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


def stricter_lab(case: Case) -> list[Interval]:
    """Reviewers for whom an oscillation above 8 kHz is another kind of mode than a tearing one."""
    track = case.results[EVIDENCE].track

    def is_slow(interval: Interval) -> bool:
        fast = track.frequency[event_mask([interval], "RTM", track.times)] > 8e3
        return fast.sum() <= len(fast) / 2

    return [interval for interval in case.truth if interval.event != "RTM" or is_slow(interval)]


def refit_row(name: str, cases: list[Case], marks: list[list[Interval]]) -> list[str]:
    kinds = [kind for kind in BUILT_IN if not kind.instant]
    reviewed = list(zip(cases, marks, strict=True))

    def error(count: int) -> str:
        models = {}
        for kind in kinds if count else ():
            examples = [
                Example(case.results, [i for i in its if i.event == kind.name], [case.samples.span])
                for case, its in reviewed[:count]
            ]
            models[kind.name] = kind.detector.learn(examples, 0)
        rest = [replace(case, truth=its) for case, its in reviewed[-UNREVIEWED:]]
        return scores(rest, [predict(kinds, case.results, models) for case in rest])[0]

    return [name, *map(error, (0, *REVIEWED_COUNTS))]


def independent_rows() -> Iterator[list[object]]:
    totals = dict.fromkeys(LACKING, EventScore())
    for seed in INDEPENDENT_SEEDS:
        shot, truth = simulate(seed, arrays=False)
        for name, roles in LACKING.items():
            timeline = predict(BUILT_IN, Results.of(without(shot, roles)), {})
            totals[name] += score_events(truth, timeline.intervals, timeline.cannot_tell)
    for name, total in totals.items():
        yield [
            name,
            f"{total.wrong:.2%}",
            f"{total.cannot_tell:.2%}",
            *(f"{total.f1(event):.3f}" if total.f1(event) else "–" for event in POINT_EVENTS),
            f"{total.right_when_sure:.1%}",
        ]


def print_campaigns() -> None:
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
        "Campaign, Method, Wrong, Cannot tell, Hiding an event, LM recall, Edge error, "
        "F1 of RTM / ST / LM",
        (row for name, cases in campaigns.items() for row in method_rows(name, cases)),
    )
    table(
        "Crashes and time",
        "Campaign, Crashes, Found, Real, Time error, CPU per shot",
        (crash_row(name, cases) for name, cases in campaigns.items()),
    )
    free = campaigns["Free"]
    labs = {"Count no mode above 8 kHz": stricter_lab, "Mark the truth": lambda case: case.truth}
    table(
        "Refitting",
        f"Reviewers, Shipped, {', '.join(map(str, REVIEWED_COUNTS))} reviewed",
        (refit_row(name, free, list(map(marks, free))) for name, marks in labs.items()),
    )


def main() -> None:
    parts = sys.argv[1:] or ("independent", "campaigns")
    if "independent" in parts:
        table(
            "The independent simulator",
            "Signals, Wrong, Cannot tell, F1 of crashes, Of ELMs, Of disruptions, Right when sure",
            independent_rows(),
        )
    if "campaigns" in parts:
        print_campaigns()


if __name__ == "__main__":
    main()
