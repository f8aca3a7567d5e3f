"""Rotating tearing modes."""
