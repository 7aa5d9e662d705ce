"""A spillover matrix from a CSV file, as FlowJo, FACSDiva, R or Excel saves it."""

import re

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.compensation import Spillover, name_before_compensation, quoted
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import cells, limits
from flowviz.io.cells import Row, is_number

_EXPECTED = "Save it with the detectors' names in the first row, then one row of numbers for each dye."


def read_spillover(content: str | bytes, sample: Sample) -> Spillover:
    """The matrix in `content`, in fractions or percent, matched by name to the sample's channels."""
    if len(content) > limits.MAX_MATRIX_BYTES:
        raise FlowvizError(f"A file of {len(content):,} bytes is too large to be a matrix. {_EXPECTED}")
    text = content if isinstance(content, str) else content.decode(cells.encoding_of(content), "replace")
    rows = cells.split_rows(text, 10 * limits.MAX_CHANNELS)[1]
    pairs_from = next((at for at, row in enumerate(rows) if _heads_pairs(row)), None)
    names, matrix = _grid(rows) if pairs_from is None else _pairs(rows[pairs_from + 1 :])
    # FlowJo may name a matrix's detectors as it will name their results.
    names = [name_before_compensation(name) or name for name in names]
    return Spillover.from_names(names, _as_fractions(matrix, names), sample.channels)


def _number(cell: str, line: int) -> float:
    text = cell.removesuffix("%").replace(",", ".")
    number = cells.POINT.parse(text)
    if number is None:
        raise FlowvizError(f"Line {line} of the matrix has {cell[:40]!r} where a number belongs. Correct it.")
    return number / 100 if cell.endswith("%") else number


def _grid(rows: list[Row]) -> tuple[list[str], NDArray[np.float64]]:
    """Detector names over a square of numbers. Titles, row names and an index may stand around it."""
    counts = [sum(map(is_number, row.cells)) for row in rows[: limits.MAX_CHANNELS + 100]]
    full = [at for at, count in enumerate(counts) if count >= 2 and count > max(counts) / 2]
    if not full:
        raise FlowvizError(f"The file holds no matrix. {_EXPECTED}")
    body = rows[full[0] : full[-1] + 1]
    size = len(body)
    end = max(place for row in body for place, cell in enumerate(row.cells) if is_number(cell)) + 1
    start = end - size
    row_names = [row.cells[start - 1] for row in body] if 0 < start <= min(len(r.cells) for r in body) else []
    above = [cell for cell in rows[full[0] - 1].cells[:end] if cell] if full[0] else []
    names = [name.removeprefix("#").strip() for name in above[-size:]] if len(above) >= size else row_names
    leftover = [[row.cells[place : place + 1] for row in body] for place in range(max(start, 0))]
    if start < 0 or any(_holds_entries(column) for column in leftover):
        raise FlowvizError(f"The matrix has {size} rows of numbers, and is not square. {_EXPECTED}")
    if not names or any(map(is_number, names)):
        raise FlowvizError(f"The matrix does not name its {size} detectors. {_EXPECTED}")
    matrix = np.array(
        [[_number(cell, row.line) for cell in (row.cells + [""] * end)[start:end]] for row in body]
    )
    if len(set(names)) == size and sorted(row_names) == sorted(names):
        matrix = matrix[[row_names.index(name) for name in names]]
    return names, matrix


def _holds_entries(column: list[list[str]]) -> bool:
    """Whether a column left of the square is numbers that are not an index."""
    values = [cell for found in column for cell in found]
    is_index = values in ([str(first + n) for n in range(len(values))] for first in (0, 1))
    return all(map(is_number, values)) and not is_index


def _heads_pairs(row: Row) -> bool:
    return len(row.cells) >= 3 and re.match(r"'?[-−–] ?%", row.cells[1]) is not None


def _pairs(rows: list[Row]) -> tuple[list[str], NDArray[np.float64]]:
    """FACSDiva's list, where "PE, FITC, 20" takes 20 % of FITC from PE. A repeated detector is left blank."""
    spill, detector = {}, ""
    for line, found in rows:
        heading, dye, share = [*found, "", ""][:3]
        detector = heading or detector
        spill[dye, detector] = _number(share.removesuffix("%"), line) / 100
    places = {name: at for at, name in enumerate(dict.fromkeys(name for pair in spill for name in pair))}
    if not 2 <= len(places) <= limits.MAX_CHANNELS:
        raise FlowvizError(f"The list of overlaps names {len(places):,} detectors. {_EXPECTED}")
    matrix = np.eye(len(places))
    for (dye, detector), fraction in spill.items():
        matrix[places[dye], places[detector]] = fraction
    return list(places), matrix


def _as_fractions(matrix: NDArray[np.float64], names: list[str]) -> NDArray[np.float64]:
    diagonal = np.diag(matrix)
    whole = 100 if diagonal[0] > 50 else 1
    off = np.flatnonzero(~np.isclose(diagonal, whole, rtol=1e-4))
    if off.size:
        raise FlowvizError(
            f"The matrix has {diagonal[off[0]]:g} on its diagonal at {quoted([names[off[0]]])}, where a spillover "
            "matrix has 1 or 100 % throughout. Export the spillover matrix, not its inverse, with rows and "
            "columns in the same order."
        )
    return matrix / whole
