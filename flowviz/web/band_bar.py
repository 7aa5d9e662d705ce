"""The thin bar under a map that shows how the cells are shared among its bands."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from flowviz.density.contours import Contour
from flowviz.figures.bands import band_colours, band_name, band_shares
from flowviz.figures.captions import percent


def band_bar(contours: Sequence[Contour]) -> list[Component]:
    """The children of an element of class `band-bar`, the outermost band on the left."""
    return [
        html.Span(
            title=f"{percent(share)} of cells {band_name(band, len(contours))}",
            style={"flexGrow": f"{1000 * share:.4g}", "backgroundColor": colour},
        )
        for band, (share, colour) in enumerate(
            zip(band_shares(contours), band_colours(contours), strict=True)
        )
    ]
