"""Rotation numbers, resonances and the profile of ι."""
