"""A spillover matrix from a CSV file, as FlowJo, FACSDiva, R or Excel saves it."""

import re
from itertools import zip_longest

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.compensation import Spillover, name_before_compensation, quoted
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.io import cells, limits
from flowviz.io.cells import Row, is_number, is_text
from flowviz.io.spreadsheet import csv_bytes

_WEIGHTS = "Detector weights"  # the name of a last row that holds them
_EXPECTED = "Save it with the detectors' names in the first row, then one row of numbers for each dye."


def read_spillover(content: str | bytes, sample: Sample) -> Spillover:
    """A matrix from the content of a CSV file. With fewer dyes than detectors, it unmixes.

    Args:
        content: The file's text or bytes, in fractions or percent.
        sample: The sample to whose channels the detectors are matched by name.
    """
    matrix = read_matrix(content)
    return Spillover.from_names(
        matrix.detectors, matrix.rows, sample.recorded_channels, matrix.dyes, matrix.weights
    )


def read_matrix(content: str | bytes) -> NamedMatrix:
    """As `read_spillover`, with the detectors named as in the file and matched to no sample."""
    if len(content) > limits.MAX_MATRIX_BYTES:
        raise FlowvizError(f"A file of {len(content):,} bytes is too large to be a matrix. {_EXPECTED}")
    text = content if isinstance(content, str) else content.decode(cells.encoding_of(content), "replace")
    rows = cells.split_rows(text, 10 * limits.MAX_CHANNELS)[1]
    pairs_from = next((at for at, row in enumerate(rows) if _heads_pairs(row)), None)
    names, matrix, dyes = _grid(rows) if pairs_from is None else (*_pairs(rows[pairs_from + 1 :]), [])
    # FlowJo may name a matrix's detectors as it will name their results.
    names = [name_before_compensation(name) or name for name in names]
    weights: tuple[float, ...] = ()
    if dyes[1:] and dyes[-1].casefold() == _WEIGHTS.casefold():
        matrix, dyes, weights = matrix[:-1], dyes[:-1], tuple(matrix[-1].tolist())
    fractions = _spectra_as_fractions(matrix, dyes) if dyes else _as_fractions(matrix, names)
    return NamedMatrix(tuple(names), tuple(map(tuple, fractions.tolist())), tuple(dyes), weights)


def matrix_csv(matrix: NamedMatrix) -> bytes:
    """A matrix as fractions, with the detectors' names above and the dyes' beside. `read_matrix` reads it."""
    rows = [[name, *row] for name, row in zip(matrix.dyes or matrix.detectors, matrix.rows, strict=True)]
    return csv_bytes(
        [["", *matrix.detectors], *rows, *([[_WEIGHTS, *matrix.weights]] * bool(matrix.weights))]
    )


def _number(cell: str, line: int) -> float:
    text = cell.removesuffix("%").replace(",", ".")
    number = cells.POINT.parse(text)
    if number is None:
        raise FlowvizError(f"Line {line} of the matrix has {cell[:40]!r} where a number belongs. Correct it.")
    return number / 100 if cell.endswith("%") else number


def _grid(rows: list[Row]) -> tuple[list[str], NDArray[np.float64], list[str]]:
    """The detectors, the numbers and, unless those are square, the dyes. Titles and an index may be there."""
    counts = [sum(map(is_number, row.cells)) for row in rows]
    most = max(counts, default=0)
    full = [at for at, count in enumerate(counts) if count >= 2 and count > most / 2]
    if not full:
        raise FlowvizError(f"The file holds no matrix. {_EXPECTED}")
    body = rows[full[0] : full[-1] + 1]
    size = len(body)
    columns = list(zip_longest(*(row.cells[: limits.MAX_CHANNELS + 2] for row in body), fillvalue=""))
    places = [at for at, column in enumerate(columns) if sum(map(is_number, column)) >= size / 2]
    indexes = [tuple(str(first + n) for n in range(size)) for first in (0, 1)]
    captions = [list(column) for column in columns if all(map(is_text, column))]
    after_caption = bool(places) and any(list(column) in captions for column in columns[: places[0]])
    if places and len(places) != size and columns[places[0]] in indexes and not after_caption:
        del places[0]
    headers = [_header(row.cells, places) for row in reversed(rows[: full[0]])]
    headers = [found for found in headers[:2] if all(map(is_text, found))]
    if len(places) != size and not (places and headers and captions):
        raise FlowvizError(
            f"The matrix is not square: it has {size} rows of {len(places)} numbers. {_EXPECTED} "
            "To unmix fewer dyes than detectors, start each row with its dye's name."
        )
    if not headers and not captions:
        raise FlowvizError(f"The matrix does not name its {size} detectors. {_EXPECTED}")
    names = (headers or captions)[0]
    matrix = np.array(
        [[_number(columns[place][at], body[at].line) for place in places] for at in range(size)]
    )
    if size < len(places):
        return names, matrix, captions[0]
    if size > len(places):  # detectors outnumber dyes, so here they are the rows
        return captions[0], matrix.T, names
    for dyes in captions:
        if len(set(names)) == size and sorted(dyes) == sorted(names):
            return names, matrix[[dyes.index(name) for name in names]], []
    return names, matrix, []


def _header(found: list[str], places: list[int]) -> list[str]:
    """The cells over these columns. R leaves out the corner cell, and NumPy starts the row with "#"."""
    if len(found) != len(places):
        found = [found[place] if place < len(found) else "" for place in places]
    return [cell.removeprefix("#").strip() for cell in found]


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
            f"The matrix has {diagonal[off[0]]:g} on its diagonal at {quoted([names[off[0]]])}, where a "
            "spillover matrix has 1 or 100 % throughout. Export the spillover matrix, not its inverse, with "
            "rows and columns in the same order."
        )
    return matrix / whole


def _spectra_as_fractions(matrix: NDArray[np.float64], dyes: list[str]) -> NDArray[np.float64]:
    """Spectra have no diagonal, so their peaks tell fractions from percent."""
    peaks = matrix.max(axis=1)
    whole = 100 if np.median(peaks) > 10 else 1
    off = np.flatnonzero((peaks > 10 * whole) | (peaks < whole / 50))
    if off.size:
        raise FlowvizError(
            f"The spectrum of {quoted([dyes[off[0]]])} peaks at {peaks[off[0]]:g}. Scale each dye's "
            "spectrum so that its own detector is 1, or 100 % throughout."
        )
    return matrix / whole
