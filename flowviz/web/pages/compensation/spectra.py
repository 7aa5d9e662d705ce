"""The Spectra tab: each dye across the detectors, how alike they are, and the options of unmixing."""

from enum import auto
from typing import Literal

import numpy as np
from dash import html
from dash.development.base_component import Component

from flowviz.cytometry.controls.checks import complexity, similarity
from flowviz.errors import FlowvizError
from flowviz.experiment.controls import control_entries, matrix_of_controls
from flowviz.experiment.edits import compensation as edits
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.screen.spectra import spectra_figure
from flowviz.web.pages.compensation import parts
from flowviz.web.pages.compensation.state import on_tab
from flowviz.web.sections import TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import plot, region
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids

Option = Literal["spectral", "autofluorescence", "weighted"]
_OPTIONS: dict[Option, str] = {
    "spectral": "Unmix into a new channel for each dye",
    "autofluorescence": "Autofluorescence as a further component",
    "weighted": "Weigh detectors by their noise",
}


class Id(Ids):
    SPECTRA_OPTIONS = auto()
    SPECTRA_REGION = auto()
    SPECTRA_TITLE = auto()
    SPECTRA_PLOT = auto()
    SPECTRA_SIMILARITY = auto()
    SPECTRA_COMPLEXITY = auto()


def layout() -> list[Component]:
    lines = [html.Header(html.H3(id=Id.SPECTRA_TITLE)), plot(Id.SPECTRA_PLOT, "The dyes’ spectra")]
    alike = [
        html.Header(html.H3("Similarity")),
        html.P(id=Id.SPECTRA_COMPLEXITY, className="note"),
        html.Div(id=Id.SPECTRA_SIMILARITY, className="scrolls"),
    ]
    cards = [html.Section(lines, className="card fills"), html.Section(alike, className="card similarity")]
    body = [html.Div(id=Id.SPECTRA_OPTIONS, className="strip"), region(Id.SPECTRA_REGION, cards)]
    return [html.Div(body, className="fills"), show_unmixing_options.stores(), draw_spectra.stores()]


@painter(TUBE, when=on_tab("spectra"))
def show_unmixing_options(tab: Tab) -> Painting:
    if not control_entries(tab.document):
        return Painting(html={Id.SPECTRA_OPTIONS: []})
    chosen = vars(tab.document.matrix_options)
    try:
        is_spectral = matrix_of_controls(tab.experiment).spectral
    except FlowvizError:  # the plot says why, and the option that caused it must stay within reach
        is_spectral = chosen["spectral"] is not False

    def tick(option: Option) -> Json:
        is_on = is_spectral and (option == "spectral" or chosen[option])
        state = {"checked": is_on, "disabled": option != "spectral" and not is_spectral}
        box = node("input", type="checkbox", id=f"unmix-{option}", **state, **set_unmixing.on_change(option))
        return node("label", box, _OPTIONS[option])

    commands = node("div", *parts.apply_controls(tab, apply_spectra, "primary"), className="commands")
    bar: list[Markup] = [*map(tick, _OPTIONS), commands]
    return Painting(html={Id.SPECTRA_OPTIONS: bar})


@painter(TUBE, when=on_tab("spectra"), region=Id.SPECTRA_REGION)
def draw_spectra(tab: Tab) -> Painting:
    if control_entries(tab.document):
        computed = matrix_of_controls(tab.experiment)
        title, detectors, spectra = "Spectra from the controls", computed.detectors, computed.spectra
    else:
        matrix = parts.open_matrix(tab)
        title, detectors = f"The rows of the matrix of {tab.tube.name}", matrix.detectors
        spectra = dict(zip(parts.row_titles(tab, matrix), np.array(matrix.rows), strict=True))
    if not spectra:
        raise FlowvizError("No control gives a spectrum yet. The Controls tab says why.")
    names, rows = list(spectra), np.array(list(spectra.values()))
    alike = similarity(rows)

    def cell(row: int, column: int) -> Json:
        value = max(alike[row, column], 0)
        return node("td", f"{value:.2f}", style=parts.shade(value**2)) if column != row else node("td")

    about = (
        "Two dyes at 0 share no detector, and above about 0.98 they are hard to tell apart. "
        f"The whole panel’s complexity (its condition number) is {complexity(rows):.1f}."
    )
    return Painting(
        plots={Id.SPECTRA_PLOT: spectra_figure(detectors, spectra)},
        text={Id.SPECTRA_TITLE: title, Id.SPECTRA_COMPLEXITY: about},
        html={Id.SPECTRA_SIMILARITY: [parts.heat_table(names, names, cell, "figures")]},
    )


@Action
def set_unmixing(tab: Tab, ticked: Typed[Option]) -> Outcome:
    changed = {ticked.about: bool(ticked.value)}
    tab.edit(lambda document: edits.set_matrix_options(document, **changed), "Change how the controls unmix")
    return Outcome(notice="The tubes keep their matrices until you apply this one.")


@Action
def apply_spectra(tab: Tab, target: Typed[None]) -> Outcome:
    return parts.give_computed(tab, target.value)
