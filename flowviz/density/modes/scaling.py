"""From the points as they were measured to the events that the default rule searches, and back."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flowviz.density.modes.dips import Singles
from flowviz.density.modes.grid import Floats
from flowviz.density.modes.membership import StudentFit
from flowviz.density.modes.options import Progress
from flowviz.density.modes.result import Fit
from flowviz.density.modes.ties import blur_hairlines, spread_ties

_WILD = 1e6  # in quartile ranges from the median; single precision tells little apart out there


def untied(measured: Floats, rng: np.random.Generator, progress: Progress = lambda _: None) -> Floats:
    """A copy of the events (d, n), which are in random order, with each variable's repeated values spread."""
    spread = measured.copy()
    varying = np.flatnonzero(measured.min(axis=1) < measured.max(axis=1))
    for done, column in enumerate(varying):
        progress(done / len(varying))
        spread[column] = blur_hairlines(spread_ties(measured[column], rng), rng)
    return spread


@dataclass(frozen=True)
class Scaling:
    """From the points' units to the search's, for the variables that vary."""

    variables: int
    varying: NDArray[np.intp]
    median: Floats
    quartile_range: Floats

    @classmethod
    def of(cls, events: Floats, varying: NDArray[np.intp]) -> "Scaling":
        """For events (d, n) in random order."""
        low, median, high = np.quantile(events[varying, :5000], [0.25, 0.5, 0.75], axis=1, keepdims=True)
        return cls(len(events), varying, median, np.where(high > low, high - low, 1))

    def __call__(self, columns: Floats) -> tuple[Singles, NDArray[np.bool_]]:
        """The events that are not wild, and which those are."""
        with np.errstate(over="ignore"):
            scaled = ((columns[self.varying] - self.median) / self.quartile_range).astype(np.float32)
        tame = np.asarray(np.abs(scaled).max(axis=0) < _WILD)
        return scaled if tame.all() else scaled.compress(tame, axis=1), tame

    def undone(self, population: StudentFit) -> Fit:
        """The same population in the points' units."""
        centre, whitening = np.zeros(self.variables), np.zeros((self.variables, self.variables))
        centre[self.varying] = self.median[:, 0] + self.quartile_range[:, 0] * population.centre
        whitening[np.ix_(self.varying, self.varying)] = np.tril(population.whitening / self.quartile_range.T)
        return Fit(centre, whitening, population.log_height, float(population.fence))
