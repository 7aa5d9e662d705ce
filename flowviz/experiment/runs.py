"""The runs of an experiment's tubes, and the one gate that holds the steady stretches of each."""

import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from flowviz.cytometry.gates import Gate, GateSet, Shape
from flowviz.cytometry.runs.steadiness import Run, check_run
from flowviz.cytometry.runs.steady_gate import steady_shape, whole_run
from flowviz.cytometry.sample import Sample
from flowviz.errors import FlowvizError
from flowviz.experiment.document import Document, OneSample, Override, SampleEntry
from flowviz.experiment.roster import Roster

if TYPE_CHECKING:
    from pandas import DataFrame

STEADY = "steady_flow"  # the gate's id


@dataclass(frozen=True)
class _Checked:
    run: Run
    whole: Shape
    steady: Shape
    not_gated: str = ""  # why `steady` is the whole run although some of it is flagged


def _checked(sample: Sample) -> _Checked:
    run, whole = check_run(sample), whole_run(sample)
    try:
        return _Checked(run, whole, steady_shape(sample, run))
    except FlowvizError as refusal:
        return _Checked(run, whole, whole, str(refusal))


def is_checked(roster: Roster, entry: SampleEntry) -> bool:
    return roster.survey.knows(entry, _checked)


def run_of(roster: Roster, entry: SampleEntry) -> Run:
    return roster.survey.about(entry, _checked).run


def why_not_gated(roster: Roster, entry: SampleEntry) -> str:
    """Why the gate must keep this sample's flagged events, if it must."""
    return roster.survey.about(entry, _checked).not_gated


def check_runs(roster: Roster, seconds: float = float("inf")) -> int:
    """Check the runs that are not checked yet, for about so many `seconds`. Returns how many are left."""
    waiting = [entry for entry in roster.document.samples if not is_checked(roster, entry)]
    deadline, has_begun = time.monotonic() + seconds, False
    for done, entry in enumerate(waiting):
        if has_begun and time.monotonic() > deadline:
            return len(waiting) - done
        with suppress(FlowvizError):  # a file that cannot be read is flagged for that
            run_of(roster, entry)
            has_begun = True
    return 0


def runs_table(roster: Roster) -> "DataFrame":
    """A row for each unsteady stretch of each sample."""
    import pandas as pd

    rows = [
        (
            entry.name,
            each.kind,
            each.start,
            each.end,
            run.unit,
            each.events,
            each.rate,
            ", ".join(each.channels),
        )
        for entry in roster.document.samples
        for run in [run_of(roster, entry)]
        for each in run.stretches
    ]
    return pd.DataFrame(
        rows, columns=["sample", "kind", "start", "end", "unit", "events", "rate", "channels"]
    )


def gate_steady_flow(document: Document, roster: Roster) -> Document:
    """With the gate `STEADY`, new or made afresh. Each tube with flagged events gets a shape of its own.

    The shared shape has no limits, so a tube that is added later loses nothing.
    """
    found = {}
    for entry in document.samples:
        with suppress(FlowvizError):
            found[entry.id] = roster.survey.about(entry, _checked)
    timed = Counter(each.whole for each in found.values() if len(each.whole.dimensions) == 2)
    if not timed:
        raise FlowvizError("No tube of this experiment records time, so there is nothing to gate on.")
    shared = timed.most_common(1)[0][0]
    if STEADY in document.gates:
        gates = document.gates.replace(replace(document.gates.gate(STEADY), shape=shared))
    else:
        gates = GateSet((Gate(STEADY, "Steady flow", None, shared), *document.gates.gates))
    own = (
        Override(gate=STEADY, scope=OneSample(sample=key), shape=each.steady)
        for key, each in found.items()
        if each.steady != shared
    )
    return document.but(gates=gates, overrides=(*(o for o in document.overrides if o.gate != STEADY), *own))


def gates_beside_steady_flow(document: Document) -> list[Gate]:
    """The gates at the top of the tree, which still count the flagged events."""
    return [gate for gate in document.gates.gates if gate.parent is None and gate.id != STEADY]


def move_under_steady_flow(document: Document) -> Document:
    """With the whole tree beneath the gate `STEADY`."""
    document.gates.gate(STEADY)  # refuses if it is gone
    tops = {gate.id for gate in gates_beside_steady_flow(document)}
    moved = (replace(gate, parent=STEADY) if gate.id in tops else gate for gate in document.gates.gates)
    return document.but(gates=GateSet(tuple(moved)))
