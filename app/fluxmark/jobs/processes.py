"""Further Python processes for a long map, since threads take turns between the kernels."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from fluxmark.jobs.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 7  # each takes about 200 MB
_WORTH_A_PROCESS = 3.0  # seconds of work, of which its start takes about one
_USUAL_ITEM = 0.05  # seconds, until some have been timed
_ITEMS_PER_PROCESS = 2  # one to work on, and one on its way
_WATCH_SECONDS = 0.5


class Processes(Generic[Item, Result]):
    """Runs `function` on the workers' threads, and in further processes once they pay.

    A thread hands its item to a process that has room, or else works on it itself. So nothing
    waits for a process to start, and a short map never starts one.
    """

    def __init__(self, workers: Workers, function: Callable[[Item], Result], total: int) -> None:
        self._workers, self._function, self._left = workers, function, total
        self._most = min(workers.slots - 1, MOST_PROCESSES)
        self._couriers = ThreadPoolExecutor(1 + _ITEMS_PER_PROCESS * max(self._most, 0), "courier")
        self._with_room: SimpleQueue[Any] = SimpleQueue()
        self._seconds: list[float] = []
        self.started: list[Any] = []

    def submit(self, item: Item, is_bulky: bool) -> Future[Result]:
        if not is_bulky:
            self._start_if_worthwhile()
        self._left -= 1
        if self.started and not is_bulky:
            return self._couriers.submit(self._anywhere, item)
        return self._workers.submit(self._here, item)

    def close(self) -> None:
        self._couriers.shutdown(wait=False, cancel_futures=True)
        for process in self.started:
            process.shutdown(kill_workers=True)

    def _start_if_worthwhile(self) -> None:
        # The first items also load the kernels, so the quickest of the latest says the most.
        is_timed = len(self._seconds) > 2 * self._workers.slots
        seconds = self._left * (min(self._seconds[-8:]) if is_timed else _USUAL_ITEM)
        while len(self.started) < min(self._most, seconds // _WORTH_A_PROCESS):
            from loky import ProcessPoolExecutor

            process = ProcessPoolExecutor(
                1, initializer=_adopt, initargs=(self._function, os.getpid())
            )
            self.started.append(process)
            process.submit(int).add_done_callback(partial(self._take_on, process))

    def _take_on(self, process: Any, start: Future[int]) -> None:
        for _ in range(0 if start.exception() else _ITEMS_PER_PROCESS):
            self._with_room.put(process)

    def _anywhere(self, item: Item) -> Result:
        with suppress(Empty, BrokenExecutor):  # a process that was killed is not used again
            process = self._with_room.get_nowait()
            future: Future[Result] = process.submit(_call, item)
            if not isinstance(future.exception(), BrokenExecutor):
                self._with_room.put(process)
            return future.result()
        return self._here(item)

    def _here(self, item: Item) -> Result:
        start = time.perf_counter()
        result = self._function(item)
        self._seconds.append(time.perf_counter() - start)
        return result


_adopted: list[Callable[[Any], Any]] = []  # in a further process, its one function


def _adopt(function: Callable[[Any], Any], parent: int) -> None:
    """Once, since a function may carry models that are slow to send."""
    _adopted.append(function)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """One that is killed cannot stop its processes."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        watched = psutil.Process(parent)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(_WATCH_SECONDS)
    os._exit(1)


def _call(item: Any) -> Any:
    return _adopted[0](item)
