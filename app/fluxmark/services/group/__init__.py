"""The people who share a workspace."""
