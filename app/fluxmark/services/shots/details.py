"""One shot, for a close look."""

from dataclasses import dataclass
from functools import lru_cache

from fluxmark.science.shots.events.evidence import Evidence
from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.samples import Samples, mirnov_amplitude
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.signals.display import envelope
from fluxmark.science.shots.timeline import Timeline, doubtful_times
from fluxmark.services.labels.agreement import second_lanes
from fluxmark.services.shots import lanes
from fluxmark.services.shots.predictions import active_clustering
from fluxmark.services.shots.previews import SignalFacts, signal_facts, time_range
from fluxmark.services.shots.recordings import evidence_of, samples_of
from fluxmark.services.shots.reviews import Span
from fluxmark.services.shots.search import ShotFacts, shot_facts
from fluxmark.services.shots.stored_shots import load_shot
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import fetch, shaped
from fluxmark.storage.schema import shots


@dataclass(frozen=True)
class ShotDetail(ShotFacts):
    model: str
    cluster_fit: str
    signals: list[SignalFacts]
    timelines: dict[str, Timeline]  # by method
    doubtful_times: list[float]
    opinions: dict[str, list[Span]]  # second opinions, by reviewer


@dataclass(frozen=True)
class Trace:
    """The least and greatest sample in each pixel; null in gaps."""

    name: str
    role: str | None
    raw: bool  # these are the samples themselves, so `low` equals `high`
    times: list[float]
    low: list[float | None]
    high: list[float | None]


@dataclass(frozen=True)
class Traces:
    start: float
    end: float
    signals: list[Trace]


@dataclass(frozen=True)
class ShotEvidence:
    crash_times: list[float]
    crash_sizes: list[float]
    mode_times: list[float]
    mode_frequency: list[float | None]  # Hz
    mode_amplitude: list[float | None]


@dataclass(frozen=True)
class Content:
    shot: Shot
    samples: Samples
    evidence: Evidence
    amplitude: Signal | None


def content(workspace: Workspace, shot_id: int) -> Content:
    with workspace.database.read() as connection:
        row = fetch(connection, shots, shot_id)
    return _content(workspace, shot_id, (row.created, row.samples_file, row.evidence_file))


@lru_cache(maxsize=6)
def _content(workspace: Workspace, shot_id: int, _version: object) -> Content:
    row, shot = load_shot(workspace, shot_id)
    mirnov, files = shot.signal("mirnov"), workspace.files
    amplitude = mirnov and mirnov_amplitude(mirnov)
    return Content(shot, samples_of(files, row), evidence_of(files, row), amplitude)


def thresholds(workspace: Workspace) -> AnalyticModel | None:
    return active_clustering(workspace).analytic


def get_shot(workspace: Workspace, shot_id: int) -> ShotDetail:
    held, clustering = content(workspace, shot_id), active_clustering(workspace)
    with workspace.database.read() as connection:
        row = fetch(connection, shots, shot_id)
        events, clusters = (
            lanes.read_lane(connection, shot_id, lane) for lane in (lanes.DEFAULT, lanes.KMEANS)
        )
        opinions = {mark.lane: own.intervals for mark, own in second_lanes(connection, shot_id)}
    timelines = {"default": events, "kmeans": clusters} | clustering.other_timelines(held.samples)
    return shaped(
        ShotDetail,
        row,
        **shot_facts(row),
        signals=signal_facts(held.shot),
        timelines=timelines,
        opinions=opinions,
        doubtful_times=doubtful_times(events, clusters),
    )


def traces(
    workspace: Workspace, shot_id: int, start: float | None, end: float | None, width: int
) -> Traces:
    shot = content(workspace, shot_id).shot
    start, end = time_range(shot, start, end)
    signals = []
    for facts in signal_facts(shot):
        drawn = envelope(shot.signals[facts.name], start, end, width)
        arrays = drawn.times.round(9), drawn.low, drawn.high
        signals.append(Trace(facts.name, facts.role, drawn.raw, *(a.tolist() for a in arrays)))
    return Traces(start, end, signals)


def shot_evidence(workspace: Workspace, shot_id: int) -> ShotEvidence:
    evidence = content(workspace, shot_id).evidence
    crashes, track = evidence.crashes, evidence.track
    arrays = crashes.times, crashes.sizes, track.times, track.frequency, track.amplitude
    return ShotEvidence(*(array.tolist() for array in arrays))
