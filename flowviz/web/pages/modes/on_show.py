"""The banner that says that one mode's cells are on show, with the way back."""

from enum import auto

from dash import html

from flowviz.web.pages.modes.progress import keep_searching
from flowviz.web.sections import FOCUS, PLACE, PLANE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids

_CHOSEN = FOCUS["mode"].differs_from(None)


class Id(Ids):
    MODE_ON_SHOW_NAME = auto()


def banner_layout() -> html.Div:
    back = button("Show all cells", id="leave-mode", **FOCUS.set(mode=None).on_click())
    to_maps = html.A("See its maps", href="#maps", **PLACE["page"].equals("modes").shows())
    content = [html.Span(id=Id.MODE_ON_SHOW_NAME), to_maps, back, name_mode.stores(), keep_searching.stores()]
    shown = _CHOSEN & PLACE["page"].equals("maps", "estimators", "modes")
    return html.Div(content, id="mode-on-show", role="status", **shown.shows())


@painter(PLANE, _CHOSEN)
def name_mode(tab: Tab) -> Painting:
    """A choice that has outlived its search is dropped."""
    if (choice := tab.plane.mode) is None:
        return Painting(changes=FOCUS.set(mode=None))
    return Painting(text={Id.MODE_ON_SHOW_NAME: choice.name})
