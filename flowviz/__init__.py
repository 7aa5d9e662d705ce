"""Density surfaces and contour maps that show flow-cytometry data truthfully."""

from importlib import import_module
from typing import TYPE_CHECKING

from flowviz.errors import FlowvizError

if TYPE_CHECKING:
    from flowviz.cytometry.channel import Channel as Channel
    from flowviz.cytometry.controls.choices import ControlChoices as ControlChoices
    from flowviz.cytometry.matrix_choice import NamedMatrix as NamedMatrix
    from flowviz.cytometry.matrix_choice import compensate as compensate
    from flowviz.cytometry.matrix_choice import compensation_state as compensation_state
    from flowviz.cytometry.runs.steadiness import check_run as check_run
    from flowviz.cytometry.sample import Sample as Sample
    from flowviz.density.contours.lines import Contour as Contour
    from flowviz.density.contours.lines import contour_map as contour_map
    from flowviz.density.differences.finding import find_differences as find_differences
    from flowviz.density.estimate import Density as Density
    from flowviz.density.estimate import estimate as estimate
    from flowviz.density.following.follow import find_drift as find_drift
    from flowviz.density.following.follow import follow_gate as follow_gate
    from flowviz.density.peaks.finding import find_peaks as find_peaks
    from flowviz.experiment import Experiment as Experiment
    from flowviz.experiment.opening import open_experiment as open_experiment
    from flowviz.io import read as read
    from flowviz.io import read_all as read_all
    from flowviz.io import read_spillover as read_spillover
    from flowviz.io.gatingml import read_gates as read_gates
    from flowviz.notebook.modes import find_modes as find_modes
    from flowviz.notebook.plots import plot as plot
    from flowviz.notebook.spillover import compute_spillover as compute_spillover

# Each is imported when it is first used, so that a program pays only for the parts that it needs.
_HOMES = {
    "Channel": "cytometry.channel",
    "NamedMatrix": "cytometry.matrix_choice",
    "compensate": "cytometry.matrix_choice",
    "compensation_state": "cytometry.matrix_choice",
    "compute_spillover": "notebook.spillover",
    "ControlChoices": "cytometry.controls.choices",
    "check_run": "cytometry.runs.steadiness",
    "Sample": "cytometry.sample",
    "Contour": "density.contours.lines",
    "contour_map": "density.contours.lines",
    "Density": "density.estimate",
    "estimate": "density.estimate",
    "find_drift": "density.following.follow",
    "follow_gate": "density.following.follow",
    "find_peaks": "density.peaks.finding",
    "find_differences": "density.differences.finding",
    "find_modes": "notebook.modes",
    "plot": "notebook.plots",
    "Experiment": "experiment",
    "open_experiment": "experiment.opening",
    "read": "io",
    "read_all": "io",
    "read_spillover": "io",
    "read_gates": "io.gatingml",
}
__all__ = ["FlowvizError", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'flowviz' has no attribute {name!r}")
    return getattr(import_module(f"flowviz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_HOMES]
