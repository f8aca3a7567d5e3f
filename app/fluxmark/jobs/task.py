"""What a piece of long work is handed: workers, a place for its progress, and a way to stop."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from fluxmark.errors import FluxmarkError
from fluxmark.jobs.processes import Processes
from fluxmark.jobs.workers import InPlace, Workers

Item = TypeVar("Item")
Result = TypeVar("Result")

_CANCEL_POLL_SECONDS = 0.2
_QUEUED_PER_SLOT = 2  # keeps workers busy without holding a whole campaign in memory
_QUEUED_WITH_PROCESSES = 6  # the others go on while a new process loads its kernels
_ITEMS_PER_SLOT = 4  # with fewer, the last item leaves the other workers idle for too long


class Cancelled(FluxmarkError):
    code = "cancelled"


@dataclass(frozen=True)
class Progress:
    stage: str = ""
    done: int = 0
    total: int | None = None


class Task:
    def __init__(
        self, workers: Workers, report: Callable[[Progress], object] = lambda progress: None
    ) -> None:
        self._workers = workers
        self._report = report
        self._cancelled = False
        self._past_return = False
        self.progress = Progress()

    @property
    def is_local(self) -> bool:
        """Whether the workers see this machine's files."""
        return self._workers.is_local

    def cancel(self) -> None:
        self._cancelled = True

    def check(self) -> None:
        if self._cancelled and not self._past_return:
            raise Cancelled("Cancelled")

    def finish_regardless(self) -> None:
        """Ignore cancelling from here on, because stopping would leave the work half stored."""
        self.check()
        self._past_return = True

    def wait(self, reason: str) -> None:
        self._advance(Progress(reason))

    def track(self, items: Iterable[Item], stage: str, total: int | None = None) -> Iterator[Item]:
        if total is None and isinstance(items, Sized):
            total = len(items)
        self._advance(Progress(stage, 0, total))
        for done, item in enumerate(items, start=1):
            yield item
            self._advance(Progress(stage, done, total))

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Like the built-in, on the workers. Items are drawn only as fast as they are used."""
        return self._in_order(
            (self._workers.submit(function, item), _QUEUED_PER_SLOT) for item in items
        )

    def map_many(
        self,
        function: Callable[[Item], Result],
        items: Iterable[Item],
        total: int,
        is_bulky: Callable[[Item], bool] = lambda item: False,
    ) -> Iterator[Result]:
        """A `map` over files or shots, which further processes join if it is going to last.

        A bulky item stays in this process, since it would be slow to send.
        """
        if not self.is_local:
            yield from self.map(function, items)
            return
        with closing(Processes(self._workers, function, total)) as processes:

            def submitted(item: Item) -> tuple[Future[Result], int]:
                future = processes.submit(item, bulky := is_bulky(item))
                is_shared = processes.started and not bulky
                return future, _QUEUED_WITH_PROCESSES if is_shared else _QUEUED_PER_SLOT

            yield from self._in_order(map(submitted, items))

    def _in_order(self, submitted: Iterable[tuple[Future[Result], int]]) -> Iterator[Result]:
        """Each comes with how many may be queued for each worker."""
        pending: deque[Future[Result]] = deque()
        slots = self._workers.slots
        try:
            for future, queued in submitted:
                pending.append(future)
                while len(pending) > slots * queued:
                    yield self._result(pending.popleft())
            while pending:
                yield self._result(pending.popleft())
        finally:
            for future in pending:
                future.cancel()

    def map_tasks(
        self, work: Callable[["Task", Item], Result], items: Iterable[Item], total: int
    ) -> Iterator[Result]:
        """Few items take turns on all the workers. Of many, each has one worker to itself.

        The workers then never wait for the part of an item that cannot be shared out.
        """
        if total < self._workers.slots * _ITEMS_PER_SLOT:
            return (work(self, item) for item in items)
        return self.map_many(partial(_on_one_worker, work), items, total)

    def mapper(self, stage: str) -> Callable[..., Iterator[Any]]:
        """A `map` that shows its progress, for the functions of `science` that take one."""

        def tracked(function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
            total = len(items) if isinstance(items, Sized) else None
            return self.track(self.map(function, items), stage, total)

        return tracked

    def _advance(self, progress: Progress) -> None:
        self.progress = progress
        self._report(progress)
        if progress.done != progress.total:
            self.check()

    def _result(self, future: Future[Result]) -> Result:
        self.check()
        while not wait([future], timeout=_CANCEL_POLL_SECONDS).done:
            self.check()
        return future.result()


def _on_one_worker(work: Callable[[Task, Item], Result], item: Item) -> Result:
    return work(Task(InPlace()), item)
