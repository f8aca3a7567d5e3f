"""Events on the timeline of a tokamak shot."""
