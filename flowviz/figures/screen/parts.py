"""What every Plotly figure is made from."""

import base64
import html
import io
import re
import unicodedata
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from flowviz.analysis.projection import GRID
from flowviz.cytometry.ticks import SUPERSCRIPTS
from flowviz.figures import palette
from flowviz.figures.description import Dots, DrawnAxis
from flowviz.figures.thinning import Strokes

Json = dict[str, Any]

FONT = {
    "family": "Inter, system-ui, 'Segoe UI', Helvetica, Arial, sans-serif",
    "size": 11,
    "color": palette.INK,
}
LAYOUT = {
    "font": FONT,
    "showlegend": False,
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "#fff",
    "hoverlabel": {"bgcolor": palette.INK, "bordercolor": palette.INK, "font": {"color": "#fff", "size": 12}},
}
_EXPONENT = re.compile(f"[{SUPERSCRIPTS}]+")


def plain(text: str) -> str:
    """Users' text, kept from being read as Plotly's subset of HTML."""
    return html.escape(text, quote=False)


def node(tag: str, *children: Json | str, svg: bool = False, **attributes: Any) -> Json:
    """An element for `Update.html`, many times cheaper to make than a Dash component."""
    named = {name.replace("_", "-"): value for name, value in attributes.items()}
    return {"type": tag, "svg": svg, "props": {**named, "children": children}}


def typed(values: ArrayLike, dtype: str = "f4") -> Json:
    array = np.ascontiguousarray(values, f"<{dtype}")
    encoded = {"dtype": dtype, "bdata": base64.b64encode(array.data).decode()}
    return encoded if array.ndim == 1 else {**encoded, "shape": ",".join(map(str, array.shape))}


def share_hover(lines: Strokes, share_in_view: float) -> Json:
    """Trace attributes that tell the share of cells inside the line under the pointer, and its level's."""
    percents, cells, of_all = 100 * lines.shares(), "cells", ""
    if share_in_view != 1:
        percents = np.column_stack([percents, percents[:, 0] * share_in_view])
        cells, of_all = "the cells in view", " (%{customdata[2]:.3r} % of all)"
    return {
        "customdata": typed(percents),
        "hovertemplate": f"%{{customdata[0]:.1f}} % of {cells} inside this line{of_all}"
        "<br>%{customdata[1]:.1f} % at this density or higher<extra></extra>",
    }


def flat_axis(axis: DrawnAxis) -> Json:
    return dict(_flat_axis(axis))


@lru_cache(maxsize=64)
def _flat_axis(axis: DrawnAxis) -> Json:
    labels = [
        _EXPONENT.sub(lambda raised: f"<sup>{unicodedata.normalize('NFKC', raised[0])}</sup>", label)
        for label in axis.ticks.labels
    ]
    return {
        "type": "linear",
        "range": axis.bounds,
        "title": {
            "text": plain(axis.title),
            "font": {"size": 12 if len(axis.title) < 34 else 10},
            "standoff": 4,
        },
        "tickvals": axis.ticks.major,
        "ticktext": labels,
        "tickangle": 0,
        "ticks": "outside",
        "ticklen": 5,
        "tickcolor": palette.INK,
        "minor": {
            "tickvals": axis.ticks.minor,
            "ticks": "outside",
            "ticklen": 2.5,
            "tickcolor": palette.MUTED,
        },
        "showgrid": False,
        "zeroline": False,
        "showline": True,
        "linecolor": palette.INK,
        "mirror": True,
    }


def dots_image(dots: Dots, x: DrawnAxis, y: DrawnAxis) -> Json:
    """Any number of dots as one PNG under the lines, which costs the browser next to nothing."""
    shades = dots.shades
    spread = dots.size * len(shades) // GRID - 1  # pixels; a dot keeps its size however finely it is placed
    if spread > 0:
        shades = np.pad(shades, (spread - spread // 2, spread // 2))
        for _ in range(2 * spread):
            shades = np.maximum(shades[:-1], shades[1:]).T
    image = Image.fromarray(shades.T[::-1].copy())  # Pillow would copy it a byte at a time
    image.putpalette(b"\0\0\0" + dots.colours.tobytes())
    encoded = io.BytesIO()
    image.save(encoded, "PNG", transparency=0, compress_level=1, compress_type=zlib.Z_RLE)
    return {
        "source": f"data:image/png;base64,{base64.b64encode(encoded.getvalue()).decode()}",
        "xref": "x",
        "yref": "y",
        "x": x.bounds[0],
        "y": y.bounds[1],
        "sizex": x.bounds[1] - x.bounds[0],
        "sizey": y.bounds[1] - y.bounds[0],
        "sizing": "stretch",
        "layer": "below",
    }
