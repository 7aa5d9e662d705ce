"""What a search leaves for counting its modes in any tube."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flowviz.analysis.axes import Axis
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.far_axes import scale_for_gates
from flowviz.cytometry.gates import Dimension
from flowviz.cytometry.gates.classifier import Classifier, Cloud, LogDisplay
from flowviz.cytometry.matrix_choice import Compensation
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.scales import Floats
from flowviz.density.modes.membership import DEGREES_OF_FREEDOM
from flowviz.density.modes.result import Fit


@dataclass(frozen=True)
class ModeClassifier:
    dimensions: tuple[Dimension, ...]  # following each tube's compensation
    classifier: Classifier
    clouds: tuple[tuple[int, ...], ...]  # those of each mode, by their positions in the classifier


def dimensions_along(sample: Sample, axes: Sequence[Axis]) -> tuple[Dimension, ...]:
    """As a gate measures these `axes` of `sample`. Events beyond an end count as lying on it."""
    dimensions = []
    for axis in axes:
        scale = scale_for_gates(axis.scale)
        clamp = axis.bounds if scale is axis.scale else axis.limits
        dimensions.append(Dimension(key_of(sample, axis.channel), transform=scale, clamp=clamp))
    return tuple(dimensions)


def under(dimensions: Sequence[Dimension], compensation: Compensation) -> list[Dimension]:
    """The `dimensions` under one tube's `compensation`."""
    return [replace(each, compensation=compensation) for each in dimensions]


def origins_of(axes: Sequence[Axis]) -> Floats:
    """What a gate's coordinates have more than the positions along `axes`: nothing, but for a far axis."""
    return np.array([getattr(axis.scale, "origin", 0.0) for axis in axes])


def classifier_of(
    fits: Sequence[Fit], displays: tuple[LogDisplay, ...], origins: Floats | float = 0.0
) -> Classifier:
    """The `fits`, moved by `origins`, with no more digits than single precision gave them."""

    def cloud(fit: Fit) -> Cloud:
        entries = fit.whitening[np.tril_indices(len(fit.centre))]
        whitening = tuple(float(f"{entry:.7g}") for entry in entries)
        centre = tuple((fit.centre + origins).tolist())
        return Cloud(centre, whitening, fit.log_height, fit.fence, DEGREES_OF_FREEDOM)

    return Classifier(tuple(map(cloud, fits)), displays)
