"""Plots described once, with thin renderers for screen and print."""
