"""The thin bar under a map that shows how the cells are shared among its bands."""

from collections.abc import Sequence

from flowviz.density.contours.lines import Contour
from flowviz.figures.bands import band_colours, band_name, band_shares
from flowviz.figures.captions import percent
from flowviz.figures.screen.parts import Json, node


def band_bar(contours: Sequence[Contour], colours: Sequence[str] = ()) -> list[Json]:
    """The children of an element of class `band-bar`, the outermost band on the left."""
    return [
        node(
            "span",
            title=f"{percent(share)} of cells {band_name(band, len(contours))}",
            style={"flexGrow": f"{1000 * share:.4g}", "backgroundColor": colour},
        )
        for band, (share, colour) in enumerate(
            zip(band_shares(contours), colours or band_colours(contours), strict=True)
        )
    ]
