"""A workspace from Python, in a local folder or on a server: a thin front on the REST routes."""
