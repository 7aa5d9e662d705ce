"""Part the events at every significant dip, then merge the neighbours that no dip separates."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.cuts import Cut, Group
from flowviz.density.modes.dips import RESAMPLES, Singles, survives_resampling
from flowviz.density.modes.membership import StudentFit, assign
from flowviz.density.modes.options import Options, Progress, stage

_FEWEST_TO_SPLIT = 12
_FEWEST_IN_MODE = 5
_NEIGHBOURS = 3
_GROWTH_WORTH_A_SEARCH = 0.05


@dataclass(eq=False)
class Part:
    """Some of the sampled events."""

    sample: Singles
    members: NDArray[np.intp]

    @property
    def events(self) -> Singles:
        return self.sample.take(self.members, axis=1)

    @cached_property
    def population(self) -> StudentFit:
        return StudentFit(self.events)

    def joined(self, other: "Part") -> "Part":
        return Part(self.sample, np.concatenate([self.members, other.members]))


Borders = dict[tuple[Part, Part], Cut]


def find_parts(
    sample: Singles, options: Options, progress: Progress
) -> tuple[list[Part], NDArray[np.float64]]:
    """The populations among the events (d, n), and the stability of each."""
    fewest = max(options.threshold + 1, _FEWEST_IN_MODE)
    leaves = _split([Part(sample, np.arange(sample.shape[1]))], options, fewest, stage(progress, 0, 0.55))
    parts, borders = _merge(_reassign(leaves, fewest), stage(progress, 0.55, 0.7))

    # A cut can halve a cluster and leave each half unseen. Parts that have since grown are searched again.
    leaf_of = np.empty(sample.shape[1], np.intp)
    for index, leaf in enumerate(leaves):
        leaf_of[leaf.members] = index
    grown = [
        part
        for part in parts
        if np.bincount(leaf_of[part.members]).max() < (1 - _GROWTH_WORTH_A_SEARCH) * len(part.members)
    ]
    pieces = _split(grown, options, fewest, stage(progress, 0.7, 0.85))
    if len(pieces) > len(grown):
        leaves = [part for part in parts if part not in grown] + pieces
        parts, borders = _merge(_reassign(leaves, fewest), stage(progress, 0.85, 0.95))
    return parts, _stabilities(parts, borders, stage(progress, 0.95, 1))


def _split(parts: list[Part], options: Options, fewest: int, progress: Progress) -> list[Part]:
    waiting, leaves = list(parts), []
    done, total = 0, sum(len(part.members) for part in parts)
    while waiting:
        progress(done / total)
        part = waiting.pop()
        if len(part.members) >= max(_FEWEST_TO_SPLIT, 2 * fewest):
            cut = Group(part.events).best_cut(options)
            sides = part.members[cut.line > 0], part.members[cut.line <= 0]
            if cut.depth > 0 and min(map(len, sides)) >= _FEWEST_IN_MODE:
                waiting += [Part(part.sample, side) for side in sides]
                continue
        leaves.append(part)
        done += len(part.members)
    return leaves


def _reassign(parts: list[Part], fewest: int) -> list[Part]:
    """Trade flat cuts for borders that follow the populations' shapes, and drop what is left too small."""
    if len(parts) == 1:
        return parts
    sample = parts[0].sample
    labels = assign([part.population for part in parts], sample)
    members = sorted((np.flatnonzero(labels == label) for label in range(len(parts))), key=len, reverse=True)
    return [Part(sample, rows) for rank, rows in enumerate(members) if rank == 0 or len(rows) >= fewest]


def _merge(parts: list[Part], progress: Progress) -> tuple[list[Part], Borders]:
    """Join neighbours, closest first, until a dip parts each from the next. Returns those dips too."""
    borders: Borders = {}
    done = 0.0
    while True:
        pairs = _neighbours(parts)
        joined: dict[Part, Part] = {}
        for tested, (first, second) in enumerate(pairs):
            done = max(done, 0.9 * tested / len(pairs))
            progress(done)
            if first in joined or second in joined or (first, second) in borders:
                continue
            both = first.joined(second)
            cut = Group(both.events).cut_between(np.arange(len(both.members)) < len(first.members))
            if cut.depth > 0:
                borders[first, second] = cut
            else:
                joined[first] = joined[second] = both
        if not joined:
            return parts, {pair: borders[pair] for pair in pairs}
        parts = list(dict.fromkeys(joined.get(part, part) for part in parts))
        borders = {pair: cut for pair, cut in borders.items() if not joined.keys() & pair}


def _neighbours(parts: list[Part]) -> list[tuple[Part, Part]]:
    """Each part with the few that are densest at its centre, the pairs that overlap most coming first."""
    centres = np.stack([part.population.centre for part in parts], axis=1)
    density = np.stack([p.population.log_density(p.population.squared_distances(centres)) for p in parts])
    overlap = density - density.diagonal()
    np.fill_diagonal(overlap, -np.inf)
    closest = np.argsort(-overlap, axis=0)[: min(_NEIGHBOURS, len(parts) - 1)]
    pairs = {(min(own, other), max(own, other)) for (_, own), other in np.ndenumerate(closest)}
    ordered = sorted(pairs, key=lambda pair: (-max(overlap[pair], overlap[pair[::-1]]), pair))
    return [(parts[first], parts[second]) for first, second in ordered]


def _stabilities(parts: list[Part], borders: Borders, progress: Progress) -> NDArray[np.float64]:
    """How often a part's dips towards its larger neighbours all stay significant in a resample.

    When a dip fails, the smaller population is absorbed and the larger one lives on.
    """
    rng = np.random.default_rng(0)
    survives = {part: np.ones(RESAMPLES, np.bool_) for part in parts}
    for done, (pair, cut) in enumerate(borders.items()):
        progress(done / len(borders))
        between = np.array([side.mean() for side in np.split(cut.line, [len(pair[0].members)])])
        survives[min(pair, key=lambda part: len(part.members))] &= survives_resampling(
            cut.line[cut.tested], between, rng
        )
    return np.array([survives[part].mean() for part in parts])
