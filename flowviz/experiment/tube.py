"""One sample with everything that the experiment says about it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from flowviz.analysis import gating
from flowviz.analysis.axes import Axis, resolve_axis
from flowviz.analysis.channel_choice import default_plane, with_dyes
from flowviz.analysis.settings import AxisSettings, Plane, Selection
from flowviz.cytometry.gates import Dimension, GateSet
from flowviz.cytometry.matrix_choice import Compensation, NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Scope
from flowviz.experiment.panels import Standing
from flowviz.experiment.peers import Peers

ChannelKey = str | int  # a name, or a position where names repeat


@dataclass(frozen=True)
class Count:
    """A population's events in one tube or, where it cannot be counted there, the reason."""

    events: int | None
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Tube:
    """Made by `Experiment.tube`. The analysis and the figures take its `sample` and one of its planes."""

    sample: Sample  # as read from its file, with the panel's markers as labels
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
    short: str = ""
    standing: Standing = Standing()  # noqa: RUF009 (it is frozen)
    peers: Peers | None = None  # None for the only tube of its panel
    origin: object = field(default_factory=object)  # stands for its events, even once the file is closed

    def __repr__(self) -> str:
        sizes = f"events={self.sample.n_events}, populations={len(self.gates.populations)}"
        return f"Tube({self.name!r}, {sizes}, conditions={dict(self.conditions)})"

    @property
    def short_name(self) -> str:
        """The part of its name that differs from the other samples', for lists, tiles and figures."""
        return self.short or self.name

    @property
    def with_dyes(self) -> Sample:
        """Its sample with all the channels that can be chosen, which include any unmixed dyes."""
        return with_dyes(self.sample, self.compensation)

    @property
    def default_channels(self) -> tuple[ChannelKey, ChannelKey]:
        """The X and Y to show first, which are the same for all tubes of its panel."""
        keys = {key for each in self.with_dyes.channels for key in (each.name, each.index)}
        if self.peers and (pair := self.peers.pair()) and keys.issuperset(pair):  # it may lack their dyes
            return pair
        plane = default_plane(self.with_dyes)
        return plane.x.channel, plane.y.channel

    def shared(self, axis: AxisSettings) -> AxisSettings:
        """`axis`, with what it leaves automatic as it is decided for all tubes of this panel."""
        return self.peers.axis(axis, self.sample, self.compensation) if self.peers else axis

    def drawn(self, axis: AxisSettings) -> Axis:
        """The axis that these settings give this tube. Settings that cannot be drawn are refused."""
        return resolve_axis(self.sample, self.shared(axis), self.compensation)

    def axis(self, channel: ChannelKey) -> AxisSettings:
        """The panel's scale and range for a channel, given by name or, where names repeat, by position."""
        return self.axes.get(channel) or AxisSettings(channel=channel)

    def plane(self, x: ChannelKey, y: ChannelKey, population: str | None = None) -> Plane:
        """Two channels of one population (an id, or None for all events), as this tube shows them."""
        along_x, along_y = self.shared(self.axis(x)), self.shared(self.axis(y))
        return self.own(Plane(x=along_x, y=along_y, selection=Selection(population=population)))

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
            if swapped := self.swapped_above(population):
                return Count(
                    None, f"Not counted, since it is gated on {swapped[0]}. {self.standing.differences}"
                )
            return Count(gating.count(self.sample, selection))
        except FlowvizError as refusal:
            return Count(None, self._lacking(selection) or str(refusal))

    def swapped_above(self, population: str | None) -> list[str]:
        """The channels that this population is gated on, and that hold another marker here than elsewhere."""
        gates = self.gates.leading_to(population).gates if self.standing.swapped else ()
        names = []
        for key in (key for gate in gates for each in gate.shape.dimensions for key in each.channels):
            with suppress(FlowvizError):
                names.append(self.sample.channel(key).name)
        return [name for name in names if name in self.standing.swapped]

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
