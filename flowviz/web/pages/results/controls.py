"""The painted controls that the tabs' settings are made of. Each changes one `Setting` of a definition."""

import json
from collections.abc import Mapping
from typing import Any

from flowviz.analysis.channel_choice import key_of
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.roles import title_of
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.experiment import Document
from flowviz.experiment.definitions import Definition, Measure
from flowviz.experiment.doses import in_order
from flowviz.experiment.edits.results import definitions_of
from flowviz.experiment.gathering import Gatherer
from flowviz.experiment.measures import STATISTIC_TITLES, population_title
from flowviz.experiment.suggestions import TUBES_LOOKED_AT, evenly
from flowviz.experiment.tube import ChannelKey, Tube
from flowviz.figures.screen.parts import Json, node
from flowviz.web.pages.results import kinds
from flowviz.web.pages.results.kinds import KINDS, Setting
from flowviz.web.pages.results.state import RESULTS
from flowviz.web.tab import Tab
from flowviz.web.widgets import painted_box
from flowviz.web.wiring.actions import Typed

MOST_FILTER_VALUES = 50


def id_of(setting: Setting) -> str:
    """Such as "table-columns-2-statistic"."""
    return "-".join(map(str, [setting.kind, *setting.path])).replace("_", "-").replace(" ", "-")


def press(text: str, hint: str = "", look: str = "", **attributes: Any) -> Json:
    named: Json = {"title": hint, "aria_label": hint} if hint else {}
    return node("button", text, type="button", className=look, **named, **attributes)


def labelled(label: str, control: Json) -> Json:
    return node("div", node("label", label, **{"for": control["props"]["id"]}), control, className="field")


def side_by_side(*parts: Json) -> Json:
    return node("div", *parts, className="row")


def section(title: str, *parts: Json) -> Json:
    return node("section", node("header", node("h2", title)), *parts, className="group")


def menu(setting: Setting, value: object, titles: Mapping[Any, str], label: str, absent: str = "") -> Json:
    """A `value` that is not among the `titles` is shown as `absent`, or else as deleted."""
    titles = titles if value in titles else {value: absent or f"{value} (deleted)", **titles}
    choices = [
        node("option", title, value=json.dumps(key), selected=key == value) for key, title in titles.items()
    ]
    changes = kinds.set_result.on_change(setting.but(coded=True))
    return node("select", *choices, id=id_of(setting), aria_label=label, **changes)


def menu_field(whole: Setting, owner: object, name: str, label: str, titles: Mapping[Any, str]) -> Json:
    """A labelled menu for the field `name` of its `owner`, which lies at `whole`."""
    return labelled(label, menu(whole.at(name), getattr(owner, name), titles, label))


def tick_box(setting: Setting, ticked: bool, label: str) -> Json:
    """For a truth value or, if the `setting` names a member, for that member of a list."""
    action = kinds.tick_in_result if setting.member else kinds.set_result
    box_id = None if setting.member else id_of(setting)
    box = node("input", type="checkbox", id=box_id, checked=ticked, **action.on_change(setting))
    return node("label", box, node("span", label, title=label), className="check")


def population_titles(document: Document) -> dict[str | None, str]:
    gates = document.gates
    return {None: ALL_EVENTS} | {each.id: population_title(gates, each.id) for each in gates.populations}


def condition_titles(document: Document, none: str) -> dict[str | None, str]:
    return {None: none} | {column: column for column in document.condition_columns}


def values_of(document: Document, column: str | None) -> list[str]:
    return in_order(filter(None, (entry.conditions.get(column or "") for entry in document.samples)))


def channel_titles(tab: Tab) -> dict[ChannelKey, str]:
    """The channels of tubes from all through the experiment, which may hold several panels."""

    def listed(tube: Tube) -> dict[ChannelKey, str]:
        source = compensate(tube.sample, tube.compensation)
        return {key_of(source, channel): title_of(channel) for channel in source.channels}

    gatherer = Gatherer(tab.experiment.roster)
    titles: dict[ChannelKey, str] = {}
    for found in gatherer.each("channels", evenly(gatherer.document.samples, TUBES_LOOKED_AT), listed):
        titles |= (
            {key: title for key, title in found.items() if key not in titles}
            if isinstance(found, dict)
            else {}
        )
    return titles


def measure_controls(
    document: Document, setting: Setting, measure: Measure, channels: Mapping[ChannelKey, str]
) -> list[Json]:
    """A row for the statistic and its population and, where it needs one, a row for the rest."""
    populations = population_titles(document)
    rows = [
        side_by_side(
            menu(setting.at("statistic"), measure.statistic, STATISTIC_TITLES, "Statistic"),
            menu(setting.at("population"), measure.population, populations, "Population", "Deleted gate"),
        )
    ]
    if measure.statistic == "percent" and measure.population in document.gates:
        above = [each.id for each in document.gates.path(measure.population)[-2::-1]]
        bases: dict[str | None, str] = {
            None: "of its parent",
            **{key: f"of {populations[key]}" for key in above},
            "": "of all events",
        }
        rows.append(side_by_side(menu(setting.at("of"), measure.of, bases, "Percent of", "of another gate")))
    elif measure.reads_channel:
        parts = [menu(setting.at("channel"), measure.channel, channels, "Channel", str(measure.channel))]
        if measure.statistic == "percentile":
            which = setting.at("percentile")
            changes = kinds.set_result.on_change(which)
            parts.insert(0, painted_box(id_of(which), f"{measure.percentile:g}", "Percentile", **changes))
        rows.append(side_by_side(*parts))
    return rows


def chooser(document: Document, whole: Setting, definition: Definition) -> Json:
    """The experiment's definitions of this kind, and the title of the one on show."""
    kind = KINDS[whole.kind]
    stored, noun = definitions_of(document, kind.model), "Table" if whole.kind == "table" else "Plot"
    chips = [
        press(
            each.title or f"{noun} {n + 1}",
            look="chip",
            aria_current=str(n == whole.position).lower(),
            **RESULTS[whole.kind].set(n).on_click(),
        )
        for n, each in enumerate(stored or [definition])
    ]
    tools = [
        press(
            "New",
            "Start another from this one",
            "link",
            id=f"{whole.kind}-new",
            **kinds.copy_result.on_click(whole),
        )
    ]
    if stored:
        words = "Delete" if len(stored) > 1 else "Start over"
        tools.append(
            press(words, look="link", id=f"{whole.kind}-delete", **kinds.delete_result.on_click(whole))
        )
    title = whole.at("title")
    box = painted_box(
        id_of(title), definition.title, "Title", placeholder="Title", **kinds.set_result.on_change(title)
    )
    header = node("header", node("h2", f"{noun}s"), *tools)
    return node("section", header, node("div", *chips, className="definitions"), box, className="group")


def tube_controls(tab: Tab, whole: Setting, definition: Definition) -> Json:
    document, filters = tab.document, []
    for column in dict.fromkeys([*document.condition_columns, *definition.only]):
        values = values_of(document, column)
        if 1 < len(values) <= MOST_FILTER_VALUES or column in definition.only:
            titles = {None: "Any"} | {value: value for value in values}
            filters.append(
                labelled(column, menu(whole.at("only", column), definition.only.get(column), titles, column))
            )
    left_out, names, listed = (
        set(definition.left_out),
        tab.experiment.roster.short_names,
        whole.at("left_out"),
    )
    ticks = [tick_box(listed.but(member=(key,)), key not in left_out, name) for key, name in names.items()]
    every = [
        press(words, look="link", **kinds.tick_every_tube.on_click(Typed(about=whole, value=ticked)))
        for words, ticked in (("All", True), ("None", False))
    ]
    summary = node("summary", f"{len(names.keys() - left_out):,} of {len(names):,} ticked")
    details = node(
        "details", summary, node("p", *every), node("div", *ticks, className="ticks"), id=id_of(listed)
    )
    return section("Tubes", node("div", *filters, className="pairs"), details)
