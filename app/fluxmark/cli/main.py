"""The entry point, and the commands that start the server."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from fluxmark.cli import safekeeping
from fluxmark.cli import workspace as workspace_commands
from fluxmark.cli.domains import domain_commands
from fluxmark.cli.on_demand import loading_on_demand
from fluxmark.cli.terminal import group, say
from fluxmark.errors import FluxmarkError
from fluxmark.jobs import ONE_BLAS_THREAD

DEMO_WORKSPACE = "~/fluxmark-demo"

app = group("Label Poincaré orbits and tokamak shot events with a model's help.")

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, help="By default 8765, or the next free.")
]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open the page.")]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("fluxmark"))
        raise typer.Exit


@app.callback()
def common(
    workspace: Annotated[
        Path | None, typer.Option(help="The data folder, in place of FLUXMARK_WORKSPACE.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    if workspace:
        os.environ["FLUXMARK_WORKSPACE"] = str(workspace)


@app.command()
def demo(port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the app on a real stellarator field and on simulated orbits and shots."""
    os.environ["FLUXMARK_WORKSPACE"] = os.environ.get("FLUXMARK_WORKSPACE") or DEMO_WORKSPACE
    say("Starting the demo. The first time, its page shows the progress of preparing it.")
    _serve(port, no_browser, is_demo=True)


@app.command()
def serve(port: Port = None, no_browser: NoBrowser = False) -> None:
    """Open the app on your workspace."""
    _serve(port, no_browser, is_demo=False)


def _serve(port: int | None, no_browser: bool, is_demo: bool) -> None:
    from fluxmark.services.demo import demo_steps
    from fluxmark.services.workspace import Workspace
    from fluxmark.settings import Settings
    from fluxmark.web import server

    settings = Settings()
    with (
        Workspace(settings) as workspace,
        workspace.sole_server(),
        server.listen(settings.host, port) as listener,
    ):
        first = demo_steps(workspace) if is_demo else {}
        server.serve(workspace, listener, not no_browser, say, first)


def _orbit_commands() -> list[typer.Typer]:
    from fluxmark.cli.orbits import chains, evaluation, files, plots, review

    tables = "labels, predictions, features, history, chains, or chain- and a table of `chains`"
    shared = domain_commands("orbits", tables, "fluxmark.science.orbits.classifier.training")
    return [
        files.app,
        chains.app,
        review.app,
        plots.app,
        evaluation.app,
        shared,
        safekeeping.placing_commands("plots"),
    ]


def _shot_commands() -> list[typer.Typer]:
    from fluxmark.cli.shots import details, files, review, teaching

    tables = "labels, predictions, clusters, milliseconds, summary, point-events, modes and more"
    shared = domain_commands("shots", tables, "fluxmark.science.shots.events.training")
    return [
        files.app,
        review.app,
        details.app,
        teaching.app,
        shared,
        safekeeping.placing_commands("shots"),
    ]


app.add_typer(
    group("Classify and review the orbits of Poincaré plots."),
    name="orbits",
    cls=loading_on_demand(_orbit_commands),
)
app.add_typer(
    group("Find and review the events of tokamak shots."),
    name="shots",
    cls=loading_on_demand(_shot_commands),
)
app.add_typer(workspace_commands.app)
app.add_typer(safekeeping.app)


def main() -> None:
    # Importing makes a million objects and no garbage; collecting it was a fifth of the start-up.
    gc.set_threshold(200_000)
    for name, value in ONE_BLAS_THREAD.items():
        os.environ.setdefault(name, value)
    try:
        app(prog_name="fluxmark")
    except (FluxmarkError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
    finally:
        gc.freeze()
