"""The four rules as slices through the mountain. `learn.js` turns the pointer's place into a band."""

from dataclasses import replace

import numpy as np
from dash import html
from dash.development.base_component import Component

from flowviz.cytometry.sample import Sample
from flowviz.figures import palette
from flowviz.figures.bands import band_colours, band_name, band_shares
from flowviz.figures.captions import percent
from flowviz.figures.screen.projector import with_guide
from flowviz.figures.screen.section import section_figure
from flowviz.figures.sections import band_of_each_event, coloured_dots, describe_section
from flowviz.web.band_bar import band_bar
from flowviz.web.pages.learn.step import (
    LEARN,
    RULE_TITLES,
    TENTHS,
    Controls,
    Scene,
    Step,
    bare_map,
    opening_view,
    panel,
    rule_map,
    source_of,
)
from flowviz.web.sections import CONTOURS, DISPLAY
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

PARAMETERS = {**TENTHS, "log": {"levels": 6}}
HOW_IT_CUTS = {
    "density": "Equal density cuts at even steps of height, like a walker’s map.",
    "log": "Logarithmic halves the height each time, so its cuts gather near the ground.",
    "area": "Equal area cuts so that every band covers the same amount of paper.",
    "probability": "Equal probability cuts so that every band holds the same number of cells.",
}


def panels() -> list[Component]:
    bar = html.Div(id="learn-bands", className="band-bar")
    return [
        panel("sliced", "From above"),
        panel("section", "From the side, cut along the dashed line", bar, kind=""),
    ]


def controls() -> list[Component]:
    return [field("Rule", segments("learn-sliced-by", RULE_TITLES))]


def draw(sample: Sample, at: Controls) -> Scene:
    view, smoothed = opening_view(sample, parameters=PARAMETERS, style="lines")
    figure = rule_map(at.sliced_by, view, smoothed)
    contours = figure.contours
    band, shares = min(at.band, len(contours)), band_shares(contours)
    lit = band_of_each_event(smoothed, contours) == band
    scene = Scene(
        "Every contour line is a level cut through the mountain. The rules differ only in where they cut. "
        + HOW_IT_CUTS[at.sliced_by],
        f"The orange band, {band_name(band, len(contours))}, holds {lit.sum():,} cells, "
        f"or {percent(lit.mean())} of them. Point at another band in either picture, or use the ↑ ↓ keys.",
        source_of(sample),
    )
    section = describe_section(smoothed, contours)
    dots = coloured_dots(smoothed, lit.astype(np.intp), [palette.BLUES[1], palette.ALERT])
    left, right = ((x, section.at) for x in figure.x.bounds)
    scene.show(
        "sliced",
        with_guide(bare_map(replace(figure, dots=dots)), left, right, palette.ACCENT),
        figure.caption,
    )
    colours = band_colours(contours)
    colours[band] = palette.ALERT
    least, most = percent(min(shares)), percent(max(shares))
    spread = f"{most} in every one" if abs(max(shares) - min(shares)) < 0.002 else f"from {least} to {most}"
    scene.show(
        "section", section_figure(section, colours, band), f"The bar shows the cells in each band: {spread}"
    )
    scene.painting.html["learn-bands"] = band_bar(contours, colours)
    scene.painting.data["learn-bands"] = {
        "levels": section.levels.tolist(),
        "skyline": section.heights[::4].round(5).tolist(),
        "map": np.searchsorted([c.level for c in contours], smoothed.density.values[::2, ::2]).tolist(),
    }
    return scene


def in_dashboard(at: Controls) -> Changes:
    return CONTOURS.set(rule=at.sliced_by, parameters=PARAMETERS, style="filled") | DISPLAY.set(
        height="density"
    )


STEP = Step(
    "Four ways to slice a mountain", "blood", panels, controls, ("sliced_by", "band"), draw, in_dashboard
)
bind(Control("learn-sliced-by", LEARN["sliced_by"]))
