"""One sample with everything that the experiment says about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from flowviz.analysis import gating
from flowviz.analysis.settings import AxisSettings, Plane, Selection
from flowviz.cytometry.gates import Dimension, GateSet
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Scope

ChannelKey = str | int  # a name, or a position where names repeat


@dataclass(frozen=True)
class Count:
    """A population's events in one tube or, where it cannot be counted there, the reason."""

    events: int | None
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Tube:
    """Made by `Experiment.tube`. The analysis and the figures take its `sample` and one of its planes."""

    sample: Sample  # as read from its file
    name: str
    id: str = ""
    conditions: Mapping[str, str] = field(default_factory=dict)
    compensation: Compensation = "file"
    matrix: NamedMatrix | None = None  # the one that it was given, even while compensation is off
    gates: GateSet = GateSet()  # noqa: RUF009 (it is frozen)
    pinned: frozenset[str] = frozenset()  # populations whose gate is under another compensation
    adjusted: frozenset[str] = frozenset()  # populations whose gate has an override here
    scopes: Mapping[str, Scope] = field(default_factory=dict)  # whose override that is, by gate id
    axes: Mapping[ChannelKey, AxisSettings] = field(default_factory=dict)

    def axis(self, channel: ChannelKey) -> AxisSettings:
        """The panel's scale and range for a channel, given by name or, where names repeat, by position."""
        return self.axes.get(channel) or AxisSettings(channel=channel)

    def plane(self, x: ChannelKey, y: ChannelKey, population: str | None = None) -> Plane:
        """Two channels of one population (an id, or None for all events), as this tube shows them."""
        return self.own(Plane(x=self.axis(x), y=self.axis(y), selection=Selection(population=population)))

    def on(self, plane: Plane) -> Plane:
        """Another tube's plane, with this tube's gates and compensation. Refused if it lacks a channel."""
        own = self.own(plane)
        shown = [Dimension(axis.channel, self.compensation) for axis in (plane.x, plane.y)]
        if lacking := self._lacking(own.selection, *shown):
            raise FlowvizError(lacking)
        return own

    def count(self, population: str | None) -> Count:
        """The events in one population, given by its id, or None for all events."""
        selection = Selection(gates=self.gates, population=population)
        try:
            return Count(gating.count(self.sample, selection))
        except FlowvizError as refusal:
            return Count(None, self._lacking(selection) or str(refusal))

    def adjusted_above(self, population: str | None) -> list[str]:
        """The `adjusted` populations that this one depends on, itself included."""
        return [gate.id for gate in self.gates.leading_to(population).gates if gate.id in self.adjusted]

    def own(self, plane: Plane) -> Plane:
        """As `on`, but never refused."""
        return plane.but(
            selection=plane.selection.but(gates=self.gates),
            compensated=self.compensation != "none",
            matrix=self.compensation if isinstance(self.compensation, NamedMatrix) else self.matrix,
        )

    def _lacking(self, selection: Selection, *shown: Dimension) -> str:
        """Names the first channel that these need and the tube lacks, without listing all that it has."""
        gated = [
            dimension for gate in selection.essential().gates.gates for dimension in gate.shape.dimensions
        ]
        for dimension in (*shown, *gated):
            # Only a matrix that unmixes adds channels.
            dyes = dimension.compensation.dyes if isinstance(dimension.compensation, NamedMatrix) else ()
            for key in (key for key in dimension.channels if key not in dyes):
                try:
                    self.sample.channel(key)
                except FlowvizError:
                    return f"{self.name} has no channel “{key}”."
        return ""
