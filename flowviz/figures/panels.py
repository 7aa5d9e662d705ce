"""The plots of each page. The screen and the exports both take them from here, so they agree."""

from collections.abc import Iterable
from dataclasses import replace

from flowviz.analysis.gate_sketches import counted_as, plane_of
from flowviz.analysis.maps import Smoothed, map_under, smooth
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import AxisSettings, EstimatorComparison, Plane, View
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.density.estimate import estimator_named
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.figures.captions import brief_remark, smoothing_note
from flowviz.figures.description import (
    Blank,
    CurveFigure,
    MapFigure,
    SurfaceFigure,
)
from flowviz.figures.gates import describe_gates
from flowviz.figures.maps import describe_curve, describe_map
from flowviz.figures.surfaces import describe_surface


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


def path_planes(plane: Plane, tube: Tube | None) -> list[tuple[str, Plane | None]]:
    """Each population down to the one on show, by name, with the plane on which its gate is drawn.

    Args:
        plane: The last plot of the path.
        tube: Has the scales and ranges of the other channels.
    """
    shown = {plane.x.channel: plane.x, plane.y.channel: plane.y}
    steps: list[tuple[str, Plane | None]] = []
    for population in plane.selection.gates.path(plane.selection.population):
        if step := plane_of(population.gate, plane):
            x, y = (shown.get(axis.channel) or _as_set(axis, tube) for axis in (step.x, step.y))
            step = counted_as(population.gate, step.but(x=x, y=y))
        steps.append((population.name, step))
    return steps


def _as_set(drawn_on: AxisSettings, tube: Tube | None) -> AxisSettings:
    """The axis as the user set it. Where its scale is left automatic, the gate's own keeps edges straight."""
    if tube is None:
        return drawn_on
    chosen = tube.axis(drawn_on.channel)
    limits = {"low": chosen.low, "high": chosen.high}
    is_automatic = chosen == AxisSettings(channel=chosen.channel).but(**limits)
    return tube.shared(drawn_on.but(**limits) if is_automatic else chosen)


def gating_path(sample: Sample, view: View, tube: Tube | None) -> list[MapFigure | Blank]:
    """Each gate above the population on show, over its parent, and then that population itself."""
    panels: list[MapFigure | Blank] = []
    for name, plane in [*path_planes(view.plane, tube), ("", view.plane)]:
        if plane is None:
            panels.append(Blank(name, "This gate does not lie on two channels."))
            continue
        title = own_name(plane) or ALL_EVENTS
        try:
            panels.append(gated_map(sample, view.but(plane=plane), title))
        except FlowvizError as refusal:  # as when a gate is empty; the steps before it show why
            panels.append(Blank(title, str(refusal)))
    return panels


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
        return gated_map(tube.sample, view.but(plane=tube.on(view.plane)), tube.short_name, small)
    except FlowvizError as refusal:
        return Blank(tube.short_name, str(refusal))
