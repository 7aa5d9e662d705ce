"""Scales, for axes and gates alike: from a channel's values to positions, and back.

`AXIS_SCALES` lists those that an axis can have, by name. Each has a `title` for a menu, and `settable`,
the parameters that get a control, with their titles. A new scale is one `Scale` subclass under `@register`.
"""

from flowviz.cytometry.scales.base import (
    AXIS_SCALES,
    SCALES,
    Floats,
    Scale,
    Signal,
    register,
    settable_parameters,
)
from flowviz.cytometry.scales.elementary import Arcsinh, Fasinh, Flin, Linear, Log
from flowviz.cytometry.scales.logicle import Hyperlog, Logicle, logicle_width, negative_reach
from flowviz.cytometry.scales.quick import quick_forward

# isort: split
from flowviz.cytometry.scales.biexponential import Biexponential  # last in the menu

__all__ = [
    "AXIS_SCALES",
    "SCALES",
    "Arcsinh",
    "Biexponential",
    "Fasinh",
    "Flin",
    "Floats",
    "Hyperlog",
    "Linear",
    "Log",
    "Logicle",
    "Scale",
    "Signal",
    "logicle_width",
    "negative_reach",
    "quick_forward",
    "register",
    "settable_parameters",
]
