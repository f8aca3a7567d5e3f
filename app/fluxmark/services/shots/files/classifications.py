"""Find the events of shots without storing them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

from fluxmark.errors import BadInput
from fluxmark.formats.shots import ShotReading
from fluxmark.jobs.task import Task
from fluxmark.science.results import Results
from fluxmark.science.shots.events.event_type import EventType, ShotResults
from fluxmark.science.shots.events.evidence import find_crashes
from fluxmark.science.shots.events.model_set import ModelSet
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.events.vocabulary import Vocabulary, installed
from fluxmark.science.shots.judgement import instants, lasting
from fluxmark.science.shots.kmeans.analytic import analytic_model, analytic_timeline
from fluxmark.science.shots.kmeans.clusters import PUBLISHED, cluster_timeline
from fluxmark.science.shots.kmeans.fitting import fit_clusters
from fluxmark.science.shots.kmeans.samples import Samples, sample_shot
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.teaching.declaration import taught_types
from fluxmark.science.shots.timeline import Interval, Timeline
from fluxmark.services.imports.sources import Sources

Method = Literal["default", "kmeans", "published", "analytic"]
OverShots = Callable[[Callable[[Shot], Any]], Iterable[Any]]  # what a function makes of each


@dataclass(frozen=True)
class ClassifiedShot:
    shot: str
    simulated: bool
    intervals: list[Interval]
    cannot_tell: list[Interval]
    point_events: list[Interval]  # each starts and ends at the same time
    cannot_tell_points: list[Interval]  # where a point event would have gone unseen

    @classmethod
    def of(
        cls, name: str, simulated: bool, timeline: Timeline, types: Iterable[EventType]
    ) -> "ClassifiedShot":
        points = {kind.name for kind in types if kind.instant}
        return cls(
            name,
            simulated,
            lasting(timeline.intervals),
            [each for each in timeline.cannot_tell if each.event not in points],
            instants(timeline.intervals),
            [each for each in timeline.cannot_tell if each.event in points],
        )

    def rows(self, cannot_tell: bool) -> list[dict[str, Any]]:
        timeline = Timeline(self.intervals, self.cannot_tell if cannot_tell else ())
        return [{"shot": self.shot} | row for row in timeline_rows(timeline)]

    def point_rows(self, cannot_tell: bool) -> list[dict[str, Any]]:
        timeline = Timeline(self.point_events, self.cannot_tell_points if cannot_tell else ())
        return [
            row
            | {"shot": self.shot, "time": row["start"], "until": row["end"]}
            | ({"until": None} if row["state"] == "found" else {})
            for row in timeline_rows(timeline)
        ]


def timeline_rows(timeline: Timeline) -> list[dict[str, Any]]:
    """An event that cannot be told is renamed, so that no filter on `event` takes it for found."""
    return [vars(found) | {"state": "found"} for found in timeline.intervals] + [
        vars(unseen)
        | {"event": f"cannot tell {unseen.event}", "state": "cannot tell", "confidence": None}
        for unseen in timeline.cannot_tell
    ]


def in_files(
    task: Task,
    found: Sources[ShotReading],
    remark: Callable[[str, Sequence[str]], None] = lambda file, notes: None,
) -> OverShots:
    """`remark` gets each file's name and notes."""

    def over_shots(use: Callable[[Shot], Any]) -> Iterator[Any]:
        for file, (notes, result) in found.map(task, partial(_with_notes, use), "Analysing shots"):
            remark(file, notes)
            yield result

    return over_shots


def _with_notes(use: Callable[[Shot], Any], reading: ShotReading) -> tuple[Sequence[str], Any]:
    return reading.notes, use(reading.shot)


def classify_shots(
    over_shots: OverShots, method: Method, trained: ModelSet
) -> list[ClassifiedShot]:
    """`analytic` has the paper's constants, and `kmeans` fits the shots given."""
    if method not in get_args(Method):
        raise BadInput(f"The methods are {', '.join(get_args(Method))}.")
    if method == "default":
        return list(over_shots(partial(_classify, trained)))
    sampled = list(over_shots(_samples))
    if method == "analytic":
        thresholds = analytic_model(PUBLISHED)
        timelines = [analytic_timeline(thresholds, samples) for *_, samples in sampled]
    else:
        everything = [samples for *_, samples in sampled]
        fit = fit_clusters(everything, test_share=0) if method == "kmeans" else PUBLISHED
        timelines = [cluster_timeline(fit, samples) for samples in everything]
    return [
        ClassifiedShot.of(name, simulated, timeline, installed())
        for (name, simulated, _), timeline in zip(sampled, timelines, strict=True)
    ]


def _classify(trained: ModelSet, shot: Shot) -> ClassifiedShot:
    return classify_by_default(Results.of(shot), trained)


def classify_by_default(results: ShotResults, trained: ModelSet) -> ClassifiedShot:
    shot, types = results.subject, Vocabulary([*installed(), *taught_types(trained.models)])
    timeline = predict(types, results, trained.models)
    return ClassifiedShot.of(shot.name, shot.simulated, timeline, types)


def _samples(shot: Shot) -> tuple[str, bool, Samples]:
    return shot.name, shot.simulated, sample_shot(shot)


def crash_rows(shot: Shot) -> list[dict[str, Any]]:
    crashes = find_crashes(shot)
    return [
        {"shot": shot.name, "time": round(time, 6), "size": size}
        for time, size in zip(crashes.times.tolist(), crashes.sizes.tolist(), strict=True)
    ]
