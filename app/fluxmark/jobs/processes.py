"""Further Python processes for a long map, since threads take turns between the kernels."""

import gc
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

from threadpoolctl import threadpool_limits

from fluxmark.jobs import ONE_BLAS_THREAD
from fluxmark.jobs.workers import Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 7  # each takes about 200 MB
_WORTH_A_PROCESS = 3.0  # seconds of work, of which its start takes about one
_USUAL_ITEM = 0.05  # seconds, until some have been timed
_ITEMS_PER_PROCESS = 2  # one to work on, and one on its way
_WATCH_SECONDS = 0.5
_LARGE_BLOCK = 2**24
_SAFE_PATH = "PYTHONSAFEPATH"
# Without shared memory, at the limit on processes, or within another pool's worker.
_CANNOT_START = (OSError, NotImplementedError, AssertionError, BrokenExecutor)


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
        self._limits = ExitStack()
        _keep_freed_memory()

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
        self._limits.close()

    def _start_if_worthwhile(self) -> None:
        # The first items also load the kernels, so the quickest of the latest says the most.
        is_timed = len(self._seconds) > 2 * self._workers.slots
        seconds = self._left * (min(self._seconds[-8:]) if is_timed else _USUAL_ITEM)
        while len(self.started) < min(self._most, max(seconds // _WORTH_A_PROCESS, len(_spares))):
            if not self.started and not ONE_BLAS_THREAD.items() <= os.environ.items():
                self._limits.enter_context(threadpool_limits(1, "blas"))  # in a user's own Python
            try:
                process = _spares.pop() if _spares else _new_process()
                self.started.append(process)
                adopting = process.submit(_adopt, self._function)
                adopting.add_done_callback(partial(self._take_on, process))
            except _CANNOT_START:
                self._most = 0

    def _take_on(self, process: Any, start: Future[None]) -> None:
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


_spares: list[Any] = []


@contextmanager
def spare_process(module: str) -> Iterator[None]:
    """For a command that expects a long map: one process imports `module` while this one does."""
    with suppress(*_CANNOT_START):
        _spares.append(_new_process())
        _spares[-1].submit(_import, module)
    try:
        yield
    finally:
        while _spares:
            _spares.pop().shutdown(kill_workers=True)


def _new_process() -> Any:
    from loky import ProcessPoolExecutor

    # Or the new Python would import from the working folder, where a user may have a signal.py.
    usual = os.environ.get(_SAFE_PATH, "")
    os.environ[_SAFE_PATH] = "1"
    try:
        process = ProcessPoolExecutor(
            1, initializer=_begin, initargs=(os.getpid(),), env=ONE_BLAS_THREAD
        )
        process.submit(int)  # which starts it
    finally:
        os.environ[_SAFE_PATH] = usual
    return process


_adopted: list[Callable[[Any], Any]] = []  # in a further process, its one function


def _adopt(function: Callable[[Any], Any]) -> None:
    """Once, since a function may carry models that are slow to send."""
    _adopted.append(function)
    _keep_freed_memory()


def _keep_freed_memory() -> None:
    """glibc hands back whatever is free beyond twice the largest block that it has ever freed.

    Each item's arrays would then be fetched from the system anew, which took 5% of a shot's time.
    """
    bytes(_LARGE_BLOCK)


def _import(module: str) -> None:
    import_module(module)


def _begin(parent: int) -> None:
    gc.set_threshold(200_000)  # importing makes a million objects and no garbage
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
