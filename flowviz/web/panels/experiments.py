"""The Open dialog: bring files in, and make, name, copy, save and delete experiments."""

from enum import auto

from dash import html

from flowviz.experiment.edits.samples import rename_experiment
from flowviz.experiment.saving import ENDING
from flowviz.experiment.summary import counted
from flowviz.figures.description import shortened
from flowviz.io.zip_writing import safe_name
from flowviz.web.downloads import Download
from flowviz.web.panels import deletion, import_report, loading
from flowviz.web.sections import CLOSE_DIALOG, DIALOG, EXPERIMENT
from flowviz.web.storage.experiments import EXAMPLES, Listing
from flowviz.web.tab import Tab
from flowviz.web.widgets import Child, button, dialog, painted_box, row
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.exports import export
from flowviz.web.wiring.heavy import every_tube
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids
from flowviz.web.wiring.sections import Changes

MOST_MISSING = 500


class Id(Ids):
    OPEN = auto()
    EXPERIMENT_LIST = auto()
    SAVE_TITLE = auto()
    MISSING_FILES = auto()


def open_button(label: str = "Open…", button_id: str = "show-open") -> html.Button:
    return button(label, look="link", id=button_id, **DIALOG.set(name=Id.OPEN).on_click())


def dialog_layout() -> html.Dialog:
    def loads(title: str, action: Action, accept: str) -> html.Button:
        return button(title, id=action.name, **action.on_file(accept))

    return dialog(
        Id.OPEN,
        "Open",
        row(
            button("Open a folder…", look="primary", id="pick-folder"),
            button("Open files or a zip…", id="pick-files"),
            loads("Load analysis…", loading.load_analysis, ".json"),
            loads("Load Gating-ML…", loading.load_gates, ".xml"),
        ),
        html.P(
            "A folder, a zip, a FlowJo workspace or a saved experiment becomes a new experiment. Single "
            "files, such as tubes, a sample sheet or a matrix, join the one on show. You can also drop any "
            "of them on the page.",
            className="note",
        ),
        html.Div(id="drop-summary"),
        html.Div(id=Id.MISSING_FILES),
        row(
            html.H3("Experiments"), button("New experiment", id="new-experiment", **new_experiment.on_click())
        ),
        html.Div(id=Id.EXPERIMENT_LIST, className="scrolls"),
        html.H3(id=Id.SAVE_TITLE),
        row(
            button("With its events", id="save-with-events", **save_experiment.on_click(True)),
            button("Without events", id="save-without-events", **save_experiment.on_click(False)),
            html.P("With events, it holds your files as they are, keywords included.", className="note"),
        ),
        list_experiments.stores(),
    )


@painter(EXPERIMENT)
def list_experiments(tab: Tab) -> Painting:
    experiments, document = tab.experiments, tab.document
    rows = [_row(each, each.id == tab.focus.experiment) for each in experiments.own()]
    for title, lines in {
        "Examples": [_row(each, each.id == tab.focus.experiment) for each in experiments.examples()],
        "Deleted": [_deleted_row(each) for each in experiments.listing(deleted=True)],
    }.items():
        rows += [html.Tr(html.Th(title, colSpan=3, scope="rowgroup")), *lines] if lines else []
    missing: list[Markup] = []
    if names := [each.file.name for each in document.awaited]:
        heading = (
            f"This experiment lacks {counted(len(names), 'file')}. Drop them, or their folder, to link them."
        )
        missing = [
            html.H3(heading),
            html.P(", ".join(names[:MOST_MISSING]) + "…" * (len(names) > MOST_MISSING)),
        ]
    if document.flowjo:
        show = import_report.SHOW_REPORT.on_click()
        missing.append(button("FlowJo import report…", id="show-import-report", **show))
    return Painting(
        html={
            Id.EXPERIMENT_LIST: [html.Table(html.Tbody(rows), className="table")],
            Id.MISSING_FILES: missing,
        },
        text={Id.SAVE_TITLE: f"Save “{shortened(document.name, 60)}” as one file"},
    )


def _row(each: Listing, on_show: bool) -> html.Tr:
    def tool(title: str, action: Action) -> html.Button:
        return button(title, look="link", id=f"{action.name}-{each.id}", **action.on_click(each.id))

    name: Markup = each.name
    tools: list[Child] = [html.Span("On show") if on_show else tool("Show", show_experiment)]
    tools.append(tool("Duplicate", duplicate_experiment))
    if each.id not in EXAMPLES:
        name = painted_box(f"name-of-{each.id}", each.name, "Name", **name_experiment.on_change(each.id))
        tools.append(tool("Delete", deletion.delete_experiment))
    return _cells(each, name, tools, "shown" * on_show)


def _deleted_row(each: Listing) -> html.Tr:
    restore = deletion.restore_experiment
    return _cells(each, each.name, [button("Restore", look="link", **restore.on_click(each.id))], "deleted")


def _cells(each: Listing, name: Markup, tools: list[Child], look: str) -> html.Tr:
    cells = [html.Td(name), html.Td(counted(each.n_samples, "sample")), html.Td(tools)]  # type: ignore[arg-type]
    return html.Tr(cells, className=look)


def _to_be_named(tab: Tab, experiment_id: str) -> Outcome:
    return Outcome(tab.open_experiment(experiment_id), data={"name-experiment": f"name-of-{experiment_id}"})


@Action
def new_experiment(tab: Tab) -> Outcome:
    return _to_be_named(tab, tab.experiments.create(tab.experiments.unused_name("New experiment")))


@Action
def duplicate_experiment(tab: Tab, experiment_id: str) -> Outcome:
    return _to_be_named(tab, tab.experiments.duplicate(experiment_id))


@Action
def show_experiment(tab: Tab, experiment_id: str) -> Changes:
    tab.experiments.open(experiment_id)
    return tab.open_experiment(experiment_id) | CLOSE_DIALOG


@Action
def name_experiment(tab: Tab, typed: Typed[str]) -> Changes:
    experiment = tab.experiments.open(typed.about)
    experiment.edit(lambda document: rename_experiment(document, str(typed.value)), "Rename the experiment")
    return tab.refresh()


@export(every_tube)
def save_experiment(tab: Tab, events: bool) -> Download:
    return Download(safe_name(tab.document.name) + ENDING, tab.experiment.saved_chunks(events))
