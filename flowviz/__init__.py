"""Density surfaces and contour maps that show flow-cytometry data truthfully."""

from flowviz.cytometry.sample import Channel, Sample
from flowviz.density.contours import Contour, contour_map
from flowviz.density.estimate import Density, estimate
from flowviz.density.modes import find_modes
from flowviz.errors import FlowvizError
from flowviz.io import read, read_all
from flowviz.io.gatingml import read_gates

__all__ = [
    "Channel",
    "Contour",
    "Density",
    "FlowvizError",
    "Sample",
    "contour_map",
    "estimate",
    "find_modes",
    "read",
    "read_all",
    "read_gates",
]
