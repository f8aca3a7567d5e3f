"""Classification of the orbits of a Poincaré plot."""
