"""What the calls for orbits and for shots share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fluxmark.figures.axes import Figure
from fluxmark.jobs.task import Task
from fluxmark.jobs.workers import Workers
from fluxmark.settings import Settings

if TYPE_CHECKING:
    from fluxmark.services.workspace import Workspace

Location = str | PathLike[str]


@contextmanager
def local_task() -> Iterator[Task]:
    with closing(Workers()) as workers:
        yield Task(workers)


@contextmanager
def storing(folder: Location | None, domain: str) -> Iterator[tuple["Workspace", Task]]:
    from fluxmark.services.upkeep import catch_up
    from fluxmark.services.workspace import Workspace

    with Workspace(Settings() if folder is None else Settings(workspace=Path(folder))) as workspace:
        catch_up(workspace, task := workspace.task())
        with workspace.turn(task, domain):
            yield workspace, task


def plotly_figure(figure: Figure) -> Any:
    from plotly.graph_objects import Figure as PlotlyFigure

    printed = PlotlyFigure(figure).update_layout(template="simple_white")
    return printed.update_annotations(bgcolor="rgba(255,255,255,0.75)", font_size=11)
