"""The dialog that fills conditions from the samples' names or keywords, with a preview."""

from contextlib import suppress
from enum import auto
from typing import Literal

from dash import html
from pydantic import Field

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment import filling
from flowviz.experiment.edits.samples import set_conditions
from flowviz.experiment.names import natural_order
from flowviz.figures.screen.parts import node
from flowviz.web.sections import CLOSE_DIALOG, EXPERIMENT
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, field, painted_box, row, segments
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.controls import Control, bind
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes, Section

_PREVIEWED = 50
_SOURCES = {"split": "Split the names", "pattern": "Match a pattern", "keyword": "Take a keyword"}
_HINTS = {
    "split": "Name the parts that you want as columns. The others are left out.",
    "pattern": "Put each column’s name in braces, and * for text to skip, as in {Mouse}_*_day{Day}.",
    "keyword": "The keywords that differ between the samples come first.",
}


class Filling(Settings):
    source: Literal["split", "pattern", "keyword"] = "split"
    separators: str = "_"
    pattern: str = ""
    keyword: str = ""
    titles: dict[str, str] = Field(default_factory=dict)  # the user's names for the preview's columns


FILL = Section("fill", Filling, stored=False)


class Id(Ids):
    FILL_CONDITIONS = auto()
    FILL_SOURCE = auto()
    FILL_SETTING = auto()
    FILL_NOTE = auto()
    FILL_PREVIEW = auto()


def dialog_layout() -> html.Dialog:
    fills = button("Fill", look="primary", id=fill_columns.name, **fill_columns.on_click())
    return dialog(
        Id.FILL_CONDITIONS,
        "Fill conditions",
        field("Source", segments(Id.FILL_SOURCE, _SOURCES), hidden=True),
        html.Div(id=Id.FILL_SETTING),
        html.Div(id=Id.FILL_PREVIEW, className="scrolls"),
        row(html.P(id=Id.FILL_NOTE), fills),
        preview_filling.stores(),
    )


def _keywords(tab: Tab) -> dict[str, dict[str, str]]:
    """Each readable sample's, by its id."""
    found, survey = {}, tab.experiment.roster.survey
    for entry in tab.document.samples:
        with suppress(FlowvizError):
            found[entry.id] = survey.about(entry, filling.descriptive_keywords)
    return found


def _keyword_choices(tab: Tab) -> list[str]:
    samples = _keywords(tab).values()
    names = {name for each in samples for name in each}
    return sorted(
        names, key=lambda name: (len({each.get(name) for each in samples}) < 2, natural_order(name))
    )


def _found(tab: Tab) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The columns' titles by their keys in `Filling.titles`, and the cells of each sample that has any."""
    wanted, samples = tab.read(FILL), tab.document.samples
    if wanted.source == "split":
        rows = {entry.id: filling.split_name(entry.name, wanted.separators) for entry in samples}
        titles = {f"part {n + 1}": "" for n in range(max(map(len, rows.values()), default=0))}
    elif wanted.source == "pattern":
        titles = {f"field {name}": name for name in filling.fields_in(wanted.pattern)}
        rows = {entry.id: filling.match_name(entry.name, wanted.pattern) for entry in samples}
    elif choices := _keyword_choices(tab):
        keyword = wanted.keyword if wanted.keyword in choices else choices[0]
        titles = {f"keyword {keyword}": keyword.removeprefix("$")}
        rows = {key: [each[keyword]] for key, each in _keywords(tab).items() if keyword in each}
    else:
        raise FlowvizError("These samples have no keywords. Only FCS files do.")
    return {key: wanted.titles.get(key, title).strip() for key, title in titles.items()}, {
        key: cells for key, cells in rows.items() if cells
    }


@painter([*EXPERIMENT, FILL])
def preview_filling(tab: Tab) -> Painting:
    samples = tab.document.samples
    try:
        titles, rows = _found(tab)
        known = {column.casefold() for column in tab.document.condition_columns}
        replaced = [title for title in titles.values() if title.casefold() in known]
        note = f"{len(rows):,} of {len(samples):,} samples have values."
        note += f" They replace those in {', '.join(replaced)}." if replaced else ""
    except FlowvizError as refusal:
        titles, rows, note = {}, {}, str(refusal)
    boxes = [
        painted_box(
            f"fill-title-{at}",
            title,
            f"Column for {key}",
            placeholder="Name to keep it",
            **name_filled.on_change(key),
        )
        for at, (key, title) in enumerate(titles.items())
    ]
    lines = []
    for entry in sorted(samples, key=lambda each: each.id in rows)[:_PREVIEWED]:  # misfits first
        cells = [*rows.get(entry.id, []), *[""] * len(titles)][: len(titles)]
        lines.append(node("tr", *(node("td", each) for each in (entry.name, *cells))))
    head = node("thead", node("tr", node("th", "Sample"), *(node("th", box) for box in boxes)))
    preview = node("table", head, node("tbody", *lines), className="table")
    return Painting(
        html={Id.FILL_SETTING: _setting(tab), Id.FILL_PREVIEW: [preview]}, text={Id.FILL_NOTE: note}
    )


def _setting(tab: Tab) -> list[Markup]:
    wanted = tab.read(FILL)
    name, label = {"split": ("separators", "Split at any of"), "pattern": ("pattern", "Pattern")}.get(
        wanted.source, ("keyword", "Keyword")
    )
    changes = change_filling.on_change(name)
    if wanted.source == "keyword":
        choices = [
            node("option", each, value=each, selected=each == wanted.keyword)
            for each in _keyword_choices(tab)
        ]
        control = node("select", *choices, id="fill-keyword", **changes)
    else:
        control = painted_box(f"fill-{name}", getattr(wanted, name), label, **changes)
    return [node("label", label, control), html.P(_HINTS[wanted.source], className="note")]


@Action
def change_filling(tab: Tab, change: Typed[Literal["separators", "pattern", "keyword"]]) -> Changes:
    return FILL[change.about].set(str(change.value))


@Action
def name_filled(tab: Tab, name: Typed[str]) -> Changes:
    return FILL["titles"][name.about].set(str(name.value))


@Action
def fill_columns(tab: Tab) -> Changes:
    titles, rows = _found(tab)
    named = [title for title in titles.values() if title]
    if not named or len({title.casefold() for title in named}) < len(named):
        raise FlowvizError("Give each column that you want a name of its own, at the top of the preview.")
    if not rows:
        raise FlowvizError("No sample’s name fits this pattern.")
    conditions = filling.as_conditions(rows, list(titles.values()))
    tab.edit(lambda document: set_conditions(document, conditions), f"Fill {', '.join(named)}")
    return CLOSE_DIALOG | FILL.set(titles={})


bind(Control(Id.FILL_SOURCE, FILL["source"]))
