"""Dyes' spectra across the detectors, as a Plotly figure."""

from collections.abc import Mapping, Sequence

from flowviz.cytometry.controls.events import Floats
from flowviz.figures import palette
from flowviz.figures.screen.parts import Json, plain

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")


def spectra_figure(detectors: Sequence[str], spectra: Mapping[str, Floats]) -> Json:
    names, colours = [plain(name.removesuffix("-A")) for name in detectors], palette.CATEGORIES
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": plain(dye),
            "y": (100 * spectrum).round(2).tolist(),
            "text": names,
            "hovertemplate": "%{text}: %{y} %",
            "line": {"color": colours[at % len(colours)], "dash": _DASHES[at // len(colours) % len(_DASHES)]},
        }
        for at, (dye, spectrum) in enumerate(spectra.items())
    ]
    frame = {"showline": True, "linecolor": palette.INK, "fixedrange": True, "automargin": True}
    ticks = {
        "tickvals": list(range(len(names))),
        "ticktext": names,
        "tickangle": -90,
        "tickfont": {"size": 10},
    }
    layout = {
        "xaxis": {**frame, **ticks, "showgrid": False, "zeroline": False, "title": {"text": "Detector"}},
        "yaxis": {
            **frame,
            "gridcolor": palette.RULED,
            "title": {"text": "Percent of the dye’s own detector"},
        },
        "font": {"color": palette.INK, "size": 12},
        "margin": {"l": 50, "r": 10, "t": 10, "b": 50},
        "legend": {"orientation": "h", "y": 1.01, "yanchor": "bottom"},
        "showlegend": True,
    }
    return {"data": traces, "layout": layout}
