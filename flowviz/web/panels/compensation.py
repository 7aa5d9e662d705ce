"""Compensation: the switch, and a dialog to see, edit, load or borrow the matrix."""

import numpy as np
from dash import dcc, html

from flowviz.analysis.settings import Settings
from flowviz.cytometry.channel_kinds import kind_of
from flowviz.cytometry.compensation import Spillover, name_before_compensation
from flowviz.cytometry.matrix_choice import NamedMatrix, compensate
from flowviz.cytometry.roles import is_pulse_height
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import read_spillover
from flowviz.web import live
from flowviz.web.live import Request, Update
from flowviz.web.widgets import button, dialog, field, menu, options, row

MOST_SHOWN = 80  # detectors; the largest spectral instruments' matrices are made elsewhere


class Edit(Settings):
    row: int
    column: int
    percent: float


def switch_layout() -> html.Div:
    switch = dcc.Checklist(options({"on": "Compensate"}), id="compensated")
    return html.Div(
        [
            row(
                live.bound(switch, "view.plane.compensated", "ticked", {"view.plane.zoom": None}),
                button("Matrix…", look="link", id="show-matrix", **live.sets({"dialog": "matrix"})),
            ),
            html.P(id="compensation-note", className="note"),
        ]
    )


def dialog_layout() -> html.Dialog:
    borrow = live.bound(menu("matrix-source", {}, searchable=True), "matrix_source", runs="borrow-matrix")
    return dialog(
        "matrix",
        "Spillover matrix",
        html.P(id="matrix-about", className="note"),
        html.Div(id="matrix-table", className="scrolls"),
        row(
            field("Take from another sample", borrow),
            button("Load a CSV…", id="load-matrix", **live.reads_file("load-matrix", ".csv,.tsv,.txt")),
            button("Back to the file’s own", id="reset-matrix", **live.runs("reset-matrix")),
        ),
    )


@live.frame("compensation", watches=["sample", "view.plane.matrix"])
def describe_compensation(request: Request) -> Update:
    sample = _with_matrix(request)
    switch = {"value": "on", "label": "Compensate", "disabled": sample.spillover is None}
    return Update(
        text={"compensation-note": sample.compensation_note}, props={"compensated": {"options": [switch]}}
    )


@live.frame("matrix", watches=["sample", "view.plane.matrix"], when="dialog=matrix")
def show_matrix(request: Request) -> Update:
    sample, own = _with_matrix(request), request.view.plane.matrix is not None
    spillover = _editable(sample)
    about = sample.compensation_note or f"{'Your own' if own else 'The file’s'} matrix."
    table = None
    if spillover is not None:
        about += " Each row is a dye, and shows the percentage of its signal that reaches each detector."
        channels = [sample.channels[position] for position in spillover.channels]
        table = {
            "names": [channel.name for channel in channels],
            "labels": [channel.label if channel.label != channel.name else "" for channel in channels],
            "percents": (100 * spillover.matrix).tolist(),
        }
    others = {
        e.id: e.name for e in request.workspace.entries() if e.id != request.choice.id and not e.simulated
    }
    return Update(
        text={"matrix-about": about},
        props={"matrix-source": {"options": options(others)}, "reset-matrix": {"disabled": not own}},
        data={"matrix": table},
    )


@live.action("edit-matrix")
def edit_matrix(request: Request) -> Update:
    edit, spillover = Edit.parse(request.argument), _editable(_with_matrix(request))
    if spillover is None or not (
        0 <= min(edit.row, edit.column) <= max(edit.row, edit.column) < len(spillover.matrix)
    ):
        raise FlowvizError("The matrix has no such entry.")
    matrix = spillover.matrix.copy()
    matrix[edit.row, edit.column] = edit.percent / 100
    return _use(request, Spillover(spillover.channels, matrix))


@live.action("load-matrix")
def load_matrix(request: Request) -> Update:
    return _use(request, read_spillover(request.file, request.sample))


@live.action("borrow-matrix")
def borrow_matrix(request: Request) -> Update:
    choice = live.Choice.parse({"id": request.argument})
    lender = compensate(request.workspace.sample(choice.id), request.matrix_of(choice) or "file")
    if lender.spillover is None:
        raise FlowvizError(f"{lender.name} has no matrix to give. {lender.compensation_note}")
    return _use(request, lender.spillover.transfer(lender.channels, request.sample.channels))


@live.action("reset-matrix")
def reset_matrix(request: Request) -> Update:
    return Update(state={"view.plane.matrix": None, f"matrices.{request.choice.key}": None})


def _with_matrix(request: Request) -> Sample:
    return compensate(request.sample, request.view.plane.matrix or "file")


def _editable(sample: Sample) -> Spillover | None:
    """The matrix in use or, to start one by hand, the identity over the raw fluorescence channels."""
    raw = [
        channel
        for channel in sample.channels
        if kind_of(sample, channel).kind.is_fluorescence
        and not channel.stored_as_log
        and name_before_compensation(channel.name) is None
    ]
    areas = [channel for channel in raw if not is_pulse_height(channel)]
    positions = [channel.index for channel in (areas if len(areas) > 1 else raw)]
    spillover = sample.spillover
    if spillover is None and not sample.already_compensated and len(positions) > 1:
        spillover = Spillover(positions, np.eye(len(positions)))
    return spillover if spillover is not None and len(spillover.channels) <= MOST_SHOWN else None


def _use(request: Request, spillover: Spillover) -> Update:
    matrix = NamedMatrix.of(spillover, request.sample)
    compensate(request.sample, matrix)  # refuses now, with nothing changed, if the sample cannot take it
    changes = {"view.plane.matrix": matrix, "view.plane.compensated": True}
    return Update(state={**changes, f"matrices.{request.choice.key}": matrix})
