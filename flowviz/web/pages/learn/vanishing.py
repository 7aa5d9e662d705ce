"""The vanishing population: which rules lose it as it shrinks."""

from dataclasses import replace
from functools import cache

import numpy as np
from dash.development.base_component import Component
from numpy.typing import NDArray

from flowviz.analysis.maps import Smoothed
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated import T_CELLS
from flowviz.cytometry.simulated.cytometer import acquire, true_populations
from flowviz.density.peaks.finding import Spot
from flowviz.density.peaks.missed import missed_peaks
from flowviz.figures import palette
from flowviz.figures.bands import band_shares
from flowviz.figures.captions import percent
from flowviz.figures.description import Mark
from flowviz.figures.sections import coloured_dots
from flowviz.web.pages.learn.step import (
    FEW_DOTS,
    LEARN,
    RARE_SHARES,
    RULE_TITLES,
    Controls,
    Scene,
    Step,
    listed,
    opening_view,
    panel,
    rule_map,
    slider,
    source_of,
)
from flowviz.web.sections import CONTOURS
from flowviz.web.widgets import field
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

ORANGE_WASH = "#f0a26b"  # pale enough for lines to show over it
RARE = [population.name for population in T_CELLS.populations].index("Double-positive T cells")


def panels() -> list[Component]:
    return [panel(f"rare-{rule}", title) for rule, title in RULE_TITLES.items()]


def controls() -> list[Component]:
    marks = {place: f"{100 * share:g}" for place, share in enumerate(RARE_SHARES)}
    return [field("Orange cells, %", slider("learn-rarity", len(marks) - 1, marks))]


@cache
def tube_with(share: float) -> tuple[Sample, NDArray[np.bool_]]:
    """The T cells with that share of double positives, and which events those are."""
    populations = list(T_CELLS.populations)
    others = sum(population.share for population in populations) - populations[RARE].share
    populations[RARE] = replace(populations[RARE], share=others * share / (1 - share))
    experiment = replace(T_CELLS, populations=tuple(populations))
    return acquire(experiment), true_populations(experiment) == RARE


def _as_population(smoothed: Smoothed, members: NDArray[np.bool_]) -> Spot:
    """From the simulation's own labels, which hold even when the cells are too few to be found."""
    binned = smoothed.projection.binned
    cells = binned.positions[:, members].astype(np.intp)
    middle = np.median(cells, axis=1).astype(np.intp)
    distances = np.hypot(*(cells - middle[:, None]))
    core = np.ravel_multi_index(tuple(cells[:, distances <= np.median(distances)]), binned.counts.shape)
    x, y = (float(centres[at]) for centres, at in zip(binned.grid.centres, middle, strict=True))
    return Spot((x, y), float(members.mean()), np.asarray(core))


def draw(sample: Sample, at: Controls) -> Scene:
    tube, members = tube_with(RARE_SHARES[at.rarity])
    view, smoothed = opening_view(tube, style="lines")
    rare = _as_population(smoothed, members)
    maps = {rule: rule_map(rule, view, smoothed) for rule in RULE_TITLES}
    lost = [rule for rule in maps if missed_peaks([rare], smoothed.density, maps[rule].contours)]
    names = listed([RULE_TITLES[rule].lower() for rule in lost]) if lost else ""
    outcome = "Every rule draws a line around them."
    if lost:
        outcome = f"{names.capitalize()} {'has' if len(lost) == 1 else 'have'} lost them."
    if len(lost) == len(maps):
        outcome = "No rule draws a line around them: only dots can show so few."
    step = band_shares(maps["probability"].contours)[0]
    scene = Scene(
        "Shrink the orange, double-positive population and watch its lines go. Only equal probability "
        f"makes a promise: it keeps anything larger than its step, here {100 * step:.0f} %.",
        f"There are now {members.sum():,} of these cells, or {percent(rare.share)}. {outcome}",
        source_of(tube),
    )
    dots = coloured_dots(smoothed, members.astype(np.intp), [palette.RULED, ORANGE_WASH])
    if members.sum() <= FEW_DOTS:
        dots = replace(dots, size=2)
    mark = Mark(*rare.location, "Lost", palette.ALERT)
    for rule, figure in maps.items():
        remark = "✕ No contour here" if rule in lost else "✓ Still on the map"
        scene.show_map(f"rare-{rule}", replace(figure, dots=dots, marks=(mark,) * (rule in lost)), remark)
    return scene


def in_dashboard(_: Controls) -> Changes:
    return CONTOURS.set(style="dots")


STEP = Step("The vanishing population", "t-cells", panels, controls, ("rarity",), draw, in_dashboard)
bind(Control("learn-rarity", LEARN["rarity"]))
