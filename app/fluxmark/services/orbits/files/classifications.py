"""Measure and classify a plot without storing it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from fluxmark.formats.orbits import PlotReading
from fluxmark.jobs.task import Task
from fluxmark.science.learning.model import Model
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES, PAPER_FEATURES
from fluxmark.science.orbits.finding import Course, Finding, finding
from fluxmark.science.orbits.geometry.frame import Frame, find_frame, frame_notes
from fluxmark.science.orbits.measurement import FeatureSet, Measurement, measure_orbit
from fluxmark.science.orbits.physics.profile import find_profile
from fluxmark.science.orbits.physics.transform import Settings, Transform, find_transform
from fluxmark.science.orbits.plot import Orbit, Plot

_POINTS_PER_BATCH = 20_000  # tens of milliseconds: worth a trip to a worker, yet quick to cancel
_Batch = tuple[Frame, list[tuple[Orbit, Sequence[int]]]]


@dataclass(frozen=True)
class ClassifiedPlot:
    plot: Plot
    frame: Frame
    measurements: list[Measurement]
    findings: list[Finding]
    transform: Transform
    turns: list[float | None]  # see `Profile`

    @property
    def notes(self) -> list[str]:
        """What the plot as a whole was taken to be, and what would settle the rest."""
        notes = frame_notes(self.frame)
        if self.plot.axis is None and self.plot.geometry == "toroidal" and not notes:
            r, z = self.frame.axis
            notes.append(
                f"The axis was estimated at {r:.4g}, {round(z, 4) + 0.0:.4g}. Give the axis if "
                "that is wrong, as it is when only one island was traced."
            )
        return [*notes, self.transform.note]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {"plot": self.plot.name, "orbit": orbit.name, "points": len(orbit.points)}
            | found.columns()
            for orbit, found in zip(self.plot.orbits, self.findings, strict=True)
        ]

    def feature_rows(self, feature_set: FeatureSet) -> list[dict[str, Any]]:
        return [
            row | feature_columns(measured.features, feature_set)
            for row, measured in zip(self.rows(), self.measurements, strict=True)
        ]


def classify_plot(task: Task, plot: Plot, model: Model) -> ClassifiedPlot:
    frame = find_frame(plot)
    measurements = measure_plot(task, plot, frame, [[len(orbit.points)] for orbit in plot.orbits])
    features = np.array([measured.features for measured in measurements])
    probabilities = model.probabilities(features, FEATURE_NAMES)
    profile = find_profile(plot, measurements)
    transform = find_transform(profile.span, Settings.of(plot))
    findings = [
        finding(measured, Course.of(orbit), row if measured.judged else None, turns, transform)
        for orbit, measured, row, turns in zip(
            plot.orbits, measurements, probabilities, profile.turns, strict=True
        )
    ]
    return ClassifiedPlot(plot, frame, measurements, findings, transform, profile.turns)


def classify_reading(model: Model, task: Task, reading: PlotReading) -> ClassifiedPlot:
    return classify_plot(task, reading.plot, model)


def feature_columns(values: Any, feature_set: FeatureSet) -> dict[str, float | None]:
    named = dict(zip(FEATURE_NAMES, values.tolist(), strict=True))
    columns = {
        name: None if np.isnan(named[name]) else named[name]
        for name in (PAPER_FEATURES if feature_set == "paper" else FEATURE_NAMES)
    }
    return columns | {"f16": None if columns["f16"] is None else int(columns["f16"])}


def measure_plot(
    task: Task, plot: Plot, frame: Frame, lengths: Sequence[Sequence[int]]
) -> list[Measurement]:
    """Each orbit at each of its `lengths`, in that order."""
    batches = [(frame, batch) for batch in _batches(plot, lengths)]
    measured = task.mapper(f"Measuring {plot.name}")(_measure_batch, batches)
    return list(chain.from_iterable(measured))


def _batches(
    plot: Plot, lengths: Sequence[Sequence[int]]
) -> Iterator[list[tuple[Orbit, Sequence[int]]]]:
    batch, points = [], 0
    for orbit, its_lengths in zip(plot.orbits, lengths, strict=True):
        batch.append((orbit, its_lengths))
        points += sum(its_lengths)
        if points >= _POINTS_PER_BATCH:
            yield batch
            batch, points = [], 0
    if batch:
        yield batch


def _measure_batch(batch: _Batch) -> list[Measurement]:
    frame, orbits = batch
    return [each for orbit, lengths in orbits for each in measure_orbit(orbit, frame, lengths)]
