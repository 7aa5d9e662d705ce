"""The difference map and surface, and the list of regions, each of which can become a gate."""

from enum import auto
from itertools import count

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.gate_sketches import Sketch
from flowviz.density.differences.regions import Region
from flowviz.errors import FlowvizError
from flowviz.experiment import Document
from flowviz.experiment.edits import gates as edits
from flowviz.figures import difference_wording as wording
from flowviz.figures.difference_plots import colour_of
from flowviz.figures.differences import describe_plot
from flowviz.figures.screen.differences import difference_figure
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.screen.surface import surface_figure
from flowviz.web.pages.compare.choosing import AS_DIFFERENCES, chooser
from flowviz.web.pairing import PAIRING, difference_plot
from flowviz.web.sections import GATING, PLANE
from flowviz.web.tab import Tab
from flowviz.web.widgets import plot, region
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.heavy import heavy_painter, progress_place
from flowviz.web.wiring.painters import Painting
from flowviz.web.wiring.registry import Ids

_KEY = "Orange: more in B. Blue: fewer. Grey: within chance."


class Id(Ids):
    DIFFERENCES = auto()
    DIFFERENCE_PROGRESS = auto()
    DIFFERENCE_MAP = auto()
    DIFFERENCE_SURFACE = auto()
    DIFFERENCE_HEADLINE = auto()
    DIFFERENCE_LIST = auto()


def layout() -> list[Component]:
    def card(title: html.H3, *parts: Component) -> html.Section:
        return html.Section([html.Header(title), *parts], className="card")

    cards = [
        card(
            html.H3("Where B differs from A"),
            html.P(_KEY, className="caption"),
            plot(Id.DIFFERENCE_MAP, "Difference map", "map"),
        ),
        card(html.H3("B’s density less A’s"), plot(Id.DIFFERENCE_SURFACE, "Difference surface", "surface")),
        card(html.H3(id=Id.DIFFERENCE_HEADLINE, role="status"), html.Div(id=Id.DIFFERENCE_LIST)),
    ]
    return [
        chooser(),
        progress_place(Id.DIFFERENCE_PROGRESS, **AS_DIFFERENCES.shows()),
        region(Id.DIFFERENCES, cards, **AS_DIFFERENCES.shows()),
        draw_differences.stores(),
    ]


@heavy_painter([*PLANE, PAIRING], Id.DIFFERENCE_PROGRESS, when=AS_DIFFERENCES, region=Id.DIFFERENCES)
def draw_differences(tab: Tab) -> Painting:
    described = describe_plot(tab.experiment, difference_plot(tab))
    flat, surface = described.plots()
    lines = [
        node("p", wording.meaning(described.compared), className="meaning"),
        *(node("p", note, className="warning") for note in described.notes),
        *(_line(number, each) for number, each in enumerate(described.compared.regions, 1)),
    ]
    return Painting(
        plots={Id.DIFFERENCE_MAP: difference_figure(flat), Id.DIFFERENCE_SURFACE: surface_figure(surface)},
        text={Id.DIFFERENCE_HEADLINE: flat.title},
        html={Id.DIFFERENCE_LIST: lines},
    )


def _line(number: int, found: Region) -> Json:
    badge = node("i", f"{number}{wording.arrow(found)}", style={"background": colour_of(found)})
    gates = node(
        "button",
        "Gate",
        type="button",
        id=f"gate-region-{number}",
        aria_label=f"Make region {number} a gate",
        **gate_region.on_click(found.location),
    )
    facts = [
        wording.cells_in(found, 0),
        wording.cells_in(found, 1),
        f"{wording.chance(found)} for the whole map",
    ]
    header = node("header", badge, node("b", wording.fold_change(found)), gates)
    return node("div", header, *(node("p", fact) for fact in facts), className="difference")


@Action
def gate_region(tab: Tab, location: tuple[float, float]) -> Outcome:
    """The region is known by its `location`, so a list that has gone out of date cannot gate another."""
    described = describe_plot(tab.experiment, difference_plot(tab))
    found = next((each for each in described.compared.regions if each.location == location), None)
    if found is None:
        raise FlowvizError("The comparison has changed since that list was made. Choose from the new one.")
    tube, (border, *holes) = described.tubes[0], (ring[:-1] for ring in found.outlines)
    sketch = Sketch.parse({"tool": "polygon", "points": border.tolist()})

    def add(document: Document) -> Document:
        drawn = edits.draw_gate(document, tube.sample, tube.on(described.plane), sketch, tuple(holes))
        taken = {each.name for each in document.gates.populations}
        names = (f"{'Gained' if found.ratio > 1 else 'Lost'} {number}" for number in count(1))
        return edits.rename_gate(drawn, drawn.gates.gates[-1].id, next(n for n in names if n not in taken))

    gate = tab.edit(add, "Gate a difference").gates.gates[-1]
    notice = f"“{gate.name}” is now a gate in every tube. The Results page can plot it by condition."
    return Outcome(GATING.set(tool=None, selected=gate.id), notice)
