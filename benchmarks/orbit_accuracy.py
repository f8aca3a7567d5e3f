"""The default orbit model on map families and section shapes that it was never trained on.

    python -m benchmarks.orbit_accuracy [--fields N] [--quick]

Everything here is simulated. The paper's features are retrained on the default model's own
training set, which takes a few minutes; --quick leaves that column out.
"""

import argparse
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from fluxmark.science.arrays import Bools, Floats, Ints
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.classifier.default_trees import train_model
from fluxmark.science.orbits.classifier.models import default_model, published_model
from fluxmark.science.orbits.classifier.training import simulate_examples
from fluxmark.science.orbits.classifier.verdict import DECISIVE, is_withheld
from fluxmark.science.orbits.derived import derived_lengths
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, PAPER_FEATURES
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.measurement import FEWEST_BEFORE_LOSS, Measurement, measure_orbit
from fluxmark.science.orbits.physics.rotation import find_rotation
from fluxmark.science.orbits.plot import CLASSES, Plot
from fluxmark.science.orbits.simulation import tracer
from fluxmark.science.orbits.simulation.cutouts import cut_out
from fluxmark.science.orbits.simulation.fields import HELD_OUT_FAMILIES, log_uniform
from fluxmark.science.orbits.simulation.maps import Field
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set
from fluxmark.science.orbits.simulation.plots import section_plot, with_strong_drift
from fluxmark.science.orbits.simulation.sections import HELD_OUT_SECTIONS
from fluxmark.science.orbits.simulation.starts import choose_starts
from fluxmark.science.orbits.simulation.truth import (
    ISLAND,
    LONGEST_TRACE,
    QUASIPERIODIC,
    SEPARATRIX,
    Line,
    trace_lines,
)

STREAM = 7002
LINES = 32
TRUE_TO = 1e-6  # turns per puncture
LONG = (1000, LONGEST_TRACE)
CONFIDENCE_BANDS = (0.0, 0.6, DECISIVE, 0.95, 0.99, 1.0)

Known = tuple[Line, float | None]  # with its true rotation number


@dataclass(frozen=True)
class Case:
    name: str
    lengths: tuple[int, int]
    flaws: Callable[[Generator], list[tracer.Flaw]] = lambda rng: []
    axis_given: bool = True
    drifting: bool = False
    in_window: bool = False
    kept: Callable[[Field, list[Line]], list[int]] = lambda map_, lines: list(range(len(lines)))


def _noise(rng: Generator) -> list[tracer.Flaw]:
    return [tracer.scatter(rng, 1e-3), tracer.rounding(rng)]


def _outer(map_: Field, lines: list[Line]) -> list[int]:
    radii = [map_.polar(line.states)[1].mean() if len(line.states) else math.inf for line in lines]
    return sorted(np.argsort(radii)[len(lines) // 2 :].tolist())


def _islands(map_: Field, lines: list[Line]) -> list[int]:
    return [place for place, line in enumerate(lines) if line.label == ISLAND]


DEFAULT_CASE = Case("1,000 to 8,000 points, axis estimated", LONG, axis_given=False)
CASES = (
    Case("The same with the axis given, as in the rows below", LONG),
    Case("With tracer noise (0.1 to 4%)", LONG, _noise),
    Case("300 points", (300, 300)),
    DEFAULT_CASE,
    Case("300 points with tracer noise", (300, 300), _noise),
    Case("100 points", (100, 100)),
    Case("1,000 to 8,000 points, sorted or shuffled", LONG, lambda rng: [tracer.reordering(rng)]),
    Case("300 points, drifting by up to a third of the flux", (300, 300), drifting=True),
    Case("A cut-out window, no axis", (2000, 2000), axis_given=False, in_window=True),
    Case("A cut-out window", (2000, 2000), in_window=True),
    Case("Only the outer half of the lines, no axis", (1000, 1000), axis_given=False, kept=_outer),
    Case("Only the islands, no axis", (1000, 1000), axis_given=False, kept=_islands),
)


@dataclass
class Scored:
    rows: list[Measurement] = field(default_factory=list)
    truths: list[int] = field(default_factory=list)
    left_out: int = 0
    rotation_misses: list[tuple[float, float]] = field(default_factory=list)  # with stated errors

    def add(self, measured: Measurement, label: str | None) -> None:
        if label is None:
            self.left_out += 1
        else:
            self.rows.append(measured)
            self.truths.append(CLASSES.index(label))

    @property
    def labels(self) -> Ints:
        return np.array(self.truths)

    def probabilities(self, model: Model) -> Floats:
        return model.probabilities(self.features, FEATURE_NAMES)

    @property
    def features(self) -> Floats:
        return np.array([measured.features for measured in self.rows])

    def given(self, model: Model) -> Bools:
        """The rows whose class a user is told."""
        in_window = self.features[:, FEATURE_NAMES.index("cut_out")] > 0
        judged = np.array([measured.judged for measured in self.rows])
        given: Bools = judged & ~is_withheld(self.probabilities(model), in_window)
        return given

    def rotation_summary(self) -> str:
        """The share of regular lines' rotation numbers that lie within their stated error."""
        if not self.rotation_misses:
            return ""
        misses, errors = np.transpose(self.rotation_misses)
        return f"{np.mean(misses <= errors + TRUE_TO):.1%}"

    def summary(self, model: Model) -> str:
        right, given = self.probabilities(model).argmax(axis=1) == self.labels, self.given(model)
        found = (right & given)[self.labels == CLASSES.index(SEPARATRIX)]
        recall = f" ({found.mean():.0%})" if len(found) else ""
        return f"{1 - right[given].mean():.2%}{recall}"


def held_out_plots(number: int) -> Iterator[tuple[Case, Plot, list[Known], int]]:
    rng = np.random.default_rng([STREAM, number, STREAM])
    map_ = HELD_OUT_FAMILIES[number % len(HELD_OUT_FAMILIES)](rng)
    lines = trace_lines(map_, choose_starts(map_, LINES, rng), rng)
    known = [(line, true_rotation(line)) for line in lines]
    for case in CASES:
        section = HELD_OUT_SECTIONS[number % len(HELD_OUT_SECTIONS)](rng)
        length = round(log_uniform(rng, *case.lengths))
        traced = with_strong_drift(map_, lines, length, rng) if case.drifting else lines
        plot = section_plot(map_, traced, length, section, case.flaws(rng), rng)
        plot = cut_out(plot, rng) if case.in_window else plot
        kept = case.kept(map_, lines)
        orbits = tuple(plot.orbits[place] for place in kept)
        plot = replace(plot, orbits=orbits, axis=plot.axis if case.axis_given else None)
        yield case, plot, [known[place] for place in kept], length


def true_rotation(line: Line) -> float | None:
    """Its size, from the whole trace in the map's own angle, where that has converged."""
    if line.label not in (QUASIPERIODIC, ISLAND):
        return None
    rotation = find_rotation(np.ascontiguousarray(line.states[:, 0]))
    return abs(math.remainder(rotation.number, 1)) if rotation.disagreement < TRUE_TO else None


def score_held_out(fields: int) -> dict[Case, Scored]:
    scores: dict[Case, Scored] = defaultdict(Scored)
    for field_number in range(fields):
        for case, plot, known, length in held_out_plots(field_number):
            frame = find_frame(plot)
            for orbit, (line, true) in zip(plot.orbits, known, strict=True):
                # A line that is lost sooner belongs to a shorter case.
                traced = min(length, len(line.states)) if case.in_window else len(orbit.points)
                if min(traced - case.lengths[0], len(orbit.points) - FEWEST_BEFORE_LOSS) < 0:
                    continue
                (measured,) = measure_orbit(orbit, frame, [len(orbit.points)])
                scores[case].add(measured, line.label_at(traced))
                number, error = measured.rotation_number, measured.rotation_error
                if true is not None and number is not None and error is not None:
                    scores[case].rotation_misses.append((abs(abs(number) - true), error))
    return scores


def score_paper_sized_set() -> Scored:
    scored = Scored()
    for simulated in paper_sized_set():
        frame = find_frame(simulated.plot)
        for position, orbit in enumerate(simulated.plot.orbits):
            for measured in measure_orbit(orbit, frame, derived_lengths(len(orbit.points))):
                scored.add(measured, simulated.truth[position, measured.points])
    return scored


def print_table(*rows: list[object]) -> None:
    header, *body = rows
    for row in (header, ["---"] * len(header), *body):
        print("|", " | ".join(map(str, row)), "|")
    print()


def print_calibration(scores: list[Scored]) -> None:
    probabilities = np.vstack([scored.probabilities(default_model()) for scored in scores])
    right = probabilities.argmax(axis=1) == np.concatenate([scored.labels for scored in scores])
    given = np.concatenate([scored.given(default_model()) for scored in scores])
    confidence, right = probabilities.max(axis=1)[given], right[given]
    rows: list[list[object]] = []
    for low, high in pairwise(CONFIDENCE_BANDS):
        if (band := (low < confidence) & (confidence <= high)).any():
            stated, found = confidence[band].mean(), right[band].mean()
            rows.append([f"{low:.0%} to {high:.0%}", band.sum(), f"{stated:.1%}", f"{found:.1%}"])
    print_table(["Confidence", "Orbits", "Mean confidence", "Right"], *rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fields", type=int, default=480)
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()

    models = {"Default": default_model()}
    if not options.quick:
        models["Paper's features, retrained"] = train_model(simulate_examples(), PAPER_FEATURES)
    models["Published tree"] = published_model()
    held_out = score_held_out(options.fields)
    named = {case.name: held_out[case] for case in (DEFAULT_CASE, *CASES)}
    named["The demo's circular tokamak (a training family)"] = score_paper_sized_set()

    print("Error among the classes given, and separatrix recall in brackets:\n")
    print_table(
        [
            "Case",
            "Scored",
            "Separatrices",
            "Left out",
            "Unknown",
            *models,
            "Rotation within its error",
        ],
        *(
            [
                name,
                len(scored.rows),
                scored.truths.count(CLASSES.index(SEPARATRIX)),
                f"{scored.left_out / (scored.left_out + len(scored.rows)):.0%}",
                f"{1 - scored.given(default_model()).mean():.1%}",
                *(scored.summary(model) for model in models.values()),
                scored.rotation_summary(),
            ]
            for name, scored in named.items()
        ),
    )
    print_calibration(list(held_out.values()))


if __name__ == "__main__":
    main()
