"""Koch's puzzle: populations in three channels, of which every pair of channels shows one fewer."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from dash.development.base_component import Component

from flowviz.analysis.missed import peaks_on
from flowviz.analysis.modes import findings
from flowviz.analysis.projection import place
from flowviz.analysis.settings import AxisSettings, ModeSearch, Plane
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import LINEAGES
from flowviz.figures import palette
from flowviz.figures.captions import percent
from flowviz.figures.description import drawn
from flowviz.figures.modes import colour_of
from flowviz.figures.screen.cloud import cloud_figure
from flowviz.figures.sections import coloured_dots
from flowviz.web.pages.learn.step import (
    LEARN,
    TENTHS,
    Controls,
    Scene,
    Step,
    curtain,
    listed,
    opening_view,
    panel,
    rule_map,
    source_of,
)
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

AXES = {marker: AxisSettings(channel=detector) for marker, detector in LINEAGES.dyes.items()}
PAIRS = list(combinations(AXES, 2))


def panels() -> list[Component]:
    return [
        *(panel(f"{x}-{y}", f"{x} and {y}") for x, y in PAIRS),
        curtain("Is anything hiding?", **LEARN["channels"].equals(2).shows()),
        panel("cloud", "All three", kind="surface", **LEARN["channels"].equals(3).shows()),
    ]


def controls() -> list[Component]:
    choice = segments("learn-channels", {2: "Two markers at a time", 3: "All three at once"})
    return [field("Look at", choice)]


def draw(sample: Sample, at: Controls) -> Scene:
    planes = {(x, y): Plane(x=AXES[x], y=AXES[y]) for x, y in PAIRS}
    peaks = {pair: len(peaks_on(sample, plane)) for pair, plane in planes.items()}
    scene = Scene(
        "These cells carry three markers, and here is every pair of them. A map is a shadow of the data, and "
        "in a shadow one population can stand behind another.",
        f"The maps show {listed([str(count) for count in peaks.values()])} peaks. So how many "
        "populations are in the tube? Decide, and then look at all three markers at once.",
        source_of(sample),
    )
    if at.channels == 2:
        for (x, y), plane in planes.items():
            figure = rule_map("probability", *opening_view(sample, plane=plane, parameters=TENTHS))
            scene.show_map(f"{x}-{y}", figure, f"{peaks[x, y]} peaks")
        return scene

    found = findings(sample, ModeSearch())
    modes = found.summary.modes
    colours = [colour_of(index) for index in range(len(modes))]
    scene.finding = (
        f"There are {len(modes)}. The purple {percent(modes[-1].count / sample.n_events)} have none of the "
        "markers, and hide behind a different population in each map. The Modes page searches all "
        "channels at once."
    )
    for (x, y), plane in planes.items():
        view, smoothed = opening_view(sample, plane=plane)
        dots = coloured_dots(smoothed, found.labels + 1, [palette.MUTED, *colours])
        figure = replace(rule_map("probability", view, smoothed), dots=dots, contours=[])
        scene.show_map(f"{x}-{y}", figure, f"{peaks[x, y]} peaks; the corner one is mixed")
    placed = [place(sample, settings, "file") for settings in AXES.values()]
    fractions = np.transpose([drawn(each.axis).fractions(each.positions) for each in placed])
    scene.show(
        "cloud",
        cloud_figure(fractions, list(AXES), found.labels, colours),
        f"{len(modes)} peaks. Drag to turn",
    )
    return scene


STEP = Step(
    "How many populations?",
    "lineages",
    panels,
    controls,
    ("channels",),
    draw,
    lambda _: Changes(),
    "modes",
)
bind(Control("learn-channels", LEARN["channels"]))
