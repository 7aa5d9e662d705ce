"""`find_differences`, and the same comparison on counts that are already made."""

import warnings
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flowviz.density.binning.binned import as_columns
from flowviz.density.binning.bounds import automatic_bounds
from flowviz.density.differences.regions import Counts, Edges, Region, cells_of, regions_of
from flowviz.density.differences.replicates import FEWEST_TUBES, between_groups
from flowviz.density.differences.two_tubes import between_tubes
from flowviz.density.differences.windows import FINE, coarse
from flowviz.errors import FlowvizError

TOO_FEW_TUBES = (
    f"There are too few tubes to tell. Each group needs at least {FEWEST_TUBES}, "
    "to show how much its tubes vary anyway."
)
BY_RANK = 0.25  # of an axis's cells go where the events are, so that a long tail cannot squash the rest
RANKS = np.linspace(0, 1, 17)[1:-1]

Columns = NDArray[np.floating]  # (2, n)


class Differences(list[Region]):
    """The regions, strongest first. If `too_few_tubes`, nothing was tested, and so it is empty."""

    def __init__(self, regions: Iterable[Region] = (), too_few_tubes: bool = False) -> None:
        super().__init__(regions)
        self.too_few_tubes = too_few_tubes


def find_differences(a: ArrayLike | Sequence[ArrayLike], b: ArrayLike | Sequence[ArrayLike]) -> Differences:
    """The regions in which `b` has another share of its cells than `a`, at 5 % for the whole map.

    Two arrays are compared cell by cell, which speaks of those two tubes alone. Lists are replicates, and a
    region must then stand out from the variation between tubes. If either group has only one tube, there is
    a warning, and the result is empty with `too_few_tubes` set. The same input always gives the same result.

    Args:
        a: One tube's `(n, 2)` points, best on the scales that you would plot them on, or a list of tubes.
            Points that are not finite are left out.
        b: The same for the other side, in the same units.

    >>> for region in find_differences([control_1, control_2], [treated_1, treated_2]):
    ...     print(region.ratio, region.p_value, region.contains(treated_1).sum())
    """
    sides = [[_columns(tube, name) for tube in _tubes(side)] for name, side in (("a", a), ("b", b))]
    pooled = np.concatenate([*sides[0], *sides[1]], axis=1)
    edges = np.array([_edges(values) for values in pooled])
    first, second = ([_count(tube, edges) for tube in side] for side in sides)
    found = compare_counts(first, second, edges, replicated=_is_group(a) or _is_group(b))
    if found.too_few_tubes:
        warnings.warn(TOO_FEW_TUBES, stacklevel=2)
    return found


def compare_counts(a: Sequence[Counts], b: Sequence[Counts], edges: Edges, replicated: bool) -> Differences:
    """As `find_differences`, at a cost that does not depend on the number of events.

    Args:
        a: The `(FINE, FINE)` counts of each tube on one side. None may be empty.
        b: Those of the other side.
        edges: The cells' edges along each axis.
        replicated: Whether the tube is the unit. If not, each side is one tube.
    """
    if replicated and min(len(a), len(b)) < FEWEST_TUBES:
        return Differences(too_few_tubes=True)
    first, second = ([coarse(counts) for counts in side] for side in (a, b))
    evidence = between_groups(first, second) if replicated else between_tubes(first[0], second[0])
    return Differences(regions_of(evidence, a, b, edges))


def _is_group(side: object) -> bool:
    if isinstance(side, list | tuple):
        return len(side) > 0 and np.asarray(side[0][:1] if isinstance(side[0], list) else side[0]).ndim == 2
    return getattr(side, "ndim", 0) == 3


def _tubes(side: ArrayLike | Sequence[ArrayLike]) -> list[ArrayLike]:
    return list(side) if _is_group(side) else [side]  # type: ignore[arg-type, list-item]


def _columns(tube: ArrayLike, side: str) -> Columns:
    columns = np.array(as_columns(tube), np.float64)
    if len(columns) != 2:
        raise FlowvizError(f"Each tube of {side} must have shape (n, 2), not {np.shape(tube)}.")
    columns = columns.compress(np.isfinite(columns).all(axis=0), axis=1)
    if columns.size == 0:
        raise FlowvizError(f"A tube of {side} has no event with a finite value on both axes.")
    return columns


def _edges(values: NDArray[np.floating]) -> NDArray[np.float64]:
    values = np.sort(values)  # so that the grid does not depend on which side an event is from
    low, high = automatic_bounds(values)
    knots = np.unique(np.clip([low, *values[(RANKS * len(values)).astype(np.intp)], high], low, high))
    ranks = (values.searchsorted(knots, "left") + values.searchsorted(knots, "right")) / (2 * len(values))
    places = (1 - BY_RANK) * (knots - low) / (high - low) + BY_RANK * ranks
    return np.asarray(np.interp(np.linspace(places[0], places[-1], FINE + 1), places, knots))


def _count(tube: Columns, edges: Edges) -> Counts:
    x, y = cells_of(list(tube), edges)
    return np.bincount(x * FINE + y, minlength=FINE**2).reshape(FINE, FINE)
