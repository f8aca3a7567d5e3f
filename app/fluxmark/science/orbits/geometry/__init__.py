"""The shape of a section: its axis, and coordinates in which its surfaces are rings."""
