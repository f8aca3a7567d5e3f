"""Tables, whether saved as text or Parquet or held in memory."""

from fluxmark.formats.tables.opening import open_table
from fluxmark.formats.tables.writing import write_table

__all__ = ["open_table", "write_table"]
