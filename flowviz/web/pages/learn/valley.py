"""Setting a sort boundary in the valley that equal area shows."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from dash.development.base_component import Component
from numpy.typing import NDArray

from flowviz.analysis.missed import peaks_on
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import SPLEEN
from flowviz.cytometry.simulated.cytometer import true_populations
from flowviz.cytometry.ticks import Ticks
from flowviz.figures import palette
from flowviz.figures.captions import percent
from flowviz.figures.description import CurveFigure, DrawnAxis
from flowviz.figures.screen.flat import curve_figure
from flowviz.figures.screen.parts import flat_axis
from flowviz.figures.screen.projector import with_guide
from flowviz.web.pages.learn.step import (
    LEARN,
    TENTHS,
    Controls,
    Scene,
    Step,
    bare_map,
    opening_view,
    panel,
    rule_map,
    slider,
    source_of,
)
from flowviz.web.sections import CONTOURS, DISPLAY
from flowviz.web.widgets import field
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

PLACES = np.arange(101)  # from the negative peak to the B cells' peak
ENDS = {0: "Negative", 100: "B cells"}
GOOD_ENOUGH = 1.5  # times the fewest mistakes that any boundary makes


@dataclass(frozen=True, eq=False)
class Boundaries:
    """For each of the `PLACES`, a diagonal line with the cells above it sorted as B cells."""

    sums: NDArray[np.float64]  # of the two positions, along the line
    strays: NDArray[np.intp]  # other cells that are let in
    lost: NDArray[np.intp]  # B cells that are left out

    @property
    def mistakes(self) -> NDArray[np.intp]:
        return self.strays + self.lost


@cache
def boundaries(sample: Sample) -> Boundaries:
    view, smoothed = opening_view(sample)
    peaks = sorted(sum(found.location) for found in peaks_on(sample, view.plane)[:2])
    sums = np.linspace(peaks[0], peaks[1], len(PLACES))
    along = np.sum([a.scale.forward(sample.values(a.channel)) for a in smoothed.projection.axes], axis=0)
    is_b = np.array([p.name.endswith("B cells") for p in SPLEEN.populations])[true_populations(SPLEEN)]
    b_below, others_below = (np.searchsorted(np.sort(along[which]), sums) for which in (is_b, ~is_b))
    return Boundaries(sums, np.count_nonzero(~is_b) - others_below, b_below)


def panels() -> list[Component]:
    return [
        panel("sort-probability", "Equal probability"),
        panel("sort-area", "Equal area"),
        panel("mistakes", "Cells sorted into the wrong tube", kind=""),
    ]


def controls() -> list[Component]:
    return [field("Boundary", slider("learn-boundary", 100, ENDS))]


def draw(sample: Sample, at: Controls) -> Scene:
    view, smoothed = opening_view(sample, parameters=TENTHS, style="lines")
    lines, place = boundaries(sample), at.boundary
    fewest = lines.mistakes.min()
    advice = f"The best boundary gets only {fewest:,} cells wrong: look for the waist."
    if lines.mistakes[place] <= GOOD_ENOUGH * fewest:
        advice = "You are in the valley, where a small slip costs least."
    scene = Scene(
        "To sort B cells, cut where cells are fewest. Equal probability leaves that valley blank. Equal area "
        "spends its lines there, and they pinch to a waist. Slide the boundary onto it.",
        f"This boundary lets in {lines.strays[place]:,} other cells and loses "
        f"{lines.lost[place]:,} of the B cells. {advice}",
        source_of(sample),
    )
    for rule in ("probability", "area"):
        figure = rule_map(rule, view, smoothed)
        start, end = ((x, float(lines.sums[place]) - x) for x in figure.x.bounds)
        remark = f"Its lines take in {percent(figure.contours[0].share)} of the cells"
        scene.show(f"sort-{rule}", with_guide(bare_map(figure), start, end, palette.ALERT), remark)
    heights, top = np.log10(np.maximum(lines.mistakes, 1)), np.log10(sample.n_events)
    axis = DrawnAxis("Boundary", (0, 100), Ticks((8, 92), tuple(ENDS.values()), ()))
    curve = curve_figure(CurveFigure(axis, PLACES.astype(np.float64), heights, top))
    counts = Ticks((0, 1, 2, 3, 4), ("1", "10", "10²", "10³", "10⁴"), ())
    curve["layout"]["yaxis"] = {**flat_axis(DrawnAxis("Cells", (0, top), counts)), "mirror": False}
    guided = with_guide(curve, (place, 0), (place, top), palette.ALERT)
    scene.show("mistakes", guided, f"{lines.mistakes[place]:,} here, as only a simulation can tell")
    return scene


def in_dashboard(_: Controls) -> Changes:
    return CONTOURS.set(rule="area", style="lines") | DISPLAY.set(enlarged=True)


STEP = Step("Sort in the valley", "spleen", panels, controls, ("boundary",), draw, in_dashboard)
bind(Control("learn-boundary", LEARN["boundary"]))
