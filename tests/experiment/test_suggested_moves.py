"""Each kind of gate is offered a move that brings back its cells."""

import numpy as np
import pytest

import flowviz
from flowviz.analysis.comparison import locked
from flowviz.cytometry.gates import (
    Dimension,
    Ellipsoid,
    Gate,
    GateSet,
    Polygon,
    Quadrant,
    Quadrants,
    Rectangle,
    Rings,
)
from flowviz.experiment.following import accept_moves, suggest_move
from tests.drifting import drifting_tubes

X, Y = Dimension("FSC-A"), Dimension("SSC-A")
BOX = ((45e3, 25e3), (75e3, 25e3), (75e3, 55e3), (45e3, 55e3))
SHAPES = {
    "rectangle": Rectangle((X, Y), ((45e3, 75e3), (25e3, 55e3))),
    "open": Rectangle((X, Y), ((None, 75e3), (None, 55e3))),
    "range": Rectangle((X,), ((45e3, 75e3),)),
    "polygon": Polygon((X, Y), BOX),
    "turned": Polygon((Y, X), tuple(vertex[::-1] for vertex in BOX)),
    "rings": Rings((X, Y), (BOX,)),
    "ellipse": Ellipsoid.ellipse(X, Y, (60e3, 40e3), (16e3, 14e3), 0.3),
    "quadrants": Quadrants((X, Y), ((75e3,), (55e3,)), (Quadrant("p", "Cells", (0, 0)),)),
}


@pytest.mark.parametrize("kind", SHAPES)
def test_a_move_is_suggested_only_where_the_cells_drifted(kind):
    experiment = flowviz.open_experiment(drifting_tubes())
    experiment.load_gates(GateSet((Gate("g", "Cells", None, SHAPES[kind]),)))
    key, tubes = experiment.document.gates.populations[0].id, list(experiment.tubes())
    reference, _, drifted, *_ = tubes
    plane = locked(reference.plane("FSC-A", "SSC-A"), reference.sample, tubes)
    found = [suggest_move(reference, tube, key, plane) for tube in tubes]
    assert [each.shape is not None for each in found] == [False, False, True, True, False]
    assert found[-1].is_absent == (kind != "quadrants")
    assert drifted.count(key).events < 0.7 * reference.count(key).events

    experiment.edit(lambda document: accept_moves(document, key, {drifted.id: found[2].shape}), "Accept")
    after = experiment.tube(drifted.id)
    assert after.count(key).events == pytest.approx(reference.count(key).events, rel=0.03)
    assert after.count(key).events == round(found[2].share * after.sample.n_events)
    assert suggest_move(reference, after, key, plane).shape is None
    if kind == "open":
        assert np.equal(after.gates.gate(key).shape.limits, None)[:, 0].all()
