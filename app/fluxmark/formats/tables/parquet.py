"""Parquet, with its sizes taken from the metadata before any column is read."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from fluxmark.formats import limits
from fluxmark.formats.tables.memory import UNNAMED_INDEX, cells_of, heading_of
from fluxmark.formats.tables.table import Cells, Table
from fluxmark.science.large_arrays import MOST_IN_MEMORY, in_temporary_file


class ParquetTable(Table):
    format = "Parquet"

    def __init__(self, path: Path) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        self._path = path
        with pq.ParquetFile(path) as file:
            self._metadata, schema = file.metadata, file.schema_arrow
        limits.COLUMNS.check(len(schema))
        self._fields = [
            field
            for field in schema
            if not pa.types.is_nested(field.type)
            and not (field.name == UNNAMED_INDEX and pa.types.is_integer(field.type))  # row numbers
        ]
        # pandas saves an evenly counting index, such as whole milliseconds, as three numbers.
        indexes = (schema.pandas_metadata or {}).get("index_columns", [])
        self._ranges = [index for index in indexes if isinstance(index, dict) and index["name"]]
        self.headings = (
            *(heading_of(field.name, pa.types.is_duration(field.type)) for field in self._fields),
            *(heading_of(str(index["name"]), False) for index in self._ranges),
        )

    def load(self, numbers: Collection[int], texts: Collection[int], rows: limits.Limit) -> Cells:
        import pyarrow.parquet as pq

        groups = [self._metadata.row_group(i) for i in range(self._metadata.num_row_groups)]
        count = sum(group.num_rows for group in groups)
        rows.check(count)
        wanted = {*numbers, *texts}
        names = {i: self._fields[i].name for i in wanted if i < len(self._fields)}
        limits.UNPACKED_BYTES.check(
            sum(
                chunk.total_uncompressed_size
                for group in groups
                for chunk in map(group.column, range(group.num_columns))
                if chunk.path_in_schema in names.values()
            )
        )
        # As dictionaries, or one long text repeated on every row would be copied for each.
        with pq.ParquetFile(self._path, read_dictionary=list(names.values())) as file:
            columns = {i: _read_column(file, self._fields[i], count) for i in names}
        for column in wanted - names.keys():
            index = self._ranges[column - len(self._fields)]
            columns[column] = index["start"] + index["step"] * np.arange(count)
        return cells_of(self, columns, numbers, texts)


def _read_column(file: Any, field: Any, count: int) -> Any:
    import pyarrow as pa

    if count <= MOST_IN_MEMORY or not pa.types.is_floating(field.type):
        return _to_numpy(file.read([field.name], use_threads=False).column(field.name))
    groups = range(file.num_row_groups)
    parts = (file.read_row_group(group, [field.name], use_threads=False) for group in groups)
    return in_temporary_file(_to_numpy(part.column(field.name)) for part in parts if part.num_rows)


def _to_numpy(column: Any) -> Any:
    import pyarrow as pa

    if not column.num_chunks:
        return np.empty(0)
    array = column.combine_chunks()
    if pa.types.is_dictionary(array.type):
        words = np.array([*array.dictionary.to_pylist(), None], object)
        return words[array.indices.fill_null(len(words) - 1).to_numpy()]
    return array.to_numpy(zero_copy_only=False)
