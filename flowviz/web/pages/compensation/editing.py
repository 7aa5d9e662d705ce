"""Changing one coefficient, and saying whom that changes."""

from dash import html
from dash.development.base_component import Component

from flowviz.errors import FlowvizError
from flowviz.experiment.edits import compensation as edits
from flowviz.web.pages.compensation.state import COMPENSATION
from flowviz.web.panels.compensation import NO_ZOOM
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.sections import Changes


def _sharing(tab: Tab) -> int:
    """How many samples have the open tube's matrix, itself included."""
    key = tab.document.sample(tab.focus.sample).matrix
    return sum(entry.matrix == key for entry in tab.document.samples) if key else 1


def reach_of_edits(tab: Tab, place: str) -> list[Component]:
    """Whom an edit changes, with the choice if there is one. `place` begins its buttons' ids."""
    if (count := _sharing(tab)) == 1:
        return [html.Span(f"An edit changes {tab.tube.name} alone.")]
    choices = [
        button(
            title,
            id=f"{place}-{name}",
            **COMPENSATION.set(shared=to_all).on_click(),
            **COMPENSATION["shared"].equals(to_all).marks(),
        )
        for name, title, to_all in (
            ("edit-one", "this tube alone", False),
            ("edit-all", f"all {count}", True),
        )
    ]
    return [
        html.Span(f"{count} tubes share this matrix. An edit changes"),
        html.Span(choices, className="choices"),
    ]


@Action
def edit_matrix(tab: Tab, typed: Typed[tuple[int, int]]) -> Changes:
    try:
        percent = float(str(typed.value).replace(",", ".").replace("%", "").replace("−", "-"))
    except ValueError:
        raise FlowvizError(
            f"“{typed.value!s:.40}” is not a percentage. Type a number, such as 12.5."
        ) from None
    tube, count = tab.tube, _sharing(tab) if tab.read(COMPENSATION).shared else 1
    tab.edit(
        lambda document: edits.edit_coefficient(document, tube, *typed.about, percent / 100, count > 1),
        f"Edit the matrix of {f'{count} tubes' if count > 1 else tube.name}",
    )
    return NO_ZOOM
