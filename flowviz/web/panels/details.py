"""A sample's instrument, date, channels and keywords. Keywords can be personal, so they come on request."""

from enum import auto

from dash import html

from flowviz.cytometry.channel import Channel
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.matrix_choice import compensation_state
from flowviz.figures.description import shortened
from flowviz.web.sections import TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import Child, dialog, table
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids

MOST_KEYWORDS = 5000


class Id(Ids):
    DETAILS = auto()
    DETAILS_CONTENT = auto()


def dialog_layout() -> html.Dialog:
    return dialog(
        Id.DETAILS,
        "Sample details",
        html.Div(id=Id.DETAILS_CONTENT, className="scrolls"),
        show_details.stores(),
    )


@painter(TUBE)
def show_details(tab: Tab) -> Painting:
    sample = tab.sample
    facts = {
        "File": sample.name,
        "Instrument": "Simulated" if sample.simulated else sample.instrument or "Not recorded",
        "Date": sample.date or "Not recorded",
        "Events": f"{sample.n_events:,}",
        "Compensation": compensation_state(sample, tab.tube.compensation).reason,
    }
    channels: list[list[Child]] = []
    for channel in tab.tube.with_dyes.channels:
        holds = kind_of(tab.tube.with_dyes, channel)
        kind = html.Div([html.Div(holds.kind.title), html.Div(holds.reason, className="note")])
        channels.append([str(channel.index + 1), channel.name, channel.label, _range(channel), kind])
    keywords = [[key, shortened(value, 2000)] for key, value in sample.keywords.items()]
    listed = (
        f"Keywords ({len(keywords):,})"
        if len(keywords) <= MOST_KEYWORDS
        else f"First {MOST_KEYWORDS:,} keywords"
    )
    content = [
        html.Dl([part for name, fact in facts.items() for part in (html.Dt(name), html.Dd(fact))]),
        table(["", "Channel", "Label", "Range", "What it holds, and why"], channels),
        html.Details([html.Summary(listed), table(["Keyword", "Value"], keywords[:MOST_KEYWORDS], "wraps")]),
    ]
    return Painting(html={Id.DETAILS_CONTENT: content})


def _range(channel: Channel) -> str:
    if channel.top is None:
        return ""
    top = f"{channel.top:,.6g}" if channel.top < 1e6 else f"{channel.top:,.0f}"
    return f"to {top}" if channel.log_floor is None else f"{channel.log_floor:g} to {top}, log amplifier"
