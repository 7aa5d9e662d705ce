"""A gate on the plot of its parent, and backgating: a population in colour on such plots."""

from dataclasses import replace

import numpy as np
import scipy

from flowviz.analysis.gate_sketches import counted_as, plane_of
from flowviz.analysis.gating import count
from flowviz.analysis.projection import project
from flowviz.analysis.settings import Plane, View
from flowviz.cytometry.gates import Gate
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.experiment.tube import Tube
from flowviz.figures import palette
from flowviz.figures.description import Blank, Dots, MapFigure
from flowviz.figures.maps import FEW_EVENTS
from flowviz.figures.panels import gated_map, own_name

BACKGATED, OTHERS = "#0072b2", "#c3ccd7"


def parent_plane(tube: Tube, gate: Gate, shown: Plane) -> Plane:
    """The parent of one of a `tube`'s gates, on the gate's channels and the experiment's scales.

    `shown` gives the other axis of a range, and both axes of a gate that has none, such as a Boolean one.
    """
    drawn_on = plane_of(gate, shown) or shown
    return counted_as(gate, tube.plane(drawn_on.x.channel, drawn_on.y.channel, gate.parent))


def with_backgated(figure: MapFigure, sample: Sample, plane: Plane, population: str) -> MapFigure:
    """The `figure` of a `plane` of `sample`, in grey, with the events of `population` in colour."""
    shades = project(sample, plane).occupied.astype(np.uint8)
    within = plane.selection.but(population=population)
    if events := count(sample, within):
        occupied = project(sample, plane.but(selection=within)).occupied
        shades[scipy.ndimage.binary_dilation(occupied, iterations=3 if events <= FEW_EVENTS else 1)] = 2
    dots = Dots(shades, palette.rgb(OTHERS, BACKGATED))
    return replace(figure, dots=dots, fills=None, line_colour=f"{palette.INK}40")


def backgating(tube: Tube, view: View, population: str) -> list[MapFigure | Blank]:
    """Each gate on the way to a `population` of `tube`, over its parent, in the style of `view`."""
    panels: list[MapFigure | Blank] = []
    for step in tube.gates.path(population):
        plane = parent_plane(tube, step.gate, view.plane)
        title = own_name(plane) or ALL_EVENTS
        try:
            figure = gated_map(tube.sample, view.but(plane=plane), title)
            figure = replace(figure, gates=tuple(gate for gate in figure.gates if gate.id == step.gate.id))
            panels.append(with_backgated(figure, tube.sample, plane, population))
        except FlowvizError as refusal:
            panels.append(Blank(title, str(refusal)))
    return panels
