"""The banner that says that one mode's cells are on show, with the way back."""

from dash import html

from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.widgets import button


def banner_layout() -> html.Div:
    back = button("Show all cells", id="leave-mode", **live.sets({"view.plane.mode": None}))
    to_maps = html.A("See its maps", href="#maps", **live.shown_when("page=modes"))
    content = [html.Span(id="mode-on-show-name"), to_maps, back]
    return html.Div(
        content,
        id="mode-on-show",
        role="status",
        **live.shown_when("view.plane.mode & page=maps|estimators|modes"),
    )


@live.frame("mode-on-show", ["view.plane.mode"], "view.plane.mode")
def name_mode(request: Request) -> Update:
    choice = request.view.plane.mode
    return Update(text={"mode-on-show-name": choice.name if choice else ""})
