"""What importing labels has in common for orbits and shots."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlalchemy import Connection, Table, select

from fluxmark.errors import BadInput
from fluxmark.formats.labels import OrbitLabel, ShotLabel
from fluxmark.services.datasets import in_use
from fluxmark.services.people import Person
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


def stamp(domain: str, subject_id: int, label: OrbitLabel | ShotLabel, person: Person) -> Entry:
    """Fluxmark's own exports keep their authors and sources when they move between workspaces."""
    return Entry(
        domain=domain,
        subject_id=subject_id,
        value=None,
        author=label.author or person.name,
        source=label.source if label.source in _OWN_SOURCES else label_log.IMPORT,
        note=label.note,
    )


class Directory:
    """The plots or shots in use, found by the names in a file of labels."""

    def __init__(self, connection: Connection, members: Table) -> None:
        self._noun = members.name.removesuffix("s")
        listing = select(members, datasets.c.name.label("dataset")).join(datasets)
        self.rows = connection.execute(listing.where(in_use(members))).all()
        self._namesakes: dict[str, list[Record]] = defaultdict(list)
        for row in self.rows:
            for name in {row.name.casefold(), row.original_name.casefold()}:
                self._namesakes[name].append(row)

    def find(self, name: str, dataset: str | None, place: str) -> Record:
        """Never guesses between an old file and a changed one of the same name."""
        found = self._namesakes.get(name.casefold(), [])
        exact = [row for row in found if (row.dataset, row.name) == (dataset, name)]
        if len(exact or found) == 1:
            return (exact or found)[0]
        if not found:
            raise BadInput(f"{place}: there is no {self._noun} “{name}”; import it first.")
        choices = ", ".join(f"“{row.name}” in “{row.dataset}”" for row in found)
        raise BadInput(
            f"{place}: “{name}” may be {choices}. Give the exact name, with a dataset column."
        )
