"""Model files, and the history of training runs."""
