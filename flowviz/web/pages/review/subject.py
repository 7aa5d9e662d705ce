"""What the Review page looks at: its settings, the gate's plot, and the groups of tubes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import ceil
from typing import Literal

from pydantic import Field

from flowviz.analysis.comparison import locked
from flowviz.analysis.gate_sketches import counted_as
from flowviz.analysis.settings import AxisSettings, Plane, Selection, Settings
from flowviz.cytometry.gates import Gate
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.names import ordered_values
from flowviz.experiment.tube import Tube
from flowviz.figures.gate_plots import parent_plane
from flowviz.web.panels.gate_selection import selected_key, selected_population
from flowviz.web.sections import FOCUS
from flowviz.web.tab import Tab
from flowviz.web.wiring.sections import Section

TUBES_FOR_AXES = 32  # more would keep a large experiment's first tiles waiting


class Review(Settings):
    group_by: str | None = None  # a condition column, or "" for no groups; None leaves it to `grouping`
    order: Literal["unusual", "name"] = "unusual"
    large: bool = False


class Ranking(Settings):
    """The order holds still while gates are moved, or a tile would leave from under the pointer."""

    about: str = ""  # the `ranking_key` that it was made for
    order: tuple[str, ...] = ()
    reasons: dict[str, str] = Field(default_factory=dict)  # by sample id, for the unusual tubes
    sortings: int = 0  # goes up when the user asks for a new order


REVIEW = Section("review", Review)
RANKING = Section("ranking", Ranking, stored=False)


def ranking_key(tab: Tab) -> str:
    return repr((tab.focus.experiment, selected_key(tab), grouping(tab), tab.read(RANKING).sortings))


def grouping(tab: Tab) -> str:
    """The chosen column. Until one is chosen, it is the fullest of those that group replicates."""
    document, chosen = tab.document, tab.read(REVIEW).group_by
    if chosen is not None and chosen in ("", *document.condition_columns):
        return chosen
    columns = {column: groups_of(document, column) for column in document.condition_columns}
    useful = [column for column, groups in columns.items() if 1 < len(groups) <= len(document.samples) / 2]
    return min(
        useful, key=lambda column: (len(columns[column].get("", ())), len(columns[column])), default=""
    )


def groups_of(document: Document, column: str) -> dict[str, list[str]]:
    """The samples' ids by their value in `column`, in order. Those that have none come last, under ""."""
    groups: dict[str, list[str]] = {}
    for entry in document.samples:
        groups.setdefault(entry.conditions.get(column, ""), []).append(entry.id)
    return {value: groups[value] for value in ordered_values(groups)}


def named(tab: Tab, ids: Sequence[str]) -> str:
    """To follow a count of one or two tubes: their names, since their tiles may be far down the page."""
    names = tab.experiment.roster.short_names
    return f" ({' and '.join(names[key] for key in ids)})" if 0 < len(ids) <= 2 else ""


def shared_plane(tab: Tab) -> Plane:
    """The gate's parent on axes that suit all tubes, from the open one or the first that has the gate."""
    key, ids = selected_population(tab).id, [entry.id for entry in tab.document.samples]
    for tube in _readable(tab, [tab.focus.sample, *ids]):
        if tube.count(key).events is not None:
            shown = tab.after(FOCUS.set(sample=tube.id)).plane
            plane = parent_plane(tube, tube.gates.gate(key), shown)
            return locked(plane, tube.sample, list(_readable(tab, ids[:: ceil(len(ids) / TUBES_FOR_AXES)])))
    raise FlowvizError("No tube of this experiment has the channels of this gate.")


def tile_plane(tube: Tube, gate: Gate, x: AxisSettings, y: AxisSettings) -> Plane:
    """The parent of one of the `tube`'s gates, on the grid's axes. Refused if it lacks a channel."""
    return counted_as(gate, tube.on(Plane(x=x, y=y, selection=Selection(population=gate.parent))))


def _readable(tab: Tab, ids: list[str]) -> Iterator[Tube]:
    for sample_id in ids:
        with suppress(FlowvizError):  # its tile says why
            yield tab.experiment.tube(sample_id)
