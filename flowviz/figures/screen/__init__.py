"""Renders described plots as Plotly figures: plain dicts with typed arrays, which are quick to send."""
