"""The difference map for Plotly."""

import numpy as np

from flowviz.figures.description import MapFigure
from flowviz.figures.screen.flat import map_figure
from flowviz.figures.screen.parts import Json, typed


def difference_figure(figure: MapFigure) -> Json:
    """Its outlines are traces. Those of real gates, which can be dragged, are left to a script."""
    drawn = map_figure(figure)
    for outline in figure.gates:
        x, y = np.vstack([np.vstack([ring, [np.nan, np.nan]]) for ring in outline.lines]).T
        line = {"mode": "lines", "line": {"color": outline.colour, "width": 2}, "hoverinfo": "skip"}
        drawn["data"].append(
            {"type": "scatter", "name": outline.id, "x": typed(x, "f8"), "y": typed(y, "f8"), **line}
        )
    return drawn
