"""From a projection to its density and its maps, without touching an event."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached
from flowviz.analysis.projection import Projection, project
from flowviz.analysis.settings import Plane, Smoothing, View
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.lines import Contour, contour_map
from flowviz.density.contours.rules import Value, rule_named
from flowviz.density.estimate import Density, automatic_bandwidth, estimate_binned


@dataclass(frozen=True, eq=False)
class Smoothed:
    projection: Projection
    density: Density

    @cached_property
    def dot_heights(self) -> NDArray[np.floating]:
        """The density, as a fraction of its peak, at the centre of each pixel of `projection.occupied`."""
        heights = np.maximum(self.density.values / self.density.peak, 1e-20).astype(np.float32)
        return _doubled(_doubled(heights).T.copy()).T  # laid out in memory as `occupied` is


def _doubled(rows: NDArray[np.floating]) -> NDArray[np.floating]:
    """Twice as many rows, by linear interpolation."""
    padded = np.pad(rows, ((1, 1), (0, 0)), mode="edge") / 4
    own = 3 * padded[1:-1]
    return np.stack([own + padded[:-2], own + padded[2:]], axis=1).reshape(-1, rows.shape[1])


@dataclass(frozen=True, eq=False)
class ContourMap:
    rule: str
    title: str
    caption: str
    contours: list[Contour]


@cached
def _automatic(
    sample: Sample, plane: Plane, only: str | None, estimator: str, rule: str
) -> tuple[float, ...]:
    return automatic_bandwidth(project(sample, plane, only).binned, estimator, rule)


def smooth(sample: Sample, plane: Plane, smoothing: Smoothing, only: str | None = None) -> Smoothed:
    """The density on a plane or, with `only` as "x" or "y", along that one axis."""
    plane = plane.essential()
    projection = project(sample, plane, only)
    if (density := projection.latest.get(smoothing)) is None:
        automatic = _automatic(sample, plane, only, smoothing.estimator, smoothing.width_rule)
        density = estimate_binned(
            projection.binned,
            smoothing.estimator,
            [width * smoothing.factor for width in automatic],
            sensitivity=smoothing.sensitivity,
            pilot=smoothing.pilot,
        )
        projection.latest.clear()
        projection.latest[smoothing] = density
    return Smoothed(projection, density)


# Each rule's last lines on a density, so that one rule's control, or the style, traces nothing else again.
_traced: WeakKeyDictionary[Density, dict[str, tuple[dict[str, Value], list[Contour]]]] = WeakKeyDictionary()


def map_under(rule: str, density: Density, view: View) -> ContourMap:
    chosen = rule_named(rule)
    parameters = chosen.complete(view.parameters.get(rule, {}))
    latest = _traced.setdefault(density, {})
    traced_with, contours = latest.get(rule, (None, []))
    if traced_with != parameters:
        contours = contour_map(density, rule, **parameters)
        latest[rule] = parameters, contours
    caveat = chosen.caveat([contour.share for contour in contours], **parameters)
    return ContourMap(rule, chosen.title, chosen.caption(**parameters) + caveat, contours)
