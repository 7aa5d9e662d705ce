"""Populations that a few tubes hold, and that a sample of all tubes thins out too far to show.

Each tube proposes the tightest knots among the events that the common populations explain worst. Knots that
lie together in several tubes are pooled, and each must then pass the same test for a dip as any other mode.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.cuts import Group
from flowviz.density.modes.dips import Singles, deepest_dips
from flowviz.density.modes.ellipsoid import squared_lengths
from flowviz.density.modes.membership import StudentFit
from flowviz.density.modes.options import Progress

_FEWEST_IN_KNOT = 8
_FEWEST_IN_MODE = 20
_MOST_STRAYS = 600  # of one population in one tube, among which a knot is looked for
_KNOTS_PER_POPULATION = 3
_SURROUNDINGS = 1000  # events around a knot, against which it must show a dip
_LEAST_DEPTH = -1.0  # a knot that is this far from passing alone can still pass with its like
_MOST_KNOTS = 150  # of all tubes, which bounds the memory
_MOST_POOLED = 8


@dataclass(frozen=True, eq=False)
class _Knot:
    depth: float
    tube: int
    tube_size: int
    host: int  # the population that it strays from
    centre: Singles
    events: Singles  # (d, n): it and its surroundings
    inner: NDArray[np.bool_]
    hosts: NDArray[np.intp]  # each event's likeliest population


def rare_populations(
    common: Sequence[StudentFit], pooled_size: int, tubes: Iterable[Singles], fewest: int, progress: Progress
) -> list[StudentFit]:
    """The populations to add to the `common` ones. One tube is in memory at a time.

    Args:
        common: Fitted to a sample of all tubes.
        pooled_size: The events in that sample.
        tubes: Each one's events (d, n), in random order.
        fewest: Events that a population needs.
        progress: Told of the tests that follow the last tube.
    """
    proposed = chain.from_iterable(_knots(common, events, tube) for tube, events in enumerate(tubes))
    knots = heapq.nlargest(_MOST_KNOTS, proposed, key=lambda knot: knot.depth)
    found: list[StudentFit] = []
    for done, knot in enumerate(knots):
        progress(done / len(knots))
        if _likeliest([*common, *found], knot.centre[:, None])[0] >= len(common):
            continue
        alike = _alike(knot, knots, common[knot.host])
        for group in [alike, [knot]] if len(alike) > 1 else [alike]:
            if (members := _beyond_the_dip(group)).shape[1] >= max(fewest, _FEWEST_IN_MODE):
                population = StudentFit(members)
                # As high as it is in the tubes that hold it, or its neighbours would take its edges there.
                population.log_height += float(np.log(pooled_size / sum(each.tube_size for each in group)))
                found.append(population)
                break
    return found


def _likeliest(populations: Sequence[StudentFit], events: Singles) -> NDArray[np.intp]:
    densities = [each.log_density(each.squared_distances(events)) for each in populations]
    return np.asarray(np.argmax(densities, axis=0))


def _reach(dimensions: int) -> float:
    """The squared distance that holds about 97 % of a normal population."""
    return float(dimensions + 3 * np.sqrt(dimensions) + 1)


def _knots(common: Sequence[StudentFit], events: Singles, tube: int) -> Iterator[_Knot]:
    hosts, reach = _likeliest(common, events), _reach(len(events))
    for host, population in enumerate(common):
        if np.count_nonzero(own := hosts == host) < _FEWEST_IN_KNOT:
            continue
        white = population.whitened(events)
        # From where the population lies in this tube, unless what it has here is something else.
        middle = np.median(white[:, own][:, :2000], axis=1, keepdims=True)
        white -= middle * (squared_lengths(middle) < reach)
        strays = own & (squared_lengths(white) > reach)
        for _ in range(_KNOTS_PER_POPULATION):
            if np.count_nonzero(strays) < _FEWEST_IN_KNOT:
                break
            centre = _tightest(white[:, strays][:, :_MOST_STRAYS], reach)
            distances = squared_lengths(white - centre[:, None])
            inner = strays & (distances < reach)
            if (count := np.count_nonzero(inner)) < _FEWEST_IN_KNOT:
                break
            strays &= ~inner
            near = np.argsort(distances)[: np.count_nonzero(distances < reach) + _SURROUNDINGS]
            near = np.sort(near)[: 4 * _SURROUNDINGS]
            line = centre @ white[:, near]
            between = np.array([[0], [centre @ centre]], np.float32)
            depth = float(deepest_dips(line[None], between).depth[0])
            if depth > _LEAST_DEPTH and count < len(hosts):
                place = events[:, inner].mean(axis=1)
                yield _Knot(depth, tube, len(hosts), host, place, events[:, near], inner[near], hosts[near])


def _tightest(strays: Singles, reach: float) -> Singles:
    """The middle of the strays around the one whose neighbours are closest."""
    lengths = squared_lengths(strays)
    apart = lengths[:, None] + lengths - 2 * strays.T @ strays
    rank = _FEWEST_IN_KNOT - 1
    seed = np.partition(apart, rank, axis=1)[:, rank].argmin()
    centre: Singles = strays[:, np.argsort(apart[seed])[:_FEWEST_IN_KNOT]].mean(axis=1)
    for _ in range(2):
        if (inner := squared_lengths(strays - centre[:, None]) < reach).any():
            centre = strays[:, inner].mean(axis=1)
    return centre


def _alike(knot: _Knot, knots: Sequence[_Knot], host: StudentFit) -> list[_Knot]:
    """The knot, and the best one from each of a few other tubes that lies where it does."""
    by_tube = {knot.tube: knot}
    for other in knots:
        offset = host.whitening @ (other.centre - knot.centre)
        if offset @ offset < _reach(len(offset)):
            by_tube.setdefault(other.tube, other)
    return list(by_tube.values())[:_MOST_POOLED]


def _beyond_the_dip(knots: Sequence[_Knot]) -> Singles:
    """The knots' events, if a dip parts them from each population around them, and otherwise none."""
    events = np.concatenate([knot.events for knot in knots], axis=1)
    inner = np.concatenate([knot.inner for knot in knots])
    hosts = np.concatenate([knot.hosts for knot in knots])
    around = np.bincount(hosts[~inner])
    tested = [host for host in np.argsort(-around)[:3] if around[host] >= _FEWEST_IN_MODE]
    if not tested or np.count_nonzero(inner) < _FEWEST_IN_MODE:
        return events[:, :0]
    members = inner.copy()
    # Knots that a nearer population's edge joins up with are part of that population.
    for host in tested:
        both = np.flatnonzero(inner | (hosts == host))
        cut = Group(events[:, both]).cut_between(inner[both])
        if cut.depth <= 0:
            return events[:, :0]
        members[both[cut.line * np.median(cut.line[inner[both]]) < 0]] = False
    return events[:, members]
