"""Tells two populations from one that lies a little differently in some tubes.

Pooled, both show a dip. But two populations meet in the same tubes, whereas a tube has a shifted population
on one side of the dip or on the other.
"""

from collections.abc import Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.dips import deepest_dips
from flowviz.density.modes.grid import Floats
from flowviz.density.modes.result import Fit

SMALL_IN_SPREADS = 3.0  # a shift of so many standard deviations is small, whatever the axis
_LEAST_MIXING = 0.5
_FEWEST_FOR_DIP = 10
_MOST_TESTED = 20_000  # events of one tube


class ShiftedCopies:
    """Is shown each tube in turn, and then says which populations are one.

    Args:
        fits: The populations.
        small_shift: For each variable, how far a population can move and still be the same one.
    """

    def __init__(self, fits: Sequence[Fit], small_shift: Floats) -> None:
        self._fits = fits
        self._counts: list[NDArray[np.intp]] = []
        self._parted: set[tuple[int, int]] = set()  # by a dip within one tube
        self._lines: dict[tuple[int, int], Floats] = {}  # Fisher's, for each pair that is close
        roots = [np.linalg.pinv(fit.whitening) for fit in fits]
        covariances = [root @ root.T for root in roots]
        for first, second in combinations(range(len(fits)), 2):
            shift = fits[second].centre - fits[first].centre
            covariance = (covariances[first] + covariances[second]) / 2
            limits = np.maximum(small_shift, SMALL_IN_SPREADS * np.sqrt(covariance.diagonal()))
            if (np.abs(shift) <= limits).all():
                self._lines[first, second] = np.linalg.pinv(covariance) @ shift

    def see(self, points: Floats, labels: NDArray[np.int16]) -> None:
        """One tube's points (d, n), or a fair sample of them, and each one's population or -1."""
        counts = np.bincount(labels[labels >= 0], minlength=len(self._fits))
        self._counts.append(counts)
        for pair, direction in self._lines.items():
            if pair not in self._parted and counts[list(pair)].min() >= _FEWEST_FOR_DIP:
                rows = np.flatnonzero(np.isin(labels, pair))
                start, end = (direction @ self._fits[each].centre for each in pair)
                line = direction @ points[:, rows[:: len(rows) // _MOST_TESTED + 1]] - start
                between = np.array([[0], [end - start]], np.float32)
                if deepest_dips(line[None].astype(np.float32), between).depth[0] > 0:
                    self._parted.add(pair)

    def groups(self) -> list[tuple[int, ...]]:
        """Each population's position, with those of its shifted copies."""
        counts = np.array(self._counts, np.float64).T
        group_of: dict[int, tuple[int, ...]] = {each: (each,) for each in range(len(self._fits))}
        for first, second in sorted(self._lines, key=lambda pair: _mixing(*counts[list(pair)])):
            ones, others = group_of[first], group_of[second]
            if ones == others or any((min(p), max(p)) in self._parted for p in product(ones, others)):
                continue
            if _mixing(counts[list(ones)].sum(axis=0), counts[list(others)].sum(axis=0)) < _LEAST_MIXING:
                both = tuple(sorted(ones + others))
                group_of |= dict.fromkeys(both, both)
        return list(dict.fromkeys(group_of.values()))


def _mixing(first: Floats, second: Floats) -> float:
    """From two counts for each tube: 1 if all tubes hold them in one ratio, and 0 if none holds both."""
    within = (first * second / np.maximum(first + second, 1)).sum()
    overall = first.sum() * second.sum() / max(first.sum() + second.sum(), 1)
    return float(within / overall) if overall else 0.0
