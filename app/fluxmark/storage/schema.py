"""The tables. Each change here needs a migration, and a new `REVISION`."""

from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Computed,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
)

REVISION = "0002"

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_name)s",
    }
)


def _id() -> Column[int]:
    return Column("id", Integer, primary_key=True)


def _required(name: str, *details: Any, **options: Any) -> Column[Any]:
    return Column(name, *details, nullable=False, **options)


# The one append-only log. Every other mention of a label is a copy, kept for quick searches.
labels = Table(
    "labels",
    metadata,
    _id(),
    _required("action", Text, index=True),  # shared by the rows of one decision
    _required("domain", Text),
    _required("subject_id", Integer),  # an orbit or a shot
    _required("lane", Text, index=True),  # empty, or the name of who gives a second opinion
    Column("points", Integer),
    Column("start", Double),
    Column("end", Double),
    Column("value", Text),  # null withdraws the superseded label
    _required("author", Text),
    _required("source", Text),
    _required("note", Text),
    _required("time", Text),
    Column("supersedes", ForeignKey("labels.id"), unique=True),
    Column("restores", ForeignKey("labels.id")),  # what an undo brings back
    Column("adopted_from", Text),  # the method and run whose suggestion it was
    # On the row that holds a shot's state: for each event type, the spans that were searched.
    Column("coverage", JSON(none_as_null=True)),
    Index("ix_labels_subject", "subject_id", "domain", "lane"),
)

datasets = Table(
    "datasets",
    metadata,
    _id(),
    _required("domain", Text),
    _required("name", Text),
    _required("archived", Boolean),
    _required("created", Text),
    UniqueConstraint("domain", "name"),
)

plots = Table(
    "plots",
    metadata,
    _id(),
    _required("dataset_id", ForeignKey("datasets.id")),
    _required("name", Text),
    _required("original_name", Text, index=True),
    _required("fingerprint", Text),
    _required("points_file", Text),
    _required("frame", JSON),
    _required("axis_given", Boolean),
    Column("field_periods", Integer),
    Column("symmetry", Integer),
    _required("section", Text, server_default="phi"),
    Column("anchor", JSON(none_as_null=True)),
    Column("added_turns", Integer),  # of the candidate for ι that a reviewer chose
    Column("profile", JSON(none_as_null=True)),  # its ends, from which the candidates follow
    Column("time", Double),
    _required("simulated", Boolean),
    _required("created", Text),
    UniqueConstraint("dataset_id", "name"),
)

# Users' own, drawn over every plot of a dataset.
curves = Table(
    "curves",
    metadata,
    _id(),
    _required("dataset_id", ForeignKey("datasets.id")),
    _required("name", Text),
    _required("pieces", JSON),
    UniqueConstraint("dataset_id", "name"),
)

orbits = Table(
    "orbits",
    metadata,
    _id(),
    _required("plot_id", ForeignKey("plots.id"), index=True),
    _required("name", Text),
    _required("first_point", Integer),  # within the plot's points file
    _required("points", Integer),
    _required("lost", Boolean),
    _required("left_out", Integer, server_default="0"),
    Column("start_r", Double),
    Column("start_z", Double),
    Column("winding", Double),
)

# Misclassified below 1, likeliest error first; then unlabelled, least certain first. A label that
# was spread from another length is only questioned by a model that was trained after it.
_PRIORITY = """CASE
    WHEN predicted IS NULL OR label_source = 'review' THEN NULL
    WHEN label IS NULL THEN 1 + confidence
    WHEN label = predicted THEN NULL
    WHEN label_source = 'spread' AND label_event > model_position THEN NULL
    WHEN label = 'quasiperiodic' THEN p_quasiperiodic
    WHEN label = 'separatrix' THEN p_separatrix
    WHEN label = 'island' THEN p_island
    ELSE p_stochastic
END"""

derived_orbits = Table(
    "derived_orbits",
    metadata,
    _id(),  # within a plot, in the order of the rows of its features
    _required("plot_id", ForeignKey("plots.id"), index=True),
    _required("orbit_id", ForeignKey("orbits.id")),
    _required("points", Integer),
    # Measured
    _required("judged", Boolean),
    _required("note", Text),
    Column("radius", Double),
    Column("rotation_number", Double),
    Column("rotation_error", Double),
    Column("drift", Double),
    Column("turns", Double),  # the same, made continuous across the plot
    Column("island_count", Integer),
    Column("island_width", Double),
    # Predicted
    Column("model", Text),
    Column("model_position", Integer),
    Column("predicted", Text),
    Column("confidence", Double),
    Column("p_quasiperiodic", Double),
    Column("p_separatrix", Double),
    Column("p_island", Double),
    Column("p_stochastic", Double),
    Column("changes_with_length", Boolean),
    # Copied from the log
    Column("label", Text),
    Column("label_source", Text),
    Column("label_author", Text),
    Column("label_event", Integer),
    Column("priority", Double, Computed(_PRIORITY, persisted=True)),
    UniqueConstraint("orbit_id", "points"),
    Index("ix_derived_orbits_labelled", "label_source", "label_author", "plot_id"),
    Index("ix_derived_orbits_priority", "priority", "id", "plot_id"),
    Index(
        "ix_derived_orbits_doubt",
        "confidence",
        "id",
        "plot_id",
        "label_source",
        "changes_with_length",
    ),
)

shots = Table(
    "shots",
    metadata,
    _id(),
    _required("dataset_id", ForeignKey("datasets.id")),
    _required("name", Text),
    _required("original_name", Text, index=True),
    _required("sort_name", Text),
    _required("start", Double),
    _required("end", Double),
    _required("simulated", Boolean),
    _required("created", Text),
    # Measured
    _required("set_aside", Text),
    # Predicted
    Column("model", Text),
    Column("cluster_fit", Text),
    Column("predicted_with", Text),  # changes with any model, detector or summary behind it
    Column("searched", JSON(none_as_null=True)),  # the event types that the model looked for
    Column("doubt", Double),
    # Copied from the log
    _required("state", Text),
    Column("label_event", Integer),
    Column("summary_source", Text),  # whose intervals its summary values come from
    UniqueConstraint("dataset_id", "name"),
)

# Apart from `shots`, so that a search reads narrow rows.
recordings = Table(
    "recordings",
    metadata,
    Column("shot_id", ForeignKey("shots.id"), primary_key=True, autoincrement=False),
    _required("signals", JSON),
    _required("roles", JSON),  # for each, its channels
    _required("units", JSON),
    _required("hints", JSON),  # from the machine's profile, for the detectors
    Column("flat_top_start", Double),
    Column("disruption_time", Double),
)

shot_intervals = Table(
    "shot_intervals",
    metadata,
    _id(),
    _required("shot_id", ForeignKey("shots.id")),
    _required("lane", Text),  # a method's name; "review", copied from the log; or "best"
    _required("event", Text),
    _required("start", Double),
    _required("end", Double),
    _required("cannot_tell", Boolean),
    _required("confidence", Double),
    _required("reason", Text),
    Index("ix_shot_intervals_search", "shot_id", "lane", "event", "cannot_tell", "start", "end"),
)

summary_values = Table(
    "summary_values",
    metadata,
    Column("shot_id", ForeignKey("shots.id"), primary_key=True, autoincrement=False),
    Column("name", Text, primary_key=True),
    _required("value", Double),
)

# For searches: each combination that a shot's modes have, with reviewers' corrections.
shot_modes = Table(
    "shot_modes",
    metadata,
    _id(),
    _required("shot_id", ForeignKey("shots.id"), index=True),
    Column("m", Integer),
    Column("n", Integer),
    Column("locks", Boolean),
)

# All that is worked out from a plot or a shot. Any of it can be worked out again.
results = Table(
    "results",
    metadata,
    Column("domain", Text, primary_key=True),
    Column("member_id", Integer, primary_key=True, autoincrement=False),  # a plot or a shot
    Column("name", Text, primary_key=True),
    _required("stamp", Text),
    _required("file", Text),  # shared by the results that were worked out together
)

# Users' own. The built-in ones and those of plugins are declared in code.
event_types = Table(
    "event_types",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    _required("instant", Boolean),
    _required("aliases", JSON),  # its former names, which the log still holds
    _required("retired", Boolean),
    Column("merged_into", Text),  # a name of the type that took over its labels
)

profiles = Table(
    "profiles", metadata, _id(), _required("name", Text, unique=True), _required("content", JSON)
)

models = Table(
    "models",
    metadata,
    _id(),
    _required("domain", Text),  # "orbits", "shots" or "clusters"
    _required("name", Text),
    _required("model_file", Text),
    Column("run_file", Text),  # the labels it saw and its held-out predictions
    _required("feature_versions", JSON),  # by event type, or under the domain's name
    _required("features", JSON),
    _required("settings", JSON),
    _required("label_position", Integer),
    _required("labels_seen", Integer),
    _required("labels_changed", Integer),
    Column("error", Double),
    Column("baseline_error", Double),
    _required("author", Text),
    _required("created", Text),
    UniqueConstraint("domain", "name"),
)

active_models = Table(
    "active_models",
    metadata,
    Column("domain", Text, primary_key=True),
    _required("name", Text),  # of a stored model, or of a built-in one
)

reviewers = Table(
    "reviewers",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    _required("role", Text),
    Column("token_hash", Text, unique=True),  # null once revoked
    _required("created", Text),
)

snapshots = Table(
    "snapshots",
    metadata,
    _id(),
    _required("name", Text, unique=True),
    _required("label_position", Integer),
    _required("files", JSON),
    _required("author", Text),
    _required("created", Text),
)

bin_items = Table(
    "bin_items",
    metadata,
    _id(),
    _required("holder_id", ForeignKey("datasets.id"), unique=True),  # the archived dataset it is in
    _required("kind", Text),
    _required("name", Text),
    _required("dataset", Text),  # the name of the one that it came from
    _required("origin_id", Integer),
    _required("was_archived", Boolean),
    _required("author", Text),
    _required("created", Text),
)

jobs = Table(
    "jobs",
    metadata,
    _id(),
    _required("kind", Text),
    _required("title", Text),
    _required("state", Text),
    _required("message", Text),
    Column("result_file", Text),
    _required("author", Text),
    _required("created", Text),
)

# The log, the runs and open pages may name a row that has been deleted, so its id stays taken.
NEVER_REUSING_IDS = ("datasets", "plots", "orbits", "derived_orbits", "shots", "bin_items")
for _name in NEVER_REUSING_IDS:
    metadata.tables[_name].dialect_kwargs["sqlite_autoincrement"] = True

# What the automatic copies need to know. A check works the derived tables out again.
DERIVED = {"shot_intervals", "shot_modes", "summary_values", "results"}
UNCOPIED = {*DERIVED, "labels", "jobs"}  # a write to these calls for no new copy
MOSTLY_DERIVED = {"shots", "derived_orbits"}  # nor does an update of these
