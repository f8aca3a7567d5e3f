"""Calls of the REST routes. For a local folder they are made in this process, with no port."""

import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import httpx2
import pandas as pd
from anyio.from_thread import start_blocking_portal
from pydantic_core import to_json

from fluxmark import errors
from fluxmark.formats.options import Options

Location = str | PathLike[str]
Json = dict[str, Any]

_ERRORS = {
    kind.code: kind
    for kind in (
        errors.BadInput,
        errors.TooLarge,
        errors.NotFound,
        errors.Conflict,
        errors.Unauthenticated,
        errors.Forbidden,
        errors.Damaged,
    )
}
_PAGE = 5000
_POLL_SECONDS = 1


class Connection:
    def __init__(
        self, address: str, token: str, resources: ExitStack, transport: Any = None
    ) -> None:
        """It closes `resources` when it is closed or forgotten."""
        self.address = address
        self._portal = resources.enter_context(start_blocking_portal())
        self._http = httpx2.AsyncClient(
            base_url=f"{address.rstrip('/')}/api/v1/",
            headers={"Authorization": f"Bearer {token}"},
            timeout=httpx2.Timeout(None, connect=10),
            transport=transport,
        )
        resources.callback(self._portal.call, self._http.aclose)
        self.close = weakref.finalize(self, resources.close)
        # The newest row of the log that this program has been shown, for each thing it may label.
        self.seen: dict[tuple[Any, ...], int | None] = {}

    def send(
        self, method: str, route: str, body: Any = None, files: Any = None, **query: Any
    ) -> httpx2.Response:
        if not self.close.alive:
            raise errors.Unavailable("This workspace has been closed.")
        request: Json = {"params": {k: v for k, v in query.items() if v is not None}}
        if body is not None:
            content = to_json(body, fallback=lambda value: value.tolist())  # NumPy's numbers
            request |= {"content": content, "headers": {"Content-Type": "application/json"}}
        try:
            call = partial(self._http.request, method, route, files=files, **request)
            response = self._portal.call(call)
        except httpx2.TransportError as error:
            raise errors.Unavailable(f"No server answers at {self.address}: {error}") from None
        if not response.is_success:
            raise _refusal(response)
        return response

    def call(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        response = self.send(method, route, body, **query)
        return response.json() if response.content else None

    def items(self, route: str, limit: int | None = None, **query: Any) -> list[Json]:
        """All of a list, or its first `limit`."""
        found: list[Json] = []
        while limit is None or len(found) < limit:
            size = _PAGE if limit is None else min(_PAGE, limit - len(found))
            page = self.call("GET", route, limit=size, offset=len(found), **query)["items"]
            found += page
            if len(page) < size:
                break
        return found

    def run(self, method: str, route: str, body: Any = None, **query: Any) -> Any:
        """Waits for a job, and gives its result. Interrupting cancels it."""
        job = self.call(method, route, body, **query)
        try:
            while job["state"] == "running":
                job = self.call("GET", f"jobs/{job['id']}", wait=_POLL_SECONDS)
        except KeyboardInterrupt:
            self.call("POST", f"jobs/{job['id']}/cancel")
            raise
        if job["state"] != "done":
            raise errors.FluxmarkError(job["message"] or f"{job['title']} was cancelled.")
        return job["result"] or self.call("GET", f"jobs/{job['id']}")["result"]

    def decide(self, method: str, route: str, body: Any = None) -> str:
        """Saves a decision, and gives the name by which it is undone."""
        decision = self.call(method, route, body)
        for row in decision["events"]:
            if row["start"] is None:
                self.seen[row["domain"], row["subject_id"], row["points"], bool(row["lane"])] = row[
                    "id"
                ]
        return str(decision["action"])

    @contextmanager
    def uploaded(self, paths: Location | Iterable[Location]) -> Iterator[str]:
        given = [paths] if isinstance(paths, str | PathLike) else paths
        found = [Path(path).expanduser().absolute() for path in given]
        if absent := [str(path) for path in found if not path.exists()]:
            raise errors.BadInput(f"There is no file or folder {absent[0]}.")
        if not found:
            raise errors.BadInput("Name at least one file or folder.")
        upload = self.upload(found)
        try:
            yield upload
        finally:
            self.send("DELETE", f"uploads/{upload}")

    def upload(self, paths: list[Path]) -> str:
        upload = None
        for path in paths:
            for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
                with file.open("rb") as content:
                    files = {"files": (file.relative_to(path.parent).as_posix(), content)}
                    upload = self.send("POST", "uploads", files=files, upload=upload).json()["id"]
        if upload is None:
            raise errors.BadInput(f"{paths[0]} holds no file.")
        return str(upload)


def _refusal(response: httpx2.Response) -> errors.FluxmarkError:
    try:
        problem = response.json()["error"]
        kind = _ERRORS.get(problem["code"], errors.Unavailable)
        return kind(problem["message"], **problem["details"])
    except (ValueError, KeyError, TypeError):
        status = response.status_code
        return errors.Unavailable(
            f"{response.url.host} answers {status}, and not as Fluxmark does."
        )


def table(rows: Iterable[Mapping[str, Any]], *columns: str) -> pd.DataFrame:
    """`columns` come first, and are there even if there is no row."""
    frame = pd.DataFrame(list(rows))
    return frame.reindex(columns=list(dict.fromkeys([*columns, *frame.columns])))


def as_typed(declaration: type[Options], given: Mapping[str, Any]) -> Json:
    """Python's keywords, as an address has them."""
    names, query = declaration.typed_names(), {}
    for keyword, value in given.items():
        if keyword not in names:
            raise errors.BadInput(f"There is no option {keyword}. The options: {', '.join(names)}.")
        if isinstance(value, Mapping):
            listed = {key: [its] if isinstance(its, str) else its for key, its in value.items()}
            value = [f"{key}={each}" for key, its in listed.items() for each in its or [""]]
        elif isinstance(value, Iterable) and not isinstance(value, str):
            value = ",".join(map(str, value))
        query[names[keyword]] = value
    return query
