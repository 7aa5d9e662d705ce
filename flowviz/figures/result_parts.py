"""Histograms and plots by condition as parts of the figure sheet."""

from collections.abc import Mapping
from contextlib import suppress

from flowviz.errors import FlowvizError
from flowviz.experiment import Experiment
from flowviz.experiment.definitions import ConditionPlot, HistogramPlot
from flowviz.experiment.gathering import Gatherer
from flowviz.figures.description import Blank
from flowviz.figures.parts import Part
from flowviz.figures.results import describe_result

_SAID_ONCE = ("Values: ", "The gate ")  # the sheet's legend states compensation and gates for all its parts


def result_part(
    experiment: Experiment,
    plot: HistogramPlot | ConditionPlot,
    colours: Mapping[str, str],
    seconds: float | None,
) -> Part:
    """The plot as it now stands, in the chosen `colours`. For `seconds`, see `describe_result`."""
    described = describe_result(experiment, plot.but(colours={**plot.colours, **colours}), seconds)
    if isinstance(figure := described.figure, Blank):
        raise FlowvizError(figure.reason)
    tubes = []
    for entry in Gatherer(experiment.roster, None).entries(plot):
        with suppress(FlowvizError):  # the plot's own sentences name it as not drawn
            tubes.append(experiment.tube(entry.id))
    if isinstance(plot, ConditionPlot):
        populations = [plot.measure.population]
    else:
        ranges = [
            gate.id
            for gate in experiment.document.gates.gates
            if gate.parent in plot.populations
            and any(d.channel == plot.channel for d in gate.shape.dimensions)
        ]
        populations = [*plot.populations, *ranges]
    return Part(
        {"": figure},
        " ".join(each for each in described.legend if not each.startswith(_SAID_ONCE)),
        tubes=tubes,
        populations=populations,
        colours={entry.name: entry.colour for entry in figure.key},
        span=(2, 2),
    )
