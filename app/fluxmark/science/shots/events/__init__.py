"""The types of event, and how each is found."""
