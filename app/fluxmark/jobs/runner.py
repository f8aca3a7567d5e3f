"""Tasks in the background of a server."""

from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from fluxmark.jobs.task import Task
from fluxmark.jobs.workers import Workers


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
        future.add_done_callback(lambda _: self._open.pop(job_id, None))

    def open_job(self, job_id: int) -> tuple[Task, Future[None]] | None:
        return self._open.get(job_id)

    def close(self) -> None:
        for task, _ in list(self._open.values()):
            task.cancel()
        for line in self._lines.values():
            line.shutdown()
