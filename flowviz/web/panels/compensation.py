"""Compensation: the switch, and a dialog to see, edit, load or borrow the matrix."""

import math
from enum import auto
from typing import Any

from dash import Output, dcc, html

from flowviz.cytometry.matrix_choice import NamedMatrix, compensate, compensation_state
from flowviz.errors import FlowvizError
from flowviz.experiment.edits import compensation as edits
from flowviz.figures.screen.parts import Json, node
from flowviz.io import read_spillover
from flowviz.web.sections import DIALOG, FOCUS, TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, dialog, field, menu, options, painted_box, row, tick
from flowviz.web.wiring.actions import Action, SmallFile, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import submit
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

MOST_SHOWN = 80  # detectors; the largest spectral instruments' matrices are made elsewhere
_NO_ZOOM = FOCUS.set(zoom=None)


class Id(Ids):
    COMPENSATED = auto()
    COMPENSATED_VALUE = auto()
    COMPENSATION_NOTE = auto()
    MATRIX = auto()
    MATRIX_ABOUT = auto()
    MATRIX_TABLE = auto()
    MATRIX_SOURCE = auto()
    MATRIX_SOURCE_VALUE = auto()


def switch_layout() -> html.Div:
    show = button("Matrix…", look="link", id="show-matrix", **DIALOG.set(name=Id.MATRIX).on_click())
    note = html.P(id=Id.COMPENSATION_NOTE, className="note")
    return html.Div([row(tick(Id.COMPENSATED, "Compensate"), show), note, dcc.Store(Id.COMPENSATED_VALUE)])


def dialog_layout() -> html.Dialog:
    return dialog(
        Id.MATRIX,
        "Spillover matrix",
        html.P(id=Id.MATRIX_ABOUT, className="note"),
        html.Div(id=Id.MATRIX_TABLE, className="scrolls"),
        row(
            field("Take from another sample", menu(Id.MATRIX_SOURCE, {}, searchable=True)),
            button("Load a CSV…", id=load_matrix.name, **load_matrix.on_file(".csv,.tsv,.txt")),
            button("Back to the file’s own", id=reset_matrix.name, **reset_matrix.on_click()),
        ),
        dcc.Store(Id.MATRIX_SOURCE_VALUE),
        show_matrix.stores(),
    )


@tab_callback(
    [
        Output(Id.COMPENSATED_VALUE, "data"),
        Output(Id.COMPENSATED, "options"),
        Output(Id.COMPENSATION_NOTE, "children"),
    ],
    watches=TUBE,
)
def describe_compensation(tab: Tab) -> tuple[Json, list[Json], str]:
    """The reason is spelled out unless the tick says it all."""
    tube = tab.tube
    state = compensation_state(tube.sample, tube.compensation)
    usual = tube.sample.spillover is not None and tube.matrix is None
    switch = {"value": "on", "label": "Compensate", "disabled": not (tube.matrix or tube.sample.file_matrix)}
    return {Id.COMPENSATED: state.applied}, [switch], "" if usual else state.reason


@Action
def switch_compensation(tab: Tab, switch: Typed[str]) -> Changes:
    """A matrix that the reader left off is switched on by giving it to the sample."""
    tube, on = tab.tube, bool(switch.value)
    label = f"Switch compensation {'on' if on else 'off'} for {tube.name}"
    left_off = tube.sample.file_matrix if tube.sample.spillover is None and tube.matrix is None else None
    if on and left_off:
        matrix = NamedMatrix.of(left_off, tube.sample)
        tab.edit(lambda document: edits.set_matrix(document, [tube], matrix, f"From {tube.name}"), label)
    else:
        tab.edit(lambda document: edits.switch_compensation(document, [tube.id], on), label)
    return _NO_ZOOM


@painter(TUBE)
def show_matrix(tab: Tab) -> Painting:
    tube = tab.tube
    about = compensation_state(tube.sample, tube.compensation).reason
    matrix = edits.editable_matrix(tube.sample, tube.matrix)
    if matrix is None or len(matrix.detectors) > MOST_SHOWN:
        return Painting(text={Id.MATRIX_ABOUT: about}, html={Id.MATRIX_TABLE: []})
    about += " Each row is a dye, and shows the percentage of its signal that reaches each detector."
    labels = {
        channel.name: channel.label for channel in tube.sample.channels if channel.label != channel.name
    }
    dyes = matrix.dyes or [f"{labels.get(name, '')} {name}".strip() for name in matrix.detectors]
    rows = [
        node(
            "tr",
            _heading("row", dye),
            *(_cell(matrix, index, column) for column in range(len(matrix.detectors))),
        )
        for index, dye in enumerate(dyes)
    ]
    head = node("tr", node("td"), *(_heading("col", name) for name in matrix.detectors))
    table = node("table", head, *rows, className="matrix")
    return Painting(text={Id.MATRIX_ABOUT: about}, html={Id.MATRIX_TABLE: [table]})


def _heading(scope: str, text: str) -> Json:
    return node("th", node("span", text), scope=scope)


def _cell(matrix: NamedMatrix, row: int, column: int) -> Json:
    fraction, own = matrix.rows[row][column], row == column and not matrix.dyes
    strength = 0 if own else math.sqrt(min(abs(fraction), 1))  # a root, because a few percent already matter
    style = {
        "background": f"rgb({'196 81 10' if fraction < 0 else '31 111 178'} / {strength:.2f})",
        "color": "#fff" if strength > 0.7 else "",
    }
    label = f"{(matrix.dyes or matrix.detectors)[row]} into {matrix.detectors[column]}, percent"
    sends = edit_matrix.on_change((row, column))
    shown = f"{round(100 * fraction, 2) + 0:g}"
    return node("td", painted_box(f"spill-{row}-{column}", shown, label, disabled=own, style=style, **sends))


@tab_callback(
    [
        Output(Id.MATRIX_SOURCE_VALUE, "data"),
        Output(Id.MATRIX_SOURCE, "options"),
        Output("reset-matrix", "disabled"),
    ],
    watches=TUBE,
)
def list_lenders(tab: Tab) -> tuple[Json, list[Any], bool]:
    others = {entry.id: entry.name for entry in tab.document.samples if entry.id != tab.tube.id}
    return {Id.MATRIX_SOURCE: None}, options(others), tab.tube.matrix is None


@Action
def edit_matrix(tab: Tab, typed: Typed[tuple[int, int]]) -> Changes:
    try:
        percent = float(str(typed.value).replace(",", ".").replace("%", "").replace("−", "-"))
    except ValueError:
        raise FlowvizError(
            f"“{typed.value!s:.40}” is not a percentage. Type a number, such as 12.5."
        ) from None
    tube = tab.tube
    tab.edit(
        lambda document: edits.edit_coefficient(document, tube, *typed.about, percent / 100),
        f"Edit the matrix of {tube.name}",
    )
    return _NO_ZOOM


@Action
def load_matrix(tab: Tab, file: SmallFile) -> Changes:
    return _use(tab, NamedMatrix.of(read_spillover(file.content, tab.sample), tab.sample), file.name)


@Action
def borrow_matrix(tab: Tab, choice: Typed[str]) -> Changes:
    lender = tab.experiment.tube(choice.value)
    spillover = compensate(lender.sample, lender.matrix or "file").spillover or lender.sample.file_matrix
    if spillover is None:
        raise FlowvizError(f"{lender.name} has no matrix to give. {compensation_state(lender.sample).reason}")
    return _use(tab, lender.matrix or NamedMatrix.of(spillover, lender.sample), f"From {lender.name}")


@Action
def reset_matrix(tab: Tab) -> Changes:
    return _use(tab, None, "")


def _use(tab: Tab, matrix: NamedMatrix | None, name: str) -> Changes:
    tube = tab.tube
    tab.edit(
        lambda document: edits.set_matrix(document, [tube], matrix, name), f"Change the matrix of {tube.name}"
    )
    return _NO_ZOOM


submit(switch_compensation, Id.COMPENSATED_VALUE, {Id.COMPENSATED: "ticked"})
submit(borrow_matrix, Id.MATRIX_SOURCE_VALUE, {Id.MATRIX_SOURCE: "same"})
