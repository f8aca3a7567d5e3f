"""One way into a table file, whichever way it was saved."""

from collections.abc import Collection
from pathlib import Path

from fluxmark.errors import BadInput
from fluxmark.formats.containers import container_of, pickle_refusal
from fluxmark.formats.tables.parquet import ParquetTable
from fluxmark.formats.tables.table import Table
from fluxmark.formats.tables.text import TextTable


def open_table(path: Path, known: Collection[str], free_text: bool = False) -> Table:
    """`known` holds the keys of familiar column names, by which the header is found."""
    container = container_of(path)
    if container == "text":
        return TextTable(path, known, free_text)
    if container == "parquet":
        return ParquetTable(path)
    if container == "pickle":
        raise pickle_refusal('frame.to_parquet("table.parquet")')
    raise BadInput(f"a {container} file, where a CSV or Parquet table is expected.")
