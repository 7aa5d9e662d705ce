"""The table or plot that a tab has on show, and the actions that change, add and delete one."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import NonNegativeInt

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment import Document, measures, suggestions
from flowviz.experiment.definitions import ConditionPlot, Definition, HistogramPlot, Measure, TableDefinition
from flowviz.experiment.edits.results import definitions_of, remove_definition, set_definition
from flowviz.experiment.gathering import Gatherer
from flowviz.web.pages.results.state import RESULTS
from flowviz.web.tab import Tab
from flowviz.web.wiring.actions import Action, Typed
from flowviz.web.wiring.sections import Changes

KindName = Literal["table", "histograms", "condition"]


@dataclass(frozen=True)
class Kind:
    model: type[Definition]
    noun: str
    suggest: Callable[[Gatherer], Definition]


KINDS: dict[KindName, Kind] = {
    "table": Kind(TableDefinition, "table", suggestions.suggest_table),
    "histograms": Kind(HistogramPlot, "histograms", suggestions.suggest_histograms),
    "condition": Kind(ConditionPlot, "plot", suggestions.suggest_condition_plot),
}


class Setting(Settings):
    """What a control changes: a place within one definition."""

    kind: KindName
    position: NonNegativeInt
    path: tuple[str | int, ...] = ()
    coded: bool = False  # whether the control's value is JSON, as a menu's is
    member: tuple[str | None, ...] = ()  # for a tick box: what it adds to the list at `path`, or takes out

    def at(self, *path: str | int) -> "Setting":
        return self.but(path=(*self.path, *path))


def on_show(tab: Tab, kind: KindName) -> tuple[Setting, Any]:
    """Where the definition on show is, and that definition. It is a suggestion while none is stored."""
    stored = definitions_of(tab.document, KINDS[kind].model)
    whole = Setting(kind=kind, position=max(min(getattr(tab.read(RESULTS), kind), len(stored) - 1), 0))
    return whole, _definition(tab, whole)


def _definition(tab: Tab, setting: Setting) -> Definition:
    kind = KINDS[setting.kind]
    stored = definitions_of(tab.document, kind.model)
    if setting.position >= max(len(stored), 1):
        raise FlowvizError("That was deleted, perhaps in another tab.")
    return stored[setting.position] if stored else kind.suggest(Gatherer(tab.experiment.roster))


def change(tab: Tab, setting: Setting, new: Callable[[Any], Any]) -> None:
    """Put `new(what is there)` at the setting's place, as one step. None takes an entry out of a mapping."""
    kind = KINDS[setting.kind]

    def edit(document: Document) -> Document:
        fields = holder = _definition(tab, setting).model_dump(mode="json")
        try:
            *way, last = setting.path
            for key in way:
                holder = holder[key]  # type: ignore[index]
            holder[last] = new(holder.get(last))  # type: ignore[index,arg-type]
        except LookupError:
            raise FlowvizError("That column is no longer in the table.") from None
        fields["only"] = {column: value for column, value in fields["only"].items() if value is not None}
        return set_definition(document, setting.position, _completed(tab, kind.model.parse(fields), setting))

    tab.edit(edit, f"Change the {kind.noun}")


def _completed(tab: Tab, definition: Definition, changed: Setting) -> Definition:
    """With whatever a change makes necessary: a channel for a median, or another base for a percent."""

    def completed(measure: Measure) -> Measure:
        if measure.reads_channel and measure.channel is None:
            return measure.but(channel=suggestions.telling_median(Gatherer(tab.experiment.roster)).channel)
        with suppress(FlowvizError):
            measures.check(tab.document.gates, measure)
            return measure
        return measure.but(of=None) if changed.path[-1] == "population" else measure

    if isinstance(definition, ConditionPlot):
        if definition.test == "paired" and definition.paired_by is None:
            likely = filter(suggestions.REPLICATE.search, tab.document.condition_columns)
            definition = definition.but(paired_by=next(likely, None))
        if definition.compare == "across" and definition.split_by is None:
            definition = definition.but(compare="along")
        return definition.but(measure=completed(definition.measure))
    if isinstance(definition, TableDefinition) and len(changed.path) == 3:
        columns = enumerate(definition.columns)
        return definition.but(columns=tuple(completed(m) if n == changed.path[1] else m for n, m in columns))
    return definition


@Action
def set_result(tab: Tab, typed: Typed[Setting]) -> None:
    setting, value = typed.about, typed.value
    change(tab, setting, lambda _: json.loads(value) if setting.coded else value)


@Action
def tick_in_result(tab: Tab, typed: Typed[Setting]) -> None:
    """A ticked tube is one that is not in the list of those left out."""
    setting = typed.about
    listed = bool(typed.value) != (setting.path == ("left_out",))

    def new(old: list[str | None]) -> list[str | None]:
        kept = [each for each in old if each not in setting.member]
        if setting.path == ("populations",):
            kept = [key for key in kept if key is None or key in tab.document.gates]
            if not (kept or listed):
                raise FlowvizError("Histograms need a population. Tick another before you untick this one.")
        elif setting.path == ("conditions",):
            kept = [column for column in kept if column in tab.document.condition_columns]
        return [*kept, *setting.member] if listed else kept

    change(tab, setting, new)


@Action
def tick_every_tube(tab: Tab, typed: Typed[Setting]) -> None:
    left_out = [] if typed.value else [entry.id for entry in tab.document.samples]
    change(tab, typed.about.at("left_out"), lambda _: left_out)


@Action
def copy_result(tab: Tab, setting: Setting) -> Changes:
    kind = KINDS[setting.kind]

    def edit(document: Document) -> Document:
        shown = _definition(tab, setting)
        document = set_definition(document, setting.position, shown)
        return set_definition(document, len(definitions_of(document, kind.model)), shown.but(title=""))

    added = definitions_of(tab.edit(edit, f"Copy the {kind.noun}"), kind.model)
    return RESULTS[setting.kind].set(len(added) - 1)


@Action
def delete_result(tab: Tab, setting: Setting) -> None:
    kind = KINDS[setting.kind]
    tab.edit(
        lambda document: remove_definition(document, kind.model, setting.position), f"Delete the {kind.noun}"
    )
