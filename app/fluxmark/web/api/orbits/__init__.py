"""The routes of plots and their orbits."""
