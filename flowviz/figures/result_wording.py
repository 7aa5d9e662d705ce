"""Numbers and sentences that the legends of all plots of many tubes share."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from flowviz.experiment import Document
from flowviz.experiment.definitions import ConditionPlot, Definition
from flowviz.experiment.measures import SIMULATED, Provenance
from flowviz.experiment.names import numbers_of
from flowviz.figures.description import shortened

MOST_LISTED = 4


def number(value: float, figures: int = 3) -> str:
    """So many `figures`, but every digit before the point."""
    if isinstance(value, int) or 10 ** (figures - 1) <= abs(value) < 1e12:
        text = f"{value:,.0f}"
    else:
        text = f"{value:#.{figures}g}".rstrip(".") if value else "0"
    return text.replace("-", "−")


def key_name(column: str | None, value: str) -> str:
    """A bare number gets its condition's name, since a key has no title."""
    return shortened(f"{column} {value}" if column and numbers_of([value]) else value, 30)


def tubes(count: int) -> str:
    return f"{count:,} tube{'s' * (count != 1)}"


def span(counts: Sequence[int]) -> str:
    """Such as "2 to 4", or "3" if all the `counts` are."""
    return " to ".join(dict.fromkeys(f"{each:,}" for each in (min(counts), max(counts))))


def listed(names: Iterable[str]) -> str:
    first = [shortened(name, 40) for name in names]
    if len(first) > MOST_LISTED:
        return f"{', '.join(first[: MOST_LISTED - 1])} and {len(first) - MOST_LISTED + 1:,} more"
    return " and ".join(filter(None, [", ".join(first[:-1]), first[-1]]))


def choice_sentences(document: Document, definition: Definition) -> list[str]:
    """Which tubes the user has ruled out."""
    only = [f"Only tubes whose {column} is {value or 'empty'}." for column, value in definition.only.items()]
    left_out = [entry.name for entry in document.samples if entry.id in definition.left_out]
    controls = [entry.name for entry in document.samples if entry.is_control]
    if isinstance(definition, ConditionPlot) and 0 < len(controls) < len(document.samples):
        only.append(f"Compensation controls are left out unless they alone are chosen: {listed(controls)}.")
    elif controls and left_out == controls:
        return [*only, "Compensation controls are left out."]
    return only + ([f"Left out by hand: {listed(left_out)}."] if left_out else [])


def missing_sentences(reasons: Iterable[tuple[str, str]]) -> list[str]:
    """For tubes that are not drawn, given as their names and the reasons."""
    names: dict[str, list[str]] = {}
    for name, reason in reasons:
        names.setdefault(reason.replace(name, "It"), []).append(name)
    sentences = [f"Not drawn: {listed(each)}. {reason}" for reason, each in names.items()]
    rest = sum(map(len, list(names.values())[MOST_LISTED:]))
    return sentences[:MOST_LISTED] + ([f"Another {tubes(rest)} cannot be drawn."] if rest else [])


def provenance_sentences(states: Sequence[tuple[str, Provenance]]) -> list[str]:
    """The compensation and the adjusted gates of tubes, given as their names and their states."""
    counts: Mapping[str, int] = Counter(state.compensation for _, state in states)
    kinds = [label if len(counts) == 1 else f"{label} in {tubes(n)}" for label, n in counts.items()]
    sentences = [f"Values: {'; '.join(kinds)}."]
    sentences += dict.fromkeys(f"{pin}." for _, state in states for pin in state.pins)
    for gate in dict.fromkeys(gate for _, state in states for gate in state.adjusted):
        moved = listed(name for name, state in states if gate in state.adjusted)
        sentences.append(f"The gate {gate} is adjusted for {moved}.")
    sentences += [SIMULATED] * any(state.simulated for _, state in states)
    if unlike := [name for name, state in states if state.differences]:
        sentences.append(f"Labels or detectors differ from the rest in {listed(unlike)}.")
    return sentences
