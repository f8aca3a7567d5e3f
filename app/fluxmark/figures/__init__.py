"""Plotly figures as plain dictionaries, for the pages and for notebooks."""
