"""A workspace as it was read: each sample has its own tree, scales and matrix."""

from collections.abc import Mapping
from dataclasses import dataclass

from flowviz.cytometry.gates import Shape
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.io.flowjo.axes import DisplayAxis

ALL_SAMPLES = "All Samples"  # the group that every workspace has


@dataclass(frozen=True)
class Node:
    """One population of one sample.

    Its parent and its Boolean operands are positions in the sample's `nodes`, and come before it. In its
    shape, "file" is the sample's compensation, and "none" marks a channel that was gated without it.
    """

    name: str
    parent: int | None
    count: int | None  # as FlowJo saved it
    shape: Shape | None  # None where it cannot be imported
    outside: bool = False
    note: str = ""  # why it has no shape or, if it has one, what had to be assumed


@dataclass(frozen=True)
class WorkspaceSample:
    id: str
    name: str
    file_name: str  # the last part of its path, which is never followed
    count: int | None
    keywords: Mapping[str, str]  # their names in capitals
    spellings: Mapping[str, str]  # of those names that were not
    labels: Mapping[str, str]  # by channel name, in the file's order
    matrix: NamedMatrix | None  # None where it is not compensated
    matrix_name: str
    axes: Mapping[str, DisplayAxis]  # by channel name, under that compensation
    nodes: tuple[Node, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Workspace:
    version: str  # of FlowJo
    samples: tuple[WorkspaceSample, ...]
    groups: Mapping[str, frozenset[str]]  # the samples' ids, by the group's name
    columns: tuple[str, ...]  # the keywords that its list of samples showed
    notes: tuple[str, ...] = ()
