"""Edits of the figure sheet."""

from itertools import count

from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.figure import MOST_ITEMS, FigureItem, FigurePlot, FigureSheet


def item_of(document: Document, item_id: str) -> FigureItem:
    """The figure's item with this id."""
    for item in document.figure.items:
        if item.id == item_id:
            return item
    raise FlowvizError("That plot is no longer in the figure.")


def change_figure(document: Document, **changes: object) -> Document:
    """With other values for these fields of its `FigureSheet`."""
    return document.but(figure=FigureSheet.parse(dict(document.figure) | changes))


def add_to_figure(document: Document, plot: FigurePlot) -> Document:
    """With a copy of `plot` last in the figure."""
    items = document.figure.items
    if len(items) == MOST_ITEMS:
        raise FlowvizError(f"A figure holds up to {MOST_ITEMS} lettered parts. Remove one first.")
    free = next(str(n) for n in count(1) if all(item.id != str(n) for item in items))
    return change_figure(document, items=(*items, FigureItem(id=free, plot=plot)))


def change_item(document: Document, item_id: str, **changes: object) -> Document:
    """With other values for these fields of the item with this id."""
    changed = FigureItem.parse(dict(item_of(document, item_id)) | changes)
    return change_figure(document, items=[changed if i.id == item_id else i for i in document.figure.items])


def move_item(document: Document, item_id: str, position: int) -> Document:
    """With the item at this position, counted from 0. The letters follow."""
    items = [item for item in document.figure.items if item.id != item_id]
    items.insert(max(position, 0), item_of(document, item_id))
    return change_figure(document, items=items)


def remove_item(document: Document, item_id: str) -> Document:
    """Without the item with this id."""
    return change_figure(document, items=[item for item in document.figure.items if item.id != item_id])
