"""Density surfaces and contour maps that show flow-cytometry data truthfully."""

from flowviz.errors import FlowvizError

__all__ = ["FlowvizError"]
