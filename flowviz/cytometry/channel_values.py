"""What a look at a channel's values tells of them: counts of ions, codes, or positions on a scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

TRANSFORMED_LIMIT = 20.0  # arcsinh, logicle and log values stay below this
FEWEST_EVENTS = 50  # fewer have no shape to judge by
FEW_IONS = 5.0
MOST_CODES = 400  # clusters, samples or wells that a column may number


@dataclass(frozen=True)
class Values:
    """The finite values of some events in one channel."""

    ascending: NDArray[np.float64]
    distinct: int
    are_whole: bool
    never_fall: bool  # from one event to the next

    @classmethod
    def of(cls, column: NDArray[np.floating]) -> Self:
        """Sum up `column`, which is in the file's order. With no finite value, it counts as one zero."""
        finite = column[np.isfinite(column)].astype(np.float64) if np.isfinite(column).any() else np.zeros(1)
        ascending = np.sort(finite)
        distinct = 1 + int(np.count_nonzero(ascending[1:] != ascending[:-1]))
        return cls(
            ascending, distinct, bool((finite == finite.round()).all()), bool((finite == ascending).all())
        )

    def quantile(self, share: float) -> float:
        return quantile(self.ascending, share)

    @property
    def lowest(self) -> float:
        """The lowest value but for a few wild ones."""
        return self.quantile(0.002)

    @property
    def highest(self) -> float:
        """The highest value but for a few wild ones."""
        return self.quantile(0.998)

    @property
    def are_small(self) -> bool:
        """Whether they are fractions within the reach of an arcsinh, a logicle or a logarithm."""
        return not self.are_whole and max(-self.lowest, self.highest) <= TRANSFORMED_LIMIT

    @property
    def look_like_ions(self) -> bool:
        """Many events have no ion, and many only a few. The instrument may take up to 1 off each count."""
        values = self.ascending
        if len(values) < FEWEST_EVENTS:
            return False
        none, few = np.mean(values < 1), np.mean((values > 0) & (values <= FEW_IONS))
        return bool(self.lowest >= -1.001 and none >= 0.03 and few >= max(0.02, 0.12 * none))

    @property
    def look_like_codes(self) -> bool:
        """Whole numbers that come again and again, as those of clusters, samples and conditions do."""
        return self.are_whole and self.distinct <= min(MOST_CODES, len(self.ascending) / 5)

    @property
    def look_like_unix_times(self) -> bool:
        """In seconds or thousandths of them, after the year 2001, and within about a year of one another."""
        close = 0 < self.highest - self.lowest < self.lowest / 50
        return close and any(1e9 < self.lowest / unit < 4e9 for unit in (1, 1000))

    @property
    def end_abruptly(self) -> bool:
        """Whether the highest value is a common one. Counts thin out towards theirs; codes do not."""
        return bool(np.mean(self.ascending == self.ascending[-1]) >= 0.005)


def quantile(ascending: NDArray[np.float64], share: float) -> float:
    """The value with `share` of `ascending` below it; never the very last of many, which may be wild."""
    spare = 1 if len(ascending) > 20 else 0
    return float(ascending[min(max(int(share * len(ascending)), spare), len(ascending) - 1 - spare)])


def rise_together(recorded: NDArray[np.floating], others: NDArray[np.floating]) -> NDArray[np.bool_]:
    """Which columns of `others` put the events in the same order as `recorded`, as its transform would."""
    with np.errstate(invalid="ignore", over="ignore"):  # files may hold infinity
        steps = np.diff(others[np.argsort(recorded)], axis=0)
    together: NDArray[np.bool_] = ~(steps < -1e-4).any(axis=0) & (np.count_nonzero(steps > 0, axis=0) >= 20)
    return together
