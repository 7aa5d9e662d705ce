"""The sidebar's compensation switch, and the way from there to the Compensation page."""

from enum import auto
from typing import Literal

from dash import Output, dcc, html
from pydantic import NonNegativeInt

from flowviz.analysis.settings import Settings
from flowviz.cytometry.matrix_choice import NamedMatrix, compensation_state
from flowviz.experiment.edits import compensation as edits
from flowviz.figures.screen.parts import Json
from flowviz.web.sections import FOCUS, TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, row, tick
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import submit
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes, Section

TabName = Literal["controls", "matrix", "check", "spectra", "run"]


class CompensationShown(Settings):
    tab: TabName = "controls"
    control: str = ""  # the id of the control whose choices are on show
    pair: tuple[NonNegativeInt, NonNegativeInt] | None = None  # the two dyes on the live plot, by their rows
    shared: bool = False  # whether an edit goes to all tubes that have the matrix, or to the open one alone
    check: Literal["pairs", "spreading"] = "pairs"
    check_on: Literal["controls", "tube"] = "controls"


COMPENSATION = Section("compensation", CompensationShown)
NO_ZOOM = FOCUS.set(zoom=None)


class Id(Ids):
    COMPENSATED = auto()
    COMPENSATED_VALUE = auto()
    COMPENSATION_NOTE = auto()


def switch_layout() -> html.Div:
    show = button("Matrix…", look="link", id="show-matrix", **go_to_matrix.on_click())
    note = html.P(id=Id.COMPENSATION_NOTE, className="note")
    return html.Div([row(tick(Id.COMPENSATED, "Compensate"), show), note, dcc.Store(Id.COMPENSATED_VALUE)])


@Action
def go_to_matrix(tab: Tab) -> Outcome:
    return Outcome(COMPENSATION.set(tab="matrix", pair=None), data={"go-to": "compensation"})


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
    return NO_ZOOM


submit(switch_compensation, Id.COMPENSATED_VALUE, {Id.COMPENSATED: "ticked"})
