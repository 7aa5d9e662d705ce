"""Where blocks of plots go on a sheet's grid."""

import math
from collections.abc import Sequence
from itertools import count, product
from typing import NamedTuple


class Box(NamedTuple):
    """Measured from the top left corner."""

    x: float
    y: float
    width: float
    height: float


def grid_places(spans: Sequence[tuple[int, int]], columns: int) -> list[tuple[int, int]]:
    """The row and column of each block, from its columns and rows. They keep their reading order."""
    taken: set[tuple[int, int]] = set()
    places, start = [], 0
    for across, down in spans:
        for position in count(start):
            row, column = divmod(position, columns)
            cells = set(product(range(row, row + down), range(column, column + across)))
            if column + across <= columns and taken.isdisjoint(cells):
                break
        taken |= cells
        places.append((row, column))
        start = position
    return places


def divided(box: Box, parts: int, span: tuple[int, int]) -> list[Box]:
    """So many equal boxes within `box`, in rows.

    They are the grid's own cells if they fill every row of the box's `span`, which is its columns and rows.
    Otherwise they are as near to square as they can be.
    """
    across, down = span
    if math.ceil(parts / across) != down or parts < across:
        across = max(range(parts, 0, -1), key=lambda n: min(box.width / n, box.height / math.ceil(parts / n)))
    width, height = box.width / across, box.height / math.ceil(parts / across)
    return [
        Box(box.x + i % across * width, box.y + i // across * height, width, height) for i in range(parts)
    ]
