"""The scales under the names that Gating-ML gives them in a gate: transforms."""

from flowviz.cytometry.scales import Arcsinh, Fasinh, Flin, Hyperlog, Linear, Log, Logicle, Scale

Untransformed = Linear
LinearTransform = Flin
LogTransform = Log
ArcsinhTransform = Arcsinh
FasinhTransform = Fasinh
LogicleTransform = Logicle
HyperlogTransform = Hyperlog


def transform_of(scale: Scale) -> Scale:
    """The transform whose coordinates are the positions along an axis's `scale`: the scale itself."""
    return scale
