"""Modes that have stopped rotating, or were born so."""
