"""What the labels of orbits and of shots share."""
