"""The command that measures island chains."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from fluxmark.cli.options import ModelName, Paths, plot_options, taking
from fluxmark.cli.orbits.files import classify_each
from fluxmark.cli.pictures import save_picture
from fluxmark.cli.terminal import Format, end_with, is_for_reading, say, show
from fluxmark.errors import BadInput

app = typer.Typer()

Table = Annotated[
    Literal["chains", "points", "curves", "areas", "lines", "starts"],
    typer.Option(
        help="The chains; every O- and X-point; the separatrices; each plot's shares of area; each "
        "line's distance from a good surface; or the lines to trace next."
    ),
]
Values = Annotated[
    list[float] | None,
    typer.Option("--value", help="A plot's time or other parameter. Give one for each, in order."),
]
Picture = Annotated[
    Path | None, typer.Option(help="Also draw the plot, or the series, as .png, .svg or .pdf.")
]
Curves = Annotated[Path | None, typer.Option(help="A table of curve,R,Z to draw over the plot.")]
# A terminal has no room for every column.
_BRIEF = "plot", "m", "n", "radius", "width", "width_low", "width_high", "area", "residue"


@app.command()
@taking(plot_options)
def chains(
    paths: Paths,
    options: Any,
    table: Table = "chains",
    values: Values = None,
    parameter: Annotated[
        str, typer.Option(help="The name of the values, for the figure.")
    ] = "time",
    figure: Picture = None,
    curves: Curves = None,
    model: ModelName = "default",
    format: Format = None,
) -> None:
    """Print every island chain, with its full width, area and O-point. Needs no workspace."""
    from fluxmark.notebook.chains import find_chains, follow_chains
    from fluxmark.notebook.orbits import OrbitResult
    from fluxmark.services.orbits.chains.tables import TABLES

    if curves and (not figure or len(paths) > 1):
        raise BadInput("--curves are drawn over one plot, in the picture that --figure names.")
    found, failures = classify_each(
        paths, options, model, lambda plot: find_chains(OrbitResult(plot, ()))
    )
    if found:
        series = follow_chains(found, None if failures else values or None, parameter)
        for report in series.reports:
            if report.note:
                say(f"{report.plot}: {report.note}")
        brief = table == "chains" and is_for_reading(format)
        show(TABLES[table].rows(series.reports), _BRIEF if brief else TABLES[table].columns, format)
        if figure:
            save_picture(found[0].figure(curves) if len(found) == 1 else series.figure(), figure)
    end_with(failures)
