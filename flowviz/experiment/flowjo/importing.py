"""A workspace as a document whose samples all await their files."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path, PurePosixPath

from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.channel import names_time
from flowviz.cytometry.gates import Gate, GateSet, Quadrants
from flowviz.cytometry.gates.checks import MAX_TEXT
from flowviz.cytometry.scales import AXIS_SCALES, Arcsinh, Fasinh
from flowviz.cytometry.scales.base import LN10
from flowviz.experiment.document import (
    AwaitedSample,
    Document,
    FileIdentity,
    OneSample,
    Override,
    PanelChannel,
    SampleEntry,
)
from flowviz.experiment.edits.compensation import store_matrix
from flowviz.experiment.flowjo.conditions import condition_columns
from flowviz.experiment.flowjo.matching import describe
from flowviz.experiment.flowjo.merging import Merged, merge_trees, usual_shape
from flowviz.experiment.flowjo.record import SavedPopulation, SavedSample, WorkspaceRecord, digest
from flowviz.io.flowjo.axes import DisplayAxis
from flowviz.io.flowjo.reading import read_workspace
from flowviz.io.flowjo.records import WorkspaceSample

NOT_IN_SAMPLE = "The FlowJo workspace has no such population in this sample."
NOT_IMPORTED = "This sample's gate could not be imported from FlowJo."


def import_workspace(path: Path, file_name: str) -> Document:
    """The experiment in the workspace at `path`, which the user knows as `file_name`."""
    workspace = read_workspace(path)
    samples = _by_distinct_name(workspace.samples)
    populations, columns = merge_trees(samples), condition_columns(workspace, samples)
    makers = list({each.gate_id: each for each in populations if each.shapes}.values())
    gates = [_gate(each) for each in makers]
    refused = {(each.path, key) for each in populations if each.refusal for key in each.counts}
    document = Document(name=PurePosixPath(file_name).stem[:MAX_TEXT] or Document().name)
    awaited, saved = [], {}
    for (key, sample), described in zip(samples.items(), describe(samples).values(), strict=True):
        matrices = {}
        if sample.matrix is not None:
            document, matrices[0] = store_matrix(document, sample.matrix, sample.matrix_name)
        entry = SampleEntry(
            id=key,
            file="",
            name=key,
            conditions={title: values[key] for title, values in columns.items() if values.get(key)},
            matrices=matrices,
            compensated=bool(matrices) or not any("SPILL" in name for name in sample.keywords),
            absent={
                each.gate_id: NOT_IMPORTED if (each.path, key) in refused else NOT_IN_SAMPLE
                for each in makers
                if key not in each.shapes
            },
        )
        overrides = tuple(
            Override(gate=gate.id, scope=OneSample(sample=key), shape=each.shapes[key])
            for gate, each in zip(gates, makers, strict=True)
            if each.shapes.get(key, gate.shape) != gate.shape
        )
        identity = FileIdentity(name=sample.file_name, described=described)
        awaited.append(AwaitedSample(entry=entry, file=identity, overrides=overrides))
        compensation = digest(document.compensation(entry.compensation))
        saved[key] = SavedSample(
            name=key, count=sample.count, compensation=compensation, note=" ".join(sample.notes)
        )
    record = WorkspaceRecord(
        file_name=file_name,
        version=workspace.version,
        samples=saved,
        populations=tuple(map(_saved, populations)),
        notes=workspace.notes,
    )
    parts = {
        "awaited": tuple(awaited),
        "condition_columns": tuple(columns),
        "panel": _panel(samples.values()),
        "gates": GateSet(tuple(gates)),
        "pins": {each.gate_id: each.pins for each in makers if each.pins},
        "flowjo": record,
    }
    return Document.parse(dict(document) | parts)


def _by_distinct_name(samples: Iterable[WorkspaceSample]) -> dict[str, WorkspaceSample]:
    named: dict[str, WorkspaceSample] = {}
    uses: Counter[str] = Counter()
    for sample in samples:
        stem = sample.name[-MAX_TEXT + 10 :]
        uses[stem] += 1
        names = (stem if n == 1 else f"{stem} ({n})" for n in count(uses[stem]))
        named[next(name for name in names if name not in named)] = sample
    return named


def _gate(population: Merged) -> Gate:
    shape, parent = usual_shape(population), population.parent
    name = "Quadrants" if isinstance(shape, Quadrants) else population.name
    return Gate(population.gate_id, name, parent.id if parent else None, shape, population.outside)


def _saved(population: Merged) -> SavedPopulation:
    gates = {Gate(population.gate_id, "", None, shape) for shape in set(population.shapes.values())}
    return SavedPopulation(
        path=population.path,
        name=population.name,
        depth=len(population.lineage),
        id=population.id if gates else None,
        counts=population.counts,
        note=population.refusal,
        shapes=tuple(sorted({digest(gate.region(population.id)) for gate in gates})),
    )


def _panel(samples: Iterable[WorkspaceSample]) -> tuple[PanelChannel, ...]:
    """Each channel gets the axis that most samples give it, and a marker if they agree on one."""
    axes: dict[str, Counter[DisplayAxis]] = {}
    labels: dict[str, set[str]] = {}
    for sample in samples:
        for channel, axis in sample.axes.items():
            axes.setdefault(channel, Counter())[axis] += 1
        for channel, label in sample.labels.items():
            labels.setdefault(channel, set()).update([label] if label not in ("", channel) else [])
    return tuple(
        PanelChannel(axis=_axis(channel, axes), marker=markers.pop()[:MAX_TEXT] if len(markers) == 1 else "")
        for channel in dict.fromkeys([*labels, *axes])
        for markers in [labels.get(channel, set())]
        if not names_time(channel) and (channel in axes or len(markers) == 1)  # each tube has its own times
    )


def _axis(channel: str, axes: Mapping[str, Counter[DisplayAxis]]) -> AxisSettings:
    if channel not in axes:
        return AxisSettings(channel=channel)
    axis = axes[channel].most_common(1)[0][0]
    (low, high), scale = (float(f"{end:.7g}") for end in axis.ends), axis.scale
    if isinstance(scale, Fasinh):
        scale = Arcsinh(scale.top / math.sinh(scale.decades * LN10))
    settings = AxisSettings(channel=channel, low=low, high=high)
    return settings.with_scale(scale) if scale.name in AXIS_SCALES else settings
