"""Gates applied to a sample. Columns, masks and counts are cached, so an edit redoes only its subtree."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached, cached_mask, cached_numbers, cached_result
from flowviz.analysis.settings import Selection
from flowviz.cytometry.gates import Dimension, GateSet, KeptModes
from flowviz.cytometry.gates.classifier import Classifier, Labels
from flowviz.cytometry.gates.dimensions import CHUNK, read_plain
from flowviz.cytometry.sample import Sample

Mask = NDArray[np.bool_]

LARGE = 500_000  # events, above which a whole column is worth avoiding
SPARSE = 0.25  # of the events; a smaller parent has only its own read


def selected(sample: Sample, selection: Selection) -> Mask | None:
    """Which events are in a population. None stands for all of them."""
    return None if selection.population is None else _mask_of(sample, selection.gates, selection.population)


def count(sample: Sample, selection: Selection) -> int:
    key = selection.population
    return sample.n_events if key is None else _count(sample, selection.gates.leading_to(key), key)


@cached_numbers
def _count(sample: Sample, gates: GateSet, population: str) -> int:
    return int(np.bitwise_count(_bits(sample, gates, population)).sum())


def _mask_of(sample: Sample, gates: GateSet, population: str) -> Mask:
    bits = _bits(sample, gates.leading_to(population), population)
    return np.unpackbits(bits, count=sample.n_events).view(bool)


@cached_mask
def _bits(sample: Sample, gates: GateSet, population: str) -> NDArray[np.uint8]:
    """The mask, at a bit for each event."""
    gate, mask_of = gates.gate(population), partial(_mask_of, sample, gates)
    dimensions = gate.shape.dimensions
    if isinstance(gate.shape, KeptModes) and not gate.absent:
        within = gates.leading_to(gate.parent)
        held = np.ones(sample.n_events, bool) if gate.parent is None else mask_of(gate.parent)
        held[held] = gate.shape.holds(_clouds(sample, within, gate.parent, dimensions, gate.shape.classifier))
        return np.packbits(held)
    if (
        gate.parent is None
        or sample.n_events < LARGE
        or _count(sample, gates.leading_to(gate.parent), gate.parent) > SPARSE * sample.n_events
    ):
        return np.packbits(gates.mask(population, partial(_coordinates, sample), mask_of))
    held = mask_of(gate.parent)
    rows = np.flatnonzero(held)
    whole = {each.plain: cached_result(_coordinates, sample, each.plain) for each in dimensions}
    plain = read_plain(sample, [each for each, column in whole.items() if column is None], rows)
    plain |= {each: column[rows] for each, column in whole.items() if column is not None}
    held[rows] = gates.mask(
        population, lambda each: each.place(plain[each.plain]), lambda key: mask_of(key)[rows]
    )
    return np.packbits(held)


@cached
def _clouds(
    sample: Sample,
    gates: GateSet,
    parent: str | None,
    dimensions: tuple[Dimension, ...],
    classifier: Classifier,
) -> Labels:
    """For the parent's events. All modes that were kept from one search share this work."""
    rows = np.arange(sample.n_events) if parent is None else np.flatnonzero(_mask_of(sample, gates, parent))
    blocks = (read_plain(sample, dimensions, block) for block in np.array_split(rows, len(rows) // CHUNK + 1))
    return np.concatenate([classifier.labels(dimensions, plain.__getitem__) for plain in blocks])


@cached
def _coordinates(sample: Sample, dimension: Dimension) -> NDArray[np.float64]:
    if dimension == dimension.plain:
        return dimension.values(sample)
    return dimension.place(_coordinates(sample, dimension.plain))
