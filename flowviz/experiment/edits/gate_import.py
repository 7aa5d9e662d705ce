"""Taking in gates that name compensations of their own, so that they count what their author counted."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import PurePosixPath

from flowviz.analysis.settings import Analysis
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import Dimension, GateSet
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix, compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import CompensationRef, Document, OneSample, Override
from flowviz.experiment.edits.compensation import set_matrix, store_matrix, switch_compensation
from flowviz.experiment.edits.gates import following
from flowviz.experiment.edits.panel import set_axis
from flowviz.experiment.tube import ChannelKey, Tube
from flowviz.io.gatingml.gate_file import GateFile

Weights = dict[int, float]  # on the recorded channels
Weigh = Callable[[Sample, Compensation, ChannelKey], Weights | None]


def import_gates(document: Document, gates: GateSet, tubes: Sequence[Tube]) -> Document:
    """With `gates` in place of the tree and its overrides. `tubes` are all of the experiment's.

    If most of the gates on stains name one matrix, it goes to each tube that it fits and that has none.
    A gate that asks for the file's matrix follows the sample, unless that has just been given another.
    """
    dimensions = [dimension for gate in gates.gates for dimension in gate.shape.dimensions]
    matrices = {each.compensation for each in dimensions if isinstance(each.compensation, NamedMatrix)}
    detectors = {name for matrix in matrices for name in matrix.detectors}
    votes = Counter(
        each.compensation
        for each in dimensions
        if each.compensation in matrices or detectors & set(each.channels)
    )
    usual = max(votes, key=lambda each: (votes[each], each == "file"), default="file")
    takers = _takers(usual, document, tubes) if isinstance(usual, NamedMatrix) else []
    if takers and isinstance(usual, NamedMatrix):
        document = set_matrix(document, takers, usual, "Imported with gates")
    return _with_pins(document, gates, tubes, None if takers else "file")


def import_gate_file(document: Document, found: GateFile, tubes: Sequence[Tube]) -> Document:
    """As `import_gates`, with an override for each shape that was tailored to one of the `tubes`."""
    document = import_gates(document, found.gates, tubes)
    overrides = {
        (gate, tube.id): Override(gate=gate, scope=OneSample(sample=tube.id), shape=following(shape))
        for name, shapes in found.tailored.items()
        for tube in _tubes_of(name, tubes)
        for gate, shape in shapes.items()
    }
    return document.but(overrides=tuple(overrides.values()))


def gate_file_summary(document: Document, found: GateFile, tubes: Sequence[Tube]) -> str:
    """What `import_gate_file` does with the same arguments, for the user."""
    replacing = ", in place of the earlier ones" if document.gates.gates else ""
    sentences = [f"Populations loaded{replacing}: {len(found.gates.populations):,}."]
    unmatched = [name for name in found.tailored if not _tubes_of(name, tubes)]
    if matched := len(found.tailored) - len(unmatched):
        sentences.append(f"Files with tailored gates: {matched:,}.")
    if unmatched:
        sentences.append(
            f"Gates are tailored to {quoted(unmatched)}, which no sample is called. "
            "Add or rename those samples, and load the gates again."
        )
    return " ".join([*sentences, *found.notes])


def _tubes_of(file_name: str, tubes: Sequence[Tube]) -> list[Tube]:
    """By the file's name or the sample's or, failing those, by the name that the cytometer gave the file."""
    wanted = file_name.casefold()
    named = [t for t in tubes if wanted in (t.name.casefold(), PurePosixPath(t.sample.name).name.casefold())]
    renamed = [tube for tube in tubes if tube.sample.keywords.get("$FIL", "").casefold() == wanted]
    return named or (renamed if len(renamed) == 1 else [])


def import_analysis(
    document: Document, analysis: Analysis, tubes: Sequence[Tube], onto: Sequence[Tube]
) -> Document:
    """With a saved analysis's gates in place of the tree, and its two axes' scales in the panel.

    Args:
        document: The latest.
        analysis: As `load_analysis` gives it. Its gates follow each sample, unless they were pinned.
        tubes: All of the experiment's.
        onto: The tubes that take its compensation, as a rule the one on show. One that has a matrix of
            its own keeps it. It is refused if the analysis's matrix does not fit one of the others.
    """
    plane = analysis.view.plane
    if plane.matrix is not None:
        document, _ = store_matrix(document, plane.matrix, "Loaded with an analysis")
        takers = [tube for tube in onto if document.sample(tube.id).matrix is None]
        document = set_matrix(document, takers, plane.matrix)
    document = switch_compensation(document, [tube.id for tube in onto], plane.compensated)
    document = set_axis(set_axis(document, plane.x), plane.y)
    return _with_pins(document, plane.selection.gates, tubes, plane.compensation)


def keep_counts(document: Document, gates: GateSet, tubes: Sequence[Tube]) -> Document:
    """As `import_gates`, but no tube's compensation changes, and "file" means the file's matrix."""
    return _with_pins(document, gates, tubes, None)


def _takers(matrix: NamedMatrix, document: Document, tubes: Sequence[Tube]) -> list[Tube]:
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
    document: Document, gates: GateSet, tubes: Sequence[Tube], follower: Compensation | None
) -> Document:
    """A dimension under `follower` follows the samples. So does any other, if that changes no value."""
    in_force = [(t.sample, document.compensation(document.sample(t.id).compensation)) for t in tubes]
    weigh = _weigher()

    @cache
    def follows(dimension: Dimension) -> bool:
        if not tubes:
            return dimension.compensation == (follower or "file")
        return dimension.compensation == follower or all(
            own == dimension.compensation
            or weigh(sample, dimension.compensation, key) == weigh(sample, own, key)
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
    tree = GateSet(tuple(replace(gate, shape=following(gate.shape), absent="") for gate in gates.gates))
    samples = tuple(entry.but(absent={}) if entry.absent else entry for entry in document.samples)
    awaited = tuple(each.but(entry=each.entry.but(absent={}), overrides=()) for each in document.awaited)
    return document.but(gates=tree, pins=pins, overrides=(), samples=samples, awaited=awaited)


def _weigher() -> Weigh:
    """Gives what a channel measures under a compensation, or None if it cannot be read that way."""

    @cache
    def compensated(sample: Sample, compensation: Compensation) -> Sample | None:
        with suppress(FlowvizError):
            return compensate(sample, compensation)
        return None

    def weigh(sample: Sample, compensation: Compensation, key: ChannelKey) -> Weights | None:
        source = compensated(sample, compensation)
        try:
            channel = (source or sample).channel(key)
        except FlowvizError:
            return None
        if source is None:  # another panel's matrix, which would leave scatter and time as they are
            return None if kind_of(sample, channel).kind.is_stain else {channel.index: 1.0}
        return source.spillover.weights(channel.index) if source.spillover else {channel.index: 1.0}

    return weigh
