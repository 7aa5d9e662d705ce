"""What a user can do to the figure sheet and its items."""

from functools import partial

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment import Document
from flowviz.experiment.edits.figure import change_figure, change_item, item_of, move_item, remove_item
from flowviz.experiment.figure import Fraction, MapPlot
from flowviz.figures.sheets import content_named
from flowviz.web.pages.results.figure_adding import ITEM
from flowviz.web.tab import Tab
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.sections import Changes

_OUTPUT = ("width", "black_and_white", "legend")


class DraggedLabel(Settings):
    item: str
    plot: str
    population: str
    place: tuple[Fraction, Fraction]  # of its centre, in fractions of the plot


@Action
def set_figure_option(tab: Tab, typed: Typed[str]) -> None:
    """`about` is a field of the sheet or of its output, as its control's id spells it."""
    name, value = typed.about.removeprefix("sheet-").replace("-", "_"), typed.value

    def change(document: Document) -> Document:
        if name in _OUTPUT:
            chosen = 180 if value is None else value
            return change_figure(document, output=dict(document.figure.output) | {name: chosen})
        return change_figure(document, **{name: value})

    tab.edit(change, "Change the figure")


@Action
def set_item_option(tab: Tab, typed: Typed[tuple[str, str]]) -> None:
    """`about` is the item's id and its field. An empty span is automatic."""
    item_id, name = typed.about
    value = typed.value if name == "heading" else typed.value or None
    tab.edit(lambda document: change_item(document, item_id, **{name: value}), "Change a part of the figure")


@Action
def set_item_entry(tab: Tab, typed: Typed[tuple[str, str, str]]) -> None:
    """`about` is the item's id, "titles" or "colours", and the key there. An empty value is automatic."""
    item_id, name, key = typed.about

    def change(document: Document) -> Document:
        item = item_of(document, item_id)
        entries = (item.titles if name == "titles" else item.colours) | {key: str(typed.value).strip()}
        return change_item(document, item_id, **{name: {k: v for k, v in entries.items() if v}})

    tab.edit(change, "Retitle a plot" if name == "titles" else "Choose a colour")


@Action
def choose_item_tube(tab: Tab, typed: Typed[tuple[str, str]]) -> None:
    """`about` is the item's id and a sample's. A comparison keeps its tubes in the order of ticking."""
    item_id, sample_id = typed.about

    def change(document: Document) -> Document:
        plot = item_of(document, item_id).plot
        assert isinstance(plot, MapPlot)
        present = {entry.id for entry in document.samples} - {sample_id}
        others = [key for key in plot.samples if key in present]
        if typed.value and not content_named(plot.content).compares:
            others = []
        if not (samples := others + [sample_id] * bool(typed.value)):
            raise FlowvizError("A plot needs a tube. Tick another one first.")
        return change_item(document, item_id, plot=MapPlot.parse(dict(plot) | {"samples": samples}))

    tab.edit(change, "Choose the figure’s tubes")


@Action
def drag_figure_label(tab: Tab, dragged: DraggedLabel) -> None:
    def change(document: Document) -> Document:
        labels = item_of(document, dragged.item).labels
        moved = labels.get(dragged.plot, {}) | {dragged.population: dragged.place}
        return change_item(document, dragged.item, labels=labels | {dragged.plot: moved})

    tab.edit(change, "Move a gate’s label")


@Action
def reset_figure_item(tab: Tab, item_id: str) -> None:
    tab.edit(partial(change_item, item_id=item_id, colours={}, labels={}), "Reset colours and labels")


@Action
def move_figure_item(tab: Tab, move: tuple[str, int]) -> Changes:
    item_id, position = move
    tab.edit(partial(move_item, item_id=item_id, position=position), "Reorder the figure")
    return ITEM.set(id=item_id)


@Action
def remove_figure_item(tab: Tab, item_id: str) -> None:
    tab.edit(partial(remove_item, item_id=item_id), "Remove from the figure")
