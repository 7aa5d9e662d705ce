"""Restyles any Plotly figure to be read from the back of a room."""

from copy import deepcopy

from flowviz.figures.screen.parts import Json

TYPE_SIZE = 15
LINE_WIDTH = 1.05
MARGIN = {"l": 58, "r": 12, "t": 16, "b": 54, "autoexpand": False}  # equal totals keep a map square


def for_projector(figure: Json) -> Json:
    """Larger type and firmer lines, and no zoom to get lost in."""
    layout = deepcopy(figure["layout"])
    layout["font"]["size"] = layout["hoverlabel"]["font"]["size"] = TYPE_SIZE
    if scene := layout.get("scene"):
        for axis in "xyz":
            scene[f"{axis}axis"].get("title", {})["font"] = {"size": TYPE_SIZE}
        return {"data": figure["data"], "layout": layout}
    layout |= {"margin": MARGIN, "dragmode": False}
    for axis in (layout["xaxis"], layout["yaxis"]):
        axis |= {"fixedrange": True, "tickfont": {"size": TYPE_SIZE - 2}}
        axis["title"]["font"] = {"size": TYPE_SIZE}
    layout["annotations"] = [a for a in layout.get("annotations", []) if a["text"]]
    for annotation in layout["annotations"]:
        annotation["font"]["size"] = TYPE_SIZE + 1
        annotation |= {"borderpad": 3, "ax": 8, "ay": -42}  # clear of the population that it points at
    data = [
        {**trace, "line": {**trace["line"], "width": LINE_WIDTH}}
        if trace.get("name") == "contours"
        else trace
        for trace in figure["data"]
    ]
    return {"data": data, "layout": layout}


def with_guide(figure: Json, start: tuple[float, float], end: tuple[float, float], colour: str) -> Json:
    """The figure with a dashed line across it, between two points in the units of its axes."""
    ends = {"x0": start[0], "y0": start[1], "x1": end[0], "y1": end[1]}
    guide = {"type": "line", **ends, "line": {"color": colour, "width": 2.5, "dash": "dash"}}
    return {**figure, "layout": {**figure["layout"], "shapes": [guide]}}
