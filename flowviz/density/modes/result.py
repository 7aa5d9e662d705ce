"""What mode finding returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import overload

import numpy as np
from numpy.typing import NDArray

BACKGROUND = -1


@dataclass(frozen=True, eq=False)
class Fit:
    """The Student t that stands for a population, in the points' units. See `membership.StudentFit`."""

    centre: NDArray[np.float64]
    whitening: NDArray[np.float64]
    """Lower triangular, and zero for a variable that does not vary."""
    log_height: float
    fence: float


@dataclass(frozen=True, eq=False)
class Mode:
    location: NDArray[np.float64]
    """The peak, one value per variable, in the points' units."""
    count: int
    share: float
    """`count` as a fraction of all points, background included."""
    stability: float
    """The fraction of resamples (the default rule) or shifted grids (the others) that the mode survives."""
    fit: Fit | None = field(default=None, repr=False, kw_only=True)
    """What decides its points, under the default rule."""


@dataclass(frozen=True, eq=False)
class Modes(Sequence[Mode]):
    """The modes, largest first."""

    modes: tuple[Mode, ...]
    labels: NDArray[np.int32] = field(repr=False)
    """Each point's position in this sequence, or -1 for the background."""
    bins: int
    """Bins per variable."""
    total_bins: int
    occupied_bins: int

    def __len__(self) -> int:
        return len(self.modes)

    @overload
    def __getitem__(self, index: int) -> Mode: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Mode]: ...
    def __getitem__(self, index: int | slice) -> Mode | Sequence[Mode]:
        return self.modes[index]


@dataclass(frozen=True)
class ModeTableRow:
    """What is found with the first `variables` columns."""

    variables: int
    modes: int
    total_bins: int
    occupied_bins: int

    @property
    def percent_occupied(self) -> float:
        return 100 * self.occupied_bins / self.total_bins


@dataclass(frozen=True)
class Peaks:
    """A rule's findings in no particular order, with a label for each point that it was given."""

    locations: NDArray[np.float64]
    stabilities: NDArray[np.float64]
    labels: NDArray[np.intp]
    fits: Sequence[Fit] = ()
