"""Adjusts a gate for a sample or a group, with everything named as a library user names it."""

from collections.abc import Callable, Mapping
from numbers import Real

from flowviz.analysis.gate_numbers import Entry, with_numbers
from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import Gate, GateSet, Quadrants, Ratio, Shape
from flowviz.cytometry.gates.classifier import FIXED_BORDERS, KeptModes
from flowviz.cytometry.matrix_choice import compensate
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, Group, OneSample, SampleEntry, Scope
from flowviz.experiment.edits.gates import reshape_gate
from flowviz.experiment.tables import population_path
from flowviz.experiment.tube import ChannelKey, Tube

NewLimits = Mapping[ChannelKey, float | tuple[float | None, float | None]]


def gate_at(gates: GateSet, population: str) -> Gate:
    """The gate of a `population`, given by its path or, if no other has that name, by its name."""
    paths = [(population_path(gates, each.id), each) for each in gates.populations]
    found = [each for path, each in paths if path == population]
    found = found or [each for each in gates.populations if each.name == population]
    if len(found) != 1:
        problem = "More than one population is called" if found else "There is no population"
        raise FlowvizError(f"{problem} {population!r:.60}. The paths are {quoted([p for p, _ in paths])}.")
    return found[0].gate


def scope_named(document: Document, sample: str | None, group: tuple[str, object] | None) -> Scope | None:
    """For a `sample`'s name or id, or a `group`'s column and value. With neither, None: all samples."""
    if sample is not None and group is not None:
        raise FlowvizError("Give a sample or a group, not both.")
    if sample is not None:
        named = [entry.id for entry in document.samples if entry.name == sample]
        return OneSample(sample=document.sample(named[0] if len(named) == 1 else sample).id)
    if group is None:
        return None
    column, value = group
    if column not in document.condition_columns:
        raise FlowvizError(f"This experiment has no condition column {quoted([column])}.")
    values = list(dict.fromkeys(e.conditions[column] for e in document.samples if column in e.conditions))
    spellings = [str(value), f"{value:g}", str(float(value))] if isinstance(value, Real) else [value]
    if not (found := [each for each in values if each in spellings]):
        raise FlowvizError(f"No sample has {value!r:.60} under {column}. The values are {quoted(values)}.")
    return Group(column=column, value=found[0])


def adjust_gate(
    document: Document, tube_of: Callable[[str], Tube], gate: Gate, to: NewLimits | Shape, scope: Scope | None
) -> Document:
    """With new limits, or a new shape, for `gate` in `scope`. `tube_of` opens a sample by its id."""
    if isinstance(gate.shape, KeptModes):
        raise FlowvizError(FIXED_BORDERS)
    if not isinstance(to, Mapping):
        return reshape_gate(document, gate.id, to, scope)
    members = [entry for entry in document.samples if _is_in(entry, scope)]
    if not members:
        raise FlowvizError("This experiment has no samples.")
    tube = tube_of(members[0].id)
    own = (each.shape for each in document.overrides if (each.gate, each.scope) == (gate.id, scope))
    shape = tube.gates.gate(gate.id).shape if isinstance(scope, OneSample) else next(own, gate.shape)
    typed: dict[Entry, float | None] = {}
    for channel, numbers in to.items():
        along = _dimension_of(tube, gate, channel)
        values = list(numbers) if isinstance(numbers, tuple | list) else [numbers]
        wanted = len(shape.dividers[along]) if isinstance(shape, Quadrants) else 2
        if len(values) != wanted or not all(value is None or isinstance(value, Real) for value in values):
            what = "a number for each divider" if isinstance(shape, Quadrants) else "a low and a high end"
            raise FlowvizError(f"Give {what} along {channel}, not {numbers!r:.60}.")
        for index, value in enumerate(values):
            entry = Entry(
                kind="divider" if isinstance(shape, Quadrants) else "end", index=index, dimension=along
            )
            typed[entry] = value
    return reshape_gate(document, gate.id, with_numbers(shape, typed), scope)


def _is_in(entry: SampleEntry, scope: Scope | None) -> bool:
    if isinstance(scope, Group):
        return entry.conditions.get(scope.column) == scope.value
    return scope is None or scope.sample == entry.id


def _dimension_of(tube: Tube, gate: Gate, channel: ChannelKey) -> int:
    sample = compensate(tube.sample, tube.compensation)
    keys = [dimension.channel for dimension in gate.shape.dimensions]
    for along, key in enumerate(keys):
        if not isinstance(key, Ratio) and sample.channel(key) == sample.channel(channel):
            return along
    raise FlowvizError(f"The gate {quoted([gate.name])} does not lie on {channel}.")
