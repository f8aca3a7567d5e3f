"""Sawteeth, and their crashes."""
