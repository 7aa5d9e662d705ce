"""What the tab does with files that have arrived: dropped ones (see uploads.js), analyses and gates."""

from dataclasses import asdict
from functools import partial

from flowviz.analysis.saved import load_analysis as read_analysis
from flowviz.analysis.settings import Analysis
from flowviz.experiment.edits.gate_import import import_analysis
from flowviz.experiment.routing import Line
from flowviz.experiment.summary import missing_files, summarise
from flowviz.web.intake import finish_drop
from flowviz.web.panels.import_report import SHOW_REPORT
from flowviz.web.sections import (
    CLOSE_DIALOG,
    CONTOURS,
    DISPLAY,
    ESTIMATORS,
    FIGURE,
    FOCUS,
    GATING,
    SESSION,
    SMOOTHING,
)
from flowviz.web.storage.drops import Drop
from flowviz.web.tab import Tab
from flowviz.web.wiring.actions import Action, Outcome, SmallFile
from flowviz.web.wiring.painters import Painting, painter
from flowviz.web.wiring.sections import Changes


@Action
def add_uploads(tab: Tab, drop_id: str) -> Outcome:
    if (finished := finish_drop(tab.workspace, drop_id)) is None:
        return Outcome(tab.refresh())
    changes, lines = tab.refresh(), summarise(finished.lines)
    if tab.experiments.revision(finished.experiment) is not None:
        if finished.experiment != tab.focus.experiment:
            changes |= tab.open_experiment(finished.experiment)
        if finished.first_sample:
            changes |= tab.after(changes).open_sample(finished.first_sample) | CLOSE_DIALOG
        if finished.analysis:
            changes |= _view_of(tab.after(changes), finished.analysis)
        is_new = finished.experiment != tab.focus.experiment
        if tab.after(changes).document.flowjo and (is_new or any(line.fate == "linked" for line in lines)):
            changes |= DISPLAY.set(lower="populations") | SHOW_REPORT
        if missing := missing_files(tab.after(changes).document):
            lines.append(Line("", "broken", f"{missing} Drop them, or their folder, to link them."))
    return Outcome(changes, data={"drop-summary": [asdict(line) for line in lines]})


@painter([SESSION])
def find_left_drops(tab: Tab) -> Painting:
    """Those whose tab closed before all their files were sent. This tab finishes them."""
    drops = [
        each for each in Drop.all_in(tab.workspace.folder) if not all(f.waits for f in each.files().values())
    ]
    left = [each.folder.name for each in drops if each.is_left()]
    return Painting(data={"left-drops": left}, again_in=2 * (len(left) < len(drops)))


@Action
def load_analysis(tab: Tab, file: SmallFile) -> Changes:
    analysis, tubes = read_analysis(file.content), list(tab.experiment.tubes())
    tab.edit(partial(import_analysis, analysis=analysis, tubes=tubes, onto=[tab.tube]), f"Load {file.name}")
    return _view_of(tab, analysis)


def _view_of(tab: Tab, analysis: Analysis) -> Changes:
    view, plane = analysis.view, analysis.view.plane
    return (
        tab.show_channels(plane.x.channel, plane.y.channel)
        | FOCUS.set(population=plane.selection.population, zoom=plane.zoom)
        | tab.show_mode(plane.mode)
        | SMOOTHING.replace(view.smoothing)
        | CONTOURS.set(rule=view.rule, parameters=view.parameters, style=view.style)
        | DISPLAY.replace(analysis.display)
        | ESTIMATORS.replace(analysis.estimators)
        | FIGURE.replace(analysis.figure)
        | GATING.set(selected=None)
        | CLOSE_DIALOG
    )


@Action
def load_gates(tab: Tab, file: SmallFile) -> Outcome:
    """They take the place of the present gates, which Undo brings back."""
    notice = tab.experiment.load_gates(file.content, f"Load {file.name}")
    shown = FOCUS.set(population=None, mode=None) | DISPLAY.set(lower="populations")
    if not notice.partition(". ")[2]:  # otherwise it says what was assumed, and would go with the dialog
        shown |= CLOSE_DIALOG
    summary = [asdict(Line(file.name, "used", notice))]
    return Outcome(shown | GATING.set(selected=None), notice, data={"drop-summary": summary})
