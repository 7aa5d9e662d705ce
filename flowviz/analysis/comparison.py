"""Several samples on the same axes, under the same gates."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.settings import Plane
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

QUICK_LOOK = 5000  # events from each tube, to see whether it needs a wider range


class Compared(Protocol):
    """What this needs of an experiment's `Tube`."""

    @property
    def sample(self) -> Sample: ...
    def on(self, plane: Plane) -> Plane: ...


def locked(plane: Plane, reference: Sample, tubes: Sequence[Compared]) -> Plane:
    """The plane with nothing left automatic: the reference's scales, over ranges that suit every tube."""
    axes = []
    for settings in (plane.x, plane.y):
        axis = resolve_axis(reference, settings, plane.compensation)
        fixed, limits = settings.with_scale(axis.scale), [axis.limits]
        for tube in tubes:
            with suppress(FlowvizError):  # its own panel will say why
                limits.append(
                    resolve_axis(tube.sample, fixed, tube.on(plane).compensation, QUICK_LOOK).limits
                )
        axes.append(fixed.but(low=min(low for low, _ in limits), high=max(high for _, high in limits)))
    return plane.but(x=axes[0], y=axes[1], mode=None)
