"""From single-stain controls to a matrix, and the checks of a matrix and of a run."""

from collections.abc import Callable

from dash import html
from dash.development.base_component import Component

from flowviz.web.pages.compensation import check, controls, matrix, run, spectra
from flowviz.web.pages.compensation.state import COMPENSATION, TabName, on_tab
from flowviz.web.widgets import button

# Each tab's title and layout. Its parts lie side by side, and fill the page under the tabs.
TABS: dict[TabName, tuple[str, Callable[[], list[Component]]]] = {
    "controls": ("Controls", controls.layout),
    "matrix": ("Matrix", matrix.layout),
    "check": ("Check", check.layout),
    "spectra": ("Spectra", spectra.layout),
    "run": ("Run", run.layout),
}


def layout() -> list[Component]:
    tabs = [
        button(
            title,
            id=f"compensation-tab-{name}",
            **COMPENSATION.set(tab=name).on_click(),
            **on_tab(name).marks(),
        )
        for name, (title, _) in TABS.items()
    ]
    bodies = [
        html.Div(parts(), id=f"compensation-{name}", className="results-body", **on_tab(name).shows())
        for name, (_, parts) in TABS.items()
    ]
    return [html.Div(tabs, id="compensation-tabs"), *bodies]
