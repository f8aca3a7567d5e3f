"""Tasks in the background of a server."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from fluxmark.jobs.task import Task
from fluxmark.jobs.workers import Workers

_LINGER_SECONDS = 5


class Runner:
    """Jobs in one line run in turn, so two never rewrite the same predictions at once."""

    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._lines: dict[str, ThreadPoolExecutor] = defaultdict(lambda: ThreadPoolExecutor(1))
        self._open: dict[int, tuple[Task, Future[None]]] = {}

    def start(self, job_id: int, line: str, work: Callable[[Task], None]) -> None:
        task = Task(self._workers)
        future = self._lines[line].submit(work, task)
        self._open[job_id] = task, future
        future.add_done_callback(lambda _: self._forget_soon(job_id))

    def _forget_soon(self, job_id: int) -> None:
        """Not at once: a reader may hold the job's record from just before its end."""
        timer = threading.Timer(_LINGER_SECONDS, self._open.pop, (job_id, None))
        timer.daemon = True
        timer.start()

    def task_of(self, job_id: int) -> Task | None:
        return self._open.get(job_id, (None, None))[0]

    def wait_for(self, job_id: int, seconds: float) -> None:
        if entry := self._open.get(job_id):
            wait([entry[1]], timeout=seconds)

    def close(self) -> None:
        for task, _ in list(self._open.values()):
            task.cancel()
        for line in self._lines.values():
            line.shutdown()
