"""Gating-ML as Cytobank and FlowJo write it."""

import json

import numpy as np
import pytest

import flowviz
from tests import workspaces as w
from tests.fcs_writer import write_fcs
from tests.reference import DATA, needs_reference_data

EVENTS = np.array([(x, y) for x in range(-5, 15) for y in range(-5, 15)]) + 0.5
X, Y = EVENTS.T
PLOT = json.dumps({"scale": {axis: {"flag": 1, "min": 0, "max": 10} for axis in "xy"}})


def cytobank(kind, key, content, **info):
    fields = "".join(f"<{name}>{value}</{name}>" for name, value in info.items())
    custom = f"<data-type:custom_info><cytobank>{fields}</cytobank></data-type:custom_info>"
    content = content.replace(
        "<gating:dimension", '<gating:dimension gating:compensation-ref="uncompensated"'
    )
    return f'<gating:{kind}Gate gating:id="{key}">{custom}{content}</gating:{kind}Gate>'


def gate_set(number, name, *keys, operator="and"):
    references = "".join(
        f'<gating:gateReference gating:ref="{key.lstrip("!")}" gating:use-as-complement="{int("!" in key)}"/>'
        for key in keys
    )
    content = f"<gating:{operator}>{references}</gating:{operator}>"
    return cytobank("Boolean", f"GateSet_{number}", content, name=name)


def loaded(folder, *elements, names=("x", "y")):
    for name in "ab":
        write_fcs(folder / f"{name}.fcs", EVENTS, list(names))
    experiment = flowviz.open_experiment(folder)
    summary = experiment.load_gates(
        f"<gating:Gating-ML {w.SPACES}>{''.join(elements)}</gating:Gating-ML>".encode()
    )
    return w.counts_of(experiment), summary


def test_cytobanks_tree_tailoring_and_edges(tmp_path):
    square = w.dimension("x") + w.dimension("y") + w.vertices([(0, 0), (7, 0), (7, 7), (0, 7)])
    counts, summary = loaded(
        tmp_path,
        cytobank("Rectangle", "xb", w.dimension("x", 4, 10), name="X", gate_id=1, fcs_file_filename="b.fcs"),
        cytobank("Rectangle", "x", w.dimension("x", 2, 10), name="X", gate_id=1, definition=PLOT),
        cytobank("Rectangle", "xc", w.dimension("x", 9, 10), name="X", gate_id=1, fcs_file_filename="c.fcs"),
        cytobank("Rectangle", "y", w.dimension("y", 3, 9), name="Y", gate_id=2),
        cytobank("Polygon", "p", square, name="P", gate_id=3, definition=PLOT),
        cytobank("Rectangle", "spare", w.dimension("y", 3, 9), name="Spare", gate_id=4),
        gate_set(2, "Not Y", "!y", "x"),
        gate_set(1, "Cells", "x", "x"),
        gate_set(3, "Two more", "p", "x", "y"),
        gate_set(4, "Either", "y", "p", operator="or"),
    )
    y, p = (Y >= 3) & (Y < 9), (X < 7) & (Y < 7)
    for name, x in {"a.fcs": X >= 2, "b.fcs": (X >= 4) & (X < 10)}.items():
        masks = {"Cells": x, "Cells/Not Y": x & ~y, "Cells/Two more": x & y & p, "Either": y | p}
        assert {path: counts[name, path] for path in masks} == {path: m.sum() for path, m in masks.items()}
    assert "'c.fcs'" in summary
    assert "'Spare'" in summary


def test_flowjos_gating_ml_says_what_it_lacks(tmp_path):
    def gate(key, parent, element):
        return element.replace(
            " eventsInside", f' gating:id="{key}" gating:parent_id="{parent}" eventsInside'
        )

    counts, summary = loaded(
        tmp_path,
        gate("a", "", w.rectangle(("Comp-PE_Cy5-A", 2), inside=0)),
        gate("b", "a", w.rectangle(("PE_Cy5-A", 0), ("y", 0), kind="EllipsoidGate")),
        gate("c", "b", w.rectangle(("y", 1, 3))),
        names=("PE/Cy5-A", "y"),
    )
    assert [count for (name, _), count in counts.items() if name == "a.fcs"] == [400, (X < 2).sum()]
    assert "left out" in summary
    assert "no scales" in summary


@needs_reference_data
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["D2.fcs", "cytobank_tree.xml"], {("D2.fcs", "CD3"): 200, ("D2.fcs", "CD3/CD4"): 102}),
        (
            ["cytobank_gates.xml", "cytobank_tube1.fcs", "cytobank_tube2.fcs"],
            {
                ("cytobank_tube1.fcs", "CD3/CD4neg"): 1800,
                **{(f"cytobank_tube{n}.fcs", "CD3"): 4800 for n in (1, 2)},
            },
        ),
    ],
)
def test_the_reference_files_from_cytobank(files, expected):
    counts = w.counts_of(flowviz.open_experiment([DATA / "faults" / name for name in files]))
    assert {key: counts[key] for key in expected} == expected
    assert len({path for _, path in counts}) == 3


@needs_reference_data
def test_flowjos_gating_ml_for_the_mouse_file():
    files = [DATA / "instruments" / "mouse_tcells_flowsom.fcs", DATA / "flowjo" / "manualGating.xml"]
    counts = w.counts_of(flowviz.open_experiment(files))
    assert len(counts) == 16
    assert all(counts.values())
