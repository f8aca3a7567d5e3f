"""The routes of shots."""
