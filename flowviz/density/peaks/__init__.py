"""The peaks of a density in two channels."""
