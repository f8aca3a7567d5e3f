"""Files of orbits, looked at without storing anything."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats.orbits import PlotOptions, PlotReading, find_plots, read_plot
from fluxmark.formats.orbits.finding import files_of
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.plot import Geometry, Plot
from fluxmark.services.imports import sources
from fluxmark.services.imports.sources import Opened, Preview


@dataclass(frozen=True)
class PlotPreview:
    name: str
    format: str
    geometry: Geometry
    orbits: int
    lost: int
    longest: int
    axis: list[float]  # R and Z
    axis_given: bool
    plane: int
    planes: int
    notes: tuple[str, ...]


def gathered(dropped: Sequence[Path], options: PlotOptions) -> Sequence[Path]:
    """Loose files that each hold one orbit are one plot, as if their folder had been dropped."""
    folder = dropped[0].parent
    with suppress(BadInput):  # reading them one by one says which is at fault
        if all(path.is_file() for path in dropped) and find_plots(folder, options) == [folder]:
            return [folder]
    return dropped


def opened_plots(paths: Sequence[Path], options: PlotOptions) -> Opened[PlotReading]:
    return sources.opened(
        paths,
        lambda path: find_plots(path, options),
        partial(read_plot, options=options),
        lambda path: files_of(path, options),
    )


def preview_plots(
    paths: Sequence[Path], options: PlotOptions
) -> tuple[Preview[PlotPreview], Plot | None]:
    """What was understood of the first few; and the very first, to draw."""
    with opened_plots(paths, options) as found:
        readings = found.first_few()
    items = [_described(reading) for reading in readings]
    preview = Preview(
        items,
        found.failures,
        found.total,
        sources.suggested_name(paths, "Plots"),
        found.passed_over,
    )
    if not readings:
        return preview, None
    r, z = items[0].axis
    return preview, replace(readings[0].plot, axis=(r, z))


def _described(reading: PlotReading) -> PlotPreview:
    plot = reading.plot
    return PlotPreview(
        name=plot.name,
        format=reading.format,
        geometry=plot.geometry,
        orbits=len(plot.orbits),
        lost=sum(orbit.lost for orbit in plot.orbits),
        longest=max(len(orbit.points) for orbit in plot.orbits),
        axis=list(find_frame(plot).axis),
        axis_given=plot.axis is not None,
        plane=reading.plane,
        planes=reading.planes,
        notes=reading.notes,
    )
