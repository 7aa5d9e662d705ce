"""The dialog that shows a population in colour on the plots of its ancestors."""

from enum import auto

from dash import html

from flowviz.figures.description import Blank
from flowviz.figures.gate_plots import BACKGATED, backgating
from flowviz.figures.screen.tile import tile
from flowviz.web.panels.gate_selection import SELECTION, selected_population
from flowviz.web.sections import MAP
from flowviz.web.tab import Tab
from flowviz.web.tiles import blank_tile
from flowviz.web.widgets import dialog, region
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids


class Id(Ids):
    BACKGATING = auto()
    BACKGATING_KEY = auto()
    BACKGATING_REGION = auto()
    ANCESTORS = auto()


def dialog_layout() -> html.Dialog:
    plots = region(Id.BACKGATING_REGION, [html.Div(id=Id.ANCESTORS, className="scrolls")])
    return dialog(Id.BACKGATING, "Backgating", html.P(id=Id.BACKGATING_KEY), plots, draw_ancestors.stores())


@painter([*MAP, *SELECTION], region=Id.BACKGATING_REGION)
def draw_ancestors(tab: Tab) -> Painting:
    population, cards = selected_population(tab), []
    for figure in backgating(tab.tube, tab.view, population.id):
        if isinstance(figure, Blank):
            parts = blank_tile(figure.title, figure.reason)
        else:
            parts = [html.H3(figure.title), html.P(figure.note, className="caption"), tile(figure)]
        cards.append(html.Section(parts, className="card tile"))
    held = tab.tube.count(population.id)
    key: list[Markup] = [
        html.B(f"● {population.name}", style={"color": BACKGATED}),
        f" ({held.reason or f'{held.events:,} events'}) on each of its ancestors, in {tab.tube.name}.",
    ]
    return Painting(html={Id.ANCESTORS: cards, Id.BACKGATING_KEY: key})
