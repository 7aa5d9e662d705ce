"""The cells that every table of modes has."""

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.modes import Summary
from flowviz.analysis.phenotypes import words_for
from flowviz.figures.modes import colour_of, share_text

MOST_LISTED = 200
_SIGN_LOOKS = {"+": "positive", "hi": "positive", "−": "negative"}


def badge(index: int) -> html.Span:
    return html.Span(str(index + 1), className="badge", style={"background": colour_of(index)})


def phenotype_cell(summary: Summary, index: int, name: str = "") -> html.Td:
    words: list[Component | str] = []
    for word, sign in words_for(summary.markers, summary.modes[index].signs, brief=True):
        words += [html.Span(word, className=_SIGN_LOOKS.get(sign, "")), " "]
    named: list[Component | str] = [html.Span(name, className="given-name"), " "] if name else []
    phenotype = words[:-1] or [summary.phenotype(index, brief=True)]
    return html.Td([*named, *phenotype], title=summary.phenotype(index))


def size_cells(count: int, summary: Summary) -> list[html.Td]:
    return [html.Td(f"{count:,}"), html.Td(share_text(count, summary))]
