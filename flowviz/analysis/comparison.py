"""Several samples on the same axes, under the same gates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from flowviz.analysis.axes import resolve_axis
from flowviz.analysis.settings import Plane
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError

QUICK_LOOK = 5000  # events from each tube, to see whether it needs a wider range


@dataclass(frozen=True)
class Tube:
    """A sample, with the matrix that the user gave it, if any."""

    sample: Sample
    matrix: NamedMatrix | None = None

    def own(self, plane: Plane) -> Plane:
        return plane.but(matrix=self.matrix)

    def on(self, plane: Plane) -> Plane:
        """The plane as it applies to this sample. A channel that the sample lacks is named plainly."""
        gates = plane.selection.essential().gates.gates
        gated = [key for gate in gates for each in gate.shape.dimensions for key in each.channels]
        for key in (plane.x.channel, plane.y.channel, *gated):
            try:
                self.sample.channel(key)
            except FlowvizError:
                raise FlowvizError(f"{self.sample.name} has no channel “{key}”.") from None
        return plane.but(matrix=self.matrix)


def locked(plane: Plane, reference: Sample, tubes: Sequence[Tube]) -> Plane:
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
