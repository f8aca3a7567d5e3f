"""The survey of one plot, from its orbits and what is said of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fluxmark.errors import BadInput
from fluxmark.science.orbits.chains.section import Line, Section
from fluxmark.science.orbits.chains.survey import Survey, survey
from fluxmark.science.orbits.classifier.verdict import DECISIVE
from fluxmark.science.orbits.finding import Finding
from fluxmark.science.orbits.geometry.frame import Frame
from fluxmark.science.orbits.plot import CLASSES, Plot
from fluxmark.services.orbits.files.classifications import ClassifiedPlot


@dataclass(frozen=True)
class ChainReport(Survey):
    plot: str
    orbits: list[str]  # their names; the survey counts lines by their position here
    simulated: bool
    time: float | None = None
    plot_id: int | None = None


def line_facts(found: Finding, turns: float | None, label: str | None) -> dict[str, Any]:
    """All that the survey takes from the classifier and the reviewers, about one line."""
    return {
        "kind": label or found.predicted,
        "reviewed": label is not None,
        "undecided": label is None and (found.confidence or 1.0) < DECISIVE,
        "rotation_number": found.rotation_number,
        "turns": turns,
        "iota": found.iota,
        "m": found.m,
        "island_count": found.island_count,
    }


def survey_plot(plot: Plot, frame: Frame, facts: Sequence[Mapping[str, Any]]) -> Survey:
    # On a section of constant θ the islands count n, and the rotation is q.
    unknown: dict[str, Any] = {"iota": None, "m": None} if plot.section == "theta" else {}
    lines = tuple(
        Line(orbit.points, name=orbit.name, lost=orbit.lost, **{**its, **unknown})
        for orbit, its in zip(plot.orbits, facts, strict=True)
    )
    return survey(Section(lines, frame))


def report_on(classified: ClassifiedPlot, labels: Mapping[str, str] | None = None) -> ChainReport:
    """`labels`, by the orbits' names, take precedence over the predicted classes."""
    plot, labels = classified.plot, labels or {}
    names = [orbit.name for orbit in plot.orbits]
    for name, label in labels.items():
        if name not in names:
            raise BadInput(f"{plot.name} has no orbit named “{name}”.")
        if label not in CLASSES:
            raise BadInput(f"“{label}” is no class. The classes are {', '.join(CLASSES)}.")
    facts = list(map(line_facts, classified.findings, classified.turns, map(labels.get, names)))
    found = survey_plot(plot, classified.frame, facts)
    return ChainReport(**vars(found), plot=plot.name, orbits=names, simulated=plot.simulated)
