"""The HTML pages: empty shells that their scripts fill through the REST API."""
