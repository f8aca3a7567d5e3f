"""Signals on a common time base, and when there was a plasma."""
