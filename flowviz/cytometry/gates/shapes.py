"""Gates and their shapes: frozen records, in the coordinates of their dimensions."""

import math
import operator
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates.bins import Bins
from flowviz.cytometry.gates.checks import (
    MAX_COORDINATE,
    MAX_DIMENSIONS,
    MAX_POPULATIONS,
    MAX_VERTICES,
    check_count,
    check_finite,
    check_text,
)
from flowviz.cytometry.gates.classifier import KeptModes
from flowviz.cytometry.gates.dimensions import Dimension, Limits, check_limits
from flowviz.errors import FlowvizError

Point = tuple[float, float]
Ring = tuple[Point, ...]


@dataclass(frozen=True)
class Rectangle:
    """`low <= v < high` along each dimension. With one dimension, it is a range."""

    dimensions: tuple[Dimension, ...]
    limits: tuple[Limits, ...]
    kind: Literal["rectangle"] = "rectangle"

    def __post_init__(self) -> None:
        size = len(self.dimensions)
        check_count(size, 1, MAX_DIMENSIONS, "a rectangle's dimensions")
        check_count(len(self.limits), size, size, "a rectangle's pairs of limits")
        for limits in self.limits:
            check_limits(limits, "a range")


def _check_rings(dimensions: tuple[Dimension, ...], rings: tuple[Ring, ...]) -> None:
    check_count(len(dimensions), 2, 2, "a polygon's dimensions")
    joined = sum(map(len, rings)) + 4 * len(rings[1:])  # as one polygon, which is how files hold them
    for count in (*map(len, rings), joined):
        check_count(count, 3, MAX_VERTICES, "a polygon's vertices")
    for count in set(map(len, chain(*rings))):
        check_count(count, 2, 2, "a vertex's coordinates")
    check_finite(chain(*chain(*rings)), "Each coordinate of a vertex", MAX_COORDINATE)


@dataclass(frozen=True)
class Polygon:
    """Inside by the even-odd rule. The last vertex is joined to the first.

    With `bins` for its two dimensions it counts as FlowJo does: events and vertices move to their bins, and
    an event on the outline is inside.
    """

    dimensions: tuple[Dimension, Dimension]
    vertices: Ring
    kind: Literal["polygon"] = "polygon"
    bins: Annotated[tuple[Bins, ...], Field(exclude_if=operator.not_)] = ()

    def __post_init__(self) -> None:
        _check_rings(self.dimensions, self.rings)
        if self.bins:
            check_count(len(self.bins), 2, 2, "a polygon's rows of bins")

    @property
    def rings(self) -> tuple[Ring, ...]:
        return (self.vertices,)


@dataclass(frozen=True)
class Rings:
    """A contour's closed lines, with their islands and holes: inside an odd number of them is inside."""

    dimensions: tuple[Dimension, Dimension]
    rings: tuple[Ring, ...]
    kind: Literal["rings"] = "rings"

    def __post_init__(self) -> None:
        _check_rings(self.dimensions, self.rings)


@dataclass(frozen=True)
class Ellipsoid:
    """`(v − mean)ᵀ covariance⁻¹ (v − mean) <= distance_square`."""

    dimensions: tuple[Dimension, ...]
    mean: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]
    distance_square: float = 1.0
    kind: Literal["ellipsoid"] = "ellipsoid"

    def __post_init__(self) -> None:
        size = len(self.dimensions)
        check_count(size, 2, MAX_DIMENSIONS, "an ellipsoid's dimensions")
        for entries in (self.mean, self.covariance, *self.covariance):
            check_count(len(entries), size, size, "entries in an ellipsoid's mean and along its covariance")
        numbers = chain(self.mean, *self.covariance, [self.distance_square])
        check_finite(numbers, "Each number of an ellipsoid", MAX_COORDINATE)
        if self.distance_square < 0:
            raise FlowvizError(
                f"An ellipsoid's squared distance cannot be {self.distance_square:g}, below 0."
            )
        # Symmetry is not asked for: ISAC's own test gate lacks it.
        if np.linalg.slogdet(self.covariance).sign == 0:
            raise FlowvizError("The ellipsoid is flat: its covariance has no inverse. Give it some width.")

    @classmethod
    def ellipse(cls, x: Dimension, y: Dimension, centre: Point, radii: Point, angle: float = 0.0) -> Self:
        """An ellipse in two dimensions.

        Args:
            x: The first dimension.
            y: The second.
            centre: In the dimensions' coordinates.
            radii: The two half-axes, in the same coordinates.
            angle: How far the first radius is turned anticlockwise from the x axis, in radians.
        """
        check_finite([*radii, angle], "Each radius and the angle of an ellipse", MAX_COORDINATE)
        cos, sin, a, b = math.cos(angle), math.sin(angle), float(radii[0]) ** 2, float(radii[1]) ** 2
        if a * b == 0:
            raise FlowvizError(f"An ellipse needs two radii above zero, not {radii[0]:g} and {radii[1]:g}.")
        shared = (a - b) * cos * sin
        return cls((x, y), centre, ((a * cos**2 + b * sin**2, shared), (shared, a * sin**2 + b * cos**2)))


@dataclass(frozen=True)
class Quadrant:
    """One population of a quadrant gate.

    `sides` counts, for each dimension, the dividers at or below it: with one divider, 0 is the negative
    side and 1 the positive. None leaves that dimension out.
    """

    id: str
    name: str
    sides: tuple[int | None, ...]

    def __post_init__(self) -> None:
        check_text(self.id, "A quadrant's id", least=1)
        check_text(self.name, "A quadrant's name")


@dataclass(frozen=True)
class Quadrants:
    """Dividers along each dimension. The gate itself is no population; each of its quadrants is one."""

    dimensions: tuple[Dimension, ...]
    dividers: tuple[tuple[float, ...], ...]
    quadrants: tuple[Quadrant, ...]
    kind: Literal["quadrants"] = "quadrants"

    def __post_init__(self) -> None:
        size = len(self.dimensions)
        check_count(size, 1, MAX_DIMENSIONS, "a quadrant gate's dimensions")
        check_count(len(self.dividers), size, size, "a quadrant gate's lists of dividers")
        check_count(len(self.quadrants), 1, MAX_POPULATIONS, "quadrants")
        for values in self.dividers:
            check_count(len(values), 1, MAX_POPULATIONS, "dividers along one dimension")
            check_finite(values, "Each divider", MAX_COORDINATE)
            if any(low >= high for low, high in pairwise(values)):
                raise FlowvizError(f"Dividers must be distinct and in rising order, not {values!r:.80}.")
        for quadrant in self.quadrants:
            check_count(len(quadrant.sides), size, size, "a quadrant's sides")
            used = [
                (s, len(at)) for s, at in zip(quadrant.sides, self.dividers, strict=True) if s is not None
            ]
            if not used or any(side not in range(count + 1) for side, count in used):
                raise FlowvizError(
                    f"The quadrant {quoted([quadrant.id])} has the sides {quadrant.sides}. "
                    "Give at least one, each from 0 to the number of dividers."
                )

    def rectangle(self, quadrant: Quadrant) -> Rectangle:
        """The region of one `quadrant`."""
        limits = {
            axis: ((None, *values)[side], (*values, None)[side])
            for axis, (side, values) in enumerate(zip(quadrant.sides, self.dividers, strict=True))
            if side is not None
        }
        return Rectangle(tuple(self.dimensions[axis] for axis in limits), tuple(limits.values()))


@dataclass(frozen=True)
class Operand:
    id: str  # a population, with its parents' gates applied
    complement: bool = False


@dataclass(frozen=True)
class Boolean:
    operator: Literal["and", "or", "not"]
    operands: tuple[Operand, ...]
    kind: Literal["boolean"] = "boolean"

    def __post_init__(self) -> None:
        if self.operator not in ("and", "or", "not"):
            raise FlowvizError(
                f"A Boolean gate's operator is 'and', 'or' or 'not', not {self.operator!r:.60}."
            )
        least, most = (1, 1) if self.operator == "not" else (2, MAX_POPULATIONS)
        check_count(len(self.operands), least, most, f"operands of {self.operator!r}")

    @property
    def dimensions(self) -> tuple[Dimension, ...]:
        return ()


Shape = Rectangle | Polygon | Rings | Ellipsoid | Quadrants | Boolean | KeptModes


@dataclass(frozen=True)
class Gate:
    id: str
    name: str
    parent: str | None  # a population's id, or None for all events
    shape: Shape
    outside: Annotated[bool, Field(exclude_if=operator.not_)] = False  # it holds what its shape does not
    absent: Annotated[str, Field(exclude=True)] = ""  # in one tube's tree: why that tube has no such gate
    # For a range: the X and Y of the plot that it was drawn on, since its shape knows only one of them.
    drawn_on: Annotated[tuple[str | int, str | int] | None, Field(exclude_if=operator.not_)] = field(
        default=None, compare=False
    )

    def __post_init__(self) -> None:
        if self.outside and isinstance(self.shape, Quadrants | Boolean | KeptModes):
            raise FlowvizError("Only a rectangle, a polygon or an ellipse can hold the events outside it.")
        check_text(self.id, "A gate's id", least=1)
        check_text(self.name, "A gate's name")

    @property
    def population_names(self) -> dict[str, str]:
        """The populations that this gate makes, by id."""
        if isinstance(self.shape, Quadrants):
            return {quadrant.id: quadrant.name for quadrant in self.shape.quadrants}
        if isinstance(self.shape, KeptModes):
            return {mode.id: mode.name for mode in self.shape.modes}
        return {self.id: self.name}

    @property
    def needs(self) -> tuple[str, ...]:
        """The populations that must be known first: its parent and its operands."""
        operands = self.shape.operands if isinstance(self.shape, Boolean) else ()
        return (*([] if self.parent is None else [self.parent]), *(operand.id for operand in operands))

    def region(self, population: str) -> Rectangle | Polygon | Rings | Ellipsoid | Boolean | KeptModes:
        """The shape of the one among its populations whose id is `population`."""
        if isinstance(self.shape, Quadrants):
            return self.shape.rectangle(next(q for q in self.shape.quadrants if q.id == population))
        return self.shape.only(population) if isinstance(self.shape, KeptModes) else self.shape
