"""Edits to the definitions of tables and plots."""

from typing import TypeVar

from flowviz.errors import FlowvizError
from flowviz.experiment.definitions import ConditionPlot, Definition, HistogramPlot, TableDefinition
from flowviz.experiment.document import Document

D = TypeVar("D", bound=Definition)

MOST_OF_A_KIND = 30
_LISTS = {TableDefinition: "tables", HistogramPlot: "histograms", ConditionPlot: "condition_plots"}


def definitions_of(document: Document, kind: type[D]) -> tuple[D, ...]:
    """The stored ones of this `kind`."""
    return tuple(getattr(document, _LISTS[kind]))


def set_definition(document: Document, position: int, definition: Definition) -> Document:
    """With `definition` at this `position` among those of its kind. One past the end adds it."""
    stored = definitions_of(document, type(definition))
    if position >= MOST_OF_A_KIND:
        raise FlowvizError(f"An experiment holds up to {MOST_OF_A_KIND} of these. Delete one first.")
    return document.but(
        **{_LISTS[type(definition)]: (*stored[:position], definition, *stored[position + 1 :])}
    )


def remove_definition(document: Document, kind: type[Definition], position: int) -> Document:
    stored = definitions_of(document, kind)
    return document.but(**{_LISTS[kind]: stored[:position] + stored[position + 1 :]})


def follow_column(document: Document, column: str, name: str) -> Document:
    """With every table and plot, the figure's too, calling the condition `column` by its new `name`."""

    def named(each: str | None) -> str | None:
        return name if each == column else each

    def followed(definition: D) -> D:
        changes: dict[str, object] = {"only": {named(key): value for key, value in definition.only.items()}}
        if isinstance(definition, HistogramPlot):
            changes["conditions"] = tuple(map(named, definition.conditions))
        elif isinstance(definition, ConditionPlot):
            changes |= {field: named(getattr(definition, field)) for field in ("x", "split_by", "paired_by")}
        return definition.but(**changes)

    items = tuple(
        item.but(plot=followed(item.plot)) if isinstance(item.plot, Definition) else item
        for item in document.figure.items
    )
    lists = {field: tuple(map(followed, getattr(document, field))) for field in _LISTS.values()}
    return document.but(figure=document.figure.but(items=items), **lists)
