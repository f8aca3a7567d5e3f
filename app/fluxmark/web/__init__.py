"""The server: its guard, the REST API, and the pages that use it."""
