"""The commands below `fluxmark orbits`."""
