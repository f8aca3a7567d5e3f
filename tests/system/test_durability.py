"""Labels through `kill -9`, a full disk and a backup under load."""

import random
import resource
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import pytest

from fluxmark.science.orbits.plot import CLASSES
from fluxmark.services.safekeeping import backups
from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    items,
    jddb,
    label,
    npy,
    shot_with,
    upload,
)
from tests.support.fixtures import client_of
from tests.support.server import Server, wait_until

CLIENTS, LABELS, KILLS = 20, 10_000, 5
ORBITS, POINTS = 200, 40


@pytest.fixture
def quick_folder():
    """A kill spares the kernel's cache, so waiting for 40,000 disk flushes would prove nothing."""
    with TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None) as folder:
        yield Path(folder)


def write_labels(client, name, acknowledged, stop):
    """Mostly on orbits of their own, and now and then on anyone's; a clash is answered anew."""
    chance, bases = random.Random(name), {}
    own = range(int(name.removeprefix("reviewer")) + 1, ORBITS + 1, CLIENTS)
    for number in range(LABELS // CLIENTS):
        orbit = chance.choice(own if number % 20 else range(1, ORBITS + 1))
        action = f"{name}-action-{number}"
        body = {"points": POINTS, "class": chance.choice(CLASSES), "action": action}
        while not stop.is_set():
            try:
                sent = client.post(
                    f"/orbits/{orbit}/labels", json=body | {"base": bases.get(orbit)}
                )
            except httpx2.TransportError:
                time.sleep(0.2)
                continue
            if sent.status_code != 409:
                bases[orbit] = acknowledged[action] = answer(sent, 201)["id"]
                break
            bases[orbit] = sent.json()["error"]["details"]["current"]["id"]


def assert_copies_follow_the_log(api):
    logged = {row["orbit"]: row["class"] for row in exported(api, "orbits")}
    shown = {
        each["orbit"]: each["label"] for each in items(api, "/plots/1/orbits") if each["label"]
    }
    assert shown == logged


def test_no_label_is_lost_or_doubled_through_kills_and_a_backup(
    tmp_path, quick_folder, new_database_url, open_workspace
):
    acknowledged, stop = {}, threading.Event()
    with Server(quick_folder / "served", database_url=new_database_url()) as server:
        import_files(server.api, "orbits", {"plot.npy": npy(circles(ORBITS, POINTS))})
        names = [f"reviewer{number}" for number in range(CLIENTS)]
        tokens = [
            answer(server.api.post("/reviewers", json={"name": name}))["token"] for name in names
        ]
        with ThreadPoolExecutor(CLIENTS) as pool:
            writers = [
                pool.submit(write_labels, server.client(token), name, acknowledged, stop)
                for name, token in zip(names, tokens, strict=True)
            ]
            try:
                for kill in range(1, KILLS + 1):
                    due = kill * LABELS / (KILLS + 2)
                    wait_until(lambda due=due: len(acknowledged) > due, seconds=300)
                    server.restart()
                before_backup = dict(acknowledged)
                server.run("backup", tmp_path / "backup.zip")
                for writer in writers:
                    writer.result()
            finally:
                stop.set()
        server.restart()
        history = exported(server.api, "orbits", "history")
        assert len(history) == LABELS
        assert {row["action"]: int(row["id"]) for row in history} == acknowledged
        assert Counter(row["supersedes"] for row in history).most_common(2)[1][1] == 1
        assert_copies_follow_the_log(server.api)

    target = open_workspace("restored", database_url=new_database_url())
    backups.restore(target, target.task(), tmp_path / "backup.zip", replace=False)
    api = client_of(target)
    restored = exported(api, "orbits", "history")
    assert restored == history[: len(restored)]
    assert before_backup.keys() <= {row["action"] for row in restored}
    assert_copies_follow_the_log(api)
    assert len(answer(api.get("/orbits/1/points"))) == POINTS


def test_an_interrupted_import_is_marked_failed_and_leaves_whole_shots(tmp_path):
    files = dict.fromkeys((f"{number}.hdf5" for number in range(60)), jddb(shot_with("RTM").shot))
    with Server(tmp_path / "served") as server:
        job = answer(server.api.post("/shots/import", files=upload(files)), 202)
        wait_until(lambda: items(server.api, "/shots"))
        server.restart()
        assert answer(server.api.get(f"/jobs/{job['id']}"))["state"] == "failed"
        stored = items(server.api, "/shots")
        for shot in stored:
            assert shot["intervals"]
            answer(server.api.get(f"/shots/{shot['id']}/traces"))
        again = Counter(outcome["status"] for outcome in import_files(server.api, "shots", files))
        assert again == {"unchanged": len(stored), "imported": len(files) - len(stored)}


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_a_full_disk_is_said_and_the_retry_is_saved_once(tmp_path):
    with Server(tmp_path / "served") as server:
        import_files(server.api, "orbits", {"plot.npy": npy(circles())})
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, unlimited[1]))
        refusal = label(server.api, 1, "island", action="one-key-press", status=503)
        assert "nothing was saved" in refusal["error"]["message"]
        answer(server.api.post("/uploads", files=upload({"more.npy": bytes(99_999)})), 503)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        for _ in range(2):
            label(server.api, 1, "island", action="one-key-press")
        assert len(exported(server.api, "orbits", "history")) == 1


def test_a_second_server_on_one_workspace_is_refused(tmp_path):
    with Server(tmp_path / "served"), pytest.raises(AssertionError, match="already being served"):
        Server(tmp_path / "served").start()


def test_restore_works_while_serving(tmp_path, new_database_url):
    with Server(tmp_path / "served", database_url=new_database_url()) as server:
        import_files(server.api, "orbits", {"plot.npy": npy(circles())})
        label(server.api, 1, "island")
        server.run("backup", tmp_path / "backup.zip")
        label(server.api, 2, "island")
        server.run("restore", tmp_path / "backup.zip", "--replace")
        label(server.api, 3, "island")
        assert [row["orbit"] for row in exported(server.api, "orbits")] == ["0", "2"]
