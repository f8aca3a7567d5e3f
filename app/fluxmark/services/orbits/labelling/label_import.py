"""Existing orbit labels, from a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from sqlalchemy import Connection

from fluxmark.errors import BadInput
from fluxmark.formats.failures import naming
from fluxmark.formats.labels import OrbitLabel, read_orbit_labels
from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import decide
from fluxmark.services.labels.label_files import Directory, LabelImport, stamp
from fluxmark.services.orbits.labelling.reviews import copy_labels
from fluxmark.services.orbits.plots import derived_query
from fluxmark.services.workspace import Workspace
from fluxmark.storage.database import Record, fetch
from fluxmark.storage.label_log import Entry
from fluxmark.storage.schema import derived_orbits, plots


def plot_id_of(workspace: Workspace, name: str) -> int:
    with workspace.database.read() as connection:
        return Directory(connection, plots).find(name, None, "--plot").id


def import_label_file(
    workspace: Workspace,
    person: Person,
    path: Path,
    plot_id: int | None = None,
    overwrite: bool = False,
) -> LabelImport:
    labels = read_orbit_labels(path)
    with naming(path):
        return import_labels(workspace, person, labels, plot_id, overwrite)


def import_labels(
    workspace: Workspace,
    person: Person,
    labels: Sequence[OrbitLabel],
    plot_id: int | None = None,
    overwrite: bool = False,
) -> LabelImport:
    """All of them or none. A label without a point count goes to every length of its orbit."""
    report, given = LabelImport(), [label for label in labels if not label.predicted]
    report.note_predictions(len(labels) - len(given))
    if plot_id is not None and len({label.plot for label in given}) > 1:
        raise BadInput("names several plots, so it cannot all be for the one chosen.")

    def draft(connection: Connection) -> list[Entry]:
        entries, kept = [], []
        for row, label in _by_derived_orbit(connection, given, plot_id):
            if row.label == label.label:
                report.unchanged += 1
            elif row.label and not overwrite:
                kept.append(f"orbit {row.orbit} at {row.points} points")
            else:
                entry = stamp("orbits", row.orbit_id, label, person)
                entries.append(
                    replace(entry, points=row.points, value=label.label, supersedes=row.label_event)
                )
        report.note_kept(kept)
        return entries

    decision = decide(workspace, person, None, draft, copy_labels)
    return replace(report, added=decision.written, action=decision.action)


def _by_derived_orbit(
    connection: Connection, labels: Sequence[OrbitLabel], plot_id: int | None
) -> Iterator[tuple[Record, OrbitLabel]]:
    directory = Directory(connection, plots)

    def plot_of(label: OrbitLabel) -> int:
        if plot_id is not None:
            return plot_id
        if label.plot:
            return directory.find(label.plot, label.dataset, f"line {label.line}").id
        if len(directory.rows) != 1:
            raise BadInput(f"line {label.line} names no plot. Choose one, or add a plot column.")
        return directory.rows[0].id

    @cache
    def orbits_of(plot: int) -> dict[str, dict[int, Record]]:
        fetch(connection, plots, plot)
        by_name: dict[str, dict[int, Record]] = {}
        for row in connection.execute(derived_query().where(derived_orbits.c.plot_id == plot)):
            by_name.setdefault(row.orbit, {})[row.points] = row
        return by_name

    chosen: dict[int, tuple[Record, OrbitLabel]] = {}
    # A label for one length outranks one for the whole orbit.
    for label in sorted(labels, key=lambda label: label.points is not None):
        for row in _lengths(orbits_of(plot_of(label)), label):
            earlier = chosen.get(row.id, (row, label))[1]
            if earlier.points == label.points and earlier.label != label.label:
                raise BadInput(f"lines {earlier.line} and {label.line} give one orbit two classes.")
            chosen[row.id] = row, label
    return iter(chosen.values())


def _lengths(orbits: dict[str, dict[int, Record]], label: OrbitLabel) -> list[Record]:
    if (lengths := orbits.get(label.orbit)) is None:
        raise BadInput(f"line {label.line}: the plot has no orbit “{label.orbit}”.")
    if label.points is None:
        return list(lengths.values())
    if label.points not in lengths:
        raise BadInput(
            f"line {label.line}: orbit {label.orbit} has no length of {label.points} points, "
            f"only {', '.join(map(str, sorted(lengths)))}."
        )
    return [lengths[label.points]]
