"""Density surfaces and contour maps that show flow-cytometry data truthfully."""

from flowviz.density.contours import Contour, contour_map
from flowviz.density.estimate import Density, estimate
from flowviz.errors import FlowvizError

__all__ = ["Contour", "Density", "FlowvizError", "contour_map", "estimate"]
