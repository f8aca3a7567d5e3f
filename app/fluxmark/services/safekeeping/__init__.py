"""Backups, checks, repairs and the bin."""
