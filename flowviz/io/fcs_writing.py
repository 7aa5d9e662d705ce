"""A sample's events as an FCS 3.1 file.

Values are written before compensation, with the matrix in force as $SPILLOVER, so that any program
compensates them exactly once. Values that need no matrix are written with none.
"""

import math
import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from flowviz.cytometry.sample import Sample
from flowviz.io.fcs_compensation import AWAITS_MATRIX, NEEDS_NO_MATRIX, seal_of
from flowviz.io.fcs_text import HEADER_BYTES
from flowviz.progress import tracked

_DELIMITER = "\f"  # no text keeps one, so nothing needs the escaping that readers disagree on
_CHUNK_VALUES = 1 << 20
_LARGEST_HEADER_OFFSET = 99_999_999
# What the values mean and how they were measured, with nothing on who, where or when.
_IMPERSONAL = re.compile(r"\$CYT|\$TIMESTEP|TRANSFORMATION|\$P\d+(V|L|O|F|TYPE|FEATURE)")
# These describe the old file's layout or compensation, and would be false of the new one.
_OUTDATED = re.compile(
    r"\$(BEGIN|END)(DATA|STEXT|ANALYSIS)|\$(BYTEORD|DATATYPE|MODE|NEXTDATA|PAR|TOT|UNICODE|ORIGINALITY|FIL|VOL)"
    r"|\$P\d+([BEGNRSD]|DATATYPE|CALIBRATION)|\$PKN?\d+|\$DFC\d+TO\d+|.*SPILL.*|\$COMP|APPLY COMPENSATION"
    r"|FLOWCORE_.*|FLOWVIZ_.*|GUID"
)


def fcs_chunks(
    sample: Sample, mask: NDArray[np.bool_] | None = None, all_keywords: bool = False
) -> Iterator[bytes]:
    """The file's bytes, a few megabytes at a time.

    Args:
        sample: With the matrix that is to be written in force. Unmixed dyes become ordinary channels.
        mask: Which events to write. By default, all.
        all_keywords: Whether to keep the keywords that may be personal, such as operator, dates and names.
    """
    rows = np.arange(sample.n_events) if mask is None else np.flatnonzero(mask)
    fits_single, highest = True, np.ones(len(sample.channels))
    recorded = len(sample.recorded_channels)
    for values in _blocks(sample, rows, (0, 0.5)):
        with np.errstate(over="ignore"):
            stored = values[:, :recorded]
            fits_single = fits_single and np.array_equal(stored, stored.astype(np.float32), equal_nan=True)
        highest = np.maximum(highest, values.max(axis=0, where=np.isfinite(values), initial=1))
    # Rounding could move an event across the edge of a gate, so doubles are used where it would occur.
    number = np.dtype("<f4" if fits_single else "<f8")
    keywords = {
        **_carried_over(sample, all_keywords),
        **_channel_keywords(sample, highest, 8 * number.itemsize),
        **_compensation_keywords(sample, rows),
        **dict.fromkeys(["$BEGINANALYSIS", "$ENDANALYSIS", "$BEGINSTEXT", "$ENDSTEXT", "$NEXTDATA"], "0"),
        "$BYTEORD": "1,2,3,4",
        "$DATATYPE": "F" if fits_single else "D",
        "$MODE": "L",
        "$ORIGINALITY": "DataModified",
        "$PAR": str(len(sample.channels)),
        "$TOT": str(len(rows)),
    }
    yield _head(keywords, len(rows) * len(sample.channels) * number.itemsize)
    for values in _blocks(sample, rows, (0.5, 1)):
        yield values.astype(number).tobytes()
    yield b"00000000"  # in place of the optional checksum


def _blocks(
    sample: Sample, rows: NDArray[np.intp], share: tuple[float, float]
) -> Iterator[NDArray[np.float64]]:
    """One pass over the events, which is this `share` of the writing."""
    step = _CHUNK_VALUES // len(sample.channels)
    for start in tracked(range(0, len(rows), step), *share):
        yield sample.columns(range(len(sample.channels)), compensated=False, rows=rows[start : start + step])


def _carried_over(sample: Sample, all_keywords: bool) -> dict[str, str]:
    kept = {
        key: value
        for key, value in sample.keywords.items()
        if _IMPERSONAL.fullmatch(key) or (all_keywords and not _OUTDATED.fullmatch(key))
    }
    return kept | ({"$COM": "Simulated by flowviz"} if sample.simulated else {})


def _channel_names(sample: Sample) -> list[str]:
    """FCS 3.1 wants them distinct and without commas, which would break $SPILLOVER."""
    names: list[str] = []
    for channel in sample.channels:
        name = _printable(channel.name.replace(",", " ")) or f"P{channel.index + 1}"
        while name in names:
            name += f" ({channel.index + 1})"
        names.append(name)
    return names


def _channel_keywords(sample: Sample, highest: NDArray[np.float64], bits: int) -> dict[str, str]:
    keywords: dict[str, str] = {}
    for channel, name in zip(sample.channels, _channel_names(sample), strict=True):
        top = channel.top or highest[channel.index]
        own = {"N": name, "S": channel.label, "B": str(bits), "E": "0,0", "R": str(math.ceil(top))}
        if channel.log_floor:
            own["D"] = f"Logarithmic,{math.log10(top / channel.log_floor):g},{channel.log_floor:g}"
        keywords |= {f"$P{channel.index + 1}{letter}": value for letter, value in own.items()}
    return keywords


def _compensation_keywords(sample: Sample, rows: NDArray[np.intp]) -> dict[str, str]:
    matrix = sample.spillover
    if matrix is None:
        return {NEEDS_NO_MATRIX: sample.as_stored.label} if sample.already_compensated else {}
    if matrix.dyes:
        return {NEEDS_NO_MATRIX: "unmixed in the file"}
    names = _channel_names(sample)
    parts = [len(matrix.channels), *(names[at] for at in matrix.channels), *matrix.matrix.ravel().tolist()]
    return {"$SPILLOVER": ",".join(map(str, parts)), AWAITS_MATRIX: seal_of(sample, rows)}


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text).strip()


def _head(keywords: dict[str, str], data_bytes: int) -> bytes:
    """The HEADER and TEXT segments. The offsets have a fixed width, so TEXT's length is known beforehand."""

    def text(first: int, last: int) -> bytes:
        pairs = {"$BEGINDATA": f"{first:012}", "$ENDDATA": f"{last:012}", **keywords}.items()
        cleaned = ([_printable(word) for word in pair] for pair in pairs)
        words = [word for pair in cleaned if all(pair) for word in pair]  # FCS allows no empty value
        return _DELIMITER.join(["", *words, ""]).encode()

    first = HEADER_BYTES + len(text(0, 0))
    last = first + data_bytes - 1
    in_header = (first, last) if last <= _LARGEST_HEADER_OFFSET else (0, 0)
    offsets = "".join(f"{offset:8}" for offset in (HEADER_BYTES, first - 1, *in_header, 0, 0))
    return f"FCS3.1    {offsets}".encode() + text(first, last)
