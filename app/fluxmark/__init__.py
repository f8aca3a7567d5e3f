"""Label Poincaré orbits and tokamak shot events with a model's help."""
