"""A condition's values as doses, whether they are bare numbers or have units, as in "10 nM" and "1 µM"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from flowviz.experiment.names import numbers_of, ordered_values

_AMOUNT = re.compile(r"(.*?[\d.])\s*([^\d\s.,+-][^\d]*)?")
_UNIT = re.compile(r"([fpnuµμmk]?)(M|mol.*|g.*|I?U.*)")
_POWERS = {"f": -15, "p": -12, "n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "": 0, "k": 3}
_NO_DOSE = re.compile(r"none|vehicle|dmso|untreated|unstim(ulated)?", re.IGNORECASE)


@dataclass(frozen=True)
class Doses:
    amounts: dict[str, float]  # by the value as it is written
    unit: str


def doses_of(values: Iterable[str]) -> Doses | None:
    """None unless all the filled `values` are amounts, of zero or more, in units of one kind."""
    written = {value: "0" if _NO_DOSE.fullmatch(value) else value for value in values if value}
    matches = {value: match for value, text in written.items() if (match := _AMOUNT.fullmatch(text))}
    numbers = numbers_of(match[1] for match in matches.values())
    if not numbers or len(matches) < len(written) or min(numbers.values()) < 0:
        return None
    units = {value: match[2] or "" for value, match in matches.items() if numbers[match[1]]}
    parts = {value: _prefixed(unit) for value, unit in units.items()}
    if len({base for _, base in parts.values()}) != 1:
        return None
    smallest = min(parts, key=parts.__getitem__)
    amounts = dict.fromkeys(written, 0.0)
    for value, (power, _) in parts.items():
        # Rounded, so that 1 µM and 1000 nM are one dose.
        amounts[value] = float(f"{numbers[matches[value][1]] * 10.0 ** (power - parts[smallest][0]):.12g}")
    return Doses(amounts, units[smallest])


def in_order(values: Iterable[str]) -> list[str]:
    """As `ordered_values`, but with 10 nM before 1 µM."""
    ordered = ordered_values(values)
    if doses := doses_of(ordered):
        ordered.sort(key=lambda value: doses.amounts.get(value, float("inf")))
    return ordered


def _prefixed(unit: str) -> tuple[int, str]:
    match = _UNIT.fullmatch(unit)
    return (_POWERS[match[1]], match[2].casefold()) if match else (0, unit)
