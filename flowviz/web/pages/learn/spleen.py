"""The four rules on one spleen: what each is good for, and what each hides."""

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import Smoothed
from flowviz.analysis.missed import peaks_on
from flowviz.cytometry.sample import Sample
from flowviz.density.contours.rules import rule_named
from flowviz.density.peaks.finding import Peak
from flowviz.figures.bands import band_shares
from flowviz.figures.captions import percent
from flowviz.figures.description import MapFigure
from flowviz.figures.missed import point_out_missed
from flowviz.web.band_bar import band_bar
from flowviz.web.pages.learn.step import (
    LEARN,
    RULE_TITLES,
    TENTHS,
    Controls,
    Scene,
    Step,
    opening_view,
    panel,
    rule_map,
    source_of,
)
from flowviz.web.sections import CONTOURS
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.sections import Changes

VERDICTS = {
    "density": "Good for the tallest peak.\nHides the lower slopes.",
    "log": "Good for faint populations.\nHides how many cells they hold.",
    "area": "Good for valleys and edges.\nHides the summits.",
    "probability": "Good for judging numbers.\nHides what is under one step.",
}


def panels() -> list[Component]:
    def card(rule: str) -> Component:
        chosen = LEARN["discussed"].equals(rule).marks() | LEARN.set(discussed=rule).on_click()
        bar = html.Div(id=f"learn-bands-{rule}", className="band-bar")
        return panel(f"spleen-{rule}", RULE_TITLES[rule], bar, **chosen)

    return [card(rule) for rule in RULE_TITLES]


def controls() -> list[Component]:
    return [field("Tell me about", segments("learn-discussed", RULE_TITLES))]


def draw(sample: Sample, at: Controls) -> Scene:
    title = rule_named(at.discussed).title
    view, smoothed = opening_view(sample, parameters=TENTHS, style="lines")
    populations = peaks_on(sample, view.plane)
    maps = {
        rule: point_out_missed(rule_map(rule, view, smoothed), populations, smoothed.density)
        for rule in RULE_TITLES
    }
    figure, missed = maps[at.discussed]
    scene = Scene(
        "These are the same cells four times: negative cells in the corner, and B cells stained "
        "for IgM and IgD. Each bar shows how the cells are shared among that map’s bands.",
        f"{title} {_account(at.discussed, figure, smoothed, populations)}{f' {missed}.' if missed else ''}",
        source_of(sample),
    )
    for rule, (figure, _) in maps.items():
        scene.show_map(f"spleen-{rule}", figure, VERDICTS[rule])
        scene.painting.html[f"learn-bands-{rule}"] = band_bar(figure.contours)
    return scene


def _account(rule: str, figure: MapFigure, smoothed: Smoothed, populations: tuple[Peak, ...]) -> str:
    shares, n_lines = band_shares(figure.contours), len(figure.contours)
    second = sorted(smoothed.density.values.take(found.core).max() for found in populations)[-2]
    on_top = sum(contour.level > second for contour in figure.contours)
    return {
        "density": f"spends {on_top} of its {n_lines} lines on the negative peak alone, and leaves "
        f"{percent(shares[0])} of the cells outside them all.",
        "log": f"reaches out to {percent(1 - shares[0])} of the cells. Its bands look alike, "
        f"yet one holds {percent(min(shares[1:]))} and another {percent(max(shares))}.",
        "area": "spends its lines on the low ground between the populations. It leaves "
        f"{percent(shares[-1])} of the cells inside the innermost line, with no detail at all.",
        "probability": f"puts {percent(shares[1])} of the cells in every band, so more lines mean "
        f"more cells. It says nothing of the outermost {percent(shares[0])}.",
    }[rule]


def in_dashboard(at: Controls) -> Changes:
    return CONTOURS.set(rule=at.discussed, parameters=TENTHS, style="lines")


STEP = Step("One spleen, four pictures", "spleen", panels, controls, ("discussed",), draw, in_dashboard)
bind(Control("learn-discussed", LEARN["discussed"]))
