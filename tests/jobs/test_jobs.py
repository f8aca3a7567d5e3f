import itertools
import multiprocessing
import os
import pickle
import signal
import threading
import time
from contextlib import closing
from unittest.mock import Mock

import numpy as np
import pytest

from fluxmark.errors import BadInput
from fluxmark.formats.shots.timebase import RepeatedTime
from fluxmark.jobs.processes import spare_process
from fluxmark.jobs.task import Cancelled, Progress, Task
from fluxmark.jobs.workers import Workers
from fluxmark.services import jobs
from fluxmark.services.group.reviewers import owner
from tests.support.data import answer


@pytest.fixture
def workers():
    with closing(Workers()) as workers:
        yield workers


def test_map_keeps_the_order_and_draws_items_only_as_needed(workers):
    drawn = []
    results = Task(workers).map(lambda n: n * n, (drawn.append(n) or n for n in range(1000)))
    assert next(results) == 0
    assert len(drawn) <= 2 * workers.slots + 1
    assert list(results) == [n * n for n in range(1, 1000)]


def test_progress_is_reported(workers):
    reports = []
    assert list(Task(workers, reports.append).mapper("Squaring")(abs, [-1, -2])) == [1, 2]
    assert reports == [Progress("Squaring", done, 2) for done in range(3)]


@pytest.mark.parametrize("is_past_return", [False, True])
def test_cancelling_stops_only_work_that_can_stop_cleanly(workers, is_past_return):
    task = Task(workers)
    results = task.map(abs, range(100))
    next(results)
    if is_past_return:
        task.finish_regardless()
    task.cancel()
    if is_past_return:
        assert len(list(results)) == 99
    else:
        with pytest.raises(Cancelled):
            list(results)


def start(workspace, work, kind="orbits.test"):
    return jobs.start_job(workspace, owner(workspace), kind, "Testing", work)


def test_a_job_shows_its_progress_and_is_cancelled_over_rest(workspace, api, invite):
    under_way = threading.Event()

    def endless(task):
        for _ in task.track(iter(int, 1), "Counting"):
            under_way.set()

    job, queued = start(workspace, endless), start(workspace, lambda task: "ran")
    assert under_way.wait(60)
    assert answer(api.get(f"/jobs/{job}"))["progress"]["stage"] == "Counting"
    assert answer(api.get(f"/jobs/{queued}"))["state"] == "running"
    answer(invite("colleague").post(f"/jobs/{job}/cancel"), 403)
    api.post(f"/jobs/{job}/cancel")
    assert answer(api.get(f"/jobs/{job}", params={"wait": 60}))["state"] == "cancelled"
    assert answer(api.get(f"/jobs/{queued}", params={"wait": 60}))["result"] == "ran"


@pytest.mark.parametrize(
    ("error", "said"), [(BadInput("Too few"), "Too few"), (KeyError("/secret"), "unexpected")]
)
def test_a_failed_job_says_why_and_no_more(workspace, error, said):
    def failing(task):
        raise error

    job = jobs.get_job(workspace, start(workspace, failing), wait_seconds=60)
    assert job.state == "failed"
    assert said in job.message
    assert "secret" not in job.message


def test_many_items_each_keep_to_one_worker_and_a_lone_one_has_them_all(workers):
    def work(task, number):
        threads = set(task.map(lambda _: threading.get_ident(), range(5)))
        return number, threads == {threading.get_ident()}

    many = range(10 * workers.slots)
    assert list(Task(workers).map_tasks(work, many, len(many))) == [(n, True) for n in many]
    assert list(Task(workers).map_tasks(work, [0], 1)) == [(0, False)]


class TwoCores(Workers):
    slots = 2


def where(number):
    """Slow here, so that the further process gets its share once it has started."""
    time.sleep(0.05 * (multiprocessing.parent_process() is None))
    return number, os.getpid()


def until_helped(results):
    for expected, (number, process) in enumerate(results):
        assert number == expected
        if process != os.getpid():
            return process
    pytest.fail("No other process helped")


def test_a_further_process_joins_a_long_map_and_may_be_killed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pickle.py").write_text("raise SystemExit('A file of the user was run')")
    with closing(TwoCores()) as workers:
        results = Task(workers).map_many(where, range(2000), 2000)
        os.kill(until_helped(results), signal.SIGKILL)
        later = list(itertools.islice(results, 30))
        results.close()
    assert np.all(np.diff([number for number, _ in later]) == 1)
    assert later[-1][1] == os.getpid()


def test_short_maps_and_bulky_items_stay_in_this_process(monkeypatch):
    monkeypatch.delattr("loky.ProcessPoolExecutor")
    with closing(TwoCores()) as workers:
        assert list(Task(workers).map_many(abs, range(20), 20)) == list(range(20))
        assert list(Task(workers).map_many(abs, range(900), 900, lambda _: True)) == [*range(900)]


def test_threads_do_all_where_no_process_can_start(monkeypatch):
    monkeypatch.setattr("loky.ProcessPoolExecutor", Mock(side_effect=OSError))
    with closing(TwoCores()) as workers, spare_process("fluxmark"):
        assert list(Task(workers).map_many(abs, range(900), 900)) == [*range(900)]


def test_an_error_comes_back_from_a_worker_as_it_was():
    for error in RepeatedTime(0.25), BadInput("Too few", file="a.csv"):
        copy = pickle.loads(pickle.dumps(error))
        assert (type(copy), str(copy), copy.details) == (type(error), str(error), error.details)
