"""Grids with a tile for each tube, of which only those in view are drawn (see grid.js).

A page's first painter hands the browser `grid_data`. The browser then puts the tiles that it wants next in
`TILES`, and the page's second painter draws those.
"""

import secrets
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dash import html

from flowviz.analysis.settings import AxisSettings, Plane, Settings
from flowviz.errors import FlowvizError
from flowviz.web.tab import Tab
from flowviz.web.wiring.painters import Painting
from flowviz.web.wiring.registry import Json
from flowviz.web.wiring.sections import Section


class Tiles(Settings):
    """The tiles that grid.js wants next, and the grid that they are for."""

    grid: str = ""
    axes: tuple[AxisSettings, ...] = ()
    ids: tuple[str, ...] = ()


TILES = Section("tiles", Tiles, stored=False)


def grid_data(
    holder: str, plane: Plane, ids: Sequence[str], headings: Mapping[str, str] | None = None, width: int = 0
) -> Json:
    """The `Painting.data` that lays out empty tiles.

    Args:
        holder: The id of the element to fill, which has the class "tiles".
        plane: Its axes come back with each request for tiles.
        ids: The samples, in order.
        headings: By the id of the sample that each stands before.
        width: The least for a tile, in pixels. By default, the fewer they are, the wider.
    """
    tiles = Tiles(grid=secrets.token_hex(4), axes=(plane.x, plane.y), ids=tuple(ids))
    width = width or (190 if len(ids) > 12 else 250 if len(ids) > 4 else 330)
    return {"grid": {"tiles": tiles, "holder": holder, "headings": headings or {}, "width": width}}


def paint_tiles(tab: Tab, draw: Callable[[str, AxisSettings, AxisSettings], list[Any]]) -> Painting:
    """The tiles that the browser wants. `draw` is given a sample's id and the grid's X and Y."""
    wanted = tab.read(TILES)
    painting = Painting(data={"tiles": wanted})
    for sample_id in wanted.ids:
        try:
            parts = draw(sample_id, *wanted.axes)
        except FlowvizError as refusal:
            names = (entry.name for entry in tab.document.samples if entry.id == sample_id)
            parts = blank_tile(next(names, ""), str(refusal))
        painting.html[f"tile-{sample_id}"] = parts
    return painting


def blank_tile(title: str, reason: str) -> list[Any]:
    return [html.H3(title, title=title), html.P(reason, className="note reason")]
