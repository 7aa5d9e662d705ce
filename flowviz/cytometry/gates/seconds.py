"""Restating a gate on time from one tube's clock ticks to seconds, which mean the same in every tube."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from flowviz.cytometry.gates.classifier import KeptModes
from flowviz.cytometry.gates.dimensions import Dimension, Ratio, is_clock
from flowviz.cytometry.gates.shapes import Boolean, Ellipsoid, Polygon, Quadrants, Rectangle, Rings, Shape
from flowviz.cytometry.scales import Linear


def in_seconds(shape: Shape, step: float) -> Shape:
    """The `shape` that holds the same events of a tube whose clock ticks every `step` seconds."""
    if isinstance(shape, Boolean | KeptModes) or not any(each.in_ticks for each in shape.dimensions):
        return shape
    dimensions, factors = zip(*(_restated(dimension, step) for dimension in shape.dimensions), strict=True)
    match shape:
        case Rectangle():
            return Rectangle(dimensions, tuple(map(_times, shape.limits, factors)))
        case Quadrants():
            return Quadrants(dimensions, tuple(map(_times, shape.dividers, factors)), shape.quadrants)
        case Polygon():
            bins = tuple(each.stretched(factor) for each, factor in zip(shape.bins, factors, strict=False))
            return Polygon(dimensions, _times(shape.vertices, factors), bins=bins)
        case Rings():
            return Rings(dimensions, tuple(_times(ring, factors) for ring in shape.rings))
        case Ellipsoid():
            covariance = _times(shape.covariance, np.outer(factors, factors))
            return Ellipsoid(dimensions, _times(shape.mean, factors), covariance, shape.distance_square)


def _restated(dimension: Dimension, step: float) -> tuple[Dimension, float]:
    """The dimension in seconds, and the factor by which that changes its coordinates."""
    if not dimension.in_ticks:
        return dimension, 1.0
    dimension = replace(dimension, in_seconds=True)
    if isinstance(ratio := dimension.channel, Ratio):
        above, below = (step if is_clock(key) else 1.0 for key in dimension.channels)
        terms = ratio.factor * below / above, ratio.numerator_offset * above, ratio.denominator_offset * below
        return replace(dimension, channel=Ratio(ratio.numerator, ratio.denominator, *terms, ratio.clamp)), 1.0
    if dimension.transform == Linear():
        return replace(dimension, clamp=_times(dimension.clamp, step)), step
    return replace(dimension, transform=dimension.transform.stretched(step)), 1.0


def _times(numbers: Any, factors: ArrayLike) -> Any:
    """Nested tuples multiplied as an array is. An open end (None) stays open."""
    products = np.array(numbers, np.float64) * np.asarray(factors)
    rows = np.where(np.isnan(products), np.array(None), products).tolist()
    return tuple(map(tuple, rows) if products.ndim == 2 else rows)
