"""A workspace to try: a real stellarator field, and simulated orbits and shots with work to do."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sqlalchemy import select

from fluxmark.errors import Conflict
from fluxmark.formats.labels import OrbitLabel
from fluxmark.formats.orbits import PlotOptions
from fluxmark.formats.shots import ShotOptions
from fluxmark.formats.shots.jddb import write_shot
from fluxmark.formats.tables import write_table
from fluxmark.jobs.task import Task
from fluxmark.science.orbits.simulation.paper_set import SimulatedPlot, paper_sized_set
from fluxmark.science.shots.arrays.simulation import with_arrays
from fluxmark.science.shots.simulation.campaign import SimulatedShot, simulate_shot
from fluxmark.services.exports.tables import as_columns
from fluxmark.services.group.people import Person
from fluxmark.services.models.options import OrbitTraining
from fluxmark.services.models.simulated_labels import DEMO_DATASET
from fluxmark.services.orbits import runs
from fluxmark.services.orbits.files.imports import import_plots
from fluxmark.services.orbits.files.stored_plots import store_plot
from fluxmark.services.orbits.labelling.label_import import import_labels
from fluxmark.services.shots.files.stored_shots import store_shots
from fluxmark.services.workspace import Workspace
from fluxmark.settings import EXAMPLES
from fluxmark.storage import label_log
from fluxmark.storage.database import find
from fluxmark.storage.schema import datasets, models

DEMO_SHOTS = 48
DEMO_ARRAYS_EVERY = 6  # a shot with arrays takes five times the disk
_NCSX, _TOKAMAK, _CAMPAIGN = DEMO_DATASET, "Simulated tokamak", "Simulated campaign"
_SIMULATOR = Person("simulator", "owner")


def demo_steps(workspace: Workspace) -> dict[str, Callable[[Task], object]]:
    """What fills the demo, by title; nothing once it is full.

    Safe to repeat, and to interrupt: each part is stored once, and labels are never replaced.
    """
    with workspace.database.read() as connection:
        if find(connection, models, domain="orbits", author=_SIMULATOR.name):
            return {}
        if set(connection.scalars(select(datasets.c.name))) - {_NCSX, _TOKAMAK, _CAMPAIGN}:
            raise Conflict(
                f"{workspace.folder} holds your own data, and the demo's simulated labels would "
                "mix with yours. Use `fluxmark serve`, or give the demo a new workspace."
            )
    ncsx = [EXAMPLES / "ncsx_simsopt.npz"]
    return {
        "Classifying the orbits of the NCSX stellarator": lambda task: import_plots(
            workspace, task, ncsx, PlotOptions(), _NCSX
        ),
        "Simulating tokamak shots and finding their events": lambda task: add_simulated_shots(
            workspace, task, DEMO_SHOTS, arrays_every=DEMO_ARRAYS_EVERY
        ),
        "Simulating orbits with first labels": partial(add_simulated_orbits, workspace),
        "Training a model on those labels": lambda task: runs.retrain(
            workspace, task, _SIMULATOR.name, OrbitTraining()
        ),
    }


def add_simulated_orbits(workspace: Workspace, task: Task, seed: int = 0) -> None:
    """With first labels as the paper's were: the parent's class, and thin structures mistaken."""
    (simulated,) = task.mapper("Simulating orbits")(paper_sized_set, [seed])
    for each in simulated:
        outcome = store_plot(workspace, task, each.plot, _TOKAMAK, each.plot.name)
        import_labels(workspace, _SIMULATOR, _first_labels(each), outcome.id)


def _first_labels(simulated: SimulatedPlot) -> list[OrbitLabel]:
    orbits = simulated.plot.orbits
    return [
        OrbitLabel(None, orbits[place].name, points, label, source=label_log.SIMULATED)
        for (place, points), label in simulated.first_labels.items()
    ]


def add_simulated_shots(
    workspace: Workspace, task: Task, number: int, seed: int = 0, arrays_every: int = 0
) -> None:
    campaign = _campaign(task, number, seed, arrays_every)
    arriving = ((each.shot.name, each.shot) for each in campaign)
    store_shots(workspace, task, arriving, _CAMPAIGN, ShotOptions(), number)


def write_simulated_shots(
    task: Task, folder: Path, number: int, seed: int = 0, arrays_every: int = 0
) -> Path:
    """As JDDB files. Returns the table of their known events, which goes beside the folder."""
    labels_file = folder.with_name(f"{folder.name}-events.csv")
    if labels_file.exists() or (folder.exists() and any(folder.iterdir())):
        raise Conflict(f"{folder} or {labels_file.name} is in use; choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for each in task.track(_campaign(task, number, seed, arrays_every), "Simulating shots", number):
        write_shot(each.shot, folder / f"{each.shot.name}.hdf5")
        known = {"shot": each.shot.name, "source": label_log.SIMULATED, "author": _SIMULATOR.name}
        known |= {"state": "reviewed"}
        rows += [vars(interval) | known for interval in each.truth] or [known]
    names = "shot", "start", "end", "event", "source", "author", "state"
    labels_file.write_bytes(write_table(as_columns(rows, names), "csv"))
    return labels_file


def _campaign(task: Task, number: int, seed: int, arrays_every: int) -> Iterator[SimulatedShot]:
    """One shot in `arrays_every` has arrays, or none if that is 0."""
    return task.map(partial(_simulated_shot, seed, arrays_every), range(number))


def _simulated_shot(seed: int, arrays_every: int, index: int) -> SimulatedShot:
    simulated = simulate_shot(seed, index)
    if arrays_every and index % arrays_every == 0:
        return with_arrays(simulated, np.random.default_rng([seed, index, 1]))
    return simulated
