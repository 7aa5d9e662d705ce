"""The Panel tab: each channel's marker, scale and range, and the tubes that differ from the rest."""

from collections import Counter
from contextlib import suppress
from enum import auto

from dash import html
from dash.development.base_component import Component

from flowviz.analysis.axes import as_typed, with_typed
from flowviz.analysis.channel_choice import key_of
from flowviz.analysis.settings import AxisSettings
from flowviz.cytometry.channel import Channel
from flowviz.cytometry.matrix_choice import compensate
from flowviz.cytometry.scales import AXIS_SCALES
from flowviz.errors import FlowvizError
from flowviz.experiment import Tube
from flowviz.experiment.edits.panel import set_axis, set_marker
from flowviz.experiment.edits.samples import accept_differences
from flowviz.experiment.sheets import markers_from_sheet
from flowviz.experiment.tube import ChannelKey
from flowviz.figures.screen.parts import node
from flowviz.io.cells import COMMA, POINT
from flowviz.web.pages.samples.state import ON_PANEL, SHEET_ENDINGS, load_sheet
from flowviz.web.panels.axes import rounded
from flowviz.web.sections import EXPERIMENT, FOCUS
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, painted_box, region
from flowviz.web.wiring.actions import Action, SmallFile, Typed
from flowviz.web.wiring.painters import Markup, Painting, painter
from flowviz.web.wiring.registry import Ids, Json
from flowviz.web.wiring.sections import Changes

_HEADINGS = ("Channel", "Tubes", "Marker", "Scale", "From", "To", "", "")
_HINT = "These hold for every tube. Grey values are the files’ own labels and the automatic settings."


class Id(Ids):
    PANEL_REGION = auto()
    PANEL_TABLE = auto()
    PANEL_DIFFERENCES = auto()


def tools_layout() -> list[Component]:
    return [button("Load markers…", id=load_marker_sheet.name, **load_marker_sheet.on_file(SHEET_ENDINGS))]


def layout() -> list[Component]:
    parts = [html.Div(id=Id.PANEL_DIFFERENCES), html.Div(id=Id.PANEL_TABLE)]
    return [region(Id.PANEL_REGION, parts), html.P(_HINT, className="note"), list_panel.stores()]


@painter(EXPERIMENT, ON_PANEL, Id.PANEL_REGION)
def list_panel(tab: Tab) -> Painting:
    if not tab.document.samples:
        raise FlowvizError("This experiment has no samples yet. Drop FCS files anywhere on the page.")
    shown: dict[ChannelKey, tuple[Tube, Channel]] = {}
    tubes: Counter[ChannelKey] = Counter()
    for tube in _typical_tubes(tab):
        sample = tube.sample
        with suppress(FlowvizError):  # a matrix that does not fit adds no dyes
            sample = compensate(sample, tube.compensation)
        for channel in sample.channels:
            shown.setdefault(key := key_of(sample, channel), (tube, channel))
            tubes[key] += len(tube.standing.peers)
    rows = [_row(at, key, tubes[key], *shown[key]) for at, key in enumerate(shown)]
    head = node("thead", node("tr", *(node("th", heading, scope="col") for heading in _HEADINGS)))
    table = node("table", head, node("tbody", *rows), className="table")
    return Painting(html={Id.PANEL_TABLE: [table], Id.PANEL_DIFFERENCES: _differences(tab)})


def _typical_tubes(tab: Tab) -> list[Tube]:
    """One for each set of detectors, the commonest first."""
    roster = tab.experiment.roster
    chosen: dict[str, str] = {}
    for entry in sorted(tab.document.samples, key=lambda each: bool(roster.found_differences(each))):
        if peers := roster.standing(entry).peers:
            chosen.setdefault(peers[0], entry.id)
    tubes = [tab.experiment.tube(sample_id) for sample_id in chosen.values()]
    return sorted(tubes, key=lambda tube: -len(tube.standing.peers))


def _differences(tab: Tab) -> list[Markup]:
    roster, lines = tab.experiment.roster, []
    for entry in tab.document.samples:
        if words := roster.found_differences(entry):
            accepted = entry.differences_accepted
            label = "Flag it again" if accepted else "Count it as the rest"
            toggle = button(label, id=f"accept-{entry.id}", **accept_tube.on_click((entry.id, not accepted)))
            words += " Gates on those channels give it no count." * bool(roster.standing(entry).swapped)
            text = html.P([html.B(entry.name), " ", words])
            lines.append(html.Div([text, toggle], className="row" if accepted else "row flagged"))
    return list(lines)


def _row(at: int, key: ChannelKey, n_tubes: int, tube: Tube, channel: Channel) -> Json:
    settings, name = tube.axis(key), channel.name or f"Channel {channel.index + 1}"
    label = channel.label if channel.file_label is None else channel.file_label
    marker = tube.sample.markers.get(channel.name, "")
    named = name_marker.on_change(channel.name)
    cells: list[list[Json | str]] = [
        [name],
        [f"{n_tubes:,}"],
        [painted_box(f"panel-marker-{at}", marker, f"Marker of {name}", placeholder=label, **named)],
    ]

    def box(setting: str, title: str, automatic: float) -> Json:
        value, changes = (
            as_typed(tube.sample, settings, setting),
            change_panel_axis.on_change((tube.id, key, setting)),
        )
        # Nothing is shared where the tubes' axis is left open, as for time.
        hint = "each tube’s" if tube.peers and not tube.shared(settings).is_complete else rounded(automatic)
        shown = "" if value is None else f"{value:.10g}"
        return painted_box(
            f"panel-{setting}-{at}", shown, f"{title}, for {name}", placeholder=hint, **changes
        )

    try:
        axis, automatic = tube.drawn(settings), tube.drawn(AxisSettings(channel=key)).scale.name
    except FlowvizError as refusal:
        cells += [[], [], [], [str(refusal)]]
    else:
        titles = {"": f"{AXIS_SCALES[automatic].title} (automatic)"}
        titles |= {each: scale.title or each for each, scale in AXIS_SCALES.items()}
        choices = [
            node("option", title, value=each, selected=each == (settings.scale or ""))
            for each, title in titles.items()
        ]
        changes = change_panel_axis.on_change((tube.id, key, "scale"))
        # A new id gives a new menu, since one that was used no longer follows its options.
        menu = node(
            "select",
            *choices,
            id=f"panel-scale-{at}-{settings.scale or 'auto'}",
            aria_label=f"Scale of {name}",
            **changes,
        )
        parameters: list[Json | str] = [
            node("label", title, box(each, title, getattr(axis.scale, each)))
            for each, title in axis.scale.settable.items()
        ]
        cells += [
            [menu],
            [box("low", "From", axis.limits[0] * axis.shown_unit)],
            [box("high", "To", axis.limits[1] * axis.shown_unit)],
            parameters,
        ]
    resets = node(
        "button",
        "Reset",
        type="button",
        className="link",
        id=f"panel-reset-{at}",
        **reset_panel_axis.on_click(key),
    )
    cells.append([] if settings == AxisSettings(channel=key) else [resets])
    return node("tr", *(node("td", *each) for each in cells))


@Action
def name_marker(tab: Tab, marker: Typed[str]) -> None:
    label = f"Name the marker of {marker.about}"
    tab.edit(lambda document: set_marker(document, marker.about, str(marker.value)), label)


@Action
def load_marker_sheet(tab: Tab, file: SmallFile) -> Changes:
    return load_sheet(tab, markers_from_sheet, file.content, f"Load {file.name}")


@Action
def change_panel_axis(tab: Tab, change: Typed[tuple[str, ChannelKey, str]]) -> Changes:
    sample_id, channel, name = change.about
    tube, text = tab.experiment.tube(sample_id), str(change.value).strip()
    if name == "scale":
        settings = AxisSettings.parse({"channel": channel, "scale": text or None})
    else:
        numbers = [number for each in (POINT, COMMA) if (number := each.parse(text)) is not None]
        if text and not numbers:
            raise FlowvizError(
                f"“{text[:40]}” is not a number. Type one, or leave the box empty for automatic."
            )
        settings = with_typed(tube.sample, tube.axis(channel), name, numbers[0] if numbers else None)
    title = tube.drawn(settings).title  # refuses what cannot be drawn
    tab.edit(lambda document: set_axis(document, settings), f"Change the axis of {title}")
    return FOCUS.set(zoom=None)


@Action
def reset_panel_axis(tab: Tab, channel: ChannelKey) -> Changes:
    tab.edit(
        lambda document: set_axis(document, AxisSettings(channel=channel)), f"Reset the axis of {channel}"
    )
    return FOCUS.set(zoom=None)


@Action
def accept_tube(tab: Tab, choice: tuple[str, bool]) -> None:
    sample_id, accepted = choice
    label = f"{'Accept' if accepted else 'Flag'} the differences of {tab.document.sample(sample_id).name}"
    tab.edit(lambda document: accept_differences(document, [sample_id], accepted), label)
