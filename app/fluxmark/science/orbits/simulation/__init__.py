"""Simulated orbits whose classes are known from their dynamics."""
