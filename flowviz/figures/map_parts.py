"""Maps, gating paths, surfaces and comparisons as parts of the figure sheet."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from flowviz.analysis.populations import population_name
from flowviz.analysis.projection import window_of
from flowviz.analysis.settings import Analysis, FigureChoice, View
from flowviz.cytometry.statistics import ALL_EVENTS
from flowviz.density.contours.rules import RULES, rule_named
from flowviz.errors import FlowvizError
from flowviz.experiment import Experiment, Tube
from flowviz.experiment.figure import MapPlot
from flowviz.figures import palette, panels
from flowviz.figures.description import MapFigure, Panel
from flowviz.figures.legend import rule_sentence, smoothing_sentence, style_sentence
from flowviz.figures.overlay import overlaid
from flowviz.figures.parts import Part
from flowviz.figures.sheets import GATE_NUMBERS, Subject, content_named, describe_sheet

LINES, GATES = "Contours", "Gates"
LONGEST_CONDITIONS = 26  # letters in a title
MOST_LISTED = 8  # tubes in a sentence


def map_part(experiment: Experiment, plot: MapPlot, colours: Mapping[str, str]) -> Part:
    """The plot under the experiment's present gates, scales and compensation, in the chosen `colours`."""
    subject, gone = _subject(experiment, plot)
    tubes, view, content = subject.tubes, subject.view, plot.content
    shown = population_name(view.plane) or ALL_EVENTS
    planes, rules, notes = [view.plane], list(RULES) if content == "four" else [view.rule], [gone]
    offered: dict[str, str] = {}
    drawn: dict[str, Panel]
    if content == "path":
        keys = ["", *(each.id for each in tubes[0].gates.path(plot.population))]
        drawn = dict(zip(keys, panels.gating_path(subject.sample, view, tubes[0]), strict=True))
        planes = [*(plane for _, plane in panels.path_planes(view.plane, tubes[0]) if plane), view.plane]
        sentence = (
            f"Gating path of {_listed(tubes)}. Each plot shows the events of a gate in the plot before it."
        )
    elif content == "overlay":
        usual = zip(tubes, palette.CATEGORIES, strict=False)
        offered = {tube.name: colours.get(tube.name, colour) for tube, colour in usual}
        figure, _, _, remarks = overlaid(tubes, view, [offered.get(tube.name, "") for tube in tubes])
        drawn, rules = {"": replace(figure, title=panels.own_name(view.plane) or ALL_EVENTS, caption="")}, []
        sentence = f"{shown} in {_listed(tubes)}, each normalised to its own events."
        notes += [rule_sentence(figure.title, figure.caption), *remarks]
    elif content == "grid" or content in RULES:
        titled = zip(tubes, _titles(tubes), strict=True)
        drawn = {tube.id: replace(panels.tube_map(tube, view), title=title) for tube, title in titled}
        sentence = f"{shown} in {_listed(tubes)}{', on the same axes' * (len(tubes) > 1)}."
    else:
        described = describe_sheet(subject).panels
        drawn = {str(n): panel for n, panel in enumerate(described)}  # type: ignore[misc]  # it has no blocks
        sentence = f"{shown} in {_listed(tubes)}: {content_named(content).title.lower()}."
        rules = [] if content == "curves" else rules
    maps = [panel for panel in drawn.values() if isinstance(panel, MapFigure) and not panel.overlays]
    gated = any(isinstance(panel, MapFigure) and panel.gates for panel in drawn.values())
    if maps:
        usual_colours = {LINES: palette.INK, **({GATES: palette.ALERT} if gated else {})}
        offered = {name: colours.get(name, colour) for name, colour in usual_colours.items()}
    axes = []
    for plane in planes:
        with suppress(FlowvizError):  # its own plot says why
            axes += window_of(subject.sample, plane)
    methods = [
        *(_rule_sentence(rule, view) for rule in rules),
        style_sentence(view) if maps else "",
        GATE_NUMBERS if gated else "",
        smoothing_sentence(view.smoothing, one_estimator=content != "estimators"),
    ]
    children = [each.id for each in tubes[0].gates.populations if each.parent == plot.population and gated]
    return Part(
        {key: _coloured(panel, colours) for key, panel in drawn.items()},
        " ".join(filter(None, [sentence, *notes])),
        list(filter(None, methods)),
        axes,
        tubes,
        [plot.population, *children],
        offered,
    )


def _subject(experiment: Experiment, plot: MapPlot) -> tuple[Subject, str]:
    """What to draw, and a sentence about any tubes that have left the experiment."""
    document = experiment.document
    present = {entry.id for entry in document.samples}
    tubes = [experiment.tube(key) for key in plot.samples if key in present]
    if not tubes:
        raise FlowvizError("Its tube is no longer in the experiment. Choose another.")
    if plot.population is not None and plot.population not in document.gates:
        raise FlowvizError("Its population’s gate was deleted. Undo brings it back.")
    compares = content_named(plot.content).compares
    first = tubes[0]
    for tube in tubes:
        with suppress(FlowvizError):  # the axes are those of the first tube that has both channels
            tube.on(tube.plane(plot.x, plot.y))
            first = tube
            break
    view = View(
        plane=first.plane(plot.x, plot.y, plot.population).but(zoom=plot.zoom),
        smoothing=plot.smoothing,
        rule=plot.content if plot.content in RULES else plot.rule,
        parameters=plot.parameters,
        style=plot.style,
    )
    figure = FigureChoice(content=plot.content)
    analysis = Analysis(view=view, display=plot.display, estimators=plot.estimators, figure=figure)
    subject = Subject(first.sample, analysis, tubes if compares else [first], tube=first)
    gone = len(plot.samples) - len(tubes)
    note = f"{gone} of its {len(plot.samples)} tubes left the experiment." if gone else ""
    return subject.locked() if compares else subject, note


def _conditions(tube: Tube, columns: Iterable[str]) -> str:
    return ", ".join(f"{column} {tube.conditions[column]}" for column in columns if column in tube.conditions)


def _columns(tubes: Sequence[Tube]) -> tuple[list[str], list[str]]:
    """The conditions that all these tubes share, and those in which they differ."""
    columns = dict.fromkeys(column for tube in tubes for column in tube.conditions)
    shared = [column for column in columns if len({tube.conditions.get(column) for tube in tubes}) == 1]
    return shared, [column for column in columns if column not in shared]


def _titles(tubes: Sequence[Tube]) -> list[str]:
    """The conditions that tell the tubes apart, which say more than files' names do, or else those names."""
    titles = [_conditions(tube, _columns(tubes)[1]) for tube in tubes]
    telling = len(set(titles)) == len(tubes) and all(0 < len(title) <= LONGEST_CONDITIONS for title in titles)
    return titles if telling else [tube.short_name if len(tubes) > 1 else tube.name for tube in tubes]


def _listed(tubes: Sequence[Tube]) -> str:
    shared, differing = _columns(tubes)
    if len(tubes) == 1:
        shared, differing = [], shared
    named = (f"{tube.name} ({_conditions(tube, differing)})".removesuffix(" ()") for tube in tubes)
    listed = ", ".join(named) if len(tubes) <= MOST_LISTED else f"{len(tubes)} tubes"
    return f"{listed}, all with {_conditions(tubes[0], shared)}" if shared else listed


def _rule_sentence(name: str, view: View) -> str:
    rule = rule_named(name)
    return rule_sentence(
        f"{rule.title} contours", rule.caption(**rule.complete(view.parameters.get(name, {})))
    )


def _coloured(panel: Panel, colours: Mapping[str, str]) -> Panel:
    """In the chosen colours. Its note keeps the count of events, and the legend has the compensation."""
    if not isinstance(panel, MapFigure) or panel.overlays:
        return panel
    return replace(
        panel,
        note=panel.note.partition(" · ")[0],
        line_colour=colours[LINES] + panel.line_colour[7:] if LINES in colours else panel.line_colour,
        gates=tuple(replace(gate, colour=colours.get(GATES)) for gate in panel.gates),
    )
