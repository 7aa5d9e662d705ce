"""Gates applied to a sample. Columns, masks and counts are cached, so an edit redoes only its subtree."""

from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flowviz.analysis.cache import cached, cached_mask, cached_numbers, cached_result
from flowviz.analysis.settings import Selection
from flowviz.cytometry.gates import Dimension, GateSet, KeptModes
from flowviz.cytometry.gates.classifier import Classifier, Labels
from flowviz.cytometry.gates.dimensions import CHUNK, read_plain
from flowviz.cytometry.gates.packed_masks import Bits, PackedMasks, count_bits, unpacked
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

Mask = NDArray[np.bool_]

LARGE = 500_000  # events, above which a whole column is worth avoiding
SPARSE = 0.25  # of the events; a smaller parent has only its own read


def selected(sample: Sample, selection: Selection) -> Mask | None:
    """Which events are in a population. None stands for all of them."""
    return None if selection.population is None else _mask_of(sample, selection.gates, selection.population)


def selected_once(sample: Sample, gates: GateSet, population: str | None) -> Mask | None:
    """As `selected`, for work that no gate edit will follow. It leaves no columns in the cache."""
    if population is None:
        return None
    gate_together(sample, gates, [population])
    return _mask_of(sample, gates, population)


def count(sample: Sample, selection: Selection) -> int:
    key = selection.population
    return sample.n_events if key is None else _count(sample, selection.gates.leading_to(key), key)


def count_together(sample: Sample, gates: GateSet, populations: Iterable[str]) -> None:
    """Have the counts of these `populations` ready, as `gate_together` does."""
    gate_together(sample, gates, [key for key in populations if _kept(_count, sample, gates, key) is None])


def gate_together(sample: Sample, gates: GateSet, populations: Iterable[str]) -> PackedMasks:
    """For a table: the events of those `populations` that can be gated. `count` says why others cannot.

    Those that are not cached are gated in one pass, which leaves no columns in the cache.
    """
    wanted = list(populations)
    waiting, known, missing = list(wanted), {}, set()
    while waiting:
        if (key := waiting.pop()) in known or key in missing:
            continue
        if (bits := _kept(_bits, sample, gates, key)) is not None:
            known[key] = bits
        elif not any(g.absent or isinstance(g.shape, KeptModes) for g in gates.leading_to(key).gates):
            missing.add(key)  # modes are quicker alone, on just their parent's events
            waiting += gates.gate(key).needs
    with suppress(FlowvizError):  # the sample lacks a channel, which need not matter to all of them
        for key, bits in (gates.packed_masks(sample, missing, known).bits if missing else {}).items():
            known[key] = bits
            _keep(_bits, bits, sample, gates.leading_to(key), key)
            _keep(_count, count_bits(bits), sample, gates.leading_to(key), key)
    for key in (key for key in wanted if key not in known):
        with suppress(FlowvizError):
            known[key] = _bits(sample, gates.leading_to(key), key)
    return PackedMasks(known, sample.n_events)


def _kept(function: Any, sample: Sample, gates: GateSet, population: str) -> Any:
    """What a cached `function` has already given, or None."""
    key = function.cache_key(sample, gates.leading_to(population), population)
    with function.cache_lock:
        return function.cache.get(key)


def _keep(function: Any, result: object, *arguments: Hashable) -> None:
    with function.cache_lock, suppress(ValueError):  # one larger than the whole cache is not kept
        function.cache[function.cache_key(*arguments)] = result


@cached_numbers
def _count(sample: Sample, gates: GateSet, population: str) -> int:
    return count_bits(_bits(sample, gates, population))


def _mask_of(sample: Sample, gates: GateSet, population: str) -> Mask:
    return unpacked(_bits(sample, gates.leading_to(population), population), sample.n_events)


@cached_mask
def _bits(sample: Sample, gates: GateSet, population: str) -> Bits:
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
