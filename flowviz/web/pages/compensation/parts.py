"""What the tabs of the Compensation page share: the open tube's matrix, heat maps, and giving a matrix."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from flowviz.cytometry.matrix_choice import NamedMatrix, compensate
from flowviz.cytometry.roles import title_of
from flowviz.errors import FlowvizError
from flowviz.experiment.controls import ControlsUnder, controls_under, matrix_of_controls, takers
from flowviz.experiment.edits import compensation as edits
from flowviz.experiment.names import ordered_values
from flowviz.figures.description import MapFigure
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.screen.tile import tile
from flowviz.web.panels.compensation import NO_ZOOM
from flowviz.web.tab import Tab
from flowviz.web.widgets import painted_menu
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.sections import Changes

MOST_GROUPS = 60


def open_matrix(tab: Tab) -> NamedMatrix:
    """The open tube's matrix, with its detectors named as the tube names them."""
    sample = tab.sample
    if (matrix := edits.editable_matrix(sample, tab.tube.matrix)) is None:
        raise FlowvizError(f"{tab.tube.name} has no raw fluorescence channels for a matrix to apply to.")
    matched = compensate(sample, matrix).spillover
    return (
        NamedMatrix.of(matched, sample)
        if matched and len(matched.channels) == len(matrix.detectors)
        else matrix
    )


def row_titles(tab: Tab, matrix: NamedMatrix) -> list[str]:
    titles = {channel.name: title_of(channel) for channel in tab.sample.channels}
    return list(matrix.dyes) or [titles.get(name, name) for name in matrix.detectors]


def controls_for(tab: Tab, matrix: NamedMatrix) -> ControlsUnder | None:
    with suppress(FlowvizError):
        return controls_under(matrix_of_controls(tab.experiment), matrix)
    return None


def percent(fraction: float, signed: bool = False) -> str:
    return f"{round(100 * fraction, 2) + 0:{'+' * signed}.2f} %".replace("-", "−")


def shade(fraction: float) -> Json:
    """A cell's style. It follows the root, because a few percent already matter."""
    strength = math.sqrt(min(abs(fraction), 1))
    return {
        "background": f"rgb({'196 81 10' if fraction < 0 else '31 111 178'} / {strength:.2f})",
        "color": "#fff" if strength > 0.7 else "",
    }


def heat_table(
    rows: Sequence[str], columns: Sequence[str], cell: Callable[[int, int], Json], look: str = ""
) -> Json:
    """`cell` makes the `td` of a row and a column."""
    head = node("tr", node("td"), *(node("th", node("span", name), scope="col") for name in columns))
    body = [
        node("tr", node("th", node("span", name), scope="row"), *(cell(at, n) for n in range(len(columns))))
        for at, name in enumerate(rows)
    ]
    return node("table", head, *body, className=f"matrix {look}")


def small_plot(title: str, figure: MapFigure, *below: Json) -> Json:
    return node("figure", node("h3", title, title=title), tile(figure), *below, className="small-plot")


def tube_menu(tab: Tab, menu_id: str) -> Json:
    names = {entry.id: entry.name for entry in tab.document.samples}
    return painted_menu(menu_id, "Tube", names, tab.focus.sample, open_tube_here.on_change())


@Action
def open_tube_here(tab: Tab, choice: Typed[None]) -> Changes:
    return tab.open_sample(str(choice.value))


def _targets(tab: Tab) -> dict[str, tuple[str, list[str]]]:
    """Whom a matrix can be given to: the wording and the samples' ids, by a key for the menu."""
    document = tab.document
    found = {
        "all": (f"all {len(document.samples)} tubes", [entry.id for entry in document.samples]),
        "tube": (document.sample(tab.focus.sample).name, [tab.focus.sample]),
    }
    for column in document.condition_columns:
        values = ordered_values({entry.conditions.get(column, "") for entry in document.samples})
        for value in values if len(values) <= MOST_GROUPS else ():
            ids = [entry.id for entry in document.samples if entry.conditions.get(column, "") == value]
            wording = f"{column} {value}" if value else f"No {column}"
            found[repr((column, value))] = f"{wording} ({len(ids)})", ids
    return found


def apply_controls(tab: Tab, action: Action, look: str = "", **attributes: Any) -> list[Json]:
    """A button for all tubes, and a menu for the open tube or a group. `action` takes a `Typed`."""
    titles = {key: wording for key, (wording, _) in _targets(tab).items()}
    to_all = action.on_click(Typed(about=None, value="all"))
    label = f"Apply to {titles.pop('all')}"
    everyone = node("button", label, type="button", className=look, id=action.name, **to_all, **attributes)
    now = f"after-{tab.document.revision}"
    sends = action.on_change() | attributes
    return [
        everyone,
        painted_menu(f"{action.name}-to", "Apply to", {now: "Apply only to…", **titles}, now, sends),
    ]


def give_matrix(tab: Tab, matrix: NamedMatrix, name: str, target: object) -> Outcome:
    """Tubes that the matrix does not suit keep what they have, and the notice says so."""
    if (chosen := _targets(tab).get(str(target))) is None:
        raise FlowvizError("That group is no longer in the experiment. Choose another.")
    wording, ids = chosen
    tubes, reasons = takers(tab.experiment, ids, matrix)
    if not tubes:
        raise FlowvizError(reasons[0])
    tab.edit(lambda document: edits.set_matrix(document, tubes, matrix, name), f"Apply a matrix to {wording}")
    notice = f"The matrix now applies to {len(tubes)} tube{'s' * (len(tubes) > 1)}, and the gates follow."
    who = f"{len(reasons)} are left unchanged, such as" if reasons[1:] else "One is left unchanged,"
    left = f" {who} {reasons[0]}" if reasons else ""
    return Outcome(NO_ZOOM, notice + left)


def give_computed(tab: Tab, target: object) -> Outcome:
    return give_matrix(tab, matrix_of_controls(tab.experiment).matrix, "From the controls", target)
