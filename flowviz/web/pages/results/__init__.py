"""From gates to the answer: tables, histograms, a statistic against a condition, and the figure."""

from collections.abc import Callable

from dash import html
from dash.development.base_component import Component

from flowviz.web.pages.results import condition, figure, histograms, table
from flowviz.web.pages.results.state import RESULTS, TabName, on_tab
from flowviz.web.widgets import button

# Each tab's title and layout. Its parts lie side by side, and fill the page under the tabs.
TABS: dict[TabName, tuple[str, Callable[[], list[Component]]]] = {
    "table": ("Table", table.layout),
    "histograms": ("Histograms", histograms.layout),
    "condition": ("By condition", condition.layout),
    "figure": ("Figure", figure.layout),
}


def layout() -> list[Component]:
    tabs = [
        button(title, id=f"results-tab-{name}", **RESULTS.set(tab=name).on_click(), **on_tab(name).marks())
        for name, (title, _) in TABS.items()
    ]
    bodies = [
        html.Div(parts(), id=f"results-{name}", className="results-body", **on_tab(name).shows())
        for name, (_, parts) in TABS.items()
    ]
    return [html.Div(tabs, id="results-tabs"), *bodies]
