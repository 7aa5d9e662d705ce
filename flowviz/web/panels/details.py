"""A sample's instrument, date, channels and keywords. Keywords can be personal, so they come on request."""

from dash import html

from flowviz.cytometry.channel import Channel
from flowviz.figures.description import shortened
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.widgets import dialog, table

MOST_KEYWORDS = 5000


def dialog_layout() -> html.Dialog:
    return dialog("details", "Sample details", html.Div(id="details-content", className="scrolls"))


@live.frame("details", watches=["sample"], when="dialog=details")
def show_details(request: Request) -> Update:
    sample = request.sample
    facts = {
        "File": sample.name,
        "Instrument": "Simulated" if sample.simulated else sample.instrument or "Not recorded",
        "Date": sample.date or "Not recorded",
        "Events": f"{sample.n_events:,}",
        "Compensation": sample.compensation_note or "The file has a spillover matrix.",
    }
    channels = [[str(c.index + 1), c.name, c.label, _range(c)] for c in sample.channels]
    keywords = [[key, shortened(value, 2000)] for key, value in sample.keywords.items()]
    listed = (
        f"Keywords ({len(keywords):,})"
        if len(keywords) <= MOST_KEYWORDS
        else f"First {MOST_KEYWORDS:,} keywords"
    )
    content = [
        html.Dl([part for name, fact in facts.items() for part in (html.Dt(name), html.Dd(fact))]),
        table(["", "Channel", "Label", "Range"], channels),
        html.Details([html.Summary(listed), table(["Keyword", "Value"], keywords[:MOST_KEYWORDS], "wraps")]),
    ]
    return Update(html={"details-content": content})


def _range(channel: Channel) -> str:
    if channel.top is None:
        return ""
    top = f"{channel.top:,.6g}" if channel.top < 1e6 else f"{channel.top:,.0f}"
    return f"to {top}" if channel.log_floor is None else f"{channel.log_floor:g} to {top}, log amplifier"
