"""A tree of gates: its populations, its edits and its masks."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count

import numpy as np

from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates.checks import MAX_DEPTH, MAX_POPULATIONS, check_count
from flowviz.cytometry.gates.classifier import KeptModes
from flowviz.cytometry.gates.dimensions import read_plain
from flowviz.cytometry.gates.evaluation import MaskOf, Values, combined, inside, inside_among
from flowviz.cytometry.gates.packed_masks import Bits, PackedMasks, unpacked
from flowviz.cytometry.gates.polygons import Mask
from flowviz.cytometry.gates.shapes import Boolean, Ellipsoid, Gate, Polygon, Quadrants, Rings
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.progress import tracked

BLOCK = 1 << 18  # events gated at a time, which bounds the memory that their columns take; whole bytes


@dataclass(frozen=True)
class Population:
    id: str
    name: str
    parent: str | None
    depth: int  # 0 directly under all events
    gate: Gate  # for a quadrant, the gate that it is part of


@dataclass(frozen=True)
class GateSet:
    """Gates in any order. It never changes: each edit returns a new one, checked as a whole."""

    gates: tuple[Gate, ...] = ()

    def __post_init__(self) -> None:
        try:
            hash(self)
        except TypeError:
            raise FlowvizError("Gates hold tuples, not lists or arrays. Convert them with tuple().") from None
        ids = [gate.id for gate in self.gates]
        ids += [
            q.id for gate in self.gates if isinstance(gate.shape, Quadrants) for q in gate.shape.quadrants
        ]
        for gate in self.gates:
            if isinstance(gate.shape, KeptModes) and [gate.id] != [mode.id for mode in gate.shape.modes]:
                ids += [mode.id for mode in gate.shape.modes]
        if repeated := [key for key, times in Counter(ids).items() if times > 1]:
            raise FlowvizError(f"More than one gate has the id {quoted(repeated)}. Give each its own.")
        check_count(len(self._makers), 0, MAX_POPULATIONS, "populations")
        for gate in self.gates:
            for needed in gate.needs:
                if needed not in self._makers:
                    advice = "Use one of its quadrants." if needed in ids else "Add that gate first."
                    raise FlowvizError(
                        f"The gate {quoted([gate.id])} needs {needed!r:.60}, not a population. {advice}"
                    )
        depths: dict[str, int] = {}
        for key in self._order:
            depths[key] = 1 + max((depths[needed] for needed in self._makers[key].needs), default=0)
        check_count(max(depths.values(), default=0), 0, MAX_DEPTH, "gates that build one on another")

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return GateSet, (self.gates,)  # without the hash, which differs in another process

    @cached_property
    def _hash(self) -> int:
        """Kept, since each cached count asks for it several times and it covers every vertex."""
        return hash(self.gates)

    @cached_property
    def _makers(self) -> dict[str, Gate]:
        return {key: gate for gate in self.gates for key in gate.population_names}

    @cached_property
    def _order(self) -> tuple[str, ...]:
        """The populations' ids, each after those that it needs."""
        try:
            return tuple(TopologicalSorter({key: g.needs for key, g in self._makers.items()}).static_order())
        except CycleError as error:
            circle = quoted(error.args[1])
            raise FlowvizError(f"These gates depend on each other in a circle: {circle}. Break it.") from None

    @cached_property
    def populations(self) -> tuple[Population, ...]:
        """In tree order: each one is followed by its descendants."""
        children: dict[str | None, list[Gate]] = {}
        for gate in self.gates:
            children.setdefault(gate.parent, []).append(gate)

        def below(parent: str | None, depth: int) -> Iterator[Population]:
            for gate in children.get(parent, []):
                for key, name in gate.population_names.items():
                    yield Population(key, name, parent, depth, gate)
                    yield from below(key, depth + 1)

        return tuple(below(None, 0))

    def __contains__(self, population: object) -> bool:
        return population in self._makers

    def population(self, key: str) -> Population:
        """The population whose id is `key`."""
        self._maker(key)
        return next(population for population in self.populations if population.id == key)

    def gate(self, key: str) -> Gate:
        """The gate whose id is `key`, or the one that has that quadrant."""
        return next((gate for gate in self.gates if gate.id == key), None) or self._maker(key)

    def path(self, key: str | None) -> tuple[Population, ...]:
        """From the top of the tree down to the population `key`. All events (None) have an empty path."""
        if key is None:
            return ()
        population = self.population(key)
        return (*self.path(population.parent), population)

    def unused_id(self, stem: str = "gate", retired: Iterable[str] = ()) -> str:
        """`stem` and a number. It neither is nor begins another id, so quadrants' ids can build on it.

        The `retired` ids count as taken too.
        """
        taken = {*retired, *self._makers, *(gate.id for gate in self.gates)}
        return next(f"{stem}{n}" for n in count(1) if not any(key.startswith(f"{stem}{n}") for key in taken))

    def add(self, *gates: Gate) -> "GateSet":
        """With `gates` as well."""
        return GateSet((*self.gates, *gates))

    def replace(self, gate: Gate) -> "GateSet":
        """With `gate` in place of the one that has its id."""
        old = self.gate(gate.id)
        return GateSet(tuple(gate if each is old else each for each in self.gates))

    def rename(self, key: str, name: str) -> "GateSet":
        """With the gate or quadrant `key` called `name`."""
        gate = self.gate(key)
        if key != gate.id and isinstance(gate.shape, Quadrants):
            quadrants = tuple(replace(q, name=name) if q.id == key else q for q in gate.shape.quadrants)
            return self.replace(replace(gate, shape=replace(gate.shape, quadrants=quadrants)))
        if key in gate.population_names and isinstance(gate.shape, KeptModes):
            modes = tuple(replace(mode, name=name) if mode.id == key else mode for mode in gate.shape.modes)
            return self.replace(replace(gate, shape=replace(gate.shape, modes=modes)))
        return self.replace(replace(gate, name=name))

    def remove(self, key: str) -> "GateSet":
        """Without the gate `key` and all that are built on it. A quadrant takes its whole gate along.

        A kept mode leaves the others of its search.
        """
        first = self.gate(key)
        gone, left = set(first.population_names), first
        if key in gone and len(gone) > 1 and isinstance(shape := first.shape, KeptModes):
            others = tuple(mode for mode in shape.modes if mode.id != key)
            gone, left = {key}, replace(first, shape=replace(shape, modes=others))
        for each in self._order:
            if not gone.isdisjoint(self._makers[each].needs):
                gone.add(each)
        gates = (left if gate is first else gate for gate in self.gates)
        return GateSet(tuple(gate for gate in gates if gone.isdisjoint(gate.population_names)))

    def leading_to(self, key: str | None) -> "GateSet":
        """The smallest set that decides the population `key`. It has no names, so it can key a cache.

        Each quadrant becomes the rectangle that it covers.
        """
        if key not in self._leading:
            self._leading[key] = self._leading_to(key)
        return self._leading[key]

    @cached_property
    def _leading(self) -> dict[str | None, "GateSet"]:
        return {}

    def _leading_to(self, key: str | None) -> "GateSet":
        kept: dict[str, Gate] = {}
        waiting = [] if key is None else [key]
        while waiting:
            if (key := waiting.pop()) not in kept:
                gate = self._maker(key)
                kept[key] = Gate(key, "", gate.parent, gate.region(key), gate.outside, gate.absent)
                waiting += gate.needs
        gates = tuple(reversed(kept.values()))
        return self if gates == self.gates else GateSet(gates)

    def mask(self, key: str, values: Values, mask_of: MaskOf) -> Mask:
        """One population's events, from providers that may cache. What they return is not written to.

        Args:
            key: The population's id.
            values: Gives `dimension.values(sample)`. Ranges and quadrants ask only for `dimension.plain`.
            mask_of: Gives the mask of the parent or of a Boolean operand, by its id.
        """
        gate = self._maker(key)
        if gate.absent:
            raise FlowvizError(gate.absent)
        shape = gate.region(key)
        held = combined(shape, mask_of) if isinstance(shape, Boolean) else inside(shape, values)
        if gate.outside:
            held = ~held
        if gate.parent is not None:
            held &= mask_of(gate.parent)
        return held

    def masks(self, sample: Sample) -> dict[str, Mask]:
        """Every population's events in `sample`, by gate or quadrant id, in tree order."""
        return dict(self.packed_masks(sample))

    def packed_masks(
        self, sample: Sample, wanted: Collection[str] | None = None, known: Mapping[str, Bits] | None = None
    ) -> PackedMasks:
        """As `masks`, at a bit for each event. The file is read once, and no whole column is held.

        Args:
            sample: As it was read from its file.
            wanted: The ids of the populations to gate. By default, all.
            known: The bits of those that they build on, and that are not among them.
        """
        keys = [each.id for each in self.populations] if wanted is None else wanted
        found = {key: np.empty(-(-sample.n_events // 8), np.uint8) for key in keys}
        order = [key for key in self._order if key in found]
        dimensions = {each.plain for key in order for each in self._makers[key].shape.dimensions}
        for start in tracked(range(0, max(sample.n_events, 1), BLOCK)):
            size, place = min(BLOCK, sample.n_events - start), slice(start // 8, (start + BLOCK) // 8)
            plain = read_plain(sample, dimensions, slice(start, start + size))
            masks = {key: unpacked(bits[place], size) for key, bits in (known or {}).items()}
            for key in order:
                masks[key] = self._mask_of_block(key, plain.__getitem__, masks.__getitem__)
                found[key][place] = np.packbits(masks[key])
        return PackedMasks(found, sample.n_events)

    def _mask_of_block(self, key: str, plain: Values, mask_of: MaskOf) -> Mask:
        gate = self._makers[key]
        if gate.absent or not isinstance(gate.shape, Polygon | Rings | Ellipsoid):
            return self.mask(key, plain, mask_of)
        parent = None if gate.parent is None else mask_of(gate.parent)
        held = inside_among(gate.shape, plain, parent)
        return held ^ (True if parent is None else parent) if gate.outside else held

    def _maker(self, key: str) -> Gate:
        if key not in self._makers:
            choices = f"Choose from {quoted(list(self._makers))}." if self.gates else "Add a gate first."
            raise FlowvizError(f"There is no population {key!r:.60}. {choices}")
        return self._makers[key]
