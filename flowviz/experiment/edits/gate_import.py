"""Taking in gates that name compensations of their own, so that they count what their author counted."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from flowviz.cytometry.gates import Dimension, GateSet
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix, compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import CompensationRef, Document
from flowviz.experiment.edits.compensation import set_matrix, store_matrix
from flowviz.experiment.edits.gates import following
from flowviz.experiment.tube import ChannelKey, Tube

Weights = dict[int, float]  # on the recorded channels
Weigh = Callable[[Sample, Compensation, ChannelKey], Weights | None]


def import_gates(document: Document, gates: GateSet, tubes: Sequence[Tube]) -> Document:
    """With `gates` in place of the tree and its overrides. `tubes` are all of the experiment's.

    The matrix that most of the gates name goes to each tube that can take it and has none of its own.
    A gate that asks for the file's matrix follows the sample, unless that has just been given another.
    """
    weigh = _weigher()
    dimensions = [dimension for gate in gates.gates for dimension in gate.shape.dimensions]
    matrices = {each.compensation for each in dimensions if isinstance(each.compensation, NamedMatrix)}
    detectors = {name for matrix in matrices for name in matrix.detectors}
    votes = Counter(
        each.compensation
        for each in dimensions
        if each.compensation in matrices or (each.compensation == "file" and detectors & set(each.channels))
    )
    usual = max(votes, key=lambda each: (votes[each], each == "file"), default="file")
    takers = takers_of(usual, document, tubes) if isinstance(usual, NamedMatrix) else []
    if takers and isinstance(usual, NamedMatrix):
        document = set_matrix(document, takers, usual, "Imported with gates")
    return _with_pins(document, gates, tubes, weigh, file_follows=not takers)


def keep_counts(document: Document, gates: GateSet, tubes: Sequence[Tube]) -> Document:
    """As `import_gates`, but no tube's compensation changes, and "file" means the file's matrix."""
    return _with_pins(document, gates, tubes, _weigher(), file_follows=False)


def takers_of(matrix: NamedMatrix, document: Document, tubes: Sequence[Tube]) -> list[Tube]:
    """The tubes that use their file's compensation, and that this matrix fits and would change."""
    takers = []
    for tube in tubes:
        with suppress(FlowvizError):
            differs = compensate(tube.sample, matrix).spillover != tube.sample.spillover
            entry = document.sample(tube.id)
            if differs and entry.compensation == "file":
                takers.append(tube)
    return takers


def _with_pins(
    document: Document, gates: GateSet, tubes: Sequence[Tube], weigh: Weigh, file_follows: bool
) -> Document:
    """A dimension is pinned only where following the samples would change what it measures in one."""
    in_force = [(t.sample, document.compensation(document.sample(t.id).compensation)) for t in tubes]

    @cache
    def follows(dimension: Dimension) -> bool:
        if dimension.compensation == "file" and (file_follows or not tubes):
            return True
        return bool(tubes) and all(
            weigh(sample, dimension.compensation, key) == weigh(sample, own, key)
            for sample, own in in_force
            for key in dimension.channels
        )

    pins = {}
    for gate in gates.gates:
        references: list[CompensationRef | None] = []
        for dimension in gate.shape.dimensions:
            if follows(dimension.plain):
                references.append(None)
            elif isinstance(dimension.compensation, NamedMatrix):
                document, key = store_matrix(document, dimension.compensation)
                references.append(key)
            else:
                references.append(dimension.compensation)
        if any(references):
            pins[gate.id] = tuple(references)
    tree = GateSet(tuple(replace(gate, shape=following(gate.shape)) for gate in gates.gates))
    return document.but(gates=tree, pins=pins, overrides=())


def _weigher() -> Weigh:
    """Gives what a channel measures under a compensation, or None if it cannot be read that way."""
    compensated = cache(compensate)

    def weigh(sample: Sample, compensation: Compensation, key: ChannelKey) -> Weights | None:
        try:
            source = compensated(sample, compensation)
            index = source.channel(key).index
        except FlowvizError:
            return None
        return source.spillover.weights(index) if source.spillover else {index: 1.0}

    return weigh
