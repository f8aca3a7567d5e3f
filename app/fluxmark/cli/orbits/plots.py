"""Commands that look at stored plots and orbits, and change their settings."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from fluxmark.cli.options import OfDataset, OptionSet, taking
from fluxmark.cli.orbits.review import OrbitId
from fluxmark.cli.terminal import Format, changing, group, say, show, show_records, working

app = typer.Typer()
curves = group("Your own curves, such as a wall, that are drawn over a dataset's plots.")
app.add_typer(curves, name="curves")

PlotId = Annotated[int, typer.Argument(help="The id, as `plots` lists it.")]
Dataset = Annotated[str, typer.Argument(help="Its name.")]


def _declared(name: str) -> OptionSet:
    from fluxmark.services.orbits import options

    return OptionSet(getattr(options, name))


def _dataset_id(workspace: Any, name: str) -> int:
    from fluxmark.services.datasets import dataset_id_of

    return dataset_id_of(workspace, "orbits", name) or 0


@app.command("plots")
def list_plots(dataset: OfDataset = None, format: Format = None) -> None:
    """List the stored plots, each with its number of orbits in each class."""
    from fluxmark.science.orbits.plot import CLASSES, UNKNOWN
    from fluxmark.services.datasets import dataset_id_of
    from fluxmark.services.orbits import plots
    from fluxmark.services.paging import EVERYTHING

    with working() as (workspace, _):
        found = plots.list_plots(workspace, EVERYTHING, dataset_id_of(workspace, "orbits", dataset))
    columns = ["id", "name", "dataset", *CLASSES, UNKNOWN, "labelled", "time", "simulated"]
    show([vars(plot) | plot.classes for plot in found.items], columns, format)


@app.command()
def of_plot(plot_id: PlotId, format: Format = None) -> None:
    """List a plot's orbits, each with its label, prediction and physics."""
    from fluxmark.services.orbits import plots
    from fluxmark.services.paging import EVERYTHING

    with working() as (workspace, _):
        found = plots.list_orbits(workspace, plot_id, EVERYTHING).items
    show_records(found, "orbit_id orbit points label predicted confidence iota q base note", format)


@app.command()
def explain(
    orbit_id: OrbitId,
    points: Annotated[int | None, typer.Option(help="By default, the whole orbit.")] = None,
) -> None:
    """Print the model's votes, its path through one tree and the closest orbits, as JSON."""
    from fluxmark.services.orbits import explanations

    with working() as (workspace, _):
        print(json.dumps(asdict(explanations.explain(workspace, orbit_id, points))))


@app.command()
def punctures(orbit_id: OrbitId, format: Format = None) -> None:
    """Print an orbit's points, in the order of its file."""
    from fluxmark.services.orbits.details import orbit_in_plot

    with working() as (workspace, _):
        points = orbit_in_plot(workspace, orbit_id, None).points
    show([{"R": r, "Z": z} for r, z in points.tolist()], ["R", "Z"], format)


@app.command()
@taking(lambda: _declared("PlotChange"))
def change_plot(plot_id: PlotId, options: Any) -> None:
    """Set a plot's punctures per turn, a rough ι or q, or its time in a series."""
    from fluxmark.services.orbits import plots

    with working() as (workspace, _):
        plots.change_plot(workspace, plot_id, **options.changes())


@app.command()
@taking(lambda: _declared("TransformChange"))
def change_plots(dataset: Dataset, options: Any) -> None:
    """Set the punctures per turn, or a rough ι or q, for every plot of a dataset."""
    from fluxmark.services.orbits import plots

    with working() as (workspace, _):
        plots.change_dataset(workspace, _dataset_id(workspace, dataset), **options.changes())


@app.command()
def move_axis(
    plot_id: PlotId,
    to: Annotated[str | None, typer.Option(metavar="R,Z", help="By default estimated.")] = None,
) -> None:
    """Measure a plot again about another axis. Its labels stay."""
    from fluxmark.formats.orbits import PlotOptions
    from fluxmark.services.orbits import plots, runs

    with changing("orbits") as (workspace, task):
        if axis := PlotOptions(axis=to).axis:
            plots.check_axis(workspace, plot_id, axis)
        if remark := runs.move_axis(workspace, task, plot_id, axis):
            say(remark)


@curves.command("list")
def list_curves(dataset: Dataset, format: Format = None) -> None:
    """Those of one dataset."""
    from fluxmark.services.orbits.chains import curves as service

    with working() as (workspace, _):
        found = service.list_curves(workspace, _dataset_id(workspace, dataset))
    show_records(found, "id name", format)


@curves.command()
def add(dataset: Dataset, path: Path) -> None:
    """From a table of R, Z and optionally curve. Each replaces one of the same name."""
    from fluxmark.services.orbits.chains import curves as service

    with working() as (workspace, _):
        service.add_curves(workspace, _dataset_id(workspace, dataset), path)


@curves.command()
def remove(curve_id: int) -> None:
    """Take a curve off every plot of its dataset."""
    from fluxmark.services.orbits.chains import curves as service

    with working() as (workspace, _):
        service.remove_curve(workspace, curve_id)
