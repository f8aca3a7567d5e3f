"""Tables as CSV or Parquet bytes."""

import re
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.spelling import guarded

# Words stay bare, for awk and grep. The csv module would also leave bare what other readers take
# for a separator, a comment or the end of a row.
_BARE = re.compile(r"(?!ZONE)[\w./:+-]*")


def write_table(columns: Any, format: Literal["csv", "parquet"]) -> bytes:
    """`columns` maps names to sequences, or is a DataFrame. None and NaN become empty cells.

    In CSV, text that a spreadsheet would run gets a leading quote, which the readers take off.
    """
    named = {str(name): values for name, values in columns.items()}
    if format == "csv":
        return _csv(named)
    if format == "parquet":
        return _parquet(named)
    raise BadInput(f"Tables are written as csv or parquet, not {quoted(format)}.")


def _csv(columns: dict[str, Any]) -> bytes:
    cells = [
        map(_cell, values.tolist() if hasattr(values, "tolist") else values)
        for values in columns.values()
    ]
    rows = chain([map(_cell, columns)], zip(*cells, strict=True))
    return "".join(f"{','.join(row)}\n" for row in rows).encode(errors="replace")


@lru_cache(maxsize=4096, typed=True)  # most columns repeat a few values
def _cell(value: Any) -> str:
    if isinstance(value, str):
        text = guarded(value)
        return text if _BARE.fullmatch(text) else '"' + text.replace('"', '""') + '"'
    if value is None or value != value:
        return ""
    return str(value).lower().removesuffix(".0")


def _parquet(columns: dict[str, Any]) -> bytes:
    import pyarrow as pa
    import pyarrow.parquet

    sink = pa.BufferOutputStream()
    arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    pyarrow.parquet.write_table(pa.table(arrays), sink)
    return bytes(sink.getvalue())
