"""From dots to a density: three estimators on the same few cells."""

from dataclasses import replace
from functools import cache

import numpy as np
from dash.development.base_component import Component

from flowviz.analysis.axes import Axis
from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.maps import ContourMap, Smoothed
from flowviz.analysis.settings import Smoothing
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import SPLEEN
from flowviz.cytometry.simulated.cytometer import acquire
from flowviz.density.estimate import Density, estimate
from flowviz.figures.maps import describe_map
from flowviz.web import sections
from flowviz.web.pages.learn.step import (
    FEW_DOTS,
    LEARN,
    Controls,
    Scene,
    Step,
    opening_view,
    panel,
    rule_map,
    source_of,
)
from flowviz.web.panels.smoothing import bandwidth_slider
from flowviz.web.sections import CONTOURS
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

ESTIMATORS = {"histogram": "Histogram", "gaussian": "Kernel", "adaptive": "Adaptive kernel"}
SHADES = {"log": {"ratio": 0.6, "levels": 7}}
LONG_RUN = 400_000


def panels() -> list[Component]:
    return [panel("dots", "The cells"), *(panel(name, title) for name, title in ESTIMATORS.items())]


def controls() -> list[Component]:
    cells = segments("learn-cells", {200: "200", 1000: "1,000", 10_000: "10,000", "auto": "All"})
    return [
        field("Cells", cells),
        field("Smoothing", bandwidth_slider("learn-factor")),
    ]


@cache
def _long_run(axes: tuple[Axis, ...]) -> Density:
    """The same tube run for far longer, which stands in for the truth."""
    sample = acquire(replace(SPLEEN, n_events=LONG_RUN, seed=SPLEEN.seed + 1))
    points = np.transpose([axis.scale.forward(sample.values(axis.channel)) for axis in axes])
    return estimate(points, "gaussian", bounds=[axis.bounds for axis in axes])


def misplaced(smoothed: Smoothed) -> float:
    """The share of the estimate that would have to move for it to match the long run."""
    truth = _long_run(smoothed.projection.axes).values
    return float(np.abs(smoothed.density.values - truth).sum() / truth.sum() / 2)


def draw(sample: Sample, at: Controls) -> Scene:
    plane = default_plane(sample).but(thin_to=at.cells)
    views = {
        name: opening_view(
            sample,
            plane=plane,
            smoothing=Smoothing(estimator=name, factor=at.factor),
            parameters=SHADES,
            style="filled",
        )
        for name in ESTIMATORS
    }
    errors = {name: misplaced(smoothed) for name, (_, smoothed) in views.items()}
    best, n_events = min(errors, key=errors.__getitem__), at.cells or sample.n_events
    scene = Scene(
        "Dots pile up and hide their number, so we estimate how crowded each place is. A histogram counts "
        "cells in boxes. A kernel blurs each cell. An adaptive kernel blurs more where cells are few.",
        f"From these {n_events:,} cells, the {ESTIMATORS[best].lower()} comes closest to a run of "
        f"{LONG_RUN:,}. Too little smoothing invents islands; too much melts populations together.",
        source_of(sample, n_events),
    )
    dots = describe_map(views[best][1], ContourMap("", "", "", []), "dots")
    if dots.dots and n_events <= FEW_DOTS:
        dots = replace(dots, dots=replace(dots.dots, size=max(dots.dots.size, 2)))
    scene.show_map("dots", dots, "One dot for each cell")
    for name, (view, smoothed) in views.items():
        remark = f"{100 * errors[name]:.1f} % of cells drawn out of place"
        scene.show_map(name, rule_map("log", view, smoothed), remark)
    return scene


def in_dashboard(at: Controls) -> Changes:
    return (
        sections.ESTIMATORS.set(places=(*ESTIMATORS, "sophe"), thin_to=at.cells, shown_as="maps")
        | sections.SMOOTHING.set(factor=at.factor)
        | CONTOURS.set(rule="log", parameters=SHADES, style="filled")
    )


STEP = Step(
    "From dots to a density",
    "spleen",
    panels,
    controls,
    ("cells", "factor"),
    draw,
    in_dashboard,
    "estimators",
)
bind(Control("learn-cells", LEARN["cells"], "automatic"), Control("learn-factor", LEARN["factor"], "log2"))
