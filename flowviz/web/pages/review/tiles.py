"""One tube's tile on the Review page, and what can be done on it."""

from dataclasses import replace

from dash import html

from flowviz.analysis.gate_sketches import reshaped
from flowviz.analysis.settings import AxisSettings, View
from flowviz.errors import FlowvizError
from flowviz.experiment.tube import Tube
from flowviz.figures.gate_plots import with_backgated
from flowviz.figures.gates import gate_percent
from flowviz.figures.panels import gated_map
from flowviz.figures.screen.parts import node
from flowviz.figures.screen.tile import tile
from flowviz.web.pages.review.drift import on_tile
from flowviz.web.pages.review.subject import RANKING, ranking_key, tile_plane
from flowviz.web.panels.gate_scope import move_gate, override_mark
from flowviz.web.panels.gate_selection import selected_population
from flowviz.web.panels.gates import Reshaping, outline
from flowviz.web.panels.gating_path import show_gate
from flowviz.web.sections import CONTOURS, DISPLAY, SMOOTHING
from flowviz.web.tab import Tab
from flowviz.web.tiles import TILES, paint_tiles
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Json


class TileReshaping(Reshaping):
    axes: tuple[AxisSettings, AxisSettings]


@painter([TILES])
def draw_review_tiles(tab: Tab) -> Painting:
    layers: dict[str, Json] = {}  # what gate-tiles.js draws over each plot, by sample id

    def draw(sample_id: str, x: AxisSettings, y: AxisSettings) -> list[Markup]:
        tube, key = tab.experiment.tube(sample_id), selected_population(tab).id
        gate = tube.gates.gate(key)
        plane = tile_plane(tube, gate, x, y)
        held, parent = tube.count(key), tube.count(gate.parent).events
        if held.events is None or not parent:
            raise FlowvizError(held.reason or "The gate’s parent holds no events in this tube.")
        view = View(plane=plane, smoothing=tab.read(SMOOTHING), **dict(tab.read(CONTOURS)))
        figure = gated_map(tube.sample, view, tube.name, small=True)
        outlines = [outline(tab, tube, drawn) for drawn in figure.gates if drawn.id == gate.id]
        if not outlines:  # as for a Boolean gate
            figure = with_backgated(figure, tube.sample, plane, key)
        layers[sample_id] = {"gates": outlines, "bounds": [figure.x.bounds, figure.y.bounds], "axes": [x, y]}
        suggested, offer = on_tile(tab, tube, plane)
        plot = [tile(replace(figure, gates=suggested)), node("svg", svg=True, className="gate-layer")]
        name = button(
            tube.short_name,
            look="quiet",
            title=f"Open {tube.name} on the maps",
            **inspect_tube.on_click(tube.id),
        )
        return [
            html.Header([html.H3(name), html.B(gate_percent(held.events / parent), className="percent")]),
            html.P(f"{held.events:,} of {parent:,}{' (pinned)' * (key in tube.pinned)}", className="caption"),
            node("div", *plot, className="tile-plot", tabindex=0, aria_label=f"The gate in {tube.name}"),
            *offer,
            *_remarks(tab, tube, gate.id),
            html.P(figure.caption, className="note"),
        ]

    painting = paint_tiles(tab, draw)
    painting.data["tile-gates"] = layers
    return painting


def _remarks(tab: Tab, tube: Tube, gate_id: str) -> list[Markup]:
    """The lines under a tile's plot, each with any button that acts on it."""
    ranking = tab.read(RANKING)
    reason = ranking.reasons.get(tube.id) if ranking.about == ranking_key(tab) else None
    why: list[Markup] = [html.P(reason, className="unusual")] if reason else []
    return why + override_mark(tab, tube, gate_id, f"reset-tile-{tube.id}")


@Action
def reshape_on_tile(tab: Tab, edit: TileReshaping) -> None:
    tube = tab.experiment.tube(edit.sample)
    gate = tube.gates.gate(edit.id)
    shape = reshaped(tube.sample, tile_plane(tube, gate, *edit.axes), gate, edit.sketch).shape
    move_gate(tab, tube, gate.id, shape, edit.scope)


@Action
def inspect_tube(tab: Tab, sample_id: str) -> Outcome:
    opened = tab.open_sample(sample_id)
    shown = show_gate(tab.after(opened), selected_population(tab).id)
    return Outcome(opened | shown | DISPLAY.set(lower="populations"), data={"go-to": "maps"})
