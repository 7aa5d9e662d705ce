"""Gates: what they are, and which events they hold."""

from flowviz.cytometry.gates.bins import Bins
from flowviz.cytometry.gates.classifier import KeptMode, KeptModes
from flowviz.cytometry.gates.dimensions import Dimension, Ratio
from flowviz.cytometry.gates.gate_set import GateSet, Population
from flowviz.cytometry.gates.shapes import (
    Boolean,
    Ellipsoid,
    Gate,
    Operand,
    Polygon,
    Quadrant,
    Quadrants,
    Rectangle,
    Rings,
    Shape,
)
from flowviz.cytometry.gates.transforms import (
    ArcsinhTransform,
    FasinhTransform,
    HyperlogTransform,
    LinearTransform,
    LogicleTransform,
    LogTransform,
    Untransformed,
    transform_of,
)

__all__ = [
    "ArcsinhTransform",
    "Bins",
    "Boolean",
    "Dimension",
    "Ellipsoid",
    "FasinhTransform",
    "Gate",
    "GateSet",
    "HyperlogTransform",
    "KeptMode",
    "KeptModes",
    "LinearTransform",
    "LogTransform",
    "LogicleTransform",
    "Operand",
    "Polygon",
    "Population",
    "Quadrant",
    "Quadrants",
    "Ratio",
    "Rectangle",
    "Rings",
    "Shape",
    "Untransformed",
    "transform_of",
]
