"""Events in three channels at once, for Plotly."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from flowviz.figures import palette
from flowviz.figures.screen.parts import LAYOUT, Json, plain, typed

MOST_DOTS = 2500
ROD = 0.95
EYE, CENTRE = {"x": 1.3, "y": 1.25, "z": 0.85}, {"x": -0.3, "y": -0.3, "z": -0.15}


def cloud_figure(
    fractions: NDArray[np.floating],
    titles: Sequence[str],
    groups: NDArray[np.integer],
    colours: Sequence[str],
) -> Json:
    """`(n, 3)` fractions of the way along each axis, with each group in its colour."""
    step = -(-len(fractions) // MOST_DOTS)
    dots = [
        {
            "type": "scatter3d",
            "mode": "markers",
            **dict(zip("xyz", map(typed, fractions[groups == group][::step].T), strict=True)),
            "marker": {"size": 1.4, "color": colour},
            "hoverinfo": "skip",
        }
        for group, colour in enumerate(colours)
    ]
    # Three rods from the corner where every marker is negative, which read better than a box's edges.
    corner = np.quantile(fractions, 0.2, axis=0)
    tips = corner + np.eye(3) * (ROD - corner)
    rods = np.concatenate([[corner, tip, np.full(3, np.nan)] for tip in tips])
    axes = {
        "type": "scatter3d",
        "mode": "lines",
        **dict(zip("xyz", map(typed, rods.T), strict=True)),
        "line": {"color": palette.MUTED, "width": 3},
        "hoverinfo": "skip",
    }
    names = [
        {
            **dict(zip("xyz", tip.tolist(), strict=True)),
            "text": plain(title),
            "showarrow": False,
            "yshift": shift,
        }
        for tip, title, shift in zip(tips, titles, (-30, -30, 12), strict=True)
    ]
    scene = {
        **{f"{axis}axis": {"range": (0, 1), "visible": False} for axis in "xyz"},
        "annotations": names,
        "aspectmode": "cube",
        "camera": {"eye": EYE, "center": CENTRE, "projection": {"type": "perspective"}},
        "dragmode": "turntable",
    }
    return {"data": [*dots, axes], "layout": {**LAYOUT, "margin": dict.fromkeys("lrtb", 0), "scene": scene}}
