"""The sample list: choose an experiment, and add, choose and remove its samples."""

from enum import auto
from itertools import groupby
from typing import Any

from dash import Output, dcc, html

from flowviz.errors import FlowvizError
from flowviz.experiment import SampleEntry
from flowviz.experiment.edits import samples as edits
from flowviz.experiment.routing import FOLDER_COLUMN
from flowviz.experiment.summary import counted
from flowviz.figures.captions import events
from flowviz.web.panels import details, experiments, loading
from flowviz.web.sections import DIALOG, FOCUS, TUBE
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, field, group, menu, options, row
from flowviz.web.wiring.actions import Action, Outcome, Typed
from flowviz.web.wiring.callbacks import tab_callback
from flowviz.web.wiring.controls import submit
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes


class Id(Ids):
    EXPERIMENT = auto()
    DATASET = auto()
    DATASET_PICKER = auto()
    SAMPLE_LIST = auto()
    SAMPLE_VALUES = auto()


def layout() -> html.Section:
    return group(
        "Samples",
        [
            experiments.open_button(),
            button(
                "Details", look="link", id="show-details", **DIALOG.set(name=details.Id.DETAILS).on_click()
            ),
            button("Remove", look="link", id=remove_sample.name, **remove_sample.on_click()),
        ],
        field("Experiment", menu(Id.EXPERIMENT, {}), hidden=True),
        html.Label(["Drop files or folders, or ", html.U("browse")], id="drop-zone"),
        html.Div(id="upload-progress"),
        html.Div(id=Id.SAMPLE_LIST),
        html.Div(row(field("Dataset", menu(Id.DATASET, {}))), id=Id.DATASET_PICKER, hidden=True),
        dcc.Store(Id.SAMPLE_VALUES),
        list_samples.stores(),
        loading.find_left_drops.stores(),
    )


@painter(TUBE)
def list_samples(tab: Tab) -> Painting:
    counts = {stored.id: stored.event_counts for stored in tab.workspace.entries()}
    roster, lines = tab.experiment.roster, list[Markup]()
    document, names = roster.document, roster.short_names
    if document.awaited:
        lines.append(
            experiments.open_button(f"Missing {counted(len(document.awaited), 'file')}…", "show-missing")
        )
    for folder, entries in groupby(sorted(document.samples, key=_folder), _folder):
        lines += [html.H3(folder)] if folder else []
        lines += [_line(e, names[e.id], counts.get(e.file, []), tab.focus.sample) for e in entries]
    return Painting(html={Id.SAMPLE_LIST: lines})


def _folder(entry: SampleEntry) -> str:
    return entry.conditions.get(FOLDER_COLUMN, "")


def _line(entry: SampleEntry, name: str, counts: list[int], chosen: str) -> html.Button:
    count = f"{counts[entry.dataset]:,}" if entry.dataset < len(counts) else "missing"
    parts = [html.Span(name, className="name"), html.Span(count, className="count")]
    attributes = {"aria-current": str(entry.id == chosen).lower(), **open_sample.on_click(entry.id)}
    return html.Button(parts, id=f"sample-{entry.id}", className="line", title=entry.name, **attributes)


@tab_callback(
    [
        Output(Id.SAMPLE_VALUES, "data"),
        Output(Id.EXPERIMENT, "options"),
        Output(Id.DATASET, "options"),
        Output(Id.DATASET_PICKER, "hidden"),
    ],
    watches=TUBE,
)
def list_choices(tab: Tab) -> tuple[Json, list[Any], list[Any], bool]:
    entry = tab.document.sample(tab.focus.sample) if tab.focus.sample else None
    counts = next((e.event_counts for e in tab.workspace.entries() if entry and e.id == entry.file), [])
    values: Json = {Id.EXPERIMENT: tab.focus.experiment, Id.DATASET: entry and entry.dataset}
    own, examples = (
        options({e.id: e.name for e in each}) for each in (tab.experiments.own(), tab.experiments.examples())
    )
    apart = [{"value": "", "label": "Examples", "disabled": True}] if own else []
    datasets = {index: f"{index + 1}: {events(count)}" for index, count in enumerate(counts)}
    return values, [*own, *apart, *examples], options(datasets), len(datasets) < 2


@Action
def choose_source(tab: Tab, choice: Typed[Id]) -> Changes:
    if choice.about == Id.EXPERIMENT:
        tab.experiments.open(choice.value)
        return tab.open_experiment(choice.value)
    entry = tab.document.sample(tab.focus.sample)
    if tab.workspace.sample(entry.file, choice.value).dataset != choice.value:
        raise FlowvizError("That dataset is damaged, and cannot be read.")
    tab.edit(
        lambda document: edits.set_dataset(document, entry.id, choice.value),
        f"Change the dataset of {entry.name}",
    )
    return FOCUS.set(zoom=None, mode=None)


@Action
def open_sample(tab: Tab, sample_id: str) -> Changes:
    return tab.open_sample(sample_id)


@Action
def remove_sample(tab: Tab) -> Outcome:
    entry = tab.document.sample(tab.focus.sample)
    tab.edit(lambda document: edits.remove_samples(document, [entry.id]), f"Remove {entry.name}")
    return Outcome(notice=f"{entry.name} was removed from this experiment. Undo brings it back.")


submit(choose_source, Id.SAMPLE_VALUES, {Id.EXPERIMENT: "same", Id.DATASET: "same"})
