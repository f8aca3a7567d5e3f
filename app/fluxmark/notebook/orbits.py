"""Classify a Poincaré plot from Python."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxmark.figures.sections import FILES_UNITS, profile_figure, section_figure
from fluxmark.formats.orbits import PlotOptions, plot_from_arrays, read_plot
from fluxmark.notebook.common import Location, local_task, plotly_figure, storing
from fluxmark.science.orbits.measurement import FeatureSet
from fluxmark.services.imports.sources import Outcome
from fluxmark.services.models.model_files import named_model
from fluxmark.services.orbits.files.classifications import ClassifiedPlot, classify_plot

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure


@dataclass(frozen=True, repr=False)
class OrbitResult:
    classified: ClassifiedPlot
    notes: tuple[str, ...]  # what was assumed or left out, and what would settle ι

    @property
    def table(self) -> "DataFrame":
        """A row for every orbit, with the columns of `fluxmark orbits classify`."""
        from pandas import DataFrame

        return DataFrame(self.classified.rows())

    @property
    def axis(self) -> tuple[float, float]:
        """The magnetic axis that was used, given or estimated."""
        return self.classified.frame.axis

    @property
    def iota_candidates(self) -> "DataFrame":
        """The profiles that fit the punctures, by their ι on the innermost and outermost line."""
        from pandas import DataFrame

        return DataFrame(map(vars, self.classified.transform.candidates))

    def features(self, feature_set: FeatureSet = "paper") -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(self.classified.feature_rows(feature_set))

    def figure(self, unit: str = FILES_UNITS) -> "Figure":
        """The section, coloured by class. `unit` is that of its lengths, such as "m"."""
        classes = [found.predicted for found in self.classified.findings]
        section = section_figure(replace(self.classified.plot, axis=self.axis), classes, unit=unit)
        return plotly_figure(section).update_xaxes(constrain="domain")

    def profile(self, unit: str = FILES_UNITS) -> "Figure":
        """The rotation number, or ι, against radius."""
        return plotly_figure(
            profile_figure(self.classified.rows(), self.classified.plot.simulated, unit)
        )

    def send(
        self,
        workspace: Location | None = None,
        dataset: str | None = None,
        time: float | None = None,
    ) -> Outcome:
        """Store the plot for review. A running server shows it at once."""
        from fluxmark.services.orbits.files.stored_plots import store_plot

        plot = self.classified.plot
        with storing(workspace, "orbits") as (opened, task):
            return store_plot(opened, task, plot, dataset or plot.name, plot.name, time)

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return str(self.table.to_html(max_rows=60))


def classify_orbits(
    data: Any,
    *,
    axis: tuple[float, float] | None = None,
    model: Location = "default",
    name: str | None = None,
    **reading: Any,
) -> OrbitResult:
    """Classify one plot.

    `data` is a list of (n, 2) arrays of R and Z, a 3-D array in any axis order, simsopt's hits,
    DESC's (R, Z), a DataFrame or a path. `model` is "default", "published", a run's name or a
    model file. `reading` takes the options of the readers, such as `plane` and `field_periods`,
    and a rough `axis_iota`, `edge_iota`, `axis_q` or `edge_q`, without which ι may stay empty.
    """
    options = PlotOptions(
        axis=None if axis is None else (float(axis[0]), float(axis[1])), **reading
    )
    is_path = isinstance(data, str | PathLike)
    read = read_plot(Path(data), options) if is_path else plot_from_arrays(data, "plot", options)
    plot = replace(read.plot, name=name or read.plot.name)
    with local_task() as task:
        classified = classify_plot(task, plot, named_model("orbits", str(model)))
    return OrbitResult(classified, (*read.notes, *classified.notes))
