"""A mistyped folder, a full disk, a killed backup, a read-only workspace, and two writers."""

import os
import resource
import shutil
import subprocess
import sys
import threading

import pytest

from fluxmark.jobs.task import Task
from fluxmark.services.upkeep import catch_up
from fluxmark.storage.schema import derived_orbits
from tests.support.data import circles, exported, import_files, label, npy
from tests.support.fixtures import client_of
from tests.support.server import COMMAND, environment, wait_until


@pytest.fixture
def folder(open_workspace):
    workspace = open_workspace()
    import_files(api := client_of(workspace), "orbits", {"p.npy": npy(circles(3, 300))})
    label(api, 1, "island", 300)
    workspace.close()
    return workspace.folder


def run(folder, *arguments, before=(), command=COMMAND, **more):
    env = environment({"workspace": folder})
    words = [*before, *command, *map(str, arguments)]
    done = subprocess.run(words, env=env, capture_output=True, text=True, **more)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def test_a_mistyped_workspace_is_not_made(tmp_path):
    for arguments in (("backup", tmp_path / "b.zip"), ("orbits", "export")):
        assert "no workspace" in run(tmp_path / "worksapce", *arguments).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_no_cut_export(folder, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    target = tmp_path / "out" / "features.csv"
    target.parent.mkdir()
    arguments = "orbits", "export", "features", "--output", target
    assert "Could not write" in run(folder, *arguments, preexec_fn=little_room).stderr
    assert list(target.parent.iterdir()) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no nameless files")
def test_a_killed_backup_leaves_nothing(folder, tmp_path):
    dying = (
        "import os, zipfile; from fluxmark.cli.main import main; "
        "zipfile.ZipFile.writestr = lambda *_: os.kill(os.getpid(), 9); main()"
    )
    target = tmp_path / "out" / "b.zip"
    assert run(folder, "backup", target, command=[sys.executable, "-c", dying]).returncode == -9
    assert list(target.parent.iterdir()) == []
    assert run(folder, "backup", target).returncode == 0
    assert list((folder / "scratch").iterdir()) == []


@pytest.mark.skipif(not shutil.which("setpriv"), reason="root may write anywhere")
def test_a_read_only_workspace_is_read_and_refuses_to_be_written(folder, tmp_path):
    before = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    assert "island" in run(folder, "orbits", "export", before=before).stdout
    assert run(folder, "backup", tmp_path / "b.zip", before=before).returncode == 0
    for arguments in (("orbits", "label", 2, 300, "island"), ("check",)):
        refused = run(folder, *arguments, before=before)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1), refused.stderr


def test_a_commands_catch_up_waits_for_the_servers_job(folder, open_workspace):
    server, command = open_workspace(), open_workspace()
    with server.database.write() as connection:
        connection.execute(derived_orbits.update().values(model="published"))
    task = Task(command.workers)
    catching_up = threading.Thread(target=catch_up, args=(command, task))

    def models():
        return {row["model"] for row in exported(client_of(server), "orbits", "predictions")}

    with server.turn(server.task(), "orbits"):
        catching_up.start()
        wait_until(lambda: task.progress.stage.startswith("Waiting"))
        assert models() == {"published"}
    catching_up.join()
    assert models() == {"default"}
