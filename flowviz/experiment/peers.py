"""The axes and the first pair of channels that the tubes of one panel share, from a look at a few of them."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from flowviz.analysis.axes import Axis, resolve_axis
from flowviz.analysis.channel_choice import default_plane, with_dyes
from flowviz.analysis.comparison import QUICK_LOOK
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.channel_kinds import Kind, kind_of
from flowviz.cytometry.matrix_choice import Compensation, compensate
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import SampleEntry
from flowviz.experiment.survey import Survey

LOOKED_AT = 12  # tubes
Units = tuple[bool, int | None]


@dataclass(frozen=True)
class Peers:
    survey: Survey
    looks: tuple[tuple[SampleEntry, Compensation], ...]  # at most `LOOKED_AT`, spread over the panel's tubes
    markers: Mapping[str, str]

    def axis(self, settings: AxisSettings, sample: Sample, compensation: Compensation) -> AxisSettings:
        """`settings` with what they leave automatic filled in, for `sample` as for all its peers.

        They stay as they are for time, whose range is each tube's own, and where
        they cannot be drawn, which the map then explains.
        """
        with suppress(FlowvizError):
            if not settings.is_complete and (units := _units(sample, compensation, settings)):
                key = ("axis", self._files, settings.model_dump_json(), units)
                return self.survey.decided(key, lambda: self._shared(settings, units))
        return settings

    def pair(self) -> tuple[str | int, str | int] | None:
        """The two channels that most of them would open on."""

        def commonest() -> tuple[str | int, str | int] | None:
            samples = (with_dyes(sample.with_markers(self.markers), own) for sample, own in self._opened())
            planes = list(map(default_plane, samples))
            pairs = Counter((plane.x.channel, plane.y.channel) for plane in planes)
            return pairs.most_common(1)[0][0] if pairs else None

        files = tuple((*file, getattr(own, "dyes", ())) for *file, own in self._files)
        return self.survey.decided(("pair", files, tuple(self.markers.items())), commonest)

    @cached_property
    def _files(self) -> tuple[tuple[str, int, Compensation], ...]:
        return tuple((entry.file, entry.dataset, compensation) for entry, compensation in self.looks)

    def _opened(self) -> Iterator[tuple[Sample, Compensation]]:
        for entry, compensation in self.looks:
            with suppress(FlowvizError):
                if (sample := self.survey.sample(entry)).n_events:
                    yield sample, compensation

    def _axes(self, settings: AxisSettings, units: Units) -> list[Axis]:
        axes = []
        for sample, compensation in self._opened():
            with suppress(FlowvizError):
                if _units(sample, compensation, settings) == units:
                    axes.append(resolve_axis(sample, settings, compensation, QUICK_LOOK))
        return axes

    def _shared(self, settings: AxisSettings, units: Units) -> AxisSettings:
        """The commonest scale, with a middling tube's parameters, over a range that holds them all."""
        scales = [axis.scale for axis in self._axes(settings, units)]
        if not scales:
            return settings
        name = Counter(scale.name for scale in scales).most_common(1)[0][0]
        alike = [scale for scale in scales if scale.name == name]
        alike.sort(key=lambda scale: [getattr(scale, each) for each in scale.axis_parameters()])
        fixed = settings.with_scale(alike[len(alike) // 2])
        lows, highs = zip(*(axis.limits for axis in self._axes(fixed, units)), strict=True)
        return fixed.but(
            low=min(lows) if settings.low is None else settings.low,
            high=max(highs) if settings.high is None else settings.high,
        )


def _units(sample: Sample, compensation: Compensation, settings: AxisSettings) -> Units | None:
    """A transformed copy of a tube cannot share its axes. None for time, which is not shared."""
    source = compensate(sample, compensation)
    channel = source.channel(settings.channel)
    holds = kind_of(sample if channel.index < len(sample.channels) else source, channel)
    return (holds.on_display_scale, holds.resolution) if holds.kind is not Kind.TIME else None
