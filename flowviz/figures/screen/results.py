"""Histograms, points by condition and plates for Plotly."""

import numpy as np

from flowviz.figures import palette
from flowviz.figures.description import DrawnAxis
from flowviz.figures.result_description import (
    FILL_OPACITY,
    HistogramsFigure,
    PlateFigure,
    PointsFigure,
    ResultFigure,
    Series,
)
from flowviz.figures.screen.parts import FONT, LAYOUT, Json, flat_axis, plain, typed

_SYMBOLS = (
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "triangle-down",
    "triangle-left",
    "triangle-right",
    "pentagon",
)
_LINE = {"type": "scatter", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
_KEY = {
    "orientation": "h",
    "x": 0,
    "y": 1.01,
    "yanchor": "bottom",
    "itemclick": False,
    "itemdoubleclick": False,
}
LETTER = 7  # pixels


def result_figure(figure: ResultFigure) -> Json:
    """Everything but the title."""
    if isinstance(figure, HistogramsFigure):
        return _histograms(figure)
    return _points(figure) if isinstance(figure, PointsFigure) else _plate(figure)


def _axis(axis: DrawnAxis, **more: object) -> Json:
    title = {"text": plain(axis.title), "font": {"size": 13}, "standoff": 8}
    own = {"title": title, "mirror": False, "fixedrange": True, "automargin": True}
    return flat_axis(axis) | own | more


def _names(axis: DrawnAxis) -> list[str]:
    return list(map(plain, axis.ticks.labels))


def _layout(x: Json, y: Json, right: int = 16, **more: object) -> Json:
    margin = {"l": 56, "r": right, "t": 12, "b": 48}
    own = {"font": FONT | {"size": 12}, "xaxis": x, "yaxis": y, "margin": margin, "hovermode": "closest"}
    return {**LAYOUT, **own, "showlegend": True, "legend": _KEY, **more}


def _note(x: float, y: float, text: str, colour: str, **more: object) -> Json:
    font = {"color": colour}
    return {
        "x": x,
        "y": y,
        "text": plain(text),
        "showarrow": False,
        "yanchor": "bottom",
        "font": font,
        **more,
    }


def _strokes(strokes: list[tuple[float, float, float, float]], colour: str, width: float, name: str) -> Json:
    """Straight lines, each from one x and y to another."""
    ends = np.pad(
        np.reshape(strokes, (-1, 2, 2)).astype(float), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan
    )
    x, y = (typed(each, "f8") for each in ends.reshape(-1, 2).T)
    return {**_LINE, "name": name, "x": x, "y": y, "line": {"color": colour, "width": width}}


def _histograms(figure: HistogramsFigure) -> Json:
    data, notes, edges = [], [], []
    outline = np.pad(figure.positions, 1, mode="edge")
    for curve in figure.curves:
        trace = {**_LINE, "line": {"color": curve.colour, "width": 1.2 if figure.stacked else 1.8}}
        if figure.stacked:
            trace |= {
                "fill": "toself",
                "fillcolor": f"{curve.colour}{round(255 * FILL_OPACITY):02x}",
                "hoveron": "fills",
                "hoverinfo": "name",
            }
            trace |= {"x": typed(outline, "f8"), "y": typed(curve.baseline + np.pad(curve.heights, 1))}
            if curve.percents:
                notes.append(
                    _note(1, curve.baseline, curve.percents, palette.ALERT, xref="paper", xanchor="left")
                )
        else:
            trace |= {"x": typed(figure.positions, "f8"), "y": typed(curve.heights), "hoverinfo": "name"}
        data.append(trace | {"name": plain(curve.label), "hoverlabel": {"namelength": -1}})
        edges += [(x, curve.baseline, x, curve.baseline + figure.edge_height) for x in curve.edges]
    tick = 0.008 * figure.y.bounds[1]
    for bar in figure.bars:
        edges += [
            (bar.low, bar.y, bar.high, bar.y),
            *((x, bar.y - tick, x, bar.y + tick) for x in (bar.low, bar.high)),
        ]
        notes.append(_note((bar.low + bar.high) / 2, bar.y, bar.name, palette.ALERT))
    data.append(_strokes(edges, palette.ALERT, 1.3, "gates"))
    data += [
        {
            **_LINE,
            "x": [None],
            "y": [None],
            "showlegend": True,
            "name": plain(each.text),
            "line": {"color": each.colour},
        }
        for each in figure.key
        if each.text
    ]
    y, right = _axis(figure.y), 16
    if figure.stacked:
        middles = [baseline + 0.35 for baseline in figure.y.ticks.major]
        y |= {
            "tickvals": middles,
            "ticktext": _names(figure.y),
            "ticks": "",
            "showline": False,
            "ticklabelstandoff": 4,
        }
        right += LETTER * max(len(curve.percents) for curve in figure.curves)
    return {"data": data, "layout": _layout(_axis(figure.x), y, right, annotations=notes)}


def _points(figure: PointsFigure) -> Json:
    data = []
    for n, (series, entry) in enumerate(zip(figure.series, figure.key, strict=True)):
        style = {"color": series.colour, "width": 1.8, "dash": "solid" if series.fitted else "dot"}
        x, y = (typed(each, "f8") for each in series.line.T)
        data += [
            {**_LINE, "name": f"curve {n}", "x": x, "y": y, "line": style},
            *_bars(series, figure.mean_width),
        ]
        marker = {
            "color": series.colour,
            "size": 5 if series.crowded else 9,
            "symbol": _SYMBOLS[n % len(_SYMBOLS)],
        }
        points = {
            "type": "scatter",
            "mode": "markers",
            "name": plain(entry.text) or "tubes",
            "showlegend": bool(entry.text),
            "x": typed(series.points[:, 0], "f8"),
            "y": typed(series.points[:, 1], "f8"),
            "hovertext": list(map(plain, series.tips)),
            "hoverinfo": "text",
            "marker": marker | {"line": {"color": "#fff", "width": 0 if series.crowded else 0.8}},
        }
        data.append(points)
    data.append(_strokes([(s.left, s.y, s.right, s.y) for s in figure.stars], palette.INK, 1, "brackets"))
    notes = [
        _note((s.left + s.right) / 2, s.y, s.text, s.colour, yshift=-8, font={"size": 17, "color": s.colour})
        for s in figure.stars
    ]
    if figure.axis_break is not None:
        cut = {"yref": "paper", "yanchor": "middle", "bgcolor": "#fff", "borderpad": 0}
        notes.append(_note(figure.axis_break, 0, "//", palette.INK, **cut))
    across = (
        _axis(figure.x, ticktext=_names(figure.x), tickangle="auto") if figure.named_x else _axis(figure.x)
    )
    return {"data": data, "layout": _layout(across, _axis(figure.y), annotations=notes)}


def _bars(series: Series, width: float) -> list[Json]:
    means, intervals = [], []
    for x, mean, low, high in series.means.tolist():
        means.append((x - width / 2, mean, x + width / 2, mean))
        intervals += [(x, low, x, high), *((x - width / 4, end, x + width / 4, end) for end in (low, high))]
    return [
        _strokes(intervals, series.colour, 1.1, "intervals"),
        _strokes(means, series.colour, 2.2, "means"),
    ]


def _plate(figure: PlateFigure) -> Json:
    n_rows, n_columns, scale = len(figure.rows), len(figure.columns), flat_axis(figure.scale)
    fills = {(well.row, well.column): well.colour for well in figure.wells}
    circle = {"type": "circle", "layer": "below", "line": {"color": palette.RULED, "width": 1}}
    shapes = [
        circle
        | {
            "x0": c - 0.47,
            "x1": c + 0.47,
            "y0": r - 0.47,
            "y1": r + 0.47,
            "fillcolor": fills.get((r, c), "#fff"),
        }
        for r, c in np.ndindex(n_rows, n_columns)
    ]
    bar = {"orientation": "h", "y": -0.01, "yanchor": "top", "thickness": 12, "len": 0.7, "outlinewidth": 0}
    bar |= {"title": {"text": plain(figure.scale.title), "side": "bottom"}}
    bar |= {name: scale[name] for name in ("tickvals", "ticktext", "ticks", "tickangle")}
    low, high = figure.scale.bounds
    ramp = [[n / (len(figure.ramp) - 1), colour] for n, colour in enumerate(figure.ramp)]
    wells = {
        "type": "scatter",
        "name": "wells",
        "mode": "markers+text" if n_columns <= 12 else "markers",
        "showlegend": False,
        "x": [well.column for well in figure.wells],
        "y": [well.row for well in figure.wells],
        "text": [well.text for well in figure.wells],
        "textfont": {"color": [well.text_colour for well in figure.wells], "size": 11},
        "hovertext": [plain(well.tip) for well in figure.wells],
        "hoverinfo": "text",
        # The markers are unseen. They carry the colour bar and the tips.
        "marker": {"opacity": 0, "size": 24, "color": [low] * len(figure.wells), "cmin": low, "cmax": high}
        | {"colorscale": ramp, "colorbar": bar},
    }
    edge = {"fixedrange": True, "showgrid": False, "zeroline": False, "constrain": "domain", "tickangle": 0}
    x = edge | {
        "range": (-0.5, n_columns - 0.5),
        "tickvals": list(range(n_columns)),
        "ticktext": figure.columns,
    }
    y = edge | {"range": (n_rows - 0.5, -0.5), "tickvals": list(range(n_rows)), "ticktext": figure.rows}
    layout = _layout(
        x | {"side": "top"}, y | {"scaleanchor": "x", "constraintoward": "bottom"}, shapes=shapes
    )
    return {"data": [wells], "layout": layout | {"margin": {"l": 28, "r": 12, "t": 28, "b": 76}}}
