"""The commands below `fluxmark shots`."""
