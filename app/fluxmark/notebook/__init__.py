"""The Python API: one call from arrays or a file to a table, a figure and a review."""
