"""The Matrix tab: the open tube's matrix, edited beside a live plot."""

from enum import auto
from typing import Any

import numpy as np
from dash import Output, dcc, html
from dash.development.base_component import Component

from flowviz.analysis.settings import View
from flowviz.cytometry.matrix_choice import NamedMatrix, compensate, compensation_state
from flowviz.errors import FlowvizError
from flowviz.experiment.edits import compensation as edits
from flowviz.figures.description import file_stem
from flowviz.figures.panels import gated_map
from flowviz.figures.screen.parts import Json, node
from flowviz.io import read_spillover
from flowviz.io.matrix import matrix_csv
from flowviz.web.downloads import Download
from flowviz.web.pages.compensation import parts
from flowviz.web.pages.compensation.editing import edit_matrix, reach_of_edits
from flowviz.web.pages.compensation.pairs import pairs_on_controls
from flowviz.web.pages.compensation.state import COMPENSATION, on_tab
from flowviz.web.panels.compensation import NO_ZOOM
from flowviz.web.sections import CONTOURS, FOCUS, SMOOTHING, TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, menu, options, painted_box, row
from flowviz.web.wiring.actions import Action, Outcome, SmallFile, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import submit
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

MOST_SHOWN = 6400  # entries; more boxes than that would slow the page


class Id(Ids):
    MATRIX_TUBE = auto()
    MATRIX_COMMANDS = auto()
    MATRIX_ABOUT = auto()
    MATRIX_REACH = auto()
    MATRIX_TABLE = auto()
    MATRIX_SOURCE = auto()
    MATRIX_SOURCE_VALUE = auto()
    MATRIX_PLOTS = auto()


def layout() -> list[Component]:
    editor = [
        html.Header([html.Div(id=Id.MATRIX_TUBE), html.Div(id=Id.MATRIX_COMMANDS, className="commands")]),
        html.P(id=Id.MATRIX_ABOUT, className="note"),
        html.Div(id=Id.MATRIX_REACH, className="commands"),
        html.Div(id=Id.MATRIX_TABLE, className="scrolls"),
        row(
            field("Take from another sample", menu(Id.MATRIX_SOURCE, {}, searchable=True)),
            button("Load a CSV…", id=load_matrix.name, **load_matrix.on_file(".csv,.tsv,.txt")),
            button("Save as CSV", id=save_matrix.name, **save_matrix.on_click()),
            button("Back to the file’s own", id=reset_matrix.name, **reset_matrix.on_click()),
        ),
    ]
    return [
        html.Section(editor, className="card matrix-editor"),
        html.Section(id=Id.MATRIX_PLOTS, className="card"),
        dcc.Store(Id.MATRIX_SOURCE_VALUE),
        show_matrix.stores(),
        plot_pair.stores(),
    ]


@painter([*TUBE, COMPENSATION["shared"]], when=on_tab("matrix"))
def show_matrix(tab: Tab) -> Painting:
    painting = Painting(html={key: [] for key in (Id.MATRIX_TABLE, Id.MATRIX_REACH, Id.MATRIX_COMMANDS)})
    painting.html[Id.MATRIX_TUBE] = [parts.tube_menu(tab, "matrix-tube-menu")]
    try:
        about = compensation_state(tab.sample, tab.tube.compensation).reason
        matrix = parts.open_matrix(tab)
    except FlowvizError as refusal:
        painting.text[Id.MATRIX_ABOUT] = str(refusal)
        return painting
    painting.html[Id.MATRIX_COMMANDS] = parts.apply_controls(tab, apply_matrix)
    if len(matrix.rows) * len(matrix.detectors) <= MOST_SHOWN:
        about += (
            " Each row is a dye, and shows the percentage of its signal that reaches each detector. "
            "The up and down arrow keys change a box by 0.1, or by 1 with Shift."
        )
        titles = parts.row_titles(tab, matrix)
        table = parts.heat_table(titles, matrix.detectors, lambda row, at: _cell(matrix, row, at))
        painting.html |= {Id.MATRIX_TABLE: [table], Id.MATRIX_REACH: reach_of_edits(tab, "matrix")}
    painting.text[Id.MATRIX_ABOUT] = about
    return painting


def _pair_of(matrix: NamedMatrix, row: int, column: int) -> tuple[int, int]:
    """The two dyes that an entry bears on most."""
    if not matrix.dyes:
        return row, column
    others = [at for at in range(len(matrix.rows)) if at != row]
    return row, max(others, key=lambda at: matrix.rows[at][column], default=row)


def _cell(matrix: NamedMatrix, row: int, column: int) -> Json:
    fraction, own = matrix.rows[row][column], row == column and not matrix.dyes
    label = f"{(matrix.dyes or matrix.detectors)[row]} into {matrix.detectors[column]}, percent"
    pair = _pair_of(matrix, row, column)
    sends = edit_matrix.on_change((row, column)) | COMPENSATION.set(pair=pair).on_click()
    shown, style = f"{round(100 * fraction, 2) + 0:g}", parts.shade(0 if own else fraction)
    return node("td", painted_box(f"spill-{row}-{column}", shown, label, disabled=own, style=style, **sends))


@painter([*TUBE, FOCUS["population"], COMPENSATION["pair"], SMOOTHING, CONTOURS], when=on_tab("matrix"))
def plot_pair(tab: Tab) -> Painting:
    try:
        matrix = parts.open_matrix(tab)
        plots = _live_plots(tab, matrix, *_chosen_pair(tab, matrix))
    except FlowvizError as refusal:
        plots = [node("p", str(refusal), className="note")]
    return Painting(html={Id.MATRIX_PLOTS: plots})


def _chosen_pair(tab: Tab, matrix: NamedMatrix) -> tuple[int, int]:
    """Until one is chosen, it is the pair on the maps, or else that of the largest spill."""
    names, pair = matrix.dyes or matrix.detectors, tab.read(COMPENSATION).pair
    if pair and max(pair) < len(names):
        return pair
    x, y = tab.channels
    if x in names and y in names and x != y:
        return names.index(x), names.index(y)
    spills = np.where(np.equal(matrix.rows, 1), -1, np.abs(matrix.rows))
    return _pair_of(matrix, *map(int, np.unravel_index(spills.argmax(), spills.shape)))


def _live_plots(tab: Tab, matrix: NamedMatrix, first: int, second: int) -> list[Json]:
    tube = tab.tube
    if matrix.dyes and tube.compensation == "none":
        raise FlowvizError("Compensation is off for this tube, so it has no unmixed dyes to plot.")
    shown = compensate(tube.sample, matrix).channels[-len(matrix.dyes) :]
    names = [channel.name for channel in shown] if matrix.dyes else matrix.detectors
    plane = tube.plane(names[first], names[second], tab.focus.population)
    view = View(plane=plane, smoothing=tab.read(SMOOTHING), **dict(tab.read(CONTOURS)))
    figure = gated_map(tube.sample, view, tube.name, small=True)
    plots = [parts.small_plot(tube.name, figure, node("p", figure.note, className="note"))]
    pairs = pairs_on_controls(tab, matrix)
    if pairs and (first, second) in pairs.checks:
        plots.append(pairs.plot(first, second, "Its control", "live"))
    return plots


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
def apply_matrix(tab: Tab, target: Typed[None]) -> Outcome:
    tube = tab.tube
    return parts.give_matrix(tab, tube.matrix or parts.open_matrix(tab), f"From {tube.name}", target.value)


@Action
def save_matrix(tab: Tab) -> Download:
    return Download(f"{file_stem(tab.tube.name)}-matrix.csv", [matrix_csv(parts.open_matrix(tab))])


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
    return NO_ZOOM


submit(borrow_matrix, Id.MATRIX_SOURCE_VALUE, {Id.MATRIX_SOURCE: "same"})
