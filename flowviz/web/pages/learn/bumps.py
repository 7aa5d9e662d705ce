"""Is that bump real? Three bumps look alike, and only one comes back when the tube is run again."""

from dataclasses import replace
from functools import cache

import numpy as np
from dash.development.base_component import Component

from flowviz.analysis.bumps import Finding, bump_at
from flowviz.analysis.maps import Smoothed, smooth
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.settings import AxisSettings, Plane, Smoothing
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated.cytometer import CellType, Experiment, acquire
from flowviz.figures import palette
from flowviz.figures.description import Mark
from flowviz.figures.verdicts import p_words, unbroken
from flowviz.web.pages.learn.step import (
    LEARN,
    TENTHS,
    Controls,
    Scene,
    Step,
    curtain,
    opening_view,
    panel,
    rule_map,
    source_of,
)
from flowviz.web.sections import CONTOURS
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

TUBE = Experiment(
    "One rare subset",
    4000,
    1,
    {"CD44": "FITC-A", "CD62L": "PE-A"},
    (
        CellType("Common cells", 0.987, {"CD44": (3000, 0.8), "CD62L": (3000, 0.8)}),
        CellType("Rare cells", 0.013, {"CD44": (16_000, 0.1), "CD62L": (2000, 0.1)}),
    ),
)
PLANE = Plane(
    x=AxisSettings(channel="FITC-A", scale="log", low=150, high=60_000),
    y=AxisSettings(channel="PE-A", scale="log", low=150, high=60_000),
)
ROUGH = Smoothing(estimator="gaussian", factor=0.33)
BUMPS = ("A", "B", "C")
APART = 80  # cells of the grid between two marks


@cache
def runs() -> tuple[Sample, Sample]:
    return acquire(TUBE), acquire(replace(TUBE, seed=TUBE.seed + 1))


def panels() -> list[Component]:
    undecided, decided = LEARN["bump"].equals(None).shows(), LEARN["bump"].differs_from(None).shows()
    return [
        panel("bumpy", "Three bumps"),
        curtain("Choose a bump to test them all", **undecided),
        panel("tested", "Tested against chance", **decided),
        panel("run-again", "The same tube, run again", **decided),
    ]


def controls() -> list[Component]:
    return [field("The real one is", segments("learn-bump", {"auto": "?", **{name: name for name in BUMPS}}))]


def draw(_: Sample, at: Controls) -> Scene:
    (view, smoothed), again = (
        opening_view(tube, plane=PLANE, smoothing=ROUGH, style="filled", parameters=TENTHS) for tube in runs()
    )
    first, second = (rule_map("probability", *each) for each in ((view, smoothed), again))
    marks = _marks(smoothed)
    scene = Scene(
        "Cells arrive at random, so any map has bumps, and more of them with less smoothing. A real "
        "population holds more cells than chance would put anywhere on the whole map.",
        "One of the three marked bumps is a population, and two are chance. Which is real? Choose below.",
        source_of(runs()[0]),
    )
    scene.show_map("bumpy", replace(first, marks=marks), "A third of the usual smoothing")
    if at.bump is None:
        return scene

    here, there = ({mark.label: bump_at(tube, PLANE, (mark.x, mark.y)) for mark in marks} for tube in runs())
    name, real = next((name, found.peak) for name, found in here.items() if found.peak.is_real)
    scene.finding = (
        f"You said {at.bump}, {'and' if at.bump == name else 'but'} it is {name}, with about "
        f"{real.count:.0f} cells ({unbroken(p_words(real))}). Only it comes back in a second run. "
        "On Maps, click any bump to test it."
    )
    scene.show_map("tested", replace(first, marks=_judged(marks, here)), "The smoothing plays no part")
    scene.show_map("run-again", replace(second, marks=_judged(marks, there)), "New cells, new chance bumps")
    return scene


def _marks(rough: Smoothed) -> tuple[Mark, ...]:
    """The rare cells, between the two spots on the slopes that stand highest above the usual smoothing."""
    tube, (xs, ys) = runs()[0], rough.density.axes
    usual = smooth(tube, PLANE, Smoothing(estimator="gaussian")).density.values
    rise = (
        (np.sqrt(rough.density.values) - np.sqrt(usual))
        * (usual > usual.max() / 8)
        * (usual < usual.max() / 2.5)
    )
    places = [peaks_on(tube, PLANE)[-1].location]
    for _ in BUMPS[1:]:
        x, y = places[-1]
        rise[np.hypot(xs[:, None] - x, ys - y) < APART * (xs[1] - xs[0])] = 0
        i, j = divmod(int(rise.argmax()), len(ys))
        places.append((float(xs[i]), float(ys[j])))
    real, first, last = places
    return tuple(Mark(*at, name, palette.ALERT) for at, name in zip((first, real, last), BUMPS, strict=True))


def _judged(marks: tuple[Mark, ...], findings: dict[str, Finding]) -> tuple[Mark, ...]:
    return tuple(
        replace(mark, label=f"{mark.label}: real", colour=palette.ACCENT)
        if findings[mark.label].peak.is_real
        else replace(mark, label=f"{mark.label}: chance", colour=palette.MUTED)
        for mark in marks
    )


def in_dashboard(_: Controls) -> Changes:
    return CONTOURS.set(style="dots")


STEP = Step("Is that bump real?", "t-cells", panels, controls, ("bump",), draw, in_dashboard)
bind(Control("learn-bump", LEARN["bump"], "automatic"))
