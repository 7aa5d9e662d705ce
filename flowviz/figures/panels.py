"""The plots of each page. The screen and the exports both take them from here, so they agree."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from flowviz.analysis.gate_sketches import plane_of
from flowviz.analysis.maps import Smoothed, map_under, smooth
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import EstimatorComparison, Plane, View
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.density.estimate import estimator_named
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.figures import palette
from flowviz.figures.captions import brief_remark, smoothing_note
from flowviz.figures.description import (
    LONGEST_TITLE,
    Blank,
    CurveFigure,
    MapFigure,
    Overlay,
    SurfaceFigure,
    shortened,
)
from flowviz.figures.gates import describe_gates
from flowviz.figures.maps import describe_curve, describe_map
from flowviz.figures.surfaces import describe_surface

MOST_OVERLAID_LINES = 20  # more, and the last sample hides the others


def rule_maps(smoothed: Smoothed, view: View, rules: Iterable[str], small: bool = False) -> list[MapFigure]:
    return [
        describe_map(smoothed, map_under(rule, smoothed.density, view), view.style, small) for rule in rules
    ]


def channel_curves(sample: Sample, view: View) -> tuple[CurveFigure, CurveFigure]:
    x, y = (describe_curve(smooth(sample, view.plane, view.smoothing, axis)) for axis in "xy")
    return x, y


def ringed_surface(smoothed: Smoothed, view: View, height: str) -> SurfaceFigure:
    rings = map_under(view.rule, smoothed.density, view)
    figure = describe_surface(smoothed, rings.contours, height)
    return replace(figure, caption=f"{figure.caption}; rings at {rings.title.lower()} levels")


def gated_map(sample: Sample, view: View, title: str, small: bool = False) -> MapFigure:
    """The chosen rule's map with its gates, captioned with whatever a reader must know about it."""
    smoothed = smooth(sample, view.plane, view.smoothing)
    (figure,) = rule_maps(smoothed, view, [view.rule], small)
    caption = brief_remark(smoothed.projection)
    return replace(figure, title=title, caption=caption, gates=describe_gates(sample, view.plane))


def gating_path(sample: Sample, view: View) -> list[MapFigure | Blank]:
    """Each gate above the population on show, over its parent, and then that population itself."""
    panels: list[MapFigure | Blank] = []
    for population in view.plane.selection.gates.path(view.plane.selection.population):
        if plane := plane_of(population.gate, view.plane):
            counted_under = population.gate.shape.dimensions[0].compensation  # a pinned gate has its own
            matrix = counted_under if isinstance(counted_under, NamedMatrix) else None
            plane = plane.but(compensated=counted_under != "none", matrix=matrix)
            panels.append(gated_map(sample, view.but(plane=plane), own_name(plane) or ALL_EVENTS))
        else:
            panels.append(Blank(population.name, "This gate does not lie on two channels."))
    return [*panels, gated_map(sample, view, own_name(view.plane) or ALL_EVENTS)]


def own_name(plane: Plane) -> str:
    """The name of the population on show, without its ancestors'; empty for all events."""
    path = plane.selection.gates.path(plane.selection.population)
    return path[-1].name if path and plane.mode is None else population_name(plane)


def estimator_panels(
    sample: Sample, view: View, comparison: EstimatorComparison
) -> list[MapFigure | SurfaceFigure]:
    panels: list[MapFigure | SurfaceFigure] = []
    for estimator in comparison.places:
        smoothing = view.smoothing.but(estimator=estimator)
        smoothed = smooth(sample, view.plane.but(thin_to=comparison.thin_to), smoothing)
        as_map = comparison.shown_as == "maps"
        figure = rule_maps(smoothed, view, [view.rule])[0] if as_map else describe_surface(smoothed, [])
        title, caption = estimator_named(estimator).title, smoothing_note(smoothed, smoothing)
        panels.append(replace(figure, title=title, caption=caption))
    return panels


def tube_map(tube: Tube, view: View, small: bool = False) -> MapFigure | Blank:
    """One tube of a comparison. `view.plane` must be locked."""
    try:
        return gated_map(tube.sample, view.but(plane=tube.on(view.plane)), tube.name, small)
    except FlowvizError as refusal:
        return Blank(tube.name, str(refusal))


def overlaid(
    tubes: Sequence[Tube], view: View
) -> tuple[MapFigure, tuple[CurveFigure, ...], tuple[CurveFigure, ...], list[str]]:
    """The tubes' contours on one map, their curves along X and along Y, and what a reader must know."""
    if len(tubes) > len(palette.CATEGORIES):
        most = len(palette.CATEGORIES)
        raise FlowvizError(f"An overlay takes up to {most} samples. Untick some, or use the grid.")
    maps, overlays, curves, notes = [], [], [], []
    for tube, colour in zip(tubes, palette.CATEGORIES, strict=False):
        try:
            own = view.but(plane=tube.on(view.plane), style="lines")
            maps += rule_maps(smooth(tube.sample, own.plane, own.smoothing), own, [own.rule])
        except FlowvizError as refusal:
            notes.append(refusal.naming(tube.name))
            continue
        overlays.append(
            Overlay(
                f"{shortened(tube.name, 40)} ({maps[-1].note})",
                colour,
                maps[-1].contours,
                maps[-1].share_in_view,
            )
        )
        curves.append([replace(curve, colour=colour) for curve in channel_curves(tube.sample, own)])
    if not maps:
        raise FlowvizError(" ".join(notes) or "Tick the samples to compare.")
    figure = replace(maps[0], contours=[], overlays=tuple(overlays), note="")
    if (stride := math.ceil(sum(len(each.contours) for each in overlays) / MOST_OVERLAID_LINES)) > 1:
        figure = replace(figure, overlays=tuple(replace(o, contours=o.contours[::stride]) for o in overlays))
        figure = replace(figure, caption=f"{figure.caption}; 1 in {stride} drawn")
        notes.append(f"Of each sample’s lines, one in {stride} is drawn, starting from the outermost.")
    along = []
    for drawn, settings in zip(zip(*curves, strict=True), (view.plane.x, view.plane.y), strict=True):
        titles = list(dict.fromkeys(curve.axis.title for curve in drawn))
        axis = drawn[0].axis
        if len(titles) > 1:  # one tube's marker would misname the others' cells
            axis = replace(axis, title=shortened(str(settings.channel), LONGEST_TITLE))
            notes.append(f"The samples label one channel differently: {', '.join(titles)}.")
        along.append(tuple(replace(curve, axis=axis) for curve in drawn))
    x, y = along
    return replace(figure, x=x[0].axis, y=y[0].axis), x, y, notes
