"""The HEADER and TEXT segments of an FCS file: where each dataset lies, and its keywords."""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from flowviz.errors import FlowvizError
from flowviz.io import limits

HEADER_BYTES = 58
COPY_AGAIN = "Copy or export it again from the instrument."
_DOUBLED = "\ue000"  # stands for two delimiters; no Latin-1 text holds it
_VERSION = re.compile(rb"FCS\d\.\d")


@dataclass(frozen=True)
class Dataset:
    """One dataset's keywords. Its offsets count from `base`, its first byte in the file."""

    version: str
    base: int
    size: int  # bytes from `base` to the end of the file
    text: tuple[int, int]
    header_data: tuple[int, int]
    keywords: dict[str, str]
    fault: str = ""  # why its keywords could not be read

    def number(self, keyword: str) -> float | None:
        return number(self.keywords.get(keyword, ""))

    def count(self, keyword: str) -> int | None:
        """A keyword's value as a whole number from 0 up; None if it is absent or anything else."""
        value = self.number(keyword)
        return int(value) if value is not None and value >= 0 and value.is_integer() else None


def number(text: str) -> float | None:
    """A finite number, with the decimal comma that some locales give it; None for anything else."""
    try:
        value = float(text.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def damaged(cause: str) -> FlowvizError:
    return FlowvizError(f"It is damaged: {cause}. {COPY_AGAIN}")


def is_fcs(start: bytes) -> bool:
    return _VERSION.match(start) is not None


def walk(file: IO[bytes], through: int | None = None) -> Iterator[Dataset]:
    """Each dataset, up to the index `through`. $NEXTDATA is followed forwards only, so a loop ends."""
    file_size = file.seek(0, os.SEEK_END)
    base = keyword_bytes = 0
    for index in range(limits.MAX_DATASETS):
        try:
            dataset, cost = _read_dataset(file, base, file_size - base, keyword_bytes)
        except FlowvizError as error:
            if index == 0:
                raise
            dataset, cost = (
                Dataset("", base, 0, (0, 0), (0, 0), {}, str(error)),
                0,
            )  # the earlier ones are whole
        keyword_bytes += cost
        yield dataset
        step = dataset.count("$NEXTDATA")
        if not step or index == through:
            return
        # The standard counts from this dataset's start; some writers count from the file's.
        starts = [start for start in (base + step, step) if base < start < file_size]
        base = next((start for start in starts if is_fcs(_read(file, start, 6))), 0)
        if not base:
            return
    raise FlowvizError(f"It has more than {limits.MAX_DATASETS:,} datasets. Export them as separate files.")


def _read(file: IO[bytes], start: int, length: int) -> bytes:
    file.seek(start)
    return file.read(length)


def _read_dataset(file: IO[bytes], base: int, size: int, spent: int) -> tuple[Dataset, int]:
    """The dataset at `base`, and the bytes of keywords read for it on top of those `spent`."""
    header = _read(file, base, HEADER_BYTES)
    if len(header) < HEADER_BYTES:
        raise FlowvizError(f"It is truncated inside its header. {COPY_AGAIN}")
    fields = [header[start : start + 8].strip(b" \0") for start in range(10, 42, 8)]
    first, last, data_first, data_last = (int(field) if field.isdigit() else 0 for field in fields)
    if last == data_first:  # an end that points one past the last byte
        last -= 1
    if not HEADER_BYTES <= first < last:
        raise damaged("its header does not say where the keywords are")
    if last > size:
        raise FlowvizError(f"It is truncated inside its keywords (the TEXT segment). {COPY_AGAIN}")
    cost = last - first + 1
    limits.check(spent + cost, limits.MAX_KEYWORD_BYTES, "bytes of keywords", "Export it with fewer.")
    text = _read(file, base + first, cost)
    delimiter = text[:1]
    dataset = Dataset(
        header[3:6].decode(), base, size, (first, last), (data_first, data_last), _parse(text[1:], delimiter)
    )

    extra_first, extra_last = dataset.count("$BEGINSTEXT") or 0, dataset.count("$ENDSTEXT") or 0
    extra_bytes = extra_last - extra_first + 1
    apart = extra_first > last or extra_last < first
    affordable = spent + cost + extra_bytes <= limits.MAX_KEYWORD_BYTES
    if HEADER_BYTES <= extra_first < extra_last <= size and apart and affordable:
        cost += extra_bytes
        extra = _read(file, base + extra_first, extra_bytes)
        if extra.startswith((delimiter, b"$", b"SPILL")):  # some vendors keep a zip or XML here instead
            for keyword, value in _parse(extra.removeprefix(delimiter), delimiter).items():
                dataset.keywords.setdefault(keyword, value)
    return dataset, cost


def _parse(body: bytes, delimiter: bytes) -> dict[str, str]:
    """The keywords, upper-cased, of a TEXT segment without its first delimiter."""
    from fcsparser.api import FCSParser  # late, since it imports pandas

    # Only the tokenizer is used. The parser around it fails on lower-case keywords, and puts paths and
    # keyword text into warnings. Latin-1 carries each byte through it unchanged.
    mark = delimiter.decode("latin-1")
    text = body.decode("latin-1").rstrip(" \0\r\n\t".replace(mark, "")).removesuffix(mark)
    limits.check(text.count(mark) // 2, limits.MAX_KEYWORDS, "keywords", "Export it with fewer.")
    text = text.replace(mark * 2, _DOUBLED)  # left to the tokenizer, these take quadratic time
    keywords: dict[str, str] = {}
    for joined, value in FCSParser._extract_text_dict(mark + text + mark).items():
        # An empty value looks like an escaped delimiter, so it glues its keyword to the next one.
        *empty, keyword = joined.rstrip(_DOUBLED).split(_DOUBLED)
        for name in empty:
            keywords.setdefault(_decode(name).upper(), "")
        opens_with = mark if joined.endswith(_DOUBLED) else ""
        keywords[_decode(keyword).upper()] = _decode(opens_with + value.replace(_DOUBLED, mark))
    keywords.pop("", None)
    return keywords


def _decode(text: str) -> str:
    """FCS 3.1 prescribes UTF-8; earlier writers, and some later ones, use one byte a character."""
    if not text.isascii():
        with suppress(UnicodeDecodeError):
            text = text.encode("latin-1").decode("utf-8")
    return text.strip().strip("\0")
