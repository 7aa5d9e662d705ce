"""A small FCS writer for tests and benchmarks. Its options reproduce what real instruments get wrong."""

from pathlib import Path

import numpy as np

_CHUNK_EVENTS = 100_000


def spillover_keyword(names, matrix):
    """The value of $SPILLOVER."""
    return ",".join([str(len(names)), *names, *(repr(float(entry)) for entry in np.ravel(matrix))])


def write_fcs(path, data, names, labels=None, keywords=None, **options):
    """Write (events, channels) stored numbers as one dataset, and return the path.

    `keywords` add to or replace the required ones, and None removes one. See `_pieces` for the options.
    """
    with Path(path).open("wb") as file:
        file.writelines(_pieces(data, names, labels, keywords, **options))
    return Path(path)


def fcs_bytes(data, names, labels=None, keywords=None, **options):
    """One dataset as bytes. Join several, all but the last with `chained=True`, to make one file."""
    return b"".join(_pieces(data, names, labels, keywords, **options))


def _pieces(
    data,
    names,
    labels,
    keywords,
    *,
    version="3.1",
    datatype="F",  # or one letter a channel
    bits=None,  # one width, or one a channel
    big_endian=False,
    delimiter="/",
    encoding="utf-8",
    header_offsets=lambda first, last: (first, last) if last <= 99_999_999 else (0, 0),
    text_offsets=lambda first, last: (first, last),
    edit_text=lambda text: text,
    supplement=b"",
    chained=False,
):
    data = np.asarray(data).reshape(-1, len(names))
    kinds = datatype * len(names) if len(datatype) == 1 else datatype
    widths = np.broadcast_to(bits or [{"F": 32, "D": 64, "I": 16}[kind] for kind in kinds], len(names))
    pairs = {
        "$MODE": "L",
        "$DATATYPE": kinds[0],
        "$BYTEORD": "4,3,2,1" if big_endian else "1,2,3,4",
        "$PAR": len(names),
        "$TOT": len(data),
    }
    for n, (name, kind, width) in enumerate(zip(names, kinds, widths, strict=True), start=1):
        top = 2 ** int(width) if kind == "I" else 262144
        pairs |= {f"$P{n}N": name, f"$P{n}B": width, f"$P{n}E": "0,0", f"$P{n}R": top}
        pairs[f"$P{n}S"] = (labels[n - 1] or None) if labels else None
        pairs[f"$P{n}DATATYPE"] = kind if kind != kinds[0] else None

    def text(first, last):
        begin, end = text_offsets(first, last)
        offsets = {
            "$BEGINDATA": begin,
            "$ENDDATA": end,
            "$BEGINSTEXT": last + 1 if supplement else 0,
            "$ENDSTEXT": last + len(supplement) if supplement else 0,
            "$NEXTDATA": last + len(supplement) + 1 if chained else 0,
        }
        every = {key: f"{offset:012d}" for key, offset in offsets.items()} | pairs | (keywords or {})
        words = [str(word) for pair in every.items() if pair[1] is not None for word in pair]
        body = delimiter.join(word.replace(delimiter, delimiter * 2) for word in words)
        return edit_text(delimiter + body + delimiter).encode(encoding)

    first = 58 + len(text(100, 100))
    last = first + len(data) * int(widths.sum()) // 8 - 1
    offsets = (58, first - 1, *header_offsets(first, last), 0, 0)
    yield f"FCS{version}    {''.join(f'{offset:>8}' for offset in offsets)}".encode()
    yield text(first, last)
    for start in range(0, len(data), _CHUNK_EVENTS):
        yield _encode(data[start : start + _CHUNK_EVENTS], kinds, widths, ">" if big_endian else "<")
    yield supplement


def _encode(events, kinds, widths, order):
    if set(kinds) in ({"F"}, {"D"}):
        return events.astype(f"{order}f{widths[0] // 8}").tobytes()
    columns = []
    for values, kind, width in zip(events.T, kinds, widths // 8, strict=True):
        stored = values.astype("<u8" if kind == "I" else f"<f{width}")
        little = stored.view(np.uint8).reshape(len(values), -1)[:, :width]
        columns.append(little if order == "<" else little[:, ::-1])
    return np.hstack(columns).tobytes()
