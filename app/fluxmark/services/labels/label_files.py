"""What importing labels has in common for orbits and shots."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, Table, select

from fluxmark.errors import BadInput
from fluxmark.formats.labels import OrbitLabel, ShotLabel
from fluxmark.services.datasets import in_use
from fluxmark.services.group.people import Person
from fluxmark.storage import label_log
from fluxmark.storage.database import Record
from fluxmark.storage.label_log import Entry
from fluxmark.storage.schema import datasets

_OWN_SOURCES = (label_log.REVIEW, label_log.SPREAD, label_log.ADOPTED, label_log.SIMULATED)
_NAMED_IN_A_NOTE = 5


@dataclass
class LabelImport:
    added: int = 0
    unchanged: int = 0
    kept: int = 0  # stored labels that differ from the file's, and stay
    notes: list[str] = field(default_factory=list)
    action: str | None = None  # names the whole import, for undo

    def note_predictions(self, number: int) -> None:
        if number:
            self.notes.append(f"{number:,} rows are a model's predictions, and were left out.")

    def note_kept(self, names: list[str]) -> None:
        self.kept = len(names)
        if names:
            self.notes.append(
                f"{len(names):,} already have other labels, which stay unless you choose to "
                f"overwrite them: {'; '.join(names[:_NAMED_IN_A_NOTE])}"
                + ("; …" if len(names) > _NAMED_IN_A_NOTE else ".")
            )


def logged_source(stated: str | None) -> str:
    return stated if stated in _OWN_SOURCES else label_log.IMPORT


def stamp(domain: str, subject_id: int, label: OrbitLabel | ShotLabel, person: Person) -> Entry:
    """Fluxmark's own exports keep their authors, sources and times in another workspace."""
    return Entry(
        domain=domain,
        subject_id=subject_id,
        value=None,
        author=label.author or person.name,
        source=logged_source(label.source),
        note=label.note,
        time=label.time,
    )


class Directory:
    """The plots or shots in use, found by the names in a file of labels."""

    def __init__(self, connection: Connection, members: Table) -> None:
        self._noun = members.name.removesuffix("s")
        listing = select(members, datasets.c.name.label("dataset")).join(datasets)
        self.rows = connection.execute(listing.where(in_use(members))).all()
        self._datasets = set(
            connection.scalars(
                select(datasets.c.name).where(datasets.c.id.in_(select(members.c.dataset_id)))
            )
        )
        self._namesakes: dict[str, list[Record]] = defaultdict(list)
        for row in self.rows:
            for name in {row.name.casefold(), row.original_name.casefold()}:
                self._namesakes[name].append(row)
        self._found_as: dict[int, tuple[str | None, str]] = {}

    def find(self, name: str, dataset: str | None, place: str) -> Record:
        """Never guesses between namesakes, such as an old file and a changed one."""
        found = self._namesakes.get(name.casefold(), [])
        if dataset in self._datasets:  # otherwise the file is from elsewhere, and only names count
            found = [row for row in found if row.dataset == dataset]
            found = [row for row in found if row.name == name] or found
        if not found:
            where = f" in “{dataset}”, or that is archived" if dataset in self._datasets else ""
            raise BadInput(f"{place}: there is no {self._noun} “{name}”{where}; import it first.")
        if len(found) > 1:
            choices = ", ".join(f"“{row.name}” in “{row.dataset}”" for row in found)
            raise BadInput(f"{place}: “{name}” may be {choices}. Give its exact name and dataset.")
        spelling = dataset, name.casefold()
        if self._found_as.setdefault(found[0].id, spelling) != spelling:
            raise BadInput(f"{place}: the file has “{name}” in two datasets, and only one is here.")
        return found[0]
