"""Finds the tubes that differ from their peers at one gate, and says how."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached
from flowviz.analysis.gate_placement import Placement, placements
from flowviz.analysis.gate_sketches import control_points
from flowviz.analysis.gating import count, selected
from flowviz.analysis.projection import place
from flowviz.analysis.settings import Plane
from flowviz.cytometry import gates
from flowviz.cytometry.markers import short_name
from flowviz.cytometry.sample import Sample

FEWEST_PEERS = 4  # in a smaller group, one odd tube cannot be told from the rest
FEWEST_CELLS = 20  # for a median
UNUSUAL = 3.5  # robust standard deviations; Iglewicz and Hoaglin's limit for the modified z-score
# Tubes that agree very closely must not make a trifle unusual, so each spread has a least value.
LEAST_SHIFT = 0.01  # of the axis
LEAST_ANGLE = 0.02  # of arcsin √share: two percentage points at 50 %, and 0.4 at 1 %
LEAST_LOG_COUNT = 0.45  # so a parent must be about five times smaller than usual


@dataclass(frozen=True)
class Position:
    """The median of some of the parent's cells, from the gate's middle, as a fraction of the axis."""

    offset: float
    error: float  # its standard error


@dataclass(frozen=True)
class GateFit:
    """How one tube's cells lie against a gate."""

    held: int
    parent: int
    positions: Mapping[tuple[str, str], Position]  # by "inside" or "outside", and by marker


@dataclass(frozen=True)
class Finding:
    score: float  # the largest of the tube's distances from its peers, in robust standard deviations
    reason: str = ""  # empty unless it is unusual


@cached
def gate_fit(sample: Sample, plane: Plane, population: str) -> GateFit:
    """For a `population` of `sample`, on a `plane` that shows its parent and is the same for all tubes."""
    within = plane.selection.but(population=population)
    shape = plane.selection.gates.gate(population).shape
    inside, parent = np.asarray(selected(sample, within)), selected(sample, plane.selection)
    sides = {"inside": inside, "outside": ~inside if parent is None else parent & ~inside}
    places, positions = placements(sample, plane, shape), {}
    for index, each in enumerate(places):
        along = place(sample, (plane.x, plane.y)[each.along], plane.compensation).positions
        middle, length = _middle(shape, places, index), float(np.ptp(each.axis.bounds))
        for side, mask in sides.items():
            values = along[mask & ~np.isnan(along)]
            if len(values) >= FEWEST_CELLS:
                low, median, high = (np.quantile(values, [0.25, 0.5, 0.75]) - middle) / length
                error = 0.93 * (high - low) / np.sqrt(len(values))  # 1.253 σ / √n, with σ from the quartiles
                positions[side, short_name(each.axis.channel)] = Position(float(median), float(error))
    return GateFit(count(sample, within), count(sample, plane.selection), positions)


def _middle(shape: gates.Shape, places: list[Placement], index: int) -> float:
    """Along one dimension. It moves with an override, so a gate that has followed its cells fits again."""
    if isinstance(shape, gates.Rectangle):
        coordinates = [limit for limit in shape.limits[index] if limit is not None]
    elif isinstance(shape, gates.Quadrants):
        coordinates = list(shape.dividers[index])
    elif isinstance(shape, gates.Ellipsoid):
        coordinates = [shape.mean[index]]
    else:
        points = control_points(shape, places)[:, index]
        coordinates = [points.min(), points.max()]
    return float(places[index].to_plot(coordinates).mean()) if coordinates else 0.0


def find_unusual(fits: Mapping[str, GateFit], groups: Sequence[Sequence[str]]) -> dict[str, Finding]:
    """Each tube is judged among its group or, where that has too few tubes, among all.

    Args:
        fits: By sample id.
        groups: The samples' ids, each in at most one group.
    """
    findings = _among(fits, "the other tubes")
    for group in groups:
        peers = {key: fits[key] for key in group if key in fits}
        if FEWEST_PEERS <= len(peers) < len(fits):
            findings |= _among(peers, "its group")
    return findings


def _among(fits: Mapping[str, GateFit], peers: str) -> dict[str, Finding]:
    found = {
        key: Finding(0.0) if fit.parent else Finding(np.inf, "No cells in the parent")
        for key, fit in fits.items()
    }
    for key, score, reason in _distances({key: fit for key, fit in fits.items() if fit.parent}, peers):
        if score > found[key].score:
            found[key] = Finding(score, reason if score >= UNUSUAL else "")
    return found


def _distances(fits: Mapping[str, GateFit], peers: str) -> Iterator[tuple[str, float, str]]:
    if len(fits) < FEWEST_PEERS:
        return
    held, parents = np.array([(fit.held, fit.parent) for fit in fits.values()], float).T
    shares = held / parents
    usual = np.format_float_positional(100 * np.median(shares), 3, fractional=False, trim="-")
    by_share = _scores(np.arcsin(np.sqrt(shares)), LEAST_ANGLE, 0.5 / np.sqrt(parents))
    by_count = _scores(np.log(parents), LEAST_LOG_COUNT, 0)
    for key, share, size in zip(fits, by_share.tolist(), by_count.tolist(), strict=True):
        yield key, abs(share), f"{'Higher' if share > 0 else 'Lower'} than {peers} (median {usual} %)"
        yield key, -size, f"Fewer parent cells than {peers} (median {np.median(parents):,.0f})"
    for side, marker in dict.fromkeys(name for fit in fits.values() for name in fit.positions):
        known = {
            key: fit.positions[side, marker] for key, fit in fits.items() if (side, marker) in fit.positions
        }
        if len(known) >= FEWEST_PEERS:
            offsets, errors = np.array([(each.offset, each.error) for each in known.values()]).T
            for key, score in zip(known, _scores(offsets, LEAST_SHIFT, errors).tolist(), strict=True):
                direction = "higher" if score > 0 else "lower"
                yield key, abs(score), f"Cells {side} the gate lie {direction} on {marker} than in {peers}"


def _scores(
    values: NDArray[np.float64], least: float, errors: NDArray[np.float64] | float
) -> NDArray[np.float64]:
    """Distances from the median, over the spread between tubes and each tube's own sampling error."""
    deviations = values - np.median(values)
    spread = max(1.4826 * float(np.median(np.abs(deviations))), least)
    return np.asarray(deviations / np.hypot(spread, errors))
