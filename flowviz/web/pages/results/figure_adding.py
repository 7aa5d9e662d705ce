"""“Add to figure”, for the Export dialog, the Results plots and the Figure tab alike."""

from dash import html

from flowviz.analysis.settings import Settings
from flowviz.errors import FlowvizError
from flowviz.experiment.edits.figure import add_to_figure
from flowviz.experiment.figure import MOST_TUBES, FigurePlot, MapPlot
from flowviz.experiment.sides import sides_of
from flowviz.figures.sheets import content_named
from flowviz.web.pairing import difference_plot
from flowviz.web.sections import CLOSE_DIALOG, COMPARE, CONTOURS, DISPLAY, ESTIMATORS, FIGURE, SMOOTHING
from flowviz.web.tab import Tab
from flowviz.web.widgets import button
from flowviz.web.wiring.actions import Action, Outcome
from flowviz.web.wiring.sections import Section

FIRST_TUBES = 4  # of a comparison added from the Figure tab, until some are ticked


class ChosenItem(Settings):
    id: str = ""  # of the figure's item whose settings are on show


ITEM = Section("figure-item", ChosenItem, stored=False)


def add_export_button() -> html.Button:
    """Adds the figure that the Export dialog has chosen."""
    return button("Add to figure", id="add-export-to-figure", **add_maps_to_figure.on_click())


def added(tab: Tab, plot: FigurePlot) -> Outcome:
    """For the action behind any “Add to figure” button: puts a copy of `plot` last, and says so."""
    figure = tab.edit(lambda document: add_to_figure(document, plot), "Add to figure").figure
    letter = figure.letter(len(figure.items) - 1)
    notice = f"Added to the figure{f' as {letter}' * bool(letter)}, on the Results page’s Figure tab."
    return Outcome(ITEM.set(id=figure.items[-1].id) | CLOSE_DIALOG, notice)


@Action
def add_maps_to_figure(tab: Tab, content: str | None) -> Outcome:
    """With the tube, population, axes and contours on show. None takes the Export dialog's choice."""
    contours, starts_small = tab.read(CONTOURS), content and tab.read(COMPARE).ticked is None
    content = {None: tab.read(FIGURE).content, "map": contours.rule}.get(content, content) or ""
    if content == "differences":
        differences = difference_plot(tab)
        sides_of(tab.experiment, differences.pairing)  # which refuses a choice that cannot be drawn
        return added(tab, differences)
    if tab.plane.mode is not None:
        raise FlowvizError("A mode cannot follow the gates. Draw a gate around it, and add that population.")
    samples: tuple[str, ...] = (tab.tube.id,)
    if content_named(content).compares:
        samples = tab.compared_ids[: FIRST_TUBES if starts_small else None]
        if not 1 <= len(samples) <= MOST_TUBES:
            raise FlowvizError(f"Tick 1 to {MOST_TUBES} samples on the Compare page first.")
    plot = MapPlot(
        content=content,
        samples=samples,
        x=tab.plane.x.channel,
        y=tab.plane.y.channel,
        population=tab.focus.population,
        zoom=tab.focus.zoom,
        smoothing=tab.read(SMOOTHING),
        display=tab.read(DISPLAY),
        estimators=tab.read(ESTIMATORS),
        **dict(contours),
    )
    return added(tab, plot)
