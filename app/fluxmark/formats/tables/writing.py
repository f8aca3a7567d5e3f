"""Tables as CSV or Parquet bytes."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from typing import IO, TYPE_CHECKING, Any, Literal

import numpy as np

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.spelling import guarded

if TYPE_CHECKING:
    import pyarrow as pa

Format = Literal["csv", "parquet"]

# Words stay bare, for awk and grep. The csv module would also leave bare what other readers take
# for a separator, a comment or the end of a row.
_BARE = re.compile(r"(?!ZONE)[\w./:+-]*")
_PART_BYTES = 2**20
_ROW_GROUP_BYTES = 4 * 2**20


def write_table(columns: Any, format: Format) -> bytes:
    """`columns` maps names to sequences, or is a DataFrame. None and NaN become empty cells.

    In CSV, text that a spreadsheet would run gets a leading quote, which the readers take off.
    """
    return b"".join(table_parts([columns], format))


def table_parts(batches: Iterable[Any], format: Format) -> Iterator[bytes]:
    """The file of a table that comes a few rows at a time, in at least one batch of columns."""
    named = ({str(name): values for name, values in batch.items()} for batch in batches)
    if format == "csv":
        return _csv(named)
    if format == "parquet":
        return _parquet(named)
    raise BadInput(f"Tables are written as csv or parquet, not {quoted(format)}.")


def parts_of(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    return iter(partial(file.read, _PART_BYTES), b"")


def _csv(batches: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    for number, columns in enumerate(batches):
        if number == 0:
            yield _lines([map(_cell, columns)])
        yield _lines(zip(*map(_cells, columns.values()), strict=True))


def _lines(rows: Iterable[Iterable[str]]) -> bytes:
    return "".join(f"{','.join(row)}\n" for row in rows).encode(errors="replace")


def _cells(values: Any) -> Iterable[str]:
    if isinstance(values, np.ndarray) and values.dtype.kind == "f":
        distinct, places = np.unique(values, return_inverse=True)
        return np.array(list(map(_cell, distinct.tolist())), object)[places].tolist()
    return map(_cell, values.tolist() if hasattr(values, "tolist") else values)


@lru_cache(maxsize=4096, typed=True)  # most columns repeat a few values
def _cell(value: Any) -> str:
    if isinstance(value, str):
        text = guarded(value)
        return text if _BARE.fullmatch(text) else '"' + text.replace('"', '""') + '"'
    if value is None or value != value:
        return ""
    return str(value).lower().removesuffix(".0")


def _parquet(batches: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """The rows wait on the disk, since only the last batch may show a column's type."""
    import pyarrow as pa
    import pyarrow.parquet

    pool = pa.system_memory_pool()  # Arrow's own keeps tens of megabytes that were freed
    with tempfile.TemporaryFile() as waiting, tempfile.TemporaryFile() as file:
        schemas = []
        for group in _row_groups(batches, pool):
            schemas.append(group.schema)
            with pa.ipc.new_stream(waiting, group.schema) as stream:
                stream.write_table(group)
        schema = pa.unify_schemas(schemas, promote_options="permissive")
        waiting.seek(0)
        with pyarrow.parquet.ParquetWriter(file, schema, memory_pool=pool) as writer:
            for _ in schemas:
                group = pa.ipc.open_stream(waiting, memory_pool=pool).read_all()
                writer.write_table(group.cast(schema))
        yield from parts_of(file)


def _row_groups(batches: Iterable[dict[str, Any]], pool: "pa.MemoryPool") -> Iterator["pa.Table"]:
    import pyarrow as pa

    def joined() -> "pa.Table":
        return pa.concat_tables(tables, pool, promote_options="permissive").combine_chunks(pool)

    array = partial(pa.array, from_pandas=True, memory_pool=pool)
    tables: list[pa.Table] = []
    size = 0
    for columns in batches:
        if size > _ROW_GROUP_BYTES:
            yield joined()
            tables, size = [], 0
        tables.append(pa.table({name: array(values) for name, values in columns.items()}))
        size += tables[-1].nbytes
    yield joined()
