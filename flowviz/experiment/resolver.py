"""The one place where a sample's gates, scales and compensation are worked out from the document."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import cachetools

from flowviz.cytometry.gates import Boolean, Gate, GateSet, Shape
from flowviz.cytometry.matrix_choice import Compensation
from flowviz.experiment.document import (
    CACHED_PARTS,
    CompensationRef,
    Document,
    Group,
    OneSample,
    SampleEntry,
    Scope,
)
from flowviz.experiment.roster import Roster
from flowviz.experiment.tube import Tube


def with_compensations(shape: Shape, compensations: Sequence[Compensation]) -> Shape:
    """The same shape, with each of its dimensions under the matching one of `compensations`."""
    pairs = list(zip(shape.dimensions, compensations, strict=True))
    if isinstance(shape, Boolean) or all(dimension.compensation == new for dimension, new in pairs):
        return shape
    dimensions = tuple(replace(dimension, compensation=new) for dimension, new in pairs)
    return replace(shape, dimensions=dimensions)  # type: ignore[arg-type]


class Resolver:
    """Keeps what it works out, which tubes share where they can. It holds no events."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._axes = {channel.axis.channel: channel.axis for channel in document.panel}
        self._entries = {entry.id: entry for entry in document.samples}
        self._shared = {gate.id: gate for gate in document.gates.gates}
        self._positions: dict[Scope, list[int]] = {}  # in the document's overrides
        for position, override in enumerate(document.overrides):
            self._positions.setdefault(override.scope, []).append(position)
        self._gates: dict[tuple[str, CompensationRef, int | None], Gate] = {}
        self._trees: dict[tuple[CompensationRef, frozenset[int], frozenset[object]], GateSet] = {}

    def entry(self, sample_id: str) -> SampleEntry:
        return self._entries.get(sample_id) or self.document.sample(sample_id)

    def tube(self, entry: SampleEntry, roster: Roster) -> Tube:
        document, own, overrides = self.document, entry.compensation, self._overrides(entry)
        key = own, frozenset(overrides.values()), frozenset(entry.absent.items())
        if key not in self._trees:
            gates = (self._gate(gate, own, overrides.get(gate)) for gate in self._shared)
            # A shape that the user has since given this sample makes the gate its own.
            lacked = {gate: why for gate, why in entry.absent.items() if gate not in overrides}
            self._trees[key] = GateSet(
                tuple(replace(g, absent=lacked[g.id]) if g.id in lacked else g for g in gates)
            )
        pinned = [gate for gate, pins in document.pins.items() if not {own, None}.issuperset(pins)]
        return Tube(
            roster.sample(entry),
            name=entry.name,
            id=entry.id,
            conditions=entry.conditions,
            compensation=document.compensation(own),
            matrix=document.matrices[entry.matrix].matrix if entry.matrix else None,
            gates=self._trees[key],
            pinned=self._populations(pinned),
            adjusted=self._populations(list(overrides)),
            scopes={gate: document.overrides[position].scope for gate, position in overrides.items()},
            axes=self._axes,
            short=roster.short_names[entry.id],
            standing=roster.standing(entry),
            peers=roster.peers(entry),
            origin=(roster.survey.store, entry.file, entry.dataset),
        )

    @cached_property
    def scopes_in_force(self) -> dict[str, dict[str, Scope]]:
        """Whose override each sample has, by gate id and then by sample id."""
        found: dict[str, dict[str, Scope]] = {}
        for entry in self.document.samples if self.document.overrides else ():
            for gate, position in self._overrides(entry).items():
                found.setdefault(gate, {})[entry.id] = self.document.overrides[position].scope
        return found

    def _overrides(self, entry: SampleEntry) -> dict[str, int]:
        """The position of the override in force, by gate id."""
        groups = [Group(column=column, value=value) for column, value in entry.conditions.items()]
        positions = sorted(position for group in groups for position in self._positions.get(group, ()))
        positions += self._positions.get(OneSample(sample=entry.id), ())
        return {self.document.overrides[position].gate: position for position in positions}

    def _gate(self, gate_id: str, own: CompensationRef, override: int | None) -> Gate:
        if (key := (gate_id, own, override)) not in self._gates:
            document, gate = self.document, self._shared[gate_id]
            shape = gate.shape if override is None else document.overrides[override].shape
            pins = document.pins.get(gate_id, [None] * len(shape.dimensions))
            compensations = [document.compensation(pin or own) for pin in pins]
            self._gates[key] = replace(gate, shape=with_compensations(shape, compensations))
        return self._gates[key]

    def _populations(self, gate_ids: list[str]) -> frozenset[str]:
        return frozenset(key for gate in gate_ids for key in self._shared[gate].population_names)


_resolvers: cachetools.LRUCache[int, Resolver] = cachetools.LRUCache(
    CACHED_PARTS, getsizeof=lambda resolver: resolver.document.cache_weight
)


# Keyed by identity, since comparing documents costs more than resolving. A resolver keeps its document alive.
@cachetools.cached(_resolvers, key=id, lock=threading.Lock())
def resolver_of(document: Document) -> Resolver:
    return Resolver(document)
