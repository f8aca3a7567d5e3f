"""Further Python processes for a long map, since threads take turns between the kernels."""

import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_PROCESSES = 7  # each takes about 200 MB
_WORTH_A_PROCESS = 3.0  # seconds of work, of which its start takes about one
_USUAL_ITEM = 0.05  # seconds, until some have been timed
_IDLE_SECONDS = 20  # after which a process ends, as it must if this one was killed


class Processes(Generic[Item, Result]):
    """Stands in for `function` on the worker threads.

    A thread hands its item to an idle process, or else works on it itself. So nothing waits for a
    process to start, and a short map never starts one.
    """

    def __init__(self, function: Callable[[Item], Result], total: int, cores: int) -> None:
        self._function, self._left = function, total
        self._most = min(cores - 1, MOST_PROCESSES)
        self._started: list[Any] = []
        self._idle: SimpleQueue[Any] = SimpleQueue()
        self._seconds: list[float] = []

    @property
    def are_started(self) -> bool:
        return bool(self._started)

    def start_if_worthwhile(self) -> None:
        # The first items also load the kernels, so the quickest of the latest says the most.
        each = min(self._seconds[-8:]) if len(self._seconds) > self._most + 1 else _USUAL_ITEM
        while len(self._started) < min(self._most, self._left * each // _WORTH_A_PROCESS):
            from loky import ProcessPoolExecutor

            process = ProcessPoolExecutor(
                1, timeout=_IDLE_SECONDS, initializer=_adopt, initargs=(self._function,)
            )
            self._started.append(process)
            process.submit(int).add_done_callback(partial(self._take_on, process))

    def _take_on(self, process: Any, start: Future[int]) -> None:
        if not start.exception():
            self._idle.put(process)

    def __call__(self, item: Item) -> Result:
        with suppress(Empty, BrokenExecutor):  # a process that was killed is not used again
            process = self._idle.get_nowait()
            future: Future[Result] = process.submit(_call, item)
            if not isinstance(future.exception(), BrokenExecutor):
                self._idle.put(process)
                self._left -= 1
                return future.result()
        return self.here(item)

    def here(self, item: Item) -> Result:
        start = time.perf_counter()
        result = self._function(item)
        self._seconds.append(time.perf_counter() - start)
        self._left -= 1
        return result

    def close(self) -> None:
        for process in self._started:
            process.shutdown(kill_workers=True)


_adopted: list[Callable[[Any], Any]] = []  # in a further process, its one function


def _adopt(function: Callable[[Any], Any]) -> None:
    """Once, since a function may carry models that are slow to send."""
    _adopted.append(function)


def _call(item: Any) -> Any:
    return _adopted[0](item)
