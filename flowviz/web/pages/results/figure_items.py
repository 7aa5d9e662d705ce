"""The list of the figure's parts, with the settings of the one that is chosen."""

from flowviz.experiment import Document
from flowviz.experiment.figure import MOST_SPAN, FigureItem, MapPlot
from flowviz.figures.figure_sheet import describe_part, part_name, span_of
from flowviz.figures.result_wording import listed
from flowviz.figures.screen.parts import Json, node
from flowviz.figures.sheets import content_named
from flowviz.web.pages.results import figure_editing as editing
from flowviz.web.pages.results.figure_adding import ITEM
from flowviz.web.tab import Tab
from flowviz.web.widgets import button, painted_box
from flowviz.web.wiring.painters import Markup


def item_list(tab: Tab, seconds: float) -> list[Markup]:
    figure, chosen = tab.document.figure, tab.read(ITEM).id
    lines: list[Markup] = []
    for position, item in enumerate(figure.items):
        is_chosen, last = item.id == chosen, position == len(figure.items) - 1
        title = node(
            "button",
            node("b", figure.letter(position)),
            node("span", item.heading or part_name(tab.document, item), className="name"),
            type="button",
            className="line",
            id=f"sheet-item-{item.id}",
            aria_current=str(is_chosen).lower(),
            **ITEM.set(id="" if is_chosen else item.id).on_click(),
        )
        tools = [
            ("↑", "Move earlier", editing.move_figure_item.on_click((item.id, position - 1)), not position),
            ("↓", "Move later", editing.move_figure_item.on_click((item.id, position + 1)), last),
            ("✕", "Remove from the figure", editing.remove_figure_item.on_click(item.id), False),
        ]
        buttons = [button(sign, hint, "quiet", disabled=off, **runs) for sign, hint, runs, off in tools]
        settings = _settings(tab, item, seconds) if is_chosen else []
        lines.append(node("div", node("header", title, *buttons), *settings, className="sheet-item"))  # type: ignore[arg-type]
    return lines


def _settings(tab: Tab, item: FigureItem, seconds: float) -> list[Json]:
    part, columns = describe_part(tab.experiment, item, seconds), tab.document.figure.columns
    across = span_of(item.but(across=None), part, columns)[0]
    down = span_of(item.but(down=None), part, columns)[1]
    spans = [_span(item, "across", "Columns", across, columns), _span(item, "down", "Rows", down, MOST_SPAN)]
    runs = editing.set_item_option.on_change((item.id, "heading"))
    heading = painted_box("sheet-heading", item.heading, "Heading", placeholder="none", **runs)
    titles = [
        painted_box(
            f"sheet-title-{n}",
            item.titles.get(key, ""),
            f"Title in place of {panel.title}",
            placeholder=panel.title,
            **editing.set_item_entry.on_change((item.id, "titles", key)),
        )
        for n, (key, panel) in enumerate(part.panels.items())
        if not isinstance(panel, tuple)
    ]
    colours = [
        node(
            "label",
            node(
                "input",
                type="color",
                id=f"sheet-colour-{n}",
                value=colour,
                **editing.set_item_entry.on_change((item.id, "colours", name)),
            ),
            name or "Other tubes",
        )
        for n, (name, colour) in enumerate(part.colours.items())
    ]
    reset = node(
        "button",
        "Reset colours and labels",
        type="button",
        className="link",
        hidden=not (item.colours or item.labels),
        **editing.reset_figure_item.on_click(item.id),
    )
    return [
        node("div", *spans, className="row"),
        *_tubes(tab.document, item),
        _field("Heading", heading),
        *([_field("Titles" if len(titles) > 1 else "Title", *titles)] if titles else []),
        node("div", *colours, className="sheet-colours"),
        reset,
    ]


def _field(title: str, *controls: Json) -> Json:
    return node("div", node("label", title), *controls, className="field")


def _span(item: FigureItem, name: str, title: str, automatic: int, most: int) -> Json:
    chosen = getattr(item, name)
    choices = {"": f"{automatic} (auto)", **{str(n): str(n) for n in range(1, max(most, chosen or 0) + 1)}}
    options = [node("option", text, value=n, selected=n == str(chosen or "")) for n, text in choices.items()]
    runs = editing.set_item_option.on_change((item.id, name))
    # The id changes with the value, since a menu that has been used no longer follows its options.
    menu = node(
        "select", *options, id=f"sheet-{name}-{item.id}-{chosen}", name=name, aria_label=title, **runs
    )
    return _field(title, menu)


def _tubes(document: Document, item: FigureItem) -> list[Json]:
    if not isinstance(item.plot, MapPlot):
        return []
    lines = [
        node(
            "label",
            node(
                "input",
                type="checkbox",
                checked=entry.id in item.plot.samples,
                **editing.choose_item_tube.on_change((item.id, entry.id)),
            ),
            node("span", entry.name),
            node("small", ", ".join(entry.conditions.values())),
        )
        for entry in document.samples
    ]
    title = "Tubes, in the order of ticking" if content_named(item.plot.content).compares else "Tube"
    names = {entry.id: entry.name for entry in document.samples}
    ticked = node("p", listed(names[key] for key in item.plot.samples if key in names), className="note")
    return [_field(title, ticked, node("div", *lines, id="sheet-tubes"))]
