"""python -m benchmarks.chains [judge|design] [FIELDS]: about 6 s for each field."""

import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.chains import fields
from benchmarks.chains.fields import LINES, Field
from benchmarks.chains.truth import TrueChain, Truth
from fluxmark.notebook.common import local_task
from fluxmark.science.orbits.chains.chain import Chain
from fluxmark.science.orbits.plot import Plot
from fluxmark.services.models.model_files import named_model
from fluxmark.services.orbits.chains.reports import ChainReport, report_on
from fluxmark.services.orbits.files.classifications import classify_plot

# Punctures, and the tracer's scatter in units of the minor radius.
CONDITIONS = {"500 points": (500, 0.0), "150 points": (150, 0.0), "noise of 3e-4": (500, 3e-4)}
LONGEST_PERIOD = 16  # that is searched for; longer ones are checked where they are reported
SAME_PLACE = 0.15  # minor radii between a reported O-point and the true one
Scores = dict[str, list[float]]
model = cache(named_model)


def surveyed(plot: Plot) -> tuple[ChainReport, float]:
    """With the CPU time that it adds to classifying the plot."""
    with local_task() as task:
        classified = classify_plot(task, plot, model("orbits", "default"))
    start = time.process_time()
    return report_on(classified), time.process_time() - start


def distance(chain: Chain, true: TrueChain) -> float:
    if chain.m not in (None, len(true.o_points)):
        return np.inf
    return np.linalg.norm(true.o_points - max(chain.o_points), axis=1).min()


def score(chains: list[Chain], truths: list[TrueChain]) -> Iterator[tuple[str, float]]:
    left = list(truths)
    for chain in chains:
        true = min(left, key=lambda true: distance(chain, true), default=None)
        real = true is not None and distance(chain, true) < SAME_PLACE
        yield "false, of those reported", not real
        if real:
            left = [each for each in left if each is not true]
            yield from _errors(chain, true)
    for true in truths:
        if true.spacings > 0.5 and true.covered and true.residue < 1:
            found = all(each is not true for each in left)
            yield "found", found
            if true.area is not None:
                yield "found, of those with a sharp separatrix", found


def _errors(chain: Chain, true: TrueChain) -> Iterator[tuple[str, float]]:
    if true.area is None:
        return
    for name, size, value in (("area", chain.area, true.area), ("width", chain.width, true.width)):
        yield f"bounds hold the {name}", size.low <= value <= (size.high or np.inf)
        if true.spacings > 0.5 and size.value:
            yield f"median error in {name}", abs(size.value / value - 1)
    if true.spacings > 0.5:
        yield "given only as bounds", chain.area.value is None
        yield "median error in O-point", distance(chain, true)
        yield "O-point within 1%", distance(chain, true) < 0.01
        if chain.residue:
            yield "median error in residue", abs(chain.residue / true.residue - 1)


def share_shift(field: Field, report: ChainReport) -> float:
    """The largest change in a share when 20 lines are added in the outer fifth of the radius."""
    actions = field.actions(LINES)
    edge = np.linspace(actions[-LINES // 5], actions[-1], 22)[1:-1]
    more, _ = surveyed(field.plot(500, actions=np.append(actions, edge)))
    return max(abs(more.shares[name] - share) for name, share in report.shares.items())


def judge(field: Field, scores: dict[str, Scores]) -> None:
    true_chains = cache(Truth(field).chains)
    for condition, (length, noise) in CONDITIONS.items():
        report, seconds = surveyed(field.plot(length, noise))
        periods = {*range(1, LONGEST_PERIOD + 1), *(chain.period for chain in report.chains)}
        truths = [
            true if period <= LONGEST_PERIOD else replace(true, covered=False)
            for period in periods
            for true in true_chains(period)
        ]
        for name, value in score(report.chains, truths):
            scores[condition][name].append(value)
        scores[condition]["median seconds"].append(seconds)
        if condition == "500 points":
            shift = share_shift(field, report)
            scores[condition]["median shift of the shares"].append(shift)
            scores[condition]["shares shift by under 3 points"].append(shift < 0.03)


def main(which: str = "judge", count: str = "48") -> None:
    families = {"judge": fields.JUDGE, "design": fields.DESIGN}[which]
    scores: dict[str, Scores] = defaultdict(lambda: defaultdict(list))
    for seed in range(int(count)):
        judge(families[seed % len(families)](np.random.default_rng(seed)), scores)
    for condition, measures in scores.items():
        print(condition)
        for name, values in sorted(measures.items()):
            share = f"{np.mean(values):.1%} ({sum(values):.0f} of {len(values)})"
            print(f"  {name}: {f'{np.median(values):.4f}' if 'median' in name else share}")


if __name__ == "__main__":
    main(*sys.argv[1:])
