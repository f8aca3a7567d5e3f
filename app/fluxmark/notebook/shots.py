"""Find the events of a shot from Python."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxmark.errors import BadInput
from fluxmark.figures.shot_signals import Overlays, shot_figure
from fluxmark.formats.shots import ShotOptions, read_shot, shot_from_arrays, shot_from_frame
from fluxmark.notebook.common import Location, local_task, open_workspace, plotly_figure
from fluxmark.science.shots.events.evidence import Evidence, gather_evidence
from fluxmark.science.shots.events.finding import Summary, summarise
from fluxmark.science.shots.kmeans.samples import mirnov_amplitude
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import Interval
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.models.model_files import named_model
from fluxmark.services.shots.classifications import ClassifiedShot, Method, classify_shots
from fluxmark.services.shots.previews import named_profile, time_range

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

    @cached_property
    def _evidence(self) -> Evidence:
        return gather_evidence(self.shot)

    @property
    def table(self) -> "DataFrame":
        """A row for each interval, with its confidence and reason."""
        return _frame(self.classified.intervals)

    @property
    def cannot_tell(self) -> "DataFrame":
        """Where the signals could not have shown an event, and why."""
        return _frame(self.classified.cannot_tell).drop(columns="confidence")

    @property
    def crashes(self) -> "DataFrame":
        from pandas import DataFrame

        crashes = self._evidence.crashes
        return DataFrame({"time": crashes.times, "size": crashes.sizes})

    @property
    def summary(self) -> Summary:
        return summarise(self.classified.intervals, self._evidence)

    def figure(
        self, start: float | None = None, end: float | None = None, hide: Collection[str] = ()
    ) -> "Figure":
        """The signals, coloured by event, with the evidence on them; less the panels in `hide`."""
        mirnov = self.shot.signal("mirnov")
        overlays = Overlays(
            amplitude=mirnov and mirnov_amplitude(mirnov),
            evidence=self._evidence,
            intervals=self.classified.intervals,
            cannot_tell=self.classified.cannot_tell,
        )
        figure = shot_figure(self.shot, overlays, time_range(self.shot, start, end), hidden=hide)
        height = _PANEL_PIXELS * (1 + sum(key.startswith("yaxis") for key in figure["layout"]))
        return plotly_figure(figure).update_layout(height=height)

    def send(self, workspace: Location | None = None, dataset: str = "Shots") -> Outcome:
        """Store the shot for review. A running server shows it at once."""
        from fluxmark.services.shots.stored_shots import store_shots

        with open_workspace(workspace) as opened:
            arriving = [(self.shot.name, self.shot)]
            return store_shots(opened, opened.task(), arriving, dataset, self.options)[0]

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

    `data` is a path, a DataFrame with time as a column or index, or arrays by name along with
    `time`. `signals` maps roles to names that are not the roles' own. `reading` takes the options
    of the readers, such as `time_unit`.
    """
    if isinstance(profile := reading.get("profile"), str | PathLike):
        reading["profile"] = named_profile(str(profile))
    options = ShotOptions(signals=signals or {}, **reading)
    if isinstance(data, str | PathLike):
        read = read_shot(Path(data), options)
    elif not isinstance(data, Mapping):
        read = shot_from_frame("shot", data, options)
    elif time is not None:
        read = shot_from_arrays("shot", time, data, options)
    else:
        raise BadInput("Arrays of signals need their `time`.")
    shot = replace(read.shot, name=name or read.shot.name)
    with local_task() as task:
        (classified,) = classify_shots(task, [shot], method, named_model("shots", str(model)))
    return ShotResult(shot, options, classified, read.notes)
