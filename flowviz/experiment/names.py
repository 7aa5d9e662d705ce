"""Names of samples and values of conditions: their order, their short forms, and the wells in them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence

LONG_NAME = 20  # characters; about what a list, a chip or a tile has room for
_ENDING = re.compile(r"\.(?:fcs|lmd|csv|tsv|txt)$", re.IGNORECASE)
_WORDS = re.compile(r"([\s_/\\,;()-]+|(?<!\d)\.|\.(?!\d))")  # a decimal point parts nothing
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?", re.IGNORECASE | re.ASCII)
_WELL = re.compile(r"(?<![a-z0-9])([a-p])[-_ ]?0{0,2}([1-9]|1\d|2[0-4])(?![a-z0-9])", re.IGNORECASE)
_WELL_KEYWORDS = ("$WELLID", "WELL ID", "WELLID", "WELL_ID", "WELL")


def natural_order(name: str) -> list[str | int]:
    """A sort key that puts B2 before B10, and ignores case."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def numbers_of(values: Iterable[str]) -> dict[str, float] | None:
    """The number that each of a condition's values stands for, or None unless all that are filled are."""
    numbers = {value: float(value) if _NUMBER.fullmatch(value) else math.nan for value in values if value}
    return numbers if numbers and all(map(math.isfinite, numbers.values())) else None


def ordered_values(values: Iterable[str]) -> list[str]:
    """A condition's distinct values: by size if all are numbers, else in natural order. "" comes last."""
    distinct = sorted(set(values))
    numbers = numbers_of(distinct)
    filled = sorted(filter(None, distinct), key=numbers.__getitem__ if numbers else natural_order)
    return filled + [""] * ("" in distinct)


def without_ending(name: str) -> str:
    """A name without ".fcs" or the like."""
    return _ENDING.sub("", name) or name


def short_names(names: Sequence[str]) -> list[str]:
    """The part of each name that tells it from the others, in whole words. Names that fit stay whole.

    Args:
        names: All the names that are seen together. Those that differ have short names that differ.
    """
    distinct = list(dict.fromkeys(names))
    if len(distinct) < 2 or max(map(len, distinct)) <= LONG_NAME:
        return list(names)
    # One control with a name of its own must not keep a whole series long.
    series: dict[str, list[str]] = {}
    for name in distinct:
        series.setdefault(_WORDS.split(name)[0], []).append(name)
    by_series = {name: part for each in series.values() for name, part in _differing(each).items()}
    for short in (
        by_series if sum(len(each) > 1 for each in series.values()) == 1 else {},
        _differing(distinct),
    ):
        if len(set(short.values())) == len(distinct):
            return [short[name] for name in names]
    return list(names)


def _differing(names: Sequence[str]) -> dict[str, str]:
    """Each name without the words at its start and its end that all share."""
    split = [_WORDS.split(without_ending(name)) for name in names]  # words, with what parts them between
    if len(names) == 1:
        return {names[0]: without_ending(names[0])}
    room = min(map(len, split)) - 1  # every name keeps a word
    start = _shared(split, room)
    end = _shared([parts[::-1] for parts in split], room - start)
    if start and all(parts[start].isdecimal() for parts in split) and len(split[0][start - 2]) <= 12:
        start -= 2  # "Tube_7" says more than "7"
    kept = ["".join(parts[start : len(parts) - end]) for parts in split]
    closed = [part + ")" * (part.count("(") - part.count(")")) for part in kept]  # "CD4 (Beads"
    return {name: part or name for name, part in zip(names, closed, strict=True)}


def _shared(split: Sequence[list[str]], most: int) -> int:
    """How many leading parts all have in common, as an even number: each word goes with its separator."""
    return next((at for at in range(most) if len({parts[at] for parts in split}) > 1), most) // 2 * 2


def well_named(text: str) -> str:
    """Gives "B2" for "B02" or "b2"; empty if the text is not a well of a plate of up to 384."""
    match = _WELL.fullmatch(text.strip())
    return f"{match[1].upper()}{match[2]}" if match else ""


def well_of(name: str, keywords: Mapping[str, str]) -> str:
    """A sample's well, such as "B2", from its keywords or else from its name; empty if neither gives one."""
    stated = [well_named(keywords.get(keyword, "")) for keyword in _WELL_KEYWORDS]
    found = [match[0] for match in _WELL.finditer(name) if match[0].isalnum()]
    # In "P1_B02_D7", the well is the one that is written with two digits.
    return next(filter(None, stated), "") or well_named(max(reversed(found), key=len, default=""))
