"""The Controls tab: which tubes are controls, what came of each, and the matrix that they give."""

from collections.abc import Sequence
from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.cytometry.controls.matrix import ComputedMatrix, Control
from flowviz.errors import FlowvizError
from flowviz.experiment.controls import control_entries, matrix_of_controls
from flowviz.experiment.document import Document
from flowviz.experiment.edits import compensation as edits
from flowviz.experiment.names import without_ending
from flowviz.experiment.routing import FOLDER_COLUMN
from flowviz.figures.screen.parts import Json, node
from flowviz.io.matrix import matrix_csv
from flowviz.web.downloads import Download
from flowviz.web.pages.compensation.one_control import control_details
from flowviz.web.pages.compensation.parts import apply_controls, give_computed, heat_table, shade
from flowviz.web.pages.compensation.state import COMPENSATION, on_tab
from flowviz.web.sections import TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids

_NONE_YET = (
    "Drop your single-stain controls anywhere on this page, with an unstained tube if you have one. "
    "If they are in the experiment already, tick them in the list."
)


class Id(Ids):
    CONTROLS_SUMMARY = auto()
    CONTROLS_COMMANDS = auto()
    CONTROLS_LIST = auto()
    CONTROL_DETAILS = auto()


def layout() -> list[Component]:
    bar = [html.P(id=Id.CONTROLS_SUMMARY), html.Div(id=Id.CONTROLS_COMMANDS, className="commands")]
    tubes = [html.Header(html.H3("Controls")), html.Div(id=Id.CONTROLS_LIST, className="scrolls")]
    details = html.Div(id=Id.CONTROL_DETAILS, className="scrolls")
    return [
        html.Section(tubes, className="card control-tubes"),
        html.Div(
            [html.Div(bar, className="strip"), html.Section(details, className="card fills")],
            className="fills",
        ),
        show_controls.stores(),
    ]


@painter([*TUBE, COMPENSATION["control"]], when=on_tab("controls"))
def show_controls(tab: Tab) -> Painting:
    document = tab.document
    entries, others = control_entries(document), _other_tubes(document)
    try:
        computed = matrix_of_controls(tab.experiment, document)
    except FlowvizError as refusal:
        ticked = [_line(entry.id, entry.name, True, node("span", entry.name)) for entry in entries]
        about = node("p", str(refusal) if entries else _NONE_YET, className="invitation")
        parts: dict[str, Sequence[Markup]] = {
            Id.CONTROLS_LIST: [*ticked, *others],
            Id.CONTROLS_COMMANDS: [],
            Id.CONTROL_DETAILS: [about],
        }
        return Painting(text={Id.CONTROLS_SUMMARY: "No matrix yet."}, html=parts)
    controls = {entry.id: each for entry, each in zip(entries, computed.controls, strict=True)}
    chosen = tab.read(COMPENSATION).control
    if chosen not in controls:
        chosen = min(controls, key=lambda key: (not controls[key].fault, controls[key].is_unstained))
    lines = [_control_line(key, each, computed, key == chosen) for key, each in controls.items()]
    details = control_details(document.sample(chosen), controls[chosen], computed)
    summary, is_ready = _summary(computed)
    save = button("Save as CSV", id=save_computed.name, disabled=not is_ready, **save_computed.on_click())
    return Painting(
        text={Id.CONTROLS_SUMMARY: summary},
        html={
            Id.CONTROLS_LIST: [*lines, *others],
            Id.CONTROLS_COMMANDS: [
                *apply_controls(tab, apply_computed, "primary", disabled=not is_ready),
                save,
            ],
            Id.CONTROL_DETAILS: [*details, *_rows(computed)],
        },
    )


def _summary(computed: ComputedMatrix) -> tuple[str, bool]:
    """Its wording, and whether there is a matrix to apply."""
    if faulty := [each.name for each in computed.controls if each.fault]:
        who = f"{len(faulty)} controls give" if faulty[1:] else f"{faulty[0]} gives"
        return f"{who} no row. Correct or untick {'them' if faulty[1:] else 'it'}.", False
    try:
        computed.matrix  # noqa: B018 (it may refuse)
    except FlowvizError as refusal:
        return str(refusal), False
    dyes, kind = len(computed.stains), "Spectra" if computed.spectral else "Spillover"
    return f"{kind} of {dyes} dye{'s' * (dyes > 1)} in {len(computed.detectors)} detectors.", True


def _control_line(sample_id: str, control: Control, computed: ComputedMatrix, is_chosen: bool) -> Json:
    found = computed.detectors[control.stain.detector] if control.stain else "Unstained"
    state = "No row" if control.fault else "Not used" if control.is_spare else found
    look = "fault" if control.fault else "caution" if control.cautions and not control.is_spare else ""
    opens = node(
        "button",
        node("span", without_ending(control.name), className="name"),
        node("span", state, className=f"count {look}"),
        className="line",
        title=control.fault or " ".join(control.cautions) or control.name,
        aria_current=str(is_chosen).lower(),
        **COMPENSATION.set(control=sample_id).on_click(),
    )
    return _line(sample_id, control.name, True, opens)


def _line(sample_id: str, name: str, is_control: bool, content: Json) -> Json:
    sends = tick_control.on_change(sample_id)
    box = node("input", type="checkbox", checked=is_control, aria_label=f"{name} is a control", **sends)
    return node("div", box, content, id=f"control-line-{sample_id}", className="control-line")


def _other_tubes(document: Document) -> list[Markup]:
    others = [entry for entry in document.samples if not entry.is_control]
    if not others:
        return []
    folders: dict[str, list[str]] = {}
    for entry in others:
        folders.setdefault(entry.conditions.get(FOLDER_COLUMN, ""), []).append(entry.id)
    offers = {f"Tick the folder {name}": ids for name, ids in folders.items() if name}
    offers = dict(list(offers.items())[:6]) or (
        {f"Tick all {len(others)}": folders[""]} if others[1:] else {}
    )
    buttons = [button(title, look="link", **mark_as_controls.on_click(ids)) for title, ids in offers.items()]
    lines = [
        _line(each.id, each.name, False, node("span", without_ending(each.name), className="other"))
        for each in others
    ]
    return [html.Header([html.H3("Other tubes"), *buttons]), *lines]


def _rows(computed: ComputedMatrix) -> list[Json]:
    names, rows = list(computed.spectra), list(computed.spectra.values())
    if computed.spectral or not rows:
        return []

    def cell(row: int, column: int) -> Json:
        return node("td", f"{round(100 * rows[row][column], 2) + 0:g}", style=shade(rows[row][column]))

    table = heat_table(names, computed.detectors, cell, "figures level")
    return [node("h3", "The matrix, in percent"), node("div", table, id="computed-matrix")]


@Action
def tick_control(tab: Tab, ticked: Typed[str]) -> None:
    name, is_control = tab.document.sample(ticked.about).name, bool(ticked.value)
    label = f"Mark {name} as {'a control' if is_control else 'an ordinary tube'}"
    tab.edit(lambda document: edits.mark_controls(document, [ticked.about], is_control), label)


@Action
def mark_as_controls(tab: Tab, ids: list[str]) -> None:
    tab.edit(lambda document: edits.mark_controls(document, ids), "Mark tubes as controls")


@Action
def apply_computed(tab: Tab, target: Typed[None]) -> Outcome:
    return give_computed(tab, target.value)


@Action
def save_computed(tab: Tab) -> Download:
    computed = matrix_of_controls(tab.experiment)
    return Download("spectra.csv" if computed.spectral else "spillover.csv", [matrix_csv(computed.matrix)])
