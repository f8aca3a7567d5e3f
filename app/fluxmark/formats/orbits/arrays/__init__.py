"""Orbits as arrays: in memory, in NumPy's files, or among other named arrays."""
