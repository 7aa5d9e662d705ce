"""Several samples under the same gates and on locked axes, as a grid or overlaid."""

from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.comparison import Tube, locked
from flowviz.analysis.populations import population_name
from flowviz.analysis.settings import Plane, Settings
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.errors import FlowvizError
from flowviz.figures.description import Blank
from flowviz.figures.panels import overlaid, tube_map
from flowviz.figures.screen.flat import curve_figure, map_figure
from flowviz.figures.screen.tile import tile
from flowviz.web import live
from flowviz.web.live import Choice, Request, Update
from flowviz.web.widgets import button, export_button, field, plot, region, segments, unzoom_button
from flowviz.web.workspace import Entry


class Compare(Settings):
    ticked: tuple[str, ...] | None = None  # None is every upload, as they come
    shown_as: Literal["grid", "overlay"] = "grid"


class Batch(Settings):
    plane: Plane
    ids: tuple[str, ...]


live.section("compare", Compare())
_WATCHES = ["sample", "view", "compare", "matrices"]


def layout() -> list[Component]:
    shown_as = live.bound(segments("compare-as", {"grid": "Grid", "overlay": "Overlay"}), "compare.shown_as")
    strip = [
        html.H2(id="compare-title"),
        html.P("The same axes and gates for all. Each is normalised to its own events.", className="note"),
        html.Progress(id="compare-progress", hidden=True),
        unzoom_button(),
        field("Show as", shown_as),
        export_button("export-comparison"),
    ]
    chooser = [
        html.Div(id="compare-chips"),
        button("All", look="link", id="compare-all", **live.sets({"compare.ticked": None})),
        button("None", look="link", id="compare-none", **live.sets({"compare.ticked": []})),
    ]
    curves = html.Section(
        [html.Div(id="overlay-key"), *(plot(f"overlay-{a}", "Curves") for a in "xy")], className="card"
    )
    overlay = html.Section(
        [html.P(id="overlay-caption", className="caption"), plot("overlay-map", "Overlaid contours", "map")],
        className="card",
    )
    return [
        html.Div(strip, className="strip"),
        html.Div(chooser, className="row", id="compare-chooser"),
        region("grid", [html.Div(id="tiles")], **live.shown_when("compare.shown_as=grid")),
        region("overlay", [overlay, curves], **live.shown_when("compare.shown_as=overlay")),
    ]


def _ticked(request: Request) -> list[Entry]:
    entries, ticked = request.workspace.entries(), request.section("compare", Compare).ticked
    if ticked is None:
        return [entry for entry in entries if not entry.simulated] or entries
    return [entry for entry in entries if entry.id in ticked]


def _tube(request: Request, sample_id: str) -> Tube:
    if sample_id == request.choice.id:
        return Tube(request.sample, request.view.plane.matrix)
    return Tube(request.workspace.sample(sample_id), request.matrix_of(Choice(id=sample_id)))


def compared_tubes(request: Request) -> list[Tube]:
    return [_tube(request, entry.id) for entry in _ticked(request)]


@live.frame("compare-chips", ["sample", "compare.ticked", "view.plane.selection"], "page=compare")
def list_choices(request: Request) -> Update:
    ticked = {entry.id for entry in _ticked(request)}
    chips = []
    for entry in request.workspace.entries():
        toggles = {"aria-pressed": str(entry.id in ticked).lower(), **live.runs("tick-sample", entry.id)}
        chips.append(button(entry.name, look="chip", id=f"tick-{entry.id}", **toggles))
    title = population_name(request.view.plane.but(mode=None)) or ALL_EVENTS
    return Update(html={"compare-chips": chips}, text={"compare-title": title})


@live.action("tick-sample")
def tick_sample(request: Request) -> Update:
    ticked = {entry.id for entry in _ticked(request)} ^ {str(request.argument)}
    return Update(state={"compare.ticked": sorted(ticked)})


@live.frame("grid", _WATCHES, "page=compare & compare.shown_as=grid", "grid")
def lay_out_grid(request: Request) -> Update:
    """Locks the axes. The browser then asks for the tiles a few at a time, and shows its progress."""
    ids = tuple(entry.id for entry in _ticked(request))
    if not ids:
        raise FlowvizError("Tick the samples to compare.")
    plane = locked(request.view.plane, request.sample, [_tube(request, each) for each in ids])
    return Update(data={"grid": Batch(plane=plane, ids=ids)})


@live.action("tiles")
def draw_tiles(request: Request) -> Update:
    batch, update = Batch.parse(request.argument), Update()
    for sample_id in batch.ids:
        figure = tube_map(_tube(request, sample_id), request.view.but(plane=batch.plane), small=True)
        parts: list[Any] = [html.H3(figure.title, title=figure.title)]
        if isinstance(figure, Blank):
            parts.append(html.P(figure.reason, className="note reason"))
        else:
            parts += [
                html.P(figure.note, className="caption"),
                tile(figure),
                html.P(figure.caption, className="note"),
            ]
        update.html[f"tile-{sample_id}"] = parts
    return update


@live.frame("overlay", _WATCHES, "page=compare & compare.shown_as=overlay", "overlay")
def draw_overlay(request: Request) -> Update:
    tubes = compared_tubes(request)
    figure, x, y, notes = overlaid(
        tubes, request.view.but(plane=locked(request.view.plane, request.sample, tubes))
    )
    key = [html.P([html.I(style={"background": each.colour}), each.name]) for each in figure.overlays]
    return Update(
        plots={
            "overlay-map": map_figure(figure),
            "overlay-x": curve_figure(*x),
            "overlay-y": curve_figure(*y),
        },
        text={"overlay-caption": f"{figure.title}: {figure.caption}"},
        html={"overlay-key": [*key, *(html.P(note, className="note") for note in notes)]},
    )
