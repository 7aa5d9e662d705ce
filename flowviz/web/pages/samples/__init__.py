"""The experiment's samples with their conditions, and its panel."""

from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.web.pages.samples import panel, table
from flowviz.web.pages.samples.state import ON_PANEL, ON_SAMPLES, SAMPLES_PAGE, last_report
from flowviz.web.sections import EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import field, segments
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids


class Id(Ids):
    SAMPLES_TAB = auto()
    SAMPLES_HEADING = auto()
    SHEET_REPORT = auto()


def layout() -> list[Component]:
    strip = [
        field("Show", segments(Id.SAMPLES_TAB, {"samples": "Samples", "panel": "Panel"}), hidden=True),
        html.H2(id=Id.SAMPLES_HEADING),
        html.Div(table.tools_layout(), className="tools", **ON_SAMPLES.shows()),
        html.Div(panel.tools_layout(), className="tools", **ON_PANEL.shows()),
    ]
    return [
        html.Div(strip, className="strip"),
        html.P(id=Id.SHEET_REPORT, role="status"),
        html.Div(table.layout(), className="part", **ON_SAMPLES.shows()),
        html.Div(panel.layout(), className="part", **ON_PANEL.shows()),
        head_samples_page.stores(),
    ]


@painter([*EXPERIMENT, SAMPLES_PAGE])
def head_samples_page(tab: Tab) -> Painting:
    count = len(tab.document.samples)
    heading = f"{tab.document.name}: {count:,} sample{'s' * (count != 1)}"
    return Painting(text={Id.SAMPLES_HEADING: heading, Id.SHEET_REPORT: last_report(tab)})


bind(Control(Id.SAMPLES_TAB, SAMPLES_PAGE["shown"]))
