"""The front page: four contour maps, the surface, each channel on its own, and the populations."""

from dataclasses import replace
from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.maps import smooth
from flowviz.analysis.missed import peaks_on
from flowviz.analysis.settings import Settings
from flowviz.density.contours.rules import RULES
from flowviz.figures.captions import remarks, smoothing_note
from flowviz.figures.missed import point_out_missed
from flowviz.figures.panels import channel_curves, own_name, ringed_surface, rule_maps
from flowviz.figures.screen.flat import curve_figure, map_figure
from flowviz.figures.screen.surface import surface_figure
from flowviz.figures.surfaces import HEIGHTS
from flowviz.figures.verdicts import unbroken
from flowviz.web.band_bar import band_bar
from flowviz.web.pages.modes.marks import mode_marks
from flowviz.web.panels import bump_card, gates, gating_path, populations, smoothing
from flowviz.web.panels.export import export_button
from flowviz.web.sections import CONTOURS, DISPLAY, GATING, MAP, MODES, PLANE, SMOOTHING
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, plot, region, segments, unzoom_button
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Section


class SurfaceShown(Settings):
    enlarged: bool = False  # to fill the window


_SURFACE = Section("surface", SurfaceShown, stored=False)
_FILLS_WINDOW = _SURFACE["enlarged"].equals(True)
_ENLARGED = DISPLAY["enlarged"].equals(True)
_TALL_TREE = populations.TREE["tall"]
_ON_CURVES = DISPLAY["lower"].equals("curves")


class Id(Ids):
    MAPS = auto()
    SAMPLE_TITLE = auto()
    REMARKS = auto()
    TUBE_FLAG = auto()
    SURFACE = auto()
    CAPTION_SURFACE = auto()
    HEIGHT = auto()
    PROJECTION = auto()
    LOWER = auto()
    CURVE_X = auto()
    CURVE_Y = auto()


def layout() -> list[Component]:
    strip = [
        gating_path.stepper_layout(),
        html.H2(id=Id.SAMPLE_TITLE),
        html.P(id=Id.REMARKS, className="note", **GATING["tool"].equals(None).shows()),
        *gates.hints_layout(),
        unzoom_button(),
        gates.tools_layout(),
        export_button("export-maps"),
    ]
    cards = html.Div([_card(rule) for rule in RULES], className="four", **_ENLARGED.marks())
    side = html.Div([_surface_card(), _lower_card()], className="side", **_TALL_TREE.equals(True).marks())
    beside = html.Div([gates.bar_layout(), side], className="beside")
    painters = [each.stores() for each in (draw_maps, name_sample, draw_surface, draw_curves)]
    return [
        html.P(id=Id.TUBE_FLAG, role="status"),
        html.Div(strip, className="strip"),
        region(Id.MAPS, [cards, beside, bump_card.layout()]),
        bump_card.hint_layout(),
        *painters,
    ]


def _card(rule: str) -> html.Section:
    title, choose = RULES[rule].title, CONTOURS.set(rule=rule)
    enlarge = (choose | DISPLAY.set(enlarged=True)).on_click() | DISPLAY["enlarged"].equals(False).shows()
    shrink = DISPLAY.set(enlarged=False).on_click() | _ENLARGED.shows()
    header = [
        html.H3(button(title, look="quiet", **choose.on_click())),
        html.P(id=f"missed-{rule}", className="missed"),
        button("⤢", f"Enlarge the {title.lower()} map", "quiet", id=f"enlarge-{rule}", **enlarge),
        button("Show all four", look="link", id=f"shrink-{rule}", **shrink),
    ]
    bands = [
        html.Span("Cells per band", className="note"),
        html.Div(id=f"bands-{rule}", className="band-bar"),
    ]
    return html.Section(
        [
            html.Header(header),
            html.P(id=f"caption-{rule}", className="caption"),
            plot(f"map-{rule}", title, "map"),
            html.Div(bands, className="bands"),
        ],
        className="card",
        **CONTOURS["rule"].equals(rule).marks(),
    )


def _surface_card() -> html.Section:
    height = segments(Id.HEIGHT, {name: height.title for name, height in HEIGHTS.items()})
    projection = segments(Id.PROJECTION, {"perspective": "Perspective", "orthographic": "Orthographic"})
    enlarge = _SURFACE.set(enlarged=True).on_click() | _SURFACE["enlarged"].equals(False).shows()
    shrink = _SURFACE.set(enlarged=False).on_click() | _FILLS_WINDOW.shows()
    header = [
        html.H3("Surface"),
        field("Height", height),
        button("⤢", "Enlarge the surface to fill the window", "quiet", id="enlarge-surface", **enlarge),
        button("Back to the maps (Esc)", id="shrink-surface", **shrink),
    ]
    footer = [
        html.P("Drag to turn", className="note"),
        field("Projection", projection, hidden=True),
    ]
    return html.Section(
        [
            html.Header(header),
            html.P(id=Id.CAPTION_SURFACE, className="caption"),
            plot(Id.SURFACE, "Density surface", "surface"),
            html.Footer(footer),
        ],
        id="surface-card",
        className="card pictured",
        **_FILLS_WINDOW.marks(),
    )


def _lower_card() -> html.Section:
    tabs = segments(Id.LOWER, {"curves": "One channel", "populations": "Populations"})
    on_curves, on_tree = _ON_CURVES.shows(), DISPLAY["lower"].equals("populations").shows()
    curves = [plot(Id.CURVE_X, "Density along X"), plot(Id.CURVE_Y, "Density along Y")]
    header = [
        field("Show", tabs, hidden=True),
        html.P("Each axis on its own", className="note", **on_curves),
        *populations.room_buttons(),
    ]
    return html.Section(
        [
            html.Header(header),
            html.Div(curves, className="fills pictured", **on_curves),
            html.Div(populations.layout(), className="fills", **on_tree),
        ],
        className="card",
    )


@painter([*MAP, DISPLAY["enlarged"], MODES], region=Id.MAPS)
def draw_maps(tab: Tab) -> Painting:
    sample, view, display = tab.sample, tab.view, tab.read(DISPLAY)
    smoothed = smooth(sample, view.plane, view.smoothing)
    rules = [view.rule] if display.enlarged else list(RULES)
    marginals = channel_curves(sample, view) if display.enlarged else None
    marks, peaks = mode_marks(tab, smoothed.projection), peaks_on(sample, view.plane)
    painting = Painting()
    painting.text[Id.REMARKS] = unbroken(" ".join(remarks(smoothed.projection)))
    painting.text[smoothing.Id.WIDTH_NOTE] = smoothing_note(smoothed, view.smoothing)
    for rule, plain in zip(rules, rule_maps(smoothed, view, rules, small=not display.enlarged), strict=True):
        figure, missed = point_out_missed(
            replace(plain, marks=marks, marginals=marginals), peaks, smoothed.density
        )
        painting.plots[f"map-{rule}"] = map_figure(figure)
        painting.text |= {f"caption-{rule}": unbroken(figure.caption), f"missed-{rule}": missed}
        painting.html[f"bands-{rule}"] = band_bar(figure.contours)
    return painting


@painter(PLANE)
def name_sample(tab: Tab) -> Painting:
    title = ": ".join(filter(None, [tab.tube.name, own_name(tab.view.plane)]))
    flag = tab.tube.standing.differences
    flag += " Gates on those channels give it no count: see Samples, then Panel." * bool(
        tab.tube.standing.swapped
    )
    return Painting(text={Id.TUBE_FLAG: flag, Id.SAMPLE_TITLE: title})


@painter(
    [*PLANE, SMOOTHING, CONTOURS["rule"], CONTOURS["parameters"], DISPLAY["height"], DISPLAY["projection"]],
    _TALL_TREE.equals(False),
    settled=True,
)
def draw_surface(tab: Tab) -> Painting:
    view, display = tab.view, tab.read(DISPLAY)
    figure = ringed_surface(smooth(tab.sample, view.plane, view.smoothing), view, display.height)
    return Painting(
        plots={Id.SURFACE: surface_figure(figure, display.projection)},
        text={Id.CAPTION_SURFACE: figure.caption},
    )


@painter([*PLANE, SMOOTHING], _ON_CURVES, settled=True)
def draw_curves(tab: Tab) -> Painting:
    x, y = channel_curves(tab.sample, tab.view)
    return Painting(plots={Id.CURVE_X: curve_figure(x), Id.CURVE_Y: curve_figure(y)})


bind(
    Control(Id.HEIGHT, DISPLAY["height"]),
    Control(Id.PROJECTION, DISPLAY["projection"]),
    Control(Id.LOWER, DISPLAY["lower"]),
)
