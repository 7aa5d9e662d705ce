"""Populations that a few tubes hold, and that a sample of all tubes thins out too far to show.

Each tube proposes the knots at a population's edge that it has in excess of the sample of all tubes. Knots
that lie together in several tubes are pooled, and must then show a dip. It may be a slighter one than other
modes need if their excess is striking.
"""

from bisect import insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.cuts import Group
from flowviz.density.modes.dips import Singles, deepest_dips, valley_before
from flowviz.density.modes.ellipsoid import squared_lengths
from flowviz.density.modes.grid import Floats
from flowviz.density.modes.membership import StudentFit, likeliest, reach
from flowviz.density.modes.options import Progress

_FEWEST_IN_KNOT = 12
_FEWEST_IN_MODE = 20
_OUTSKIRTS = 2000  # of one population's events in one tube: the outermost, where knots are looked for
_SEEDS = 100
_SEED_SIZES = np.array([12, 24, 48, 96, 192])
_MOST_USUAL = 6000  # of its events in all tubes, which say how many to expect
_KNOTS_PER_POPULATION = 2
_SURROUNDINGS = 1000  # events around a knot, against which it must show a dip
_LEAST_EXCESS = 8.0  # a log likelihood ratio. It only saves time, since the dip decides.
_STRIKING_EXCESS = 25.0  # beyond chance in any experiment, so only the knot's shape is still in doubt
_FALSE_VALLEYS = 0.02  # the chance that any striking knot of an experiment passes with no valley before it
_MOST_KNOTS = 150  # of each kind in all tubes, which bounds the memory
_LEAST_DEPTH = -0.6  # a knot this far from showing a dip alone can still show one with its like
_MOST_TESTED = 40
_POOLED = (8, 4, 2, 1)  # tubes whose knots are tested together, until some pass


@dataclass(frozen=True, eq=False)
class _Knot:
    depth: float  # of the dip before it, in its own tube
    is_striking: bool
    tube: int
    tube_size: int
    host: int  # the population that it strays from
    centre: Singles
    events: Singles  # (d, n): it and its surroundings
    inner: NDArray[np.bool_]
    hosts: NDArray[np.intp]  # each event's likeliest population


def rare_populations(
    common: Sequence[StudentFit], pool: Singles, tubes: Iterable[Singles], fewest: int, progress: Progress
) -> list[StudentFit]:
    """The populations to add to the `common` ones. One tube is in memory at a time.

    Args:
        common: Fitted to a sample of all tubes.
        pool: That sample (d, n), in random order.
        tubes: Each one's events (d, n), in random order.
        fewest: Events that a population needs.
        progress: Told of the tests that follow the last tube.
    """
    hosts = likeliest(common, pool)
    usual = [each.whitened(pool[:, hosts == host]) for host, each in enumerate(common)]
    proposed = chain.from_iterable(_knots(common, usual, events, tube) for tube, events in enumerate(tubes))
    striking, others, n_striking = _most_promising(proposed)
    level = _FALSE_VALLEYS / max(n_striking, 1)
    # A knot that its own tube parts from one population, but not from the next, is the edge of that one.
    striking, others = (
        [knot for knot in kind if knot.depth <= 0 or _beyond_the_dip([knot], level).size]
        for kind in (striking, others)
    )
    knots, tested = striking + others, striking[:_MOST_TESTED] + others[:_MOST_TESTED]
    found: list[StudentFit] = []

    def is_new(centre: Singles) -> bool:
        return bool(likeliest([*common, *found], centre[:, None])[0] < len(common))

    for done, knot in enumerate(tested):
        progress(done / len(tested))
        if not is_new(knot.centre):
            continue
        alike = _alike(knot, knots, common[knot.host])
        for group in (alike[:size] for size in dict.fromkeys(min(most, len(alike)) for most in _POOLED)):
            if (members := _beyond_the_dip(group, level)).shape[1] >= max(fewest, _FEWEST_IN_MODE):
                population = StudentFit(members)
                # As high as it is in the tubes that hold it, or its neighbours would take its edges there.
                population.log_height += float(np.log(pool.shape[1] / sum(each.tube_size for each in group)))
                if is_new(population.centre):  # a knot beside a population can lead to that one again
                    found.append(population)
                break
    return found


def _most_promising(knots: Iterable[_Knot]) -> tuple[list[_Knot], list[_Knot], int]:
    """The striking knots and the others that come nearest to a dip, and how many were striking in all."""
    striking: list[_Knot] = []
    others: list[_Knot] = []
    n_striking = 0
    for knot in knots:
        n_striking += knot.is_striking
        if knot.is_striking or knot.depth > _LEAST_DEPTH:
            insort(kind := striking if knot.is_striking else others, knot, key=lambda each: -each.depth)
            del kind[_MOST_KNOTS:]
    return striking, others, n_striking


def _knots(
    common: Sequence[StudentFit], usual: Sequence[Singles], events: Singles, tube: int
) -> Iterator[_Knot]:
    """`usual` has each population's whitened events in the sample of all tubes."""
    hosts, pooled_size = likeliest(common, events), sum(each.shape[1] for each in usual)
    for host, (population, others) in enumerate(zip(common, usual, strict=True)):
        if len(own := np.flatnonzero(hosts == host)) < _FEWEST_IN_KNOT or not others.size:
            continue
        white, weight = population.whitened(events), len(hosts) / pooled_size
        shift = np.median(white[:, own[:2000]], axis=1) - np.median(others[:, :2000], axis=1)
        if shift @ shift < reach(len(shift)):  # else what this tube has here is something else
            white, weight = white - shift[:, None].astype(np.float32), len(own) / others.shape[1]
        channels = np.linalg.inv(population.whitening)
        lengths = squared_lengths(white[:, own])
        outskirts = own[(order := np.argsort(-lengths)[:_OUTSKIRTS])]
        others = others[:, squared_lengths(others) >= lengths[order[-1]]]
        weight *= max(others.shape[1] / _MOST_USUAL, 1)
        for _ in range(_KNOTS_PER_POPULATION):
            if len(outskirts) < _FEWEST_IN_KNOT:
                break
            excess, knot = _most_in_excess(white[:, outskirts], others[:, :_MOST_USUAL], weight, channels)
            if excess < _LEAST_EXCESS:
                break
            rows, outskirts = outskirts[knot], np.delete(outskirts, knot)
            middle = white[:, rows].mean(axis=1)
            near = np.argsort(squared_lengths(white - middle[:, None]))[: 2 * len(rows) + _SURROUNDINGS]
            between = np.array([[0], [middle @ middle]], np.float32)
            line = middle @ white[:, near[hosts[near] == host]]
            depth = float(deepest_dips(line[None], between).depth[0]) if len(line) > 1 else -np.inf
            centre, inner = events[:, rows].mean(axis=1), np.isin(near, rows)
            is_striking = excess > _STRIKING_EXCESS
            yield _Knot(
                depth, is_striking, tube, len(hosts), host, centre, events[:, near], inner, hosts[near]
            )


def _most_in_excess(
    own: Singles, others: Singles, weight: float, channels: Singles
) -> tuple[float, NDArray[np.intp]]:
    """The edge in which `own` most outnumbers `others`, each of which stands for `weight` of its events.

    An edge is all that lies beyond some point on a line. Lines start along `channels` or towards the events
    that `own` has first, and are turned to the middle of what they find. It returns the Poisson log
    likelihood ratio, and the events in that edge.
    """
    lines = np.vstack([channels, -channels, own[:, : 3 * _SEEDS : 3].T])
    sizes = _SEED_SIZES[own.shape[1] >= _SEED_SIZES]
    starts = np.sort(lines @ own, axis=1)[:, -sizes]
    along = lines @ others
    rivals = np.transpose([np.count_nonzero(along >= start[:, None], axis=1) for start in starts.T])
    line = lines[_excess(sizes, weight * (1 + rivals)).max(axis=1).argmax()]
    for _ in range(4):
        order = np.argsort(inwards := -line @ own)
        rivals = np.searchsorted(np.sort(-line @ others), inwards[order])
        ratios = _excess(np.arange(1, len(order) + 1), weight * (1 + rivals))
        knot = order[: max(int(ratios.argmax()) + 1, _FEWEST_IN_KNOT)]
        line = own[:, knot].mean(axis=1)
    return float(ratios.max()), knot


def _excess(counts: NDArray[np.intp], expected: Floats) -> Floats:
    return np.asarray((counts * np.log(counts / expected) - counts + expected) * (counts > expected))


def _alike(knot: _Knot, knots: Sequence[_Knot], host: StudentFit) -> list[_Knot]:
    """The knot, and the best one from each of a few other tubes that lies where it does."""
    by_tube = {knot.tube: knot}
    for other in knots:
        offset = host.whitening @ (other.centre - knot.centre)
        if offset @ offset < reach(len(offset)):
            by_tube.setdefault(other.tube, other)
    return list(by_tube.values())


def _beyond_the_dip(knots: Sequence[_Knot], level: float) -> Singles:
    """The knots' events, if a dip parts them from each population around them, and otherwise none.

    If all are striking, a valley with a p-value under `level` will do.
    """
    events = np.concatenate([knot.events for knot in knots], axis=1)
    inner = np.concatenate([knot.inner for knot in knots])
    hosts = np.concatenate([knot.hosts for knot in knots])
    around = np.bincount(hosts[~inner])
    tested = [host for host in np.argsort(-around)[:3] if around[host] >= _FEWEST_IN_MODE]
    if not tested or np.count_nonzero(inner) < _FEWEST_IN_MODE:
        return events[:, :0]
    members = inner | np.isin(hosts, tested)
    for host in tested:
        both = np.flatnonzero(inner | (hosts == host))
        group = Group(events[:, both])
        if (cut := group.cut_between(inner[both])).depth > 0:
            members[both[cut.line * np.median(cut.line[inner[both]]) < 0]] = False
            continue
        chance, valley = valley_before(line := group.line_between(inner[both]), inner[both])
        if chance >= level or not all(knot.is_striking for knot in knots):
            return events[:, :0]
        members[both[line < valley]] = False
    # A dip with mostly other events beyond it is only the seam between two tubes' surroundings.
    return events[:, members if np.count_nonzero(members) <= 2 * np.count_nonzero(inner) else slice(0)]
