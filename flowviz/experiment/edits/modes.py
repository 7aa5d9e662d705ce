"""Naming modes, and keeping them as populations."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count
from numbers import Integral

from flowviz.analysis.modes import Summary
from flowviz.cytometry.compensation import quoted
from flowviz.cytometry.gates import Gate, KeptMode, KeptModes
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document
from flowviz.experiment.edits.samples import checked_name

Numbers = int | Sequence[int]  # of modes, from 1


def name_mode(document: Document, summary: Summary, number: int, name: str) -> Document:
    """With a `name` for the mode with this `number` in the search that gave `summary`. Blank removes it."""
    _positions(summary, number)
    names = document.mode_names.get(summary.digest, {}) | {number: " ".join(name.split())}
    searches = document.mode_names | {summary.digest: {n: each for n, each in names.items() if each}}
    return document.but(mode_names={digest: each for digest, each in searches.items() if each})


def named_modes(document: Document, summary: Summary) -> dict[str, list[int]]:
    """The numbers of the modes that have each name. Modes with the same name are merged."""
    groups: dict[str, list[int]] = {}
    for number, name in sorted(document.mode_names.get(summary.digest, {}).items()):
        if 1 <= number <= len(summary.modes):
            groups.setdefault(name, []).append(number)
    return groups


def keep_modes(
    document: Document, summary: Summary, parent: str | None, wanted: Mapping[str, Numbers]
) -> Document:
    """With a population for each name in `wanted`, which holds the modes with those numbers.

    One that was kept from this search before, with that name or with those modes, is brought up to date, and
    the gates within it stay. None is removed.

    Args:
        document: The experiment.
        summary: Of the search.
        parent: The id of the population that was searched, or None for all events.
        wanted: Each population's name, and its mode or modes.
    """
    if (found := summary.keepable) is None:
        raise FlowvizError("Only modes that the default rule found can be kept. Search again with that rule.")
    if not wanted:
        raise FlowvizError("Name at least one mode first. Only named modes are kept.")
    gates, modes, old = document.gates, list[KeptMode](), None
    gates.path(parent)  # refuses one that is gone
    for gate in gates.gates:
        if gate.parent == parent and isinstance(shape := gate.shape, KeptModes):  # noqa: SIM102
            if (shape.dimensions, shape.classifier) == (found.dimensions, found.classifier):
                old, modes = gate, list(shape.modes)
    gate_id = old.id if old else gates.unused_id("modes", document.retired_gates)
    taken = {*document.retired_gates, *(each.id for each in gates.populations)}
    free_ids = (key for n in count(1) if (key := f"{gate_id}_{n}") not in taken)
    names = [checked_name(name, "A population") for name in wanted]
    for name, numbers in zip(names, wanted.values(), strict=True):
        clouds = tuple(sorted({cloud for at in _positions(summary, numbers) for cloud in found.clouds[at]}))
        same = [n for n, mode in enumerate(modes) if mode.name == name]
        same += [n for n, mode in enumerate(modes) if mode.clouds == clouds and mode.name not in names]
        if same:
            modes[same[0]] = replace(modes[same[0]], name=name, clouds=clouds)
        else:
            modes.append(KeptMode(next(free_ids), name, clouds))
    _check_free(
        names, (each.name for each in gates.populations if each.parent == parent and each.gate is not old)
    )
    new = Gate(gate_id, "Modes", parent, KeptModes(found.dimensions, found.classifier, tuple(modes)))
    return document.but(gates=gates.replace(new) if old else gates.add(new))


def _positions(summary: Summary, numbers: object) -> list[int]:
    given = list(numbers) if isinstance(numbers, Iterable) else [numbers]
    known = [int(n) - 1 for n in given if isinstance(n, Integral) and 1 <= int(n) <= len(summary.modes)]
    if not given or len(known) < len(given):
        raise FlowvizError(f"The modes are numbered from 1 to {len(summary.modes)}, not {numbers!r:.60}.")
    return known


def _check_free(names: Sequence[str], siblings: Iterable[str]) -> None:
    if repeated := sorted(set(names).intersection(siblings)):
        raise FlowvizError(
            f"There is already a population called {quoted(repeated)} here. Choose another name."
        )
