"""Where pure functions run. They take arrays and return values, and never write."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from fluxmark.errors import BadInput, Unavailable

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")

_CONNECT_SECONDS = 10


def _usable_cores() -> int:
    # A cluster's login or batch node grants fewer cores than it has.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Threads, since the kernels release the GIL; or the Dask cluster at `scheduler`."""

    def __init__(self, scheduler: str | None = None) -> None:
        self._scheduler = scheduler
        self._client: Client | None = None
        self._connecting = threading.Lock()

    @cached_property
    def _threads(self) -> Executor:
        return ThreadPoolExecutor(_usable_cores(), thread_name_prefix="worker")

    @property
    def is_local(self) -> bool:
        return self._scheduler is None

    @property
    def slots(self) -> int:
        if self._scheduler is None:
            return _usable_cores()
        return max(1, sum(self._cluster().nthreads().values()))

    def submit(self, function: Callable[[Any], Result], item: Any) -> Future[Result]:
        if self._scheduler is None:
            return self._threads.submit(function, item)
        return self._cluster().get_executor(pure=False).submit(_Call(function, item))

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        if self._client is not None:
            self._client.close()

    def _cluster(self) -> "Client":
        try:
            from distributed import Client
        except ImportError as error:
            raise BadInput('A scheduler needs the extra: pip install ".[dask]"') from error
        with self._connecting:
            if self._client is None or self._client.status != "running":
                try:
                    self._client = Client(
                        self._scheduler, timeout=_CONNECT_SECONDS, set_as_default=False
                    )
                except OSError as error:
                    raise Unavailable(f"No Dask scheduler answers at {self._scheduler}") from error
            return self._client


class InPlace(Workers):
    """The calling thread itself, for work that is already on a worker."""

    @property
    def slots(self) -> int:
        return 0

    def submit(self, function: Callable[[Any], Result], item: Any) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_result(function(item))
        return future


class _Call:
    """Hides the argument from Dask, which would search it for tasks and rebuild its containers."""

    def __init__(self, function: Callable[[Any], Any], item: Any) -> None:
        self.function, self.item = function, item

    def __call__(self) -> Any:
        return self.function(self.item)
