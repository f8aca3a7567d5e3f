"""One shot, for a close look."""

from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

from sqlalchemy import select

from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE, Evidence
from fluxmark.science.shots.judgement import Label, lasting
from fluxmark.science.shots.kmeans.analytic import AnalyticModel
from fluxmark.science.shots.kmeans.samples import Samples, mirnov_amplitude
from fluxmark.science.shots.shot import Shot, Signal
from fluxmark.science.shots.signals.display import envelope
from fluxmark.science.shots.timeline import Timeline, doubtful_times
from fluxmark.services import stored_results
from fluxmark.services.paging import Page, Window
from fluxmark.services.shots import lanes
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.services.shots.files.previews import SignalFacts, signal_facts, time_range
from fluxmark.services.shots.labelling.opinions import second_lanes
from fluxmark.services.shots.labelling.review_view import Points, points_of
from fluxmark.services.shots.options import Lane
from fluxmark.services.shots.predictions import active_clustering
from fluxmark.services.shots.recordings import SAMPLES, results_of
from fluxmark.services.shots.search import ShotFacts
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import fetch, shaped
from fluxmark.storage.schema import recordings, shot_intervals, shots


@dataclass(frozen=True)
class ShotDetail(ShotFacts):
    model: str
    cluster_fit: str
    signals: list[SignalFacts]
    timelines: dict[str, Timeline]  # by method, without their point events
    doubtful_times: list[float]
    opinions: dict[str, list[Label]]  # second opinions, by reviewer
    opinion_points: dict[str, Points]


@dataclass(frozen=True)
class PointEvent:
    time: float
    event: str
    confidence: float
    reason: str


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
    results: ShotResults
    amplitude: Signal | None

    @property
    def shot(self) -> Shot:
        return self.results.subject

    @property
    def samples(self) -> Samples:
        return self.results[SAMPLES]

    @property
    def evidence(self) -> Evidence:
        return self.results[EVIDENCE]


def content(workspace: Workspace, shot_id: int) -> Content:
    with workspace.database.read() as connection:
        row = fetch(connection, shots, shot_id)
        index = stored_results.indexes(connection, "shots", [shot_id])[shot_id]
        recording = connection.execute(select(recordings).filter_by(shot_id=shot_id)).one()
    signals = (each[part] for each in recording.signals.values() for part in ("values", "times"))
    files = frozenset(result.file for result in index.values())
    with _opening(shot_id):
        # Reading a mapped file that was cut short would kill the server, even after it is replaced.
        states = workspace.files.sound_states(list(filter(None, signals)))
        version = row.created, row.name, str(recording._asdict()), files, states
        return _content(workspace, shot_id, version)


@lru_cache(maxsize=64)
def _opening(_shot_id: int) -> Lock:
    """A page asks for a shot in several requests at once, and only the first need read it."""
    return Lock()


@lru_cache(maxsize=6)
def _content(workspace: Workspace, shot_id: int, _version: object) -> Content:
    with workspace.database.read() as connection:
        results = results_of(workspace.files, connection, shot_id)
    mirnov = results.subject.signal("mirnov")
    return Content(results, mirnov and mirnov_amplitude(mirnov))


def thresholds(workspace: Workspace) -> AnalyticModel | None:
    with workspace.database.read() as connection:
        return active_clustering(workspace.files, connection).analytic


def get_shot(workspace: Workspace, shot_id: int) -> ShotDetail:
    held = content(workspace, shot_id)
    with workspace.database.read() as connection:
        row = fetch(connection, shots, shot_id)
        clustering = active_clustering(workspace.files, connection)
        events, clusters = (
            lanes.read_lane(connection, shot_id, lane, points=False)
            for lane in (lanes.DEFAULT, lanes.KMEANS)
        )
        opinions = {
            mark.lane: own.judgement.labels for mark, own in second_lanes(connection, shot_id)
        }
        measures = list(vocabulary(connection).summaries)
        summary = lanes.read_summaries(connection, [shot_id], measures)[shot_id]
    timelines = {"default": events, "kmeans": clusters} | clustering.other_timelines(held.samples)
    return shaped(
        ShotDetail,
        row,
        base=row.label_event,
        summary=summary,
        signals=signal_facts(held.shot),
        timelines=timelines,
        opinions={name: lasting(labels) for name, labels in opinions.items()},
        opinion_points={name: points_of(labels) for name, labels in opinions.items()},
        doubtful_times=doubtful_times(events, clusters),
    )


def point_events(
    workspace: Workspace,
    shot_id: int,
    lane: Lane,
    event: str | None,
    times: tuple[float | None, float | None],
    window: Window,
) -> Page[PointEvent]:
    column, (start, end) = shot_intervals.c, times
    query = select(column.start, column.event, column.confidence, column.reason)
    query = query.where(column.shot_id == shot_id, column.lane == lane, lanes.IS_POINT)
    query = query if start is None else query.where(column.start >= start)
    query = query if end is None else query.where(column.start < end)
    with workspace.database.read() as connection:
        fetch(connection, shots, shot_id)
        if event:
            query = query.where(column.event == vocabulary(connection)[event].name)
        in_order = query.order_by(column.start, column.event)
        return window.of_query(connection, in_order, lambda row: PointEvent(*row))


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
