"""A saved experiment's gates, panel, tables and figure, put onto other tubes."""

from collections.abc import Sequence
from typing import TypeVar

from flowviz.experiment.definitions import Definition
from flowviz.experiment.difference_plot import DifferencePlot
from flowviz.experiment.document import Document, Group, SampleEntry
from flowviz.experiment.edits.compensation import assign_matrix, store_matrix, switch_compensation
from flowviz.experiment.edits.samples import set_conditions
from flowviz.experiment.figure import FigureItem, MapPlot

D = TypeVar("D", bound=Definition)


def applied(saved: Document, new: Document, same_layout: bool = False) -> tuple[Document, list[str]]:
    """The `new` samples under everything of `saved` that is not about one tube, and what a user must know.

    Args:
        saved: The experiment to follow. Its samples may be awaited.
        new: Has the samples, with any conditions and matrix that came with them.
        same_layout: A tube with no conditions gets those of the saved tube of its name.
    """
    old = [*saved.samples, *(each.entry for each in saved.awaited)]
    if same_layout:
        known = {entry.name: entry.conditions for entry in old}
        bare = [entry for entry in new.samples if not entry.conditions and entry.name in known]
        new = set_conditions(new, {entry.id: known[entry.name] for entry in bare})
    shared = tuple(each for each in saved.overrides if isinstance(each.scope, Group))
    channels = {each.axis.channel for each in new.panel}
    document = saved.but(
        name=new.name,
        samples=tuple(entry.but(matrices={}) for entry in new.samples),
        awaited=(),
        condition_columns=tuple(dict.fromkeys([*new.condition_columns, *(o.scope.column for o in shared)])),  # type: ignore[union-attr]
        panel=(*(each for each in saved.panel if each.axis.channel not in channels), *new.panel),
        overrides=shared,
        tables=tuple(map(_for_all_tubes, saved.tables)),
        histograms=tuple(map(_for_all_tubes, saved.histograms)),
        condition_plots=tuple(map(_for_all_tubes, saved.condition_plots)),
    )
    document, notes = _compensated(document, old, new)
    if len(shared) < len(saved.overrides) or any(each.overrides for each in saved.awaited):
        notes.append("Gates that were adjusted for single tubes have their shared shape here.")
    if saved.condition_columns and not new.condition_columns:
        notes.append("The new tubes have no conditions. Put a sample sheet among them.")
    items = []
    for position, item in enumerate(saved.figure.items):
        item, alike = _on_new_tubes(item, old, new.samples)
        items.append(item)
        if not alike:
            part = saved.figure.letter(position) or position + 1
            notes.append(
                f"No new tube has the conditions of one in part {part}, so it shows others, untitled."
            )
    return document.but(figure=saved.figure.but(items=tuple(items))), notes


def _for_all_tubes(definition: D) -> D:
    return definition.but(left_out=())


def _compensated(document: Document, old: Sequence[SampleEntry], new: Document) -> tuple[Document, list[str]]:
    """A matrix that came with the new tubes wins. Failing that, they get what all the saved tubes had."""
    for key in {entry.matrix for entry in new.samples if entry.matrix}:
        document, stored = store_matrix(document, new.matrices[key].matrix, new.matrices[key].name)
        document = assign_matrix(document, [e.id for e in new.samples if e.matrix == key], stored)
    rest = [entry.id for entry in new.samples if not entry.matrix]
    used = {entry.compensation for entry in old} or {"file"}
    if not rest or used == {"file"}:
        return document, []
    if len(used) > 1:
        return document, ["The saved tubes differ in their compensation, so each new one has its file’s own."]
    (only,) = used
    if only == "none":
        return switch_compensation(document, rest, on=False), ["Compensation is off, as it was when saved."]
    note = f"The new tubes are compensated with the saved matrix, {document.matrices[only].name}."
    return assign_matrix(document, rest, only), [note]


def _on_new_tubes(
    item: FigureItem, old: Sequence[SampleEntry], new: Sequence[SampleEntry]
) -> tuple[FigureItem, bool]:
    """The item, and whether each of its tubes has a counterpart. If not, its titles might mislead, and go."""
    if isinstance(plot := item.plot, DifferencePlot):
        if plot.pairing.between == "groups":
            return item, True
        # Its two tubes find their counterparts as those of any other plot do.
        maps = item.but(plot=MapPlot(samples=plot.pairing.tubes, x=plot.x, y=plot.y))
        moved, matched = _on_new_tubes(maps, old, new)
        assert isinstance(moved.plot, MapPlot)
        pairing = plot.pairing.but(tubes=(*moved.plot.samples, "")[:2])
        return moved.but(plot=plot.but(pairing=pairing)), matched
    if not isinstance(plot, MapPlot):
        return item.but(plot=_for_all_tubes(plot)), True
    chosen: dict[str, str] = {}
    for entry in (entry for key in plot.samples for entry in old if entry.id == key and entry.conditions):
        alike = [
            e for e in new if entry.conditions.items() <= e.conditions.items() and e.id not in chosen.values()
        ]
        if alike:
            chosen[entry.id] = next((each for each in alike if each.name == entry.name), alike[0]).id
    if len(chosen) == len(plot.samples):
        titles = {chosen.get(key, key): title for key, title in item.titles.items()}
        labels = {chosen.get(key, key): places for key, places in item.labels.items()}
        return item.but(plot=plot.but(samples=tuple(chosen.values())), titles=titles, labels=labels), True
    names = {entry.name for entry in old if entry.id in plot.samples}
    others = sorted(new, key=lambda entry: entry.name not in names)[: len(plot.samples)]
    return item.but(plot=plot.but(samples=tuple(entry.id for entry in others)), titles={}, heading=""), False
