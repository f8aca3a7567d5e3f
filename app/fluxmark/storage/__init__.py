"""The database and the immutable files beside it."""
