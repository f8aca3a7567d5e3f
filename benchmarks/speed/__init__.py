"""Every feature through every interface, at the usual size and far above it: `make bench`."""
