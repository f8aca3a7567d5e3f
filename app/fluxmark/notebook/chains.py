"""Find island chains from Python, in one plot or through a series."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxmark.errors import BadInput
from fluxmark.figures.chains import chain_traces, curve_traces, series_figure
from fluxmark.figures.sections import FILES_UNITS
from fluxmark.formats.curves import curves_from_frame, read_curves
from fluxmark.notebook.common import plotly_figure
from fluxmark.notebook.orbits import OrbitResult, classify_orbits
from fluxmark.services.orbits.chains.reports import ChainReport, report_on
from fluxmark.services.orbits.chains.tables import TABLES

if TYPE_CHECKING:
    from pandas import DataFrame
    from plotly.graph_objects import Figure


@dataclass(frozen=True, repr=False)
class _Tables:
    reports: tuple[ChainReport, ...]

    def _table(self, name: str) -> "DataFrame":
        from pandas import DataFrame

        return DataFrame(TABLES[name].rows(self.reports), columns=TABLES[name].columns)

    @property
    def table(self) -> "DataFrame":
        """A row for each chain, with the columns of `fluxmark orbits chains`."""
        return self._table("chains")

    @property
    def points(self) -> "DataFrame":
        """Every O- and X-point."""
        return self._table("points")

    @property
    def curves(self) -> "DataFrame":
        """The points of the separatrices and of the last closed surface."""
        return self._table("curves")

    @property
    def areas(self) -> "DataFrame":
        """Each plot's shares of area, and its last closed surface."""
        return self._table("areas")

    @property
    def lines(self) -> "DataFrame":
        """Each line's chain, and its distance from a good surface."""
        return self._table("lines")

    @property
    def starts(self) -> "DataFrame":
        """The lines to trace next."""
        return self._table("starts")

    def __repr__(self) -> str:
        return repr(self.table)

    def _repr_html_(self) -> str:
        return str(self.table.to_html(max_rows=60))


@dataclass(frozen=True, repr=False)
class ChainResult(_Tables):
    orbits: OrbitResult

    def figure(self, curves: Any = None, unit: str = FILES_UNITS) -> "Figure":
        """The section with its chains. `curves` is a path or a DataFrame of `curve`, `R`, `Z`."""
        traces = chain_traces(self.reports[0])
        if isinstance(curves, str | PathLike):
            traces += curve_traces(read_curves(Path(curves)))
        elif curves is not None:
            traces += curve_traces(curves_from_frame(curves))
        return self.orbits.figure(unit).add_traces(traces)


@dataclass(frozen=True, repr=False)
class ChainSeries(_Tables):
    parameter: str

    def figure(self) -> "Figure":
        """The widths with their bounds, the shares of area and the last closed surface."""
        plots, chains = (TABLES[name].rows(self.reports) for name in ("areas", "chains"))
        return plotly_figure(series_figure(plots, chains, self.parameter))


def find_chains(data: Any, labels: Mapping[Any, str] | None = None, **options: Any) -> ChainResult:
    """Measure the island chains of one plot.

    `data` and `options` are those of `classify_orbits`, or `data` is its result. `labels` gives
    classes by the orbits' names, and takes precedence over the predictions.
    """
    orbits = data if isinstance(data, OrbitResult) else classify_orbits(data, **options)
    named = {str(name): label for name, label in (labels or {}).items()}
    return ChainResult((report_on(orbits.classified, named),), orbits)


def follow_chains(
    plots: Sequence[Any],
    values: Sequence[float] | None = None,
    parameter: str = "time",
    **options: Any,
) -> ChainSeries:
    """Follow each chain through plots in the order given, against the `values` of a parameter.

    Each plot is what `find_chains` takes, or its result. The values fill the column `time`.
    """
    if values is not None and len(values) != len(plots):
        raise BadInput(f"There are {len(plots)} plots, but {len(values)} values.")
    found = (
        each if isinstance(each, ChainResult) else find_chains(each, **options) for each in plots
    )
    reports = [result.reports[0] for result in found]
    if values is not None:
        reports = [replace(each, time=float(at)) for each, at in zip(reports, values, strict=True)]
    return ChainSeries(tuple(reports), parameter)
