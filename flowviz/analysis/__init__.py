"""Frozen settings, and the one cached path from a sample to its maps."""
