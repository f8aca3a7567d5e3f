from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from fluxmark.errors import BadInput, Conflict
from fluxmark.storage import label_log, migration, references, schema
from fluxmark.storage.database import Database, find, insert
from fluxmark.storage.label_log import Entry
from tests.support.server import wait_until


def entry(subject, value, supersedes=None):
    return Entry(
        domain="orbits",
        subject_id=subject,
        points=1000,
        value=value,
        author="a",
        source="review",
        supersedes=supersedes,
    )


def test_the_migrations_build_the_schema(new_database_url, tmp_path):
    assert ScriptDirectory(migration.SCRIPTS).get_current_head() == schema.REVISION
    with closing(Database(new_database_url() or tmp_path / "migrated.db")) as database:
        with database.write() as connection:
            migration.apply_migrations(connection, "0001")
        migration.migrate(database)
        with database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
            if database.is_sqlite:
                counting = "SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"
                names = connection.exec_driver_sql(counting).scalars()
                assert set(names) == set(schema.NEVER_REUSING_IDS)


def test_no_column_of_files_is_unknown_to_the_clearing_away():
    source = Path(references.__file__).read_text()
    columns = [column.name for table in schema.metadata.sorted_tables for column in table.c]
    naming_files = [
        name for name in columns if name.endswith(("file", "files")) and name != "profile"
    ]
    assert [name for name in naming_files if name not in source] == []


def test_a_failed_write_leaves_nothing(workspace):
    with pytest.raises(BadInput), workspace.database.write() as connection:
        insert(connection, schema.event_types, name="ELM", instant=False, aliases=[], retired=False)
        insert(
            connection,
            schema.event_types,
            id=2**70,
            name="too far",
            instant=False,
            aliases=[],
            retired=False,
        )
    with workspace.database.read() as connection:
        assert find(connection, schema.event_types) is None


def test_the_default_journal_is_safe_on_a_network_disk(open_workspace):
    with open_workspace().database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "persist"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_an_address_of_another_engine_is_refused():
    with pytest.raises(BadInput, match="postgresql"):
        Database("mysql://secret@localhost/labels")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["island", "separatrix", "undo"]), max_size=12))
def test_undo_behaves_as_a_stack_and_the_past_stays_readable(workspace, steps):
    with workspace.database.write() as connection:
        subject, stack, past = label_log.position(connection) + 1, [], {}

        def in_force(until=None):
            heads = label_log.heads_of(connection, "orbits", subject, "", until)
            return heads[0] if heads else None

        for number, step in enumerate(steps):
            action, head = f"{subject}/{number}", in_force()
            if step != "undo":
                stack += label_log.append(
                    connection, action, [entry(subject, step, head and head.id)]
                )
            elif stack:
                for buried in stack[:-1]:
                    with pytest.raises(Conflict):
                        label_log.reversal(connection, [buried], "a")
                label_log.append(
                    connection, action, label_log.reversal(connection, [stack.pop()], "a")
                )
            expected = stack[-1].value if stack else None
            assert getattr(in_force(), "value", None) == expected
            past[label_log.position(connection)] = expected
        assert {at: getattr(in_force(at), "value", None) for at in past} == past


def test_long_work_gives_way_to_a_writer_that_waits(tmp_path):
    order = []
    with closing(Database(tmp_path / "a.db")) as database, ThreadPoolExecutor(1) as reviewer:

        def label():
            with database.write():
                order.append("label")

        def write(connection, part):
            order.append(part)
            if part == 2:
                reviewer.submit(label)
                wait_until(lambda: database._waiting)

        database.write_each(range(5), write)
    assert order == [0, 1, 2, "label", 3, 4]
