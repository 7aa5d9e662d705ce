"""The frame of the page: header, sidebar, pages and dialogs."""

from dash import html
from dash.development.base_component import Component

from flowviz.web import live
from flowviz.web.pages import PAGES
from flowviz.web.pages.modes import on_show
from flowviz.web.panels import (
    axes,
    compensation,
    contours,
    details,
    export,
    samples,
    smoothing,
    statistics,
    workspace,
)


def page_content() -> list[Component]:
    links = [html.A(page.title, href=f"#{name}") for name, page in PAGES.items()]
    with_sidebar = "|".join(name for name, page in PAGES.items() if page.sidebar)
    sidebar = [samples.layout(), axes.layout(), smoothing.layout(), contours.layout()]
    pages = [html.Div(p.layout(), className="page", **live.shown_when(f"page={n}")) for n, p in PAGES.items()]
    return [
        html.Header(
            [
                html.H1("flowviz"),
                html.Nav(links),
                on_show.banner_layout(),
                html.Div(id="connection", role="status"),
                workspace.bar_layout(),
            ],
            id="top",
        ),
        html.Aside(sidebar, id="sidebar", **live.shown_when(f"page={with_sidebar}")),
        html.Main(pages),
        compensation.dialog_layout(),
        details.dialog_layout(),
        export.dialog_layout(),
        statistics.dialog_layout(),
        workspace.dialog_layout(),
        html.Div(id="notices", role="status"),
    ]
