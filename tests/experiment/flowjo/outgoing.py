"""An experiment with a gate of every kind, for the tests of the way back to FlowJo."""

import numpy as np

import flowviz
from flowviz.cytometry import gates as g
from flowviz.cytometry.matrix_choice import NamedMatrix
from flowviz.cytometry.scales import Arcsinh, Biexponential, Log, Logicle
from flowviz.experiment.edits import compensation, samples
from tests.fcs_writer import spillover_keyword, write_fcs
from tests.samples import SPILL, t_cell_events

NAMES = ["FSC-A", "SSC-A", "FITC-A", "PE/Cy5-A", "Time", "APC-A"]


def every_kind(folder, unmixed=False):
    keywords = {"$SPILLOVER": spillover_keyword(NAMES[2:4], SPILL), "$TIMESTEP": "0.01", "$OP": "operator"}
    for n in range(2):
        events = np.column_stack([t_cell_events(seed=n), np.arange(6000) + 0.5, np.arange(6000) % 97])
        write_fcs(folder / f"tube {n}.fcs", events, NAMES, keywords=keywords | {"$BTIM": f"10:0{n}:00"})
    experiment = flowviz.open_experiment(folder)
    x, y = ("CD4", "CD8") if unmixed else NAMES[2:4]
    if unmixed:
        matrix = NamedMatrix(("APC-A", *NAMES[2:4]), ((0.001, 1, 0.2), (0.002, 0.03, 1)), (x, y))
        experiment.edit(
            lambda document: compensation.set_matrix(document, list(experiment.tubes()), matrix), "M"
        )
    biex = g.Dimension(x, transform=Biexponential(width_basis=-10), clamp=(0.0, 1.0))
    logicle, size = g.Dimension(y, transform=Logicle()), g.Dimension("FSC-A", clamp=(6e4, 1e5))
    log, arcsinh = g.Dimension(x, transform=Log(), clamp=(1.0, 5.0)), g.Dimension(y, transform=Arcsinh(150))
    corners = ((-0.1, 0.02), (0.7, 0.1), (0.6, 0.7), (-0.1, 0.6))
    bins = g.Bins(0.0, 1 / 256, 257), g.Bins(0.0, 1 / 256, 256)
    quadrants = tuple(g.Quadrant(f"q{a}{b}", f"Q{a}{b}", (a, b)) for a in (0, 1) for b in (0, 1))
    shapes = {
        "polygon": g.Polygon((biex, logicle), corners),
        "binned": g.Polygon((biex, logicle), corners, bins=bins),
        "other scales": g.Polygon((log, arcsinh), ((0.5, -1), (4.1, 0), (3.0, 5), (0.5, 4.5))),
        "ellipse": g.Ellipsoid((size, logicle), (9e4, 0.3), ((4e8, 2e3), (2e3, 0.1))),
        "rings": g.Rings((biex, logicle), (corners, ((0.05, 0.1), (0.2, 0.1), (0.1, 0.2)))),
        "ticks": g.Rectangle((g.Dimension("Time"),), ((1000, 4000),)),
        "cross": g.Quadrants((biex, logicle), ((0.5,), (0.5,)), quadrants),
        "formula": g.Boolean("and", (g.Operand("ticks"), g.Operand("q10", True))),
        "either": g.Boolean("or", (g.Operand("ellipse"), g.Operand("formula"))),
        "not": g.Boolean("not", (g.Operand("rings"),)),
    }
    tree = [g.Gate("cells", "Cells <&>", None, g.Rectangle((size,), ((6.5e4, 1.1e5),)))]
    tree += [g.Gate(name, name, "cells", shape) for name, shape in shapes.items()]
    tree.append(g.Gate("outside", "CD4/CD8", "polygon", shapes["ellipse"], outside=True))
    experiment.load_gates(g.GateSet(tuple(tree)))
    experiment.adjust_gate("Cells <&>", {"FSC-A": (7e4, 9.5e4)}, sample="tube 1.fcs")
    conditions = {f"tube {n}.fcs": {"Group": "AB"[n], "Dose": str(n)} for n in range(2)}
    experiment.edit(lambda document: samples.set_conditions(document, conditions), "Annotate")
    return experiment
