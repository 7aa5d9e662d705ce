"""The dialog in which modes are named, merged, and kept as populations."""

from enum import auto
from typing import Any

from dash import html

from flowviz.analysis.modes import Summary
from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment.edits import modes as edits
from flowviz.figures.modes import share_text
from flowviz.web.pages.modes.rows import MOST_LISTED, badge, phenotype_cell
from flowviz.web.pages.modes.state import SEARCH, summary_on_show
from flowviz.web.sections import CLOSE_DIALOG, DISPLAY
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, painted_box, region, row
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids


class Id(Ids):
    MODE_NAMING = auto()
    MODE_NAMES = auto()
    MODE_NAMES_REGION = auto()
    MODE_NAMES_NOTE = auto()


class WhichMode(Settings):
    digest: str
    number: int


def dialog_layout() -> html.Dialog:
    advice = (
        "Name the modes that you want. To merge modes, give them the same name. A kept population joins the "
        "gate tree, and is counted in every tube."
    )
    keep = button("Keep as populations", look="primary", id=keep_modes.name, **keep_modes.on_click())
    return dialog(
        Id.MODE_NAMING,
        "Name, merge and keep modes",
        html.P(advice, className="note"),
        region(Id.MODE_NAMES_REGION, [html.Div(id=Id.MODE_NAMES, className="scrolls modes-table")]),
        row(html.P(id=Id.MODE_NAMES_NOTE, className="note"), keep),
        list_mode_names.stores(),
    )


def _summary(tab: Tab) -> Summary:
    if (summary := summary_on_show(tab)) is None:
        raise FlowvizError("The search has not finished. Close this, and wait for the table.")
    return summary


@painter(SEARCH, region=Id.MODE_NAMES_REGION)
def list_mode_names(tab: Tab) -> Painting:
    summary, rows = _summary(tab), []
    names = tab.document.mode_names.get(summary.digest, {})
    for number, mode in enumerate(summary.modes[:MOST_LISTED], 1):
        typed = name_a_mode.on_change(WhichMode(digest=summary.digest, number=number))
        label = f"Name of mode {number}"
        box: Any = painted_box(f"mode-name-{number}", names.get(number, ""), label, maxlength=200, **typed)
        cells = [html.Td(badge(number - 1)), phenotype_cell(summary, number - 1)]
        rows.append(html.Tr([*cells, html.Td(share_text(mode.count, summary)), html.Td(box)]))
    head = html.Thead(
        html.Tr([html.Th(each, scope="col") for each in ("Mode", "Phenotype", "Share", "Name")])
    )
    groups = edits.named_modes(tab.document, summary).items()
    note = "; ".join(f"{name} = {' + '.join(map(str, numbers))}" for name, numbers in groups)
    return Painting(
        html={Id.MODE_NAMES: [html.Table([head, html.Tbody(rows)], className="table")]},
        text={Id.MODE_NAMES_NOTE: note or "No mode has a name yet."},
    )


@Action
def name_a_mode(tab: Tab, typed: Typed[WhichMode]) -> None:
    summary, number = _summary(tab), typed.about.number
    if summary.digest != typed.about.digest:
        raise FlowvizError("That mode is not in the present results. Name one from the table.")
    name = str(typed.value or "")
    tab.edit(lambda document: edits.name_mode(document, summary, number, name), f"Name mode {number}")


@Action
def keep_modes(tab: Tab) -> Outcome:
    summary, parent = _summary(tab), tab.focus.population
    wanted = edits.named_modes(tab.document, summary)
    tab.edit(lambda document: edits.keep_modes(document, summary, parent, wanted), "Keep modes")
    kept = f"{len(wanted)} populations are" if len(wanted) > 1 else f"{next(iter(wanted))} is"
    return Outcome(
        CLOSE_DIALOG | DISPLAY.set(lower="populations"),
        f"{kept} now in the gate tree, and counted in every tube.",
    )
