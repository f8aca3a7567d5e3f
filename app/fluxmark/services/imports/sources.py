"""The paths that a user gives, as the plots or shots in them; and what became of each."""

import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, takewhile
from pathlib import Path, PurePosixPath
from typing import Generic, Literal, TypeVar

from fluxmark.errors import BadInput
from fluxmark.formats.archives import unpack
from fluxmark.formats.failures import own_name
from fluxmark.formats.folders import other_files
from fluxmark.jobs.task import Task

Reading = TypeVar("Reading")
Result = TypeVar("Result")
Status = Literal["imported", "unchanged", "changed", "updated", "failed"]

PREVIEWED = 4


@dataclass(frozen=True)
class Outcome:
    file: str
    status: Status
    message: str = ""
    id: int | None = None
    name: str | None = None


@dataclass(frozen=True)
class ImportReport:
    items: list[Outcome]
    passed_over: list[str] = field(default_factory=list)  # other files, with their folders


@dataclass(frozen=True)
class Preview(Generic[Reading]):
    items: list[Reading]  # the first few
    failures: list[Outcome]  # among those
    total: int
    dataset: str  # the name it gets unless another is given
    passed_over: list[str]  # other files, with their folders


@dataclass
class Sources(Generic[Reading]):
    """Reads one file at a time. A bad one goes to `failures`, and the rest go on."""

    read: Callable[[Path], Reading]
    paths: list[Path] = field(default_factory=list)
    failures: list[Outcome] = field(default_factory=list)
    total: int = 0
    passed_over: list[str] = field(default_factory=list)
    folders: dict[Path, str] = field(default_factory=dict)  # as the user knows them, such as "run/"

    def __iter__(self) -> Iterator[tuple[str, Reading]]:
        for path in self.paths:
            with self.reporting(own_name(path), self.folders.get(path, "")):
                yield own_name(path), self.read(path)

    def map(
        self, task: Task, use: Callable[[Reading], Result], stage: str
    ) -> Iterator[tuple[str, Result]]:
        """What `use` makes of each, on the workers."""
        attempts = task.map_many(partial(_attempt, use), self._loaders(task), len(self.paths))
        return self._reported(task.track(attempts, stage, len(self.paths)))

    def map_tasks(
        self, task: Task, work: Callable[[Task, Reading], Result], stage: str
    ) -> Iterator[tuple[str, Result]]:
        """The same for work that can itself be shared out."""
        attempts = task.map_tasks(
            partial(_attempt_task, work), self._loaders(task), len(self.paths)
        )
        return self._reported(task.track(attempts, stage, len(self.paths)))

    def _loaders(self, task: Task) -> Iterator[Callable[[], Reading | BadInput]]:
        """The workers read the files too, unless they are on other machines."""
        for path in self.paths:
            load = partial(_reading_or_fault, self.read, path)
            yield load if task.is_local else partial(_given, load())

    def _reported(self, attempts: Iterable[Result | BadInput]) -> Iterator[tuple[str, Result]]:
        for path, attempt in zip(self.paths, attempts, strict=True):
            if isinstance(attempt, BadInput):
                self._report(attempt, own_name(path), self.folders.get(path, ""))
            else:
                yield own_name(path), attempt

    def all_or_nothing(self, results: Iterable[Result]) -> Iterator[Result]:
        """The results of these files, for answers that have no place for a failure."""
        for result in results:
            self._raise_failure()
            yield result
        self._raise_failure()

    def _raise_failure(self) -> None:
        if self.failures:
            raise BadInput(self.failures[0].message)

    def first_few(self) -> list[Reading]:
        return [reading for _, reading in islice(self, PREVIEWED)]

    @contextmanager
    def reporting(self, file: str, folder: str = "") -> Iterator[None]:
        try:
            yield
        except BadInput as error:
            self._report(error, file, folder)

    def _report(self, error: BadInput, file: str, folder: str) -> None:
        message = str(error) if "file" in error.details else f"{file}: {error}"
        self.failures.append(Outcome(file, "failed", folder + message))


def _reading_or_fault(read: Callable[[Path], Reading], path: Path) -> Reading | BadInput:
    try:
        return read(path)
    except BadInput as fault:
        return fault


def _given(reading: Reading) -> Reading:
    return reading


def _attempt(
    use: Callable[[Reading], Result], load: Callable[[], Reading | BadInput]
) -> Result | BadInput:
    try:
        return reading if isinstance(reading := load(), BadInput) else use(reading)
    except BadInput as fault:
        return fault


def _attempt_task(
    work: Callable[[Task, Reading], Result], task: Task, load: Callable[[], Reading | BadInput]
) -> Result | BadInput:
    return _attempt(partial(work, task), load)


Opened = AbstractContextManager[Sources[Reading]]


@contextmanager
def opened(
    paths: Sequence[Path],
    find: Callable[[Path], list[Path]],
    read: Callable[[Path], Reading],
    parts: Callable[[Path], list[Path]] = lambda path: [path],
) -> Iterator[Sources[Reading]]:
    """Zips are unpacked for as long as the block lasts. `parts` are the files of one item."""
    sources = Sources(read)
    with tempfile.TemporaryDirectory(prefix="fluxmark-") as scratch:
        for number, path in enumerate(paths):
            with sources.reporting(own_name(path)):
                root = _unpacked(path, Path(scratch) / str(number))
                sources.paths += (found := find(root))
                if root.is_dir():
                    top = PurePosixPath(own_name(path))
                    others = other_files(root, {part for item in found for part in parts(item)})
                    sources.passed_over += [
                        _described(top / each.relative_to(root)) for each in others
                    ]
                    inside = (item for item in found if item != root and item.parent != root)
                    sources.folders |= {
                        each: f"{each.parent.relative_to(root).as_posix()}/" for each in inside
                    }
        sources.total = len(sources.paths) + len(sources.failures)
        yield sources


def _described(other: PurePosixPath) -> str:
    is_zip = other.suffix.lower() == ".zip"
    return f"{other} (an archive inside a folder: import it by itself)" if is_zip else str(other)


def _unpacked(path: Path, scratch: Path) -> Path:
    if path.suffix.lower() != ".zip" or not path.is_file():
        return path
    folder = scratch / (path.stem.strip(". ") or "zip")
    unpack(path, folder)
    return folder


def stored(file: str, row_id: int, name: str, wanted_name: str, remark: str = "") -> Outcome:
    if name == wanted_name:
        return Outcome(file, "imported", remark, row_id, name)
    message = f"Differs from the stored “{wanted_name}”, so it is kept as “{name}”, without labels."
    return Outcome(file, "changed", f"{message} {remark}".strip(), row_id, name)


def suggested_name(paths: Sequence[Path], otherwise: str) -> str:
    """A dataset's name: that of the one path, or the words that several names start with."""
    stems = [own_name(path) if path.is_dir() else path.stem for path in paths]
    if len(stems) == 1:
        return stems[0].strip() or otherwise
    words = zip(*(re.findall(r"[^\W\d_]+", stem) for stem in stems), strict=False)
    shared = takewhile(lambda same: len(set(same)) == 1, words)
    return " ".join(same[0] for same in shared) or otherwise
