"""The figure sheet's one legend: each part, then the methods that they share, compensation and gates."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from flowviz.analysis.populations import pin_notes
from flowviz.cytometry.compensation import CompensationState, quoted
from flowviz.cytometry.matrix_choice import compensation_state
from flowviz.errors import FlowvizError
from flowviz.experiment.figure import FigureSheet
from flowviz.figures.legend import compensation_sentence
from flowviz.figures.parts import Part


def figure_legend(figure: FigureSheet, parts: Sequence[Part]) -> str:
    """`parts` describes each of the `figure`'s items."""
    marks = [figure.letter(n) or str(n + 1) for n in range(len(parts))]
    title = figure.title.strip()
    sentences = [title + "." * (title[-1:] not in ".!?。")]
    sentences += [
        f"({mark}) " * (len(parts) > 1) + part.sentence for mark, part in zip(marks, parts, strict=True)
    ]
    users: dict[str, list[str]] = {}
    for mark, part in zip(marks, parts, strict=True):
        for method in part.methods:
            users.setdefault(method, []).append(mark)
    shared = _grouped((", ".join(used_by), method) for method, used_by in users.items())
    everywhere = ", ".join(marks)
    sentences += [f"In {where}: " * (where != everywhere) + " ".join(said) for where, said in shared.items()]
    scales = _grouped((axis.scale.wording(), axis.title) for part in parts for axis in part.axes)
    if scales:
        sentences.append(f"Scales: {'; '.join(f'{_and(titles)}, {how}' for how, titles in scales.items())}.")
    return " ".join(filter(None, [*sentences, _compensation(parts), *_gates(parts)]))


def _compensation(parts: Sequence[Part]) -> str:
    states: dict[CompensationState, list[str]] = {}
    for tube in {tube.id: tube for part in parts for tube in part.tubes}.values():
        with suppress(FlowvizError):  # its own plot says why it cannot be drawn
            states.setdefault(compensation_state(tube.sample, tube.compensation), []).append(tube.name)
    return compensation_sentence(states)


def _gates(parts: Sequence[Part]) -> list[str]:
    uses = [
        (tube, key) for part in parts for tube in part.tubes for key in part.populations if key in tube.gates
    ]
    pins = dict.fromkeys(
        f"{note}." for tube, key in uses for note in pin_notes(tube.gates, key, tube.compensation)
    )
    adjusted = _grouped(
        (tube.gates.population(gate).name, tube.name)
        for tube, key in uses
        for gate in tube.adjusted_above(key)
    )
    if not adjusted:
        return [*pins, "No gate was adjusted for any tube shown."] if uses else []
    listed = "; ".join(f"{gate} in {quoted(names, most=8)}" for gate, names in adjusted.items())
    return [*pins, f"Adjusted gates: {listed}."]


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for key, value in dict.fromkeys(pairs):
        groups.setdefault(key, []).append(value)
    return groups


def _and(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
