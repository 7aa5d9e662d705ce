"""Several tubes' contours and gates on one map, with their curves along each axis."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from flowviz.analysis.maps import smooth
from flowviz.analysis.settings import View
from flowviz.density.contours.rules import rule_named
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.figures import palette
from flowviz.figures.description import LONGEST_TITLE, CurveFigure, DrawnGate, MapFigure, Overlay, shortened
from flowviz.figures.gates import describe_gates
from flowviz.figures.panels import channel_curves, rule_maps

MOST_OVERLAID_LINES = 20  # more, and the last sample hides the others


def check_overlay(n_tubes: int) -> None:
    """Call it before the axes are locked, which reads every tube."""
    if n_tubes > (most := len(palette.CATEGORIES)):
        raise FlowvizError(f"An overlay takes up to {most} samples. Untick some, or use the grid.")


def overlaid(
    tubes: Sequence[Tube], view: View, colours: Sequence[str] = palette.CATEGORIES
) -> tuple[MapFigure, tuple[CurveFigure, ...], tuple[CurveFigure, ...], list[str]]:
    """The tubes' contours on one map, their curves along X and along Y, and what a reader must know.

    Args:
        tubes: The tubes, in the order of the key.
        view: Its plane must be locked.
        colours: One for each tube.
    """
    check_overlay(len(tubes))
    maps, overlays, curves, notes, gates = [], [], [], [], []
    for tube, colour in zip(tubes, colours, strict=False):
        try:
            own = view.but(plane=tube.on(view.plane), style="lines")
            (figure,) = rule_maps(smooth(tube.sample, own.plane, own.smoothing), own, [own.rule])
            drawn = describe_gates(tube.sample, own.plane)
        except FlowvizError as refusal:
            notes.append(refusal.naming(tube.name))
            continue
        shares = ", ".join(f"{label.name} {label.percent}" for gate in drawn for label in gate.labels)
        name = ": ".join(filter(None, [f"{shortened(tube.short_name, 40)} ({figure.note})", shares]))
        maps.append(figure)
        overlays.append(Overlay(name, colour, figure.contours, figure.share_in_view))
        curves.append([replace(curve, colour=colour) for curve in channel_curves(tube.sample, own)])
        gates += [replace(gate, colour=colour) for gate in drawn]
    if not maps:
        raise FlowvizError(" ".join(notes) or "Tick the samples to compare.")
    figure = replace(maps[0], contours=[], overlays=tuple(overlays), note="", gates=_merged(gates))
    if any(gate.colour != palette.INK for gate in figure.gates):
        notes.append("A gate that differs between the samples is drawn in each one’s colour.")
    if (stride := math.ceil(sum(len(each.contours) for each in overlays) / MOST_OVERLAID_LINES)) > 1:
        thinned = tuple(replace(each, contours=each.contours[::stride]) for each in overlays)
        figure = replace(figure, overlays=thinned, caption=_thinned_caption(view, stride))
    along = []
    for lines, settings in zip(zip(*curves, strict=True), (view.plane.x, view.plane.y), strict=True):
        titles = list(dict.fromkeys(curve.axis.title for curve in lines))
        axis = lines[0].axis
        if len(titles) > 1:  # one tube's marker would misname the others' cells
            axis = replace(axis, title=shortened(str(settings.channel), LONGEST_TITLE))
            notes.append(f"The samples label one channel differently: {', '.join(titles)}.")
        along.append(tuple(replace(curve, axis=axis) for curve in lines))
    x, y = along
    return replace(figure, x=x[0].axis, y=y[0].axis), x, y, notes


def _merged(gates: Sequence[DrawnGate]) -> tuple[DrawnGate, ...]:
    """Each gate once, in ink, unless the tubes' outlines differ. Its percentages are in the key."""
    merged = []
    for gate_id in dict.fromkeys(gate.id for gate in gates):
        first, *others = (gate for gate in gates if gate.id == gate_id)
        first = replace(first, labels=tuple(replace(label, percent="") for label in first.labels))
        if all(
            np.array_equal(np.vstack(first.lines), np.vstack(each.lines)) for each in others if each.lines
        ):
            merged.append(replace(first, colour=palette.INK))
        else:
            merged += [first, *(replace(each, labels=()) for each in others)]
    return tuple(merged)


def _thinned_caption(view: View, stride: int) -> str:
    """What lies between the lines that are drawn, when only one in `stride` is."""
    rule = rule_named(view.rule)
    given = rule.complete(view.parameters.get(view.rule, {}))
    if isinstance(step := given.get("step"), float) and step * stride < 1:
        return rule.caption(**given | {"step": step * stride})
    if isinstance(ratio := given.get("ratio"), float):
        return rule.caption(**given | {"ratio": ratio**stride})
    caption = rule.caption(**given)
    return f"1 line in {stride} of: {caption[0].lower()}{caption[1:]}"
