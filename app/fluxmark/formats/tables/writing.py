"""Tables as CSV or Parquet bytes."""

from typing import Any, Literal

from fluxmark.errors import BadInput
from fluxmark.formats.failures import quoted
from fluxmark.formats.tables.spelling import FORMULA, PLAIN_NUMBER


def write_table(columns: Any, format: Literal["csv", "parquet"]) -> bytes:
    """`columns` maps names to sequences, or is a DataFrame. None and NaN become empty cells.

    In CSV, text that a spreadsheet would run gets a leading quote, which the readers take off.
    """
    import pyarrow as pa
    import pyarrow.csv
    import pyarrow.parquet

    arrays = {str(name): pa.array(values, from_pandas=True) for name, values in columns.items()}
    sink = pa.BufferOutputStream()
    if format == "parquet":
        pyarrow.parquet.write_table(pa.table(arrays), sink)
    elif format == "csv":
        names = _guarded(pa.array(list(arrays), pa.string())).to_pylist()
        table = pa.table([_guarded(array) for array in arrays.values()], names)
        plain_names = all(name.isidentifier() for name in names)
        options = pyarrow.csv.WriteOptions(include_header=not plain_names)
        if plain_names:
            # Arrow would quote them, and scripts compare the header as text.
            sink.write(f"{','.join(names)}\n".encode())
        pyarrow.csv.write_csv(table, sink, options)
    else:
        raise BadInput(f"Tables are written as csv or parquet, not {quoted(format)}.")
    return bytes(sink.getvalue())


def _guarded(array: Any) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    if not (pa.types.is_string(array.type) or pa.types.is_large_string(array.type)):
        return array
    # Most columns repeat a few words, so the patterns run on the distinct ones.
    words = pc.unique(array)
    runs = pc.and_not(
        pc.match_substring_regex(words, FORMULA), pc.match_substring_regex(words, PLAIN_NUMBER)
    )
    if not pc.any(runs).as_py():
        return array
    safe = pc.if_else(runs, pc.utf8_replace_slice(words, 0, 0, "'"), words)
    return safe.take(pc.index_in(array, words))
