"""All that a file of gates says."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flowviz.cytometry.gates import GateSet, Shape


@dataclass(frozen=True)
class GateFile:
    gates: GateSet
    tailored: Mapping[str, Mapping[str, Shape]] = field(default_factory=dict)  # by file name, then gate id
    notes: tuple[str, ...] = ()  # what was left out or assumed, for the user
