"""Populations that a search of one tube finds, and that the populations of all tubes would not tell apart."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flowviz.density.modes.dips import Singles
from flowviz.density.modes.membership import StudentFit, likeliest, reach
from flowviz.density.modes.options import Options
from flowviz.density.modes.search import find_parts

_MOST_KEPT = 150


@dataclass(frozen=True, eq=False)
class _OwnMode:
    population: StudentFit
    size: int
    others: Singles  # (d, k): the centres of its tube's other modes

    def is_lost_among(self, populations: Sequence[StudentFit]) -> bool:
        """Whether it would be background, or be counted with a mode of its tube that fits them better."""
        centres = np.column_stack([self.population.centre, self.others])
        hosts = likeliest(populations, centres)
        host = populations[hosts[0]]
        own, *rivals = host.squared_distances(centres[:, hosts == hosts[0]])
        return bool(own > min([host.fence, *rivals]))

    def holds(self, other: "_OwnMode") -> bool:
        """Whether the centre of `other` lies within it."""
        centre = other.population.centre
        return bool(self.population.squared_distances(centre[:, None])[0] < reach(len(centre)))


class OwnModes:
    """Searches each tube that it is shown, and remembers what the `common` populations lack.

    Args:
        common: Fitted to a sample of all tubes.
        pool_size: The number of events in that sample.
        options: As for the default rule.
    """

    def __init__(self, common: Sequence[StudentFit], pool_size: int, options: Options) -> None:
        self._common, self._pool_size, self._options = common, pool_size, options
        self._kept: list[_OwnMode] = []

    def see(self, events: Singles) -> None:
        """One tube's events (d, n), in random order."""
        parts, _ = find_parts(events, self._options, lambda _: None)
        centres = np.column_stack([part.population.centre for part in parts])
        for index, part in enumerate(parts):
            mode = _OwnMode(part.population, len(part.members), np.delete(centres, index, axis=1))
            if mode.is_lost_among(self._common):
                mode.population.log_height += float(np.log(self._pool_size / events.shape[1]))
                self._keep(mode)

    def lacking_from(self, populations: Sequence[StudentFit]) -> list[StudentFit]:
        """What must be added to these `populations`, so that no tube loses a mode of its own."""
        added: list[StudentFit] = []
        for mode in self._kept:
            if mode.is_lost_among([*populations, *added]):
                added.append(mode.population)
        return added

    def _keep(self, mode: _OwnMode) -> None:
        """Of the modes that several tubes have in one place, the largest stands for all."""
        alike = [each for each in self._kept if each.holds(mode) and mode.holds(each)]
        others = [each for each in self._kept if each not in alike]
        largest = max([*alike, mode], key=lambda each: each.size)
        self._kept = sorted([*others, largest], key=lambda each: -each.size)[:_MOST_KEPT]
