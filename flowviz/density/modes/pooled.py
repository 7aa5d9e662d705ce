"""The default rule on many tubes at once: the populations of a sample of them all, and then the rare ones."""

from collections.abc import Iterable, Iterator

import numpy as np

from flowviz.density.modes.dips import Singles
from flowviz.density.modes.grid import Floats
from flowviz.density.modes.options import Options, Progress, stage
from flowviz.density.modes.own_modes import OwnModes
from flowviz.density.modes.rare import rare_populations
from flowviz.density.modes.result import Fit
from flowviz.density.modes.scaling import Scaling, untied
from flowviz.density.modes.search import find_parts
from flowviz.density.modes.ties import without_copies
from flowviz.errors import FlowvizError

_FEWEST_IN_TUBE = 50  # for it to be searched for rare populations


def pooled_fits(
    pool: Floats, tubes: Iterable[Floats], options: Options, searching: Progress, testing: Progress
) -> list[Fit]:
    """The populations of several tubes. The same points always give the same ones.

    Args:
        pool: Some events (d, n) of every tube.
        tubes: Each one's events (d, n). They are read once, one at a time, after the pool is searched.
        options: As for the default rule.
        searching: Told how far the search of the pool is.
        testing: Told how far the tests after the last tube are.
    """
    rng = np.random.default_rng(0)
    measured = _usable(pool, rng)
    if not measured.size or not len(varying := np.flatnonzero(np.ptp(measured, axis=1))):
        raise FlowvizError(
            "These events lack a value, or do not vary, in the channels chosen. Choose others."
        )
    spread = untied(measured, rng, stage(searching, 0, 0.1))
    scaling = Scaling.of(spread, varying)
    sample, _ = scaling(spread)
    common = [part.population for part in find_parts(sample, options, stage(searching, 0.1, 1))[0]]

    own_modes = OwnModes(common, sample.shape[1], options)

    def scaled() -> Iterator[Singles]:
        for points in tubes:
            if (own := _usable(points, rng)).shape[1] >= _FEWEST_IN_TUBE:
                own_modes.see(events := scaling(untied(own, rng))[0])
                yield events

    found = [*common, *rare_populations(common, sample, scaled(), options.threshold + 1, testing)]
    return [scaling.undone(population) for population in (*found, *own_modes.lacking_from(found))]


def _usable(points: Floats, rng: np.random.Generator) -> Floats:
    shuffled = points[:, rng.permutation(np.flatnonzero(np.isfinite(points).all(axis=0)))]
    return without_copies(shuffled) if shuffled.size else shuffled
