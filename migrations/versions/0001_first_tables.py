"""The first tables."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

PRIORITY = """CASE
    WHEN predicted IS NULL OR label_source = 'review' THEN NULL
    WHEN label IS NULL THEN 1 + confidence
    WHEN label = predicted THEN NULL
    WHEN label_source = 'spread' AND label_event > model_position THEN NULL
    WHEN label = 'quasiperiodic' THEN p_quasiperiodic
    WHEN label = 'separatrix' THEN p_separatrix
    WHEN label = 'island' THEN p_island
    ELSE p_stochastic
END"""


def upgrade() -> None:
    op.create_table(
        "active_models",
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("domain", name=op.f("pk_active_models")),
    )
    op.create_table(
        "datasets",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_datasets")),
        sa.UniqueConstraint("domain", "name", name=op.f("uq_datasets_domain_name")),
    )
    op.create_table(
        "event_types",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("label_position", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_event_types")),
        sa.UniqueConstraint("name", name=op.f("uq_event_types_name")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("result_file", sa.Text()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
    )
    op.create_table(
        "labels",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("subject_id", sa.Integer(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("points", sa.Integer()),
        sa.Column("start", sa.Double()),
        sa.Column("end", sa.Double()),
        sa.Column("value", sa.Text()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("time", sa.Text(), nullable=False),
        sa.Column("supersedes", sa.Integer()),
        sa.Column("restores", sa.Integer()),
        sa.ForeignKeyConstraint(["restores"], ["labels.id"], name=op.f("fk_labels_restores")),
        sa.ForeignKeyConstraint(["supersedes"], ["labels.id"], name=op.f("fk_labels_supersedes")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_labels")),
        sa.UniqueConstraint("supersedes", name=op.f("uq_labels_supersedes")),
    )
    op.create_index(op.f("ix_labels_action"), "labels", ["action"], unique=False)
    op.create_index(op.f("ix_labels_lane"), "labels", ["lane"], unique=False)
    op.create_index("ix_labels_subject", "labels", ["subject_id", "domain", "lane"], unique=False)
    op.create_table(
        "models",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("domain", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("model_file", sa.Text(), nullable=False),
        sa.Column("run_file", sa.Text()),
        sa.Column("feature_version", sa.Integer(), nullable=False),
        sa.Column("features", sa.JSON(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("label_position", sa.Integer(), nullable=False),
        sa.Column("labels_seen", sa.Integer(), nullable=False),
        sa.Column("labels_changed", sa.Integer(), nullable=False),
        sa.Column("error", sa.Double()),
        sa.Column("baseline_error", sa.Double()),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_models")),
        sa.UniqueConstraint("domain", "name", name=op.f("uq_models_domain_name")),
    )
    op.create_table(
        "profiles",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("content", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_profiles")),
        sa.UniqueConstraint("name", name=op.f("uq_profiles_name")),
    )
    op.create_table(
        "reviewers",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("token_hash", sa.Text()),
        sa.Column("created", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reviewers")),
        sa.UniqueConstraint("name", name=op.f("uq_reviewers_name")),
        sa.UniqueConstraint("token_hash", name=op.f("uq_reviewers_token_hash")),
    )
    op.create_table(
        "snapshots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("label_position", sa.Integer(), nullable=False),
        sa.Column("files", sa.JSON(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_snapshots")),
        sa.UniqueConstraint("name", name=op.f("uq_snapshots_name")),
    )
    op.create_table(
        "plots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("original_name", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("points_file", sa.Text(), nullable=False),
        sa.Column("features_file", sa.Text(), nullable=False),
        sa.Column("feature_version", sa.Integer(), nullable=False),
        sa.Column("frame", sa.JSON(), nullable=False),
        sa.Column("axis_given", sa.Boolean(), nullable=False),
        sa.Column("field_periods", sa.Integer()),
        sa.Column("added_turns", sa.Integer(), nullable=False),
        sa.Column("time", sa.Double()),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name=op.f("fk_plots_dataset_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_plots")),
        sa.UniqueConstraint("dataset_id", "name", name=op.f("uq_plots_dataset_id_name")),
    )
    op.create_index(op.f("ix_plots_original_name"), "plots", ["original_name"], unique=False)
    op.create_table(
        "shots",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("dataset_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("original_name", sa.Text(), nullable=False),
        sa.Column("sort_name", sa.Text(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("simulated", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Text(), nullable=False),
        sa.Column("set_aside", sa.Text(), nullable=False),
        sa.Column("samples_file", sa.Text(), nullable=False),
        sa.Column("evidence_file", sa.Text(), nullable=False),
        sa.Column("feature_version", sa.Integer(), nullable=False),
        sa.Column("model", sa.Text()),
        sa.Column("cluster_fit", sa.Text()),
        sa.Column("doubt", sa.Double()),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("label_event", sa.Integer()),
        sa.Column("mode_onset", sa.Double()),
        sa.Column("locking_time", sa.Double()),
        sa.Column("unlocking_time", sa.Double()),
        sa.Column("sawtooth_period", sa.Double()),
        sa.Column("mode_frequency", sa.Double()),
        sa.ForeignKeyConstraint(["dataset_id"], ["datasets.id"], name=op.f("fk_shots_dataset_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shots")),
        sa.UniqueConstraint("dataset_id", "name", name=op.f("uq_shots_dataset_id_name")),
    )
    op.create_index(op.f("ix_shots_original_name"), "shots", ["original_name"], unique=False)
    op.create_table(
        "orbits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("plot_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("first_point", sa.Integer(), nullable=False),
        sa.Column("points", sa.Integer(), nullable=False),
        sa.Column("lost", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["plot_id"], ["plots.id"], name=op.f("fk_orbits_plot_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_orbits")),
    )
    op.create_index(op.f("ix_orbits_plot_id"), "orbits", ["plot_id"], unique=False)
    op.create_table(
        "recordings",
        sa.Column("shot_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("signals", sa.JSON(), nullable=False),
        sa.Column("roles", sa.JSON(), nullable=False),
        sa.Column("units", sa.JSON(), nullable=False),
        sa.Column("flat_top_start", sa.Double()),
        sa.Column("disruption_time", sa.Double()),
        sa.ForeignKeyConstraint(["shot_id"], ["shots.id"], name=op.f("fk_recordings_shot_id")),
        sa.PrimaryKeyConstraint("shot_id", name=op.f("pk_recordings")),
    )
    op.create_table(
        "shot_intervals",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("shot_id", sa.Integer(), nullable=False),
        sa.Column("lane", sa.Text(), nullable=False),
        sa.Column("event", sa.Text(), nullable=False),
        sa.Column("start", sa.Double(), nullable=False),
        sa.Column("end", sa.Double(), nullable=False),
        sa.Column("cannot_tell", sa.Boolean(), nullable=False),
        sa.Column("confidence", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["shot_id"], ["shots.id"], name=op.f("fk_shot_intervals_shot_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shot_intervals")),
    )
    op.create_index(
        "ix_shot_intervals_search",
        "shot_intervals",
        ["shot_id", "lane", "event", "cannot_tell", "start", "end"],
        unique=False,
    )
    op.create_table(
        "derived_orbits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("plot_id", sa.Integer(), nullable=False),
        sa.Column("orbit_id", sa.Integer(), nullable=False),
        sa.Column("points", sa.Integer(), nullable=False),
        sa.Column("judged", sa.Boolean(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("radius", sa.Double()),
        sa.Column("rotation_number", sa.Double()),
        sa.Column("turns", sa.Double()),
        sa.Column("island_count", sa.Integer()),
        sa.Column("resonance", sa.Text()),
        sa.Column("island_width", sa.Double()),
        sa.Column("model", sa.Text()),
        sa.Column("model_position", sa.Integer()),
        sa.Column("predicted", sa.Text()),
        sa.Column("confidence", sa.Double()),
        sa.Column("p_quasiperiodic", sa.Double()),
        sa.Column("p_separatrix", sa.Double()),
        sa.Column("p_island", sa.Double()),
        sa.Column("p_stochastic", sa.Double()),
        sa.Column("changes_with_length", sa.Boolean()),
        sa.Column("label", sa.Text()),
        sa.Column("label_source", sa.Text()),
        sa.Column("label_author", sa.Text()),
        sa.Column("label_event", sa.Integer()),
        sa.Column("priority", sa.Double(), sa.Computed(PRIORITY, persisted=True)),
        sa.ForeignKeyConstraint(
            ["orbit_id"], ["orbits.id"], name=op.f("fk_derived_orbits_orbit_id")
        ),
        sa.ForeignKeyConstraint(["plot_id"], ["plots.id"], name=op.f("fk_derived_orbits_plot_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_derived_orbits")),
        sa.UniqueConstraint("orbit_id", "points", name=op.f("uq_derived_orbits_orbit_id_points")),
    )
    op.create_index(
        "ix_derived_orbits_doubt",
        "derived_orbits",
        ["confidence", "id", "plot_id", "label_source", "changes_with_length"],
        unique=False,
    )
    op.create_index(
        "ix_derived_orbits_labelled",
        "derived_orbits",
        ["label_source", "label_author", "plot_id"],
        unique=False,
    )
    op.create_index(op.f("ix_derived_orbits_plot_id"), "derived_orbits", ["plot_id"], unique=False)
    op.create_index(
        "ix_derived_orbits_priority", "derived_orbits", ["priority", "id", "plot_id"], unique=False
    )
