"""What tables of orbit labels and of shot labels have in common."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fluxmark.formats import limits
from fluxmark.formats.labels.records import logged_time
from fluxmark.formats.tables import open_table
from fluxmark.formats.tables.table import name_key

COMMON_KEYS = {
    "dataset": ("dataset",),
    "note": ("note", "notes", "comment", "comments", "remark"),
    "author": ("author", "reviewer", "createdby"),
    "source": ("source",),
    "time": ("time",),
    "confidence": ("confidence",),
    "model": ("model",),
}


class LabelRows:
    """A table's cells by field. `keys` gives each field's column names, the usual one first."""

    def __init__(
        self,
        path: Path,
        keys: Mapping[str, Sequence[str]],
        required: Sequence[str],
        numeric: Sequence[str],
    ) -> None:
        keys = {**COMMON_KEYS, **keys}
        known = {key for names in keys.values() for key in names}
        self.table = open_table(path, known, free_text=True)
        self.columns = {
            name: column
            for name, names in keys.items()
            if (column := (self.table.require if name in required else self.table.find)(names))
            is not None
        }
        numbers = [column for name, column in self.columns.items() if name in numeric]
        self.cells = self.table.load(numbers, list(self.columns.values()), limits.LABEL_ROWS)

    def filled(self) -> list[int]:
        """The rows that hold anything."""
        return [
            row
            for row, cells in enumerate(zip(*self.cells.texts.values(), strict=True))
            if any(cells)
        ]

    def text(self, name: str, row: int) -> str:
        return self.cells.texts[self.columns[name]][row] if name in self.columns else ""

    def number(self, name: str, row: int) -> float:
        return float(self.cells.numbers(self.columns[name])[row])

    def provenance(self, row: int) -> dict[str, Any]:
        """The fields that both kinds of label have."""
        source = self.text("source", row).strip()
        # `classify` prints a confidence and no source.
        scored = not source and ("confidence" in self.columns or self.text("model", row).strip())
        return {
            "note": self.text("note", row),
            "line": self.cells.line(row),
            "dataset": self.text("dataset", row).strip() or None,
            "author": self.text("author", row).strip() or None,
            "source": source or None,
            "time": logged_time(self.text("time", row)),
            "predicted": name_key(source).startswith(("model", "predict")) or bool(scored),
        }
