"""The sample list: add, choose and remove."""

from contextlib import suppress

from dash import html

from flowviz.analysis.channel_choice import default_plane
from flowviz.errors import FlowvizError
from flowviz.figures.captions import events
from flowviz.web import live
from flowviz.web.jobs import clear_jobs
from flowviz.web.live import Choice, Request, Update
from flowviz.web.widgets import button, field, group, menu, options, row
from flowviz.web.workspace import Entry


def layout() -> html.Section:
    confirm = "Remove this sample from flowviz? Your own copy of the file is not touched."
    dataset = live.bound(menu("dataset", {}), "sample.dataset", runs="open-dataset")
    return group(
        "Samples",
        [
            button("Details", look="link", id="show-details", **live.sets({"dialog": "details"})),
            button("Remove", look="link", id="remove-sample", **live.runs("remove-sample", confirm=confirm)),
        ],
        html.Label(["Drop FCS files here, or ", html.U("browse")], id="drop-zone"),
        html.Div(id="upload-progress"),
        html.Div(id="sample-list"),
        html.Div(row(field("Dataset", dataset)), id="dataset-picker", hidden=True),
    )


@live.frame("samples", watches=["sample"])
def list_samples(request: Request) -> Update:
    entries = request.workspace.entries()
    chosen = next((entry for entry in entries if entry.id == request.choice.id), entries[-1])
    datasets = {i: f"{i + 1}: {events(count)}" for i, count in enumerate(chosen.event_counts)}
    return Update(
        html={"sample-list": [_line(entry, request.choice) for entry in entries]},
        props={
            "dataset": {"options": options(datasets)},
            "dataset-picker": {"hidden": len(datasets) < 2},
            "remove-sample": {"disabled": chosen.simulated},
        },
    )


def _line(entry: Entry, choice: Choice) -> html.Button:
    chosen = entry.id == choice.id
    count = dict(enumerate(entry.event_counts)).get(choice.dataset if chosen else 0, 0)
    parts = [html.Span(entry.name, className="name"), html.Span(f"{count:,}", className="count")]
    attributes = {"aria-current": str(chosen).lower(), **live.runs("open-sample", entry.id)}
    return html.Button(parts, id=f"sample-{entry.id}", className="line", title=entry.name, **attributes)


@live.action("open-sample")
def open_sample(request: Request) -> Update:
    return _switch(request, Choice.parse({"id": request.argument}))


@live.action("open-dataset")
def open_dataset(request: Request) -> Update:
    return _switch(request, Choice.parse({"id": request.choice.id, "dataset": request.argument}))


@live.action("remove-sample")
def remove_sample(request: Request) -> Update:
    request.workspace.remove(request.choice.id)
    clear_jobs(request.workspace.folder)
    return _switch(request, Choice(id=request.workspace.entries()[0].id))


def _switch(request: Request, choice: Choice) -> Update:
    """Tubes of one panel keep the axes and the population. Any other starts afresh, but keeps the gates."""
    sample = request.workspace.sample(choice.id, choice.dataset)
    before = request.view.plane
    plane = default_plane(sample).but(selection=before.selection.but(population=None))
    with suppress(FlowvizError):  # the sample on show may be gone
        if [c.name for c in sample.channels] == [c.name for c in request.sample.channels]:
            plane = before.but(zoom=None, mode=None)
    return Update(state={"sample": choice, "view.plane": plane.but(matrix=request.matrix_of(choice))})
