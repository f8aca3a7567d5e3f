"""Reviews record their coverage, roles hold channels, and results are stored by name.

What is dropped here is derived, and is worked out again when the workspace next opens.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

EVENTS = ("RTM", "ST", "LM")
SUMMARY = ("mode_onset", "locking_time", "unlocking_time", "sawtooth_period", "mode_frequency")


def upgrade() -> None:
    _record_coverage()
    _list_channels()
    _store_results_by_name()
    _declare_event_types()
    _version_models_by_part()
    _settle_whole_turns()
    _keep_curves()
    _add_bin()


def _table(name: str) -> sa.Table:
    return sa.Table(name, sa.MetaData(), autoload_with=op.get_bind())


def _rows(query: Any) -> list[Any]:
    return list(op.get_bind().execute(query))


def _record_coverage() -> None:
    """A whole lane covers the types that existed then, wherever the signals could show them."""
    op.add_column("labels", sa.Column("adopted_from", sa.Text()))
    op.add_column("labels", sa.Column("coverage", sa.JSON()))
    labels, intervals = _table("labels"), _table("shot_intervals")
    own_types = _rows(_table("event_types").select())
    records = {row.id: (row.start, row.end) for row in _rows(_table("shots").select())}
    unseen = defaultdict(list)
    for row in _rows(intervals.select().filter_by(lane="default", cannot_tell=True)):
        unseen[row.shot_id, row.event].append((row.start, row.end))

    def coverage(mark: Any) -> dict[str, list[tuple[float, float]]]:
        events = [*EVENTS, *(own.name for own in own_types if own.label_position < mark.id)]
        record = records[mark.subject_id]
        seen = {event: list(_less(record, unseen[mark.subject_id, event])) for event in events}
        return {event: spans for event, spans in seen.items() if spans}

    marks = labels.select().where(
        labels.c.domain == "shots",
        labels.c.start.is_(None),
        labels.c.value.in_(["edited", "reviewed"]),
        labels.c.source != "undo",  # it has the coverage of the row that it restores
    )
    changes = [{"row": mark.id, "coverage": coverage(mark)} for mark in _rows(marks)]
    # The guard is put back after every migration.
    if op.get_bind().dialect.name == "sqlite":
        op.execute("DROP TRIGGER IF EXISTS labels_no_update")
    else:
        op.execute("DROP TRIGGER IF EXISTS labels_append_only ON labels")
    if changes:
        op.get_bind().execute(labels.update().where(labels.c.id == sa.bindparam("row")), changes)


def _less(
    record: tuple[float, float], gaps: list[tuple[float, float]]
) -> Iterator[tuple[float, float]]:
    start, end = record
    for first, last in sorted([*gaps, (end, end)]):
        if start < min(first, end):
            yield start, min(first, end)
        start = max(start, last)


def _list_channels() -> None:
    op.add_column("recordings", sa.Column("hints", sa.JSON()))
    recordings = _table("recordings")
    for shot_id, roles in _rows(sa.select(recordings.c.shot_id, recordings.c.roles)):
        channels = {role: [{"signal": name}] for role, name in roles.items()}
        change = {"roles": channels, "hints": {}}
        op.get_bind().execute(recordings.update().filter_by(shot_id=shot_id), change)
    with op.batch_alter_table("recordings") as batch:
        batch.alter_column("hints", nullable=False)


def _store_results_by_name() -> None:
    op.create_table(
        "results",
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("file", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("domain", "member_id", "name", name=op.f("pk_results")),
    )
    op.create_table(
        "summary_values",
        sa.Column("shot_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["shot_id"], ["shots.id"], name=op.f("fk_summary_values_shot_id")),
        sa.PrimaryKeyConstraint("shot_id", "name", name=op.f("pk_summary_values")),
    )
    op.create_table(
        "shot_modes",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("shot_id", sa.Integer(), nullable=False),
        sa.Column("m", sa.Integer()),
        sa.Column("n", sa.Integer()),
        sa.Column("locks", sa.Boolean()),
        sa.ForeignKeyConstraint(["shot_id"], ["shots.id"], name=op.f("fk_shot_modes_shot_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shot_modes")),
    )
    op.create_index(op.f("ix_shot_modes_shot_id"), "shot_modes", ["shot_id"])
    for name in SUMMARY:
        op.execute(
            f"INSERT INTO summary_values SELECT id, '{name}', {name} FROM shots "
            f"WHERE {name} IS NOT NULL"
        )
    with op.batch_alter_table("plots") as plots:
        plots.drop_column("features_file")
        plots.drop_column("feature_version")
    with op.batch_alter_table("shots") as shots:
        for name in ("samples_file", "evidence_file", "feature_version", *SUMMARY):
            shots.drop_column(name)
        shots.add_column(sa.Column("predicted_with", sa.Text()))
        shots.add_column(sa.Column("searched", sa.JSON()))
        shots.add_column(sa.Column("summary_source", sa.Text()))
    op.get_bind().execute(_table("shots").update(), {"searched": EVENTS})


def _declare_event_types() -> None:
    op.add_column("event_types", sa.Column("instant", sa.Boolean()))
    op.add_column("event_types", sa.Column("aliases", sa.JSON()))
    op.add_column("event_types", sa.Column("retired", sa.Boolean()))
    op.add_column("event_types", sa.Column("merged_into", sa.Text()))
    first = {"instant": False, "aliases": [], "retired": False}
    op.get_bind().execute(_table("event_types").update(), first)
    with op.batch_alter_table("event_types") as event_types:
        event_types.drop_column("label_position")
        event_types.alter_column("instant", nullable=False)
        event_types.alter_column("aliases", nullable=False)
        event_types.alter_column("retired", nullable=False)


def _version_models_by_part() -> None:
    """Version 0 is no detector's, so each shot run is refitted from the labels that it saw."""
    op.add_column("models", sa.Column("feature_versions", sa.JSON()))
    models = _table("models")
    for row in _rows(models.select()):
        versions = {"orbits": {"orbits": row.feature_version}, "shots": dict.fromkeys(EVENTS, 0)}
        change = {"feature_versions": versions.get(row.domain, {})}
        op.get_bind().execute(models.update().filter_by(id=row.id), change)
    with op.batch_alter_table("models") as batch:
        batch.drop_column("feature_version")
        batch.alter_column("feature_versions", nullable=False)


def _settle_whole_turns() -> None:
    """Added turns of 0 were only the default. Any others were a reviewer's choice, and stay."""
    with op.batch_alter_table("plots") as batch:
        batch.alter_column("added_turns", nullable=True)
        batch.add_column(sa.Column("symmetry", sa.Integer()))
        batch.add_column(sa.Column("section", sa.Text(), nullable=False, server_default="phi"))
        batch.add_column(sa.Column("anchor", sa.JSON()))
        batch.add_column(sa.Column("profile", sa.JSON()))
    op.execute("UPDATE plots SET added_turns = NULL WHERE added_turns = 0")
    op.add_column("orbits", sa.Column("left_out", sa.Integer(), nullable=False, server_default="0"))
    for name in ("start_r", "start_z", "winding"):
        op.add_column("orbits", sa.Column(name, sa.Double()))
    for name in ("rotation_error", "drift"):
        op.add_column("derived_orbits", sa.Column(name, sa.Double()))
    op.drop_column("derived_orbits", "resonance")


def _keep_curves() -> None:
    op.create_table(
        "curves",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("pieces", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name=op.f("fk_curves_dataset_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_curves")),
        sa.UniqueConstraint("dataset_id", "name", name=op.f("uq_curves_dataset_id_name")),
    )


def _add_bin() -> None:
    op.create_table(
        "bin_items",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("holder_id", sa.Integer(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("kind", "name", "dataset")),
        sa.Column("origin_id", sa.Integer(), nullable=False),
        sa.Column("was_archived", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("author", "created")),
        sa.ForeignKeyConstraint(["holder_id"], ["datasets.id"], name="fk_bin_items_holder_id"),
        sa.PrimaryKeyConstraint("id", name="pk_bin_items"),
        sa.UniqueConstraint("holder_id", name="uq_bin_items_holder_id"),
        sqlite_autoincrement=True,
    )
    if op.get_bind().dialect.name == "sqlite":
        for name in ("datasets", "plots", "orbits", "derived_orbits", "shots"):
            _never_reuse_ids(name)


def _never_reuse_ids(name: str) -> None:
    """Edits the table's own definition, because reflection would lose a computed column's."""
    run = op.get_bind().exec_driver_sql
    parts = "SELECT sql FROM sqlite_master WHERE tbl_name = ? AND sql NOT NULL ORDER BY type DESC"
    definition, *indexes = run(parts, (name,)).scalars()
    columns = ", ".join(f'"{column[1]}"' for column in run(f"PRAGMA table_info({name})"))
    body = definition.partition("(")[2]
    body = re.sub(rf"\s*CONSTRAINT pk_{name} PRIMARY KEY \(id\),", "", body)
    body = body.replace("id INTEGER NOT NULL", "id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT", 1)
    run(f"CREATE TABLE rebuilt ({body}")
    run(f"INSERT INTO rebuilt ({columns}) SELECT {columns} FROM {name}")
    run(f"DROP TABLE {name}")
    run(f"ALTER TABLE rebuilt RENAME TO {name}")
    for index in indexes:
        run(index)
