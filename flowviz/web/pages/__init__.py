"""The pages, by the name in their URL. The first is the front page."""

from collections.abc import Callable
from dataclasses import dataclass

from dash.development.base_component import Component

from flowviz.web.pages import compare, estimators, learn, maps, modes


@dataclass(frozen=True)
class Page:
    title: str
    layout: Callable[[], list[Component]]
    sidebar: bool = True


PAGES = {
    "maps": Page("Maps", maps.layout),
    "compare": Page("Compare", compare.layout),
    "estimators": Page("Estimators", estimators.layout),
    "modes": Page("Modes", modes.layout),
    "learn": Page("Learn", learn.layout, sidebar=False),
}
