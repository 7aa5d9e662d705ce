"""The heat map of modes against markers, for Plotly."""

from flowviz.analysis.phenotypes import UNSEPARATED
from flowviz.figures import palette
from flowviz.figures.modes import HeatMapFigure, colour_of
from flowviz.figures.screen.parts import LAYOUT, Json, plain

CROWDED = 14  # markers or modes; with more, labels turn upright and cells keep only their plus signs


def _in_cell(sign: str, crowded: bool) -> str:
    bare = sign.split()[0]
    return "" if bare == UNSEPARATED or (crowded and bare == "−") else bare


def heat_map_figure(figure: HeatMapFigure) -> Json:
    rows, columns = (list(range(length)) for length in figure.brightness.shape)
    markers = [plain(marker) for marker in figure.markers]
    crowded = len(columns) > CROWDED
    cells = {
        "type": "heatmap",
        "name": "modes",
        "z": figure.brightness.round(3).tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[i / (len(palette.BLUES) - 1), colour] for i, colour in enumerate(palette.BLUES)],
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
        "text": [[_in_cell(sign, crowded) for sign in signs] for signs in figure.signs],
        "texttemplate": "%{text}" if len(rows) <= CROWDED else "",
        "textfont": {"size": 9 if crowded else 12},
        "hovertext": [
            [
                f"Mode {row + 1}, {marker} {sign.replace(UNSEPARATED, '(does not separate)')}"
                f"<br>median {median:,.{0 if abs(median) >= 100 else 2}f}"
                for marker, sign, median in zip(markers, figure.signs[row], figure.medians[row], strict=True)
            ]
            for row in rows
        ],
        "hoverinfo": "text",
    }
    fixed = {"fixedrange": True, "showgrid": False, "zeroline": False, "ticks": "", "automargin": True}
    level = len(columns) * max(map(len, markers)) <= 60
    outline = {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "line": {"color": palette.ALERT, "width": 2},
    }
    chosen = [] if figure.chosen is None else [figure.chosen]
    layout = {
        **LAYOUT,
        "margin": {"l": 44, "r": 8, "t": 4, "b": 20},
        "dragmode": False,
        "xaxis": {
            **fixed,
            "tickvals": columns,
            "ticktext": markers,
            "tickangle": 0 if level else -90 if crowded else -40,
            "tickfont": {"size": 10 if crowded else 11},
        },
        "yaxis": {
            **fixed,
            "range": (len(rows) - 0.5, -0.5),
            "title": {"text": "Mode", "standoff": 6, "font": {"size": 11, "color": palette.MUTED}},
            "tickvals": rows,
            "ticktext": [f'<b style="color:{colour_of(row)}">{row + 1}</b>' for row in rows],
            "tickfont": {"size": 11 if len(rows) <= CROWDED else 8},
            "ticklabelstandoff": 4,
        },
        "shapes": [{**outline, "y0": row - 0.5, "y1": row + 0.5} for row in chosen],
    }
    return {"data": [cells], "layout": layout}
