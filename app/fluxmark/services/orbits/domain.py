"""Orbits, as the shared services meet them."""

from collections.abc import Sequence

from sqlalchemy import select

from fluxmark.errors import passing_over_damage
from fluxmark.jobs.task import Task
from fluxmark.services import stored_results
from fluxmark.services.domains import DomainServices
from fluxmark.services.models import model_history, simulated_labels
from fluxmark.services.orbits import exports, runs
from fluxmark.services.orbits.chains.stored import CHAIN_EXPORTS
from fluxmark.services.orbits.files.stored_plots import remeasure
from fluxmark.services.orbits.labelling import reviews
from fluxmark.services.orbits.labelling.opinions import OPINIONS
from fluxmark.services.orbits.plot_results import PLOT_RESULTS
from fluxmark.services.orbits.predictions import refresh_predictions
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.database import Record
from fluxmark.storage.schema import derived_orbits, plots

_OUTDATED = select(plots).where(stored_results.lacks_any(plots, "orbits", PLOT_RESULTS))


def _is_behind(workspace: Workspace) -> bool:
    with workspace.database.read() as connection:
        if simulated_labels.is_misplaced(connection, "orbits", plots):
            return True
        active = model_history.active_name(connection, "orbits")
        stale = select(derived_orbits.c.id).where(derived_orbits.c.model != active)
        outdated_runs = model_history.outdated_runs(connection, "orbits")
        return any(run.name == active for run in outdated_runs) or any(
            connection.execute(query.limit(1)).first() for query in (_OUTDATED, stale)
        )


def _catch_up(workspace: Workspace, task: Task) -> None:
    simulated_labels.withdraw_misplaced(workspace, "orbits", plots)
    retired = model_history.retire_outdated(workspace, "orbits")
    with workspace.database.read() as connection:
        outdated = connection.execute(_OUTDATED).all()
    _remeasure(workspace, task, outdated)
    if retired and retired.run_file:
        runs.repeat_run(workspace, task, retired)
    refresh_predictions(workspace, task)


def _remeasure(workspace: Workspace, task: Task, rows: Sequence[Record]) -> None:
    for plot in rows:
        with passing_over_damage():
            axis = tuple(plot.frame["axis"]) if plot.axis_given else None
            remeasure(workspace, task, plot.id, axis)


def _rebuild(workspace: Workspace, task: Task) -> None:
    with workspace.database.write() as connection:
        copies = "label", "label_source", "label_author", "label_event"
        connection.execute(derived_orbits.update().values(dict.fromkeys(copies)))
        reviews.copy_labels(connection, label_log.newest_rows(connection, "orbits"))
        everything = connection.execute(select(plots)).all()
    _catch_up(workspace, task)
    _remeasure(workspace, task, everything)


DOMAIN = DomainServices(
    name="orbits",
    members=plots,
    exports=exports.EXPORTS | CHAIN_EXPORTS,
    opinions=OPINIONS,
    copy_labels=lambda _, connection, rows: reviews.copy_labels(connection, rows),
    is_behind=_is_behind,
    catch_up=_catch_up,
    rebuild=_rebuild,
    activate=runs.activate,
    compare=runs.compare,
    changed_item=runs.ChangedOrbit,
    labels_seen=runs.labels_seen,
)
