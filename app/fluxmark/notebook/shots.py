"""Find the events of a shot from Python."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from fluxmark.figures.shot_arrays import phase_figure
from fluxmark.figures.shot_signals import Overlays, shot_figure
from fluxmark.formats.shots import (
    ShotOptions,
    read_shot,
    shot_from_arrays,
    shot_from_frame,
    shot_from_named,
)
from fluxmark.notebook.common import Location, plotly_figure, storing
from fluxmark.science.results import Results
from fluxmark.science.shots.arrays.display import numbered_lines
from fluxmark.science.shots.arrays.mirnov.survey import ARRAY_MODES
from fluxmark.science.shots.arrays.modes import Mode, find_modes, history_of, phases_of
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.predicting import summary
from fluxmark.science.shots.events.vocabulary import installed
from fluxmark.science.shots.kmeans.samples import mirnov_amplitude
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import Interval, Timeline, in_order
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.models.model_files import named_model
from fluxmark.services.shots.files.classifications import (
    ClassifiedShot,
    Method,
    classify_by_default,
    classify_shots,
)
from fluxmark.services.shots.files.previews import named_profile, time_range
from fluxmark.services.shots.modes.finding import MODE_COLUMNS

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure

_PANEL_PIXELS = 95


@dataclass(frozen=True, repr=False)
class ShotResult:
    shot: Shot
    options: ShotOptions
    classified: ClassifiedShot
    notes: tuple[str, ...]  # what the reader assumed or left out
    _results: ShotResults

    @property
    def table(self) -> "DataFrame":
        """A row for each interval, with its confidence and reason."""
        return _frame(self.classified.intervals)

    @property
    def cannot_tell(self) -> "DataFrame":
        """Where the signals could not have shown an event, and why."""
        unseen = self.classified.cannot_tell + self.classified.cannot_tell_points
        return _frame(unseen).drop(columns="confidence")

    @property
    def point_events(self) -> "DataFrame":
        """A row for each crash, ELM and disruption."""
        points = _frame(self.classified.point_events)
        return points.drop(columns="end").rename(columns={"start": "time"})

    @property
    def crashes(self) -> "DataFrame":
        from pandas import DataFrame

        crashes = self._results[EVIDENCE].crashes
        return DataFrame({"time": crashes.times, "size": crashes.sizes})

    @property
    def modes(self) -> "DataFrame":
        """A row for each mode, with its m and n where the probes can tell them."""
        from pandas import DataFrame

        table = DataFrame(map(vars, self._modes), columns=list(MODE_COLUMNS))
        return table.astype({"m": "Int64", "n": "Int64", "locks": "boolean"})

    def mode_track(self, number: int) -> "DataFrame":
        """The frequency and amplitude through time of the mode in that row of `modes`."""
        from pandas import DataFrame

        history = history_of(self._results, self._modes[number])
        return DataFrame(history.T, columns=["time", "frequency", "amplitude"])

    def mode_figure(self, number: int) -> "Figure":
        """That mode's phase on each probe, with the fit that gave its numbers."""
        phases = phases_of(self._results, self._modes[number])
        return plotly_figure(phase_figure(*phases, self.shot.simulated))

    @cached_property
    def _modes(self) -> list[Mode]:
        events = Timeline(self.classified.intervals, self.classified.cannot_tell)
        return find_modes(self._results, events)

    @property
    def summary(self) -> SimpleNamespace:
        """Values such as `locking_time`, in seconds and Hz; None for what was not seen."""
        events = in_order(self.classified.intervals + self.classified.point_events)
        return SimpleNamespace(**summary(installed(), events, self._results))

    def figure(
        self, start: float | None = None, end: float | None = None, hide: Collection[str] = ()
    ) -> "Figure":
        """The signals, coloured by event, with the evidence on them; less the panels in `hide`."""
        mirnov = self.shot.signal("mirnov")
        overlays = Overlays(
            amplitude=mirnov and mirnov_amplitude(mirnov),
            evidence=self._results[EVIDENCE],
            intervals=self.classified.intervals,
            cannot_tell=self.classified.cannot_tell,
            lines=numbered_lines(self._results[ARRAY_MODES], {}),
            probes=True,
        )
        figure = shot_figure(self.shot, overlays, time_range(self.shot, start, end), hidden=hide)
        height = _PANEL_PIXELS * (1 + sum(key.startswith("yaxis") for key in figure["layout"]))
        return plotly_figure(figure).update_layout(height=height)

    def send(self, workspace: Location | None = None, dataset: str = "Shots") -> Outcome:
        """Store the shot for review. A running server shows it at once."""
        from fluxmark.services.shots.files.stored_shots import store_shots

        with storing(workspace, "shots") as (opened, task):
            arriving = [(self.shot.name, self.shot)]
            return store_shots(opened, task, arriving, dataset, self.options, 1)[0]

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return str(self.table.to_html(max_rows=60))


def _frame(intervals: list[Interval]) -> "DataFrame":
    from pandas import DataFrame

    return DataFrame(map(vars, intervals), columns=[field.name for field in fields(Interval)])


def classify_shot(
    data: Any,
    time: Any = None,
    *,
    method: Method = "default",
    model: Location = "default",
    name: str | None = None,
    signals: Mapping[str, str | Sequence[str]] | None = None,
    **reading: Any,
) -> ShotResult:
    """Find the events of one shot.

    `data` is a path, a DataFrame with time as a column or index, an xarray Dataset, or arrays by
    name: along with `time`, or each as a pair (times, values). `signals` maps roles to names that
    are not the roles' own. `reading` takes the options of the readers, such as `profile`.
    """
    if isinstance(profile := reading.get("profile"), str | PathLike):
        reading["profile"] = named_profile(str(profile))
    options = ShotOptions(signals=signals or {}, **reading)
    if isinstance(data, str | PathLike):
        read = read_shot(Path(data), options)
    elif hasattr(data, "columns"):
        read = shot_from_frame("shot", data, options)
    elif time is not None and isinstance(data, Mapping):
        read = shot_from_arrays("shot", time, data, options)
    else:
        read = shot_from_named("shot", data, options)
    shot = replace(read.shot, name=name or read.shot.name)
    results, trained = Results.of(shot), named_model("shots", str(model))
    if method == "default":
        classified = classify_by_default(results, trained)
    else:
        (classified,) = classify_shots(lambda use: [use(shot)], method, trained)
    return ShotResult(shot, options, classified, read.notes, results)
