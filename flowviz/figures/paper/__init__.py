"""Renders described plots with Matplotlib, for SVG, PDF and PNG."""
