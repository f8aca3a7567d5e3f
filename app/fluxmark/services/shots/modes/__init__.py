"""Modes with their numbers: of files, of stored shots, and as reviewers correct them."""
