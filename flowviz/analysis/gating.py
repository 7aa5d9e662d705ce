"""Gates applied to a sample, with columns and masks cached so that an edit redoes only what it changed."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached
from flowviz.analysis.settings import Selection
from flowviz.cytometry.gates import Dimension, GateSet
from flowviz.cytometry.sample import Sample

Mask = NDArray[np.bool_]


def selected(sample: Sample, selection: Selection) -> Mask | None:
    """Which events are in a population. None stands for all of them."""
    return None if selection.population is None else _mask_of(sample, selection.gates, selection.population)


def count(sample: Sample, selection: Selection) -> int:
    selection = selection.essential()
    return sample.n_events if selection.population is None else _count(sample, selection)


@cached
def _count(sample: Sample, selection: Selection) -> int:
    return int(np.count_nonzero(_mask_of(sample, selection.gates, str(selection.population))))


def _mask_of(sample: Sample, gates: GateSet, population: str) -> Mask:
    return _mask(sample, gates.leading_to(population), population)


@cached
def _mask(sample: Sample, gates: GateSet, population: str) -> Mask:
    return gates.mask(population, partial(_coordinates, sample), partial(_mask_of, sample, gates))


@cached
def _coordinates(sample: Sample, dimension: Dimension) -> NDArray[np.float64]:
    if dimension == dimension.plain:
        return dimension.values(sample)
    return dimension.place(_coordinates(sample, dimension.plain))
