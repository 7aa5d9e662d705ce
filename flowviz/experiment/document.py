"""The experiment as it is stored. A field that is added later needs a default, and no new version."""

from collections import Counter
from dataclasses import replace
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from flowviz.analysis.settings import AxisSettings, Settings
from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.controls.choices import ControlChoices, MatrixOptions
from flowviz.cytometry.controls.names import names_control
from flowviz.cytometry.gates import GateSet, KeptModes, Shape
from flowviz.cytometry.gates.checks import MAX_TEXT, check_count
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot, HistogramPlot, TableDefinition
from flowviz.experiment.figure import FigureSheet
from flowviz.experiment.flowjo.record import FileDescription, WorkspaceRecord

MAX_SAMPLES = 20_000
CACHED_PARTS = 20_000  # samples, gates and overrides in a cache of documents, at a few kilobytes each

Text = Annotated[str, StringConstraints(max_length=MAX_TEXT)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT)]
CompensationRef = str  # "file", "none", or a matrix's id
Pins = tuple[CompensationRef | None, ...]  # one for each dimension of a gate; None follows the sample


class SampleEntry(Settings):
    id: Name
    file: str  # whoever opens the experiment knows what this refers to: a stored file's id, or a path
    dataset: Annotated[int, Field(ge=0)] = 0
    name: Name
    conditions: dict[Name, Text] = Field(default_factory=dict)  # by column
    matrices: dict[int, str] = Field(default_factory=dict)  # ids by dataset, in place of the file's own
    compensated: bool = True
    differences_accepted: bool = False  # it counts as the other tubes do, whatever its labels say
    absent: dict[str, Text] = Field(default_factory=dict)  # the gates that it lacks, by id, each with why
    control: bool | None = None  # whether it is a compensation control; None leaves that to its name
    control_choices: ControlChoices = ControlChoices()

    @property
    def is_control(self) -> bool:
        """Whether it is a single-stain or unstained control, and so no replicate of any condition."""
        if self.control is not None:
            return self.control
        return names_control(self.name) or names_control(self.conditions.get("Folder", ""))

    @property
    def matrix(self) -> str | None:
        """The id of the matrix that it was given, which it keeps while compensation is off."""
        return self.matrices.get(self.dataset)

    @property
    def compensation(self) -> CompensationRef:
        return (self.matrix or "file") if self.compensated else "none"


class PanelChannel(Settings):
    """What all samples share about the channel `axis.channel`."""

    axis: AxisSettings
    marker: Text = ""


class MatrixEntry(Settings):
    name: Name
    matrix: NamedMatrix


class OneSample(Settings):
    sample: str  # its id


class Group(Settings):
    """The samples that have this value in this condition column."""

    column: Name
    value: Text


Scope = OneSample | Group


class Override(Settings):
    """A gate's shape for some samples. A sample's own beats a group's, and a later group an earlier one."""

    gate: str
    scope: Scope
    shape: Shape


class FileIdentity(Settings):
    """What a file is known by where it is not at hand."""

    name: Name
    size: int = 0  # bytes; this and the next are empty for a sample that never had a file
    sha256: Text = ""
    events: Text = ""  # a digest of its events alone
    described: FileDescription | None = None  # in place of those three, for a FlowJo workspace's file


class AwaitedSample(Settings):
    """A sample whose file has not been found yet. It joins the others, with its overrides, when it is."""

    entry: SampleEntry
    file: FileIdentity
    overrides: tuple[Override, ...] = ()


class Document(Settings):
    """Never change one in place: an edit makes a new one, which shares what did not change.

    Every dimension in `gates` and `overrides` has the compensation "file", which here stands for the
    sample's compensation, whatever that is. The exceptions are listed in `pins`.
    """

    name: Name = "Experiment"
    revision: int = 0
    samples: tuple[SampleEntry, ...] = ()
    awaited: tuple[AwaitedSample, ...] = ()
    condition_columns: tuple[Name, ...] = ()
    panel: tuple[PanelChannel, ...] = ()
    matrices: dict[Name, MatrixEntry] = Field(default_factory=dict)  # by id
    matrix_options: MatrixOptions = MatrixOptions()  # for the matrix that the controls give
    gates: GateSet = GateSet()
    retired_gates: tuple[
        str, ...
    ] = ()  # ids that no new gate may take, as a table or plot may still name them
    pins: dict[str, Pins] = Field(default_factory=dict)  # by gate id
    overrides: tuple[Override, ...] = ()
    mode_names: dict[Name, dict[int, Name]] = Field(default_factory=dict)  # by a search's digest, then number
    # While one of these is empty, the Results page shows a suggestion that follows the gates and conditions.
    tables: tuple[TableDefinition, ...] = ()
    histograms: tuple[HistogramPlot, ...] = ()
    condition_plots: tuple[ConditionPlot, ...] = ()
    figure: FigureSheet = FigureSheet()
    flowjo: WorkspaceRecord | None = None

    def sample(self, sample_id: str) -> SampleEntry:
        for entry in self.samples:
            if entry.id == sample_id:
                return entry
        raise FlowvizError("That sample is not in this experiment. Choose another from the list.")

    def compensation(self, reference: CompensationRef) -> Compensation:
        """What "file", "none" or a matrix's id stands for."""
        if reference in self.matrices:
            return self.matrices[reference].matrix
        if reference not in ("file", "none"):
            raise FlowvizError(f"This experiment has no matrix {reference!r:.60}.")
        return "file" if reference == "file" else "none"

    @property
    def cache_weight(self) -> int:
        """Its share of `CACHED_PARTS`, such that a cache holds from 4 to 200 documents."""
        return min(100 + len(self.samples) + len(self.gates.gates) + len(self.overrides), CACHED_PARTS // 4)

    @property
    def matrices_in_use(self) -> set[str]:
        """The ids of those that a sample was given or a gate is pinned to."""
        entries = (*self.samples, *(each.entry for each in self.awaited))
        given = {key for entry in entries for key in entry.matrices.values()}
        return given | {pin for pins in self.pins.values() for pin in pins if pin and pin in self.matrices}

    @model_validator(mode="after")
    def _check_samples(self) -> Self:
        entries = (*self.samples, *(each.entry for each in self.awaited))
        check_count(len(entries), 0, MAX_SAMPLES, "samples in an experiment")
        _check_distinct([entry.id for entry in entries], "sample has the id")
        _check_distinct(list(self.condition_columns), "condition column is called")
        _check_distinct([repr(channel.axis.channel) for channel in self.panel], "line of the panel is for")
        used = {column for entry in self.samples for column in entry.conditions}
        if unknown := sorted(used.difference(self.condition_columns)):
            raise FlowvizError(f"This experiment has no condition column {quoted(unknown)}.")
        return self

    @model_validator(mode="after")
    def _check_matrices(self) -> Self:
        if not self.matrices.keys().isdisjoint(("file", "none")):
            raise FlowvizError("A matrix cannot have the id 'file' or 'none'.")
        if unknown := sorted(self.matrices_in_use.difference(self.matrices)):
            raise FlowvizError(f"This experiment has no matrix {quoted(unknown)}.")
        for pin in {pin for pins in self.pins.values() for pin in pins if pin is not None}:
            self.compensation(pin)
        return self

    @model_validator(mode="after")
    def _check_gates(self) -> Self:
        gates, samples = {gate.id: gate for gate in self.gates.gates}, {entry.id for entry in self.samples}
        if unknown := sorted({*self.pins, *(each.gate for each in self.overrides)}.difference(gates)):
            raise FlowvizError(f"This experiment has no gate {quoted(unknown)}.")
        if len({(each.gate, each.scope) for each in self.overrides}) < len(self.overrides):
            raise FlowvizError("A gate has two overrides for the same samples.")
        adjusted = [replace(gates[each.gate], shape=each.shape) for each in self.overrides]
        for override, gate in zip(self.overrides, adjusted, strict=True):
            shared, scope = gates[gate.id], override.scope
            if isinstance(shared.shape, KeptModes) or isinstance(gate.shape, KeptModes):
                raise FlowvizError("Kept modes are the same in every tube, so they take no override.")
            if (gate.population_names.keys(), gate.needs) != (shared.population_names.keys(), shared.needs):
                raise FlowvizError(f"An override of {quoted([gate.name])} must make the same populations.")
            if isinstance(scope, OneSample) and scope.sample not in samples:
                raise FlowvizError("That sample is not in this experiment. Choose another from the list.")
            if isinstance(scope, Group) and scope.column not in self.condition_columns:
                raise FlowvizError(f"This experiment has no condition column {quoted([scope.column])}.")
        for gate in (*gates.values(), *adjusted):
            dimensions = gate.shape.dimensions
            if any(dimension.compensation != "file" for dimension in dimensions):
                raise FlowvizError(f"The gate {quoted([gate.name])} carries a compensation. Pin it instead.")
            if len(self.pins.get(gate.id, dimensions)) != len(dimensions):
                raise FlowvizError(f"The gate {quoted([gate.name])} is pinned, so it must keep its axes.")
        return self


def _check_distinct(keys: list[str], what: str) -> None:
    if repeated := [key for key, times in Counter(keys).items() if times > 1]:
        raise FlowvizError(f"More than one {what} {quoted(repeated)}.")
