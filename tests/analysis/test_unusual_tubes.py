"""Which tubes a review calls unusual, on simulated tubes whose faults are known."""

import numpy as np

from flowviz.analysis.settings import AxisSettings, Plane, Selection
from flowviz.analysis.unusual_tubes import find_unusual, gate_fit
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.cytometry.sample import Sample

AXES = {
    axis: AxisSettings(channel=name, scale="linear", low=0, high=1000)
    for axis, name in (("x", "CD4"), ("y", "CD8"))
}


def fit(seed, share=0.4, drift=0, threshold=500, cells=3000):
    random = np.random.default_rng(seed)
    events = random.normal(250, 30, (cells, 2))
    events[:, 0] += 500 * (random.random(cells) < share) + drift + random.normal(0, 4)
    gates = GateSet((Gate("g", "CD4+", None, Rectangle((Dimension("CD4"),), ((threshold, None),))),))
    return gate_fit(
        Sample.from_array(events, ["CD4", "CD8"]), Plane(**AXES, selection=Selection(gates=gates)), "g"
    )


def reasons(fits, groups=()):
    return {key: found.reason for key, found in find_unusual(fits, groups).items() if found.reason}


def test_a_drift_that_keeps_the_percentage_is_found_until_the_gate_follows_it():
    fits = {str(seed): fit(seed) for seed in range(12)}
    assert reasons(fits) == {}
    found = reasons(
        fits | {"drifted": fit(20, drift=80), "few": fit(21, cells=60), "low": fit(22, share=0.2)}
    )
    assert found.keys() == {"drifted", "few", "low"}
    assert "lie higher on CD4" in found["drifted"]
    assert found["few"].startswith("Fewer parent cells")
    assert found["low"].startswith("Lower than the other tubes")
    assert reasons(fits | {"followed": fit(20, drift=80, threshold=580)}) == {}


def test_a_tube_is_judged_in_its_own_group_if_that_is_large_enough():
    resting = {f"resting {seed}": fit(seed, share=0.1) for seed in range(9)}
    treated = {f"treated {seed}": fit(10 + seed, share=0.6 if seed else 0.1) for seed in range(4)}
    found = reasons(
        resting | treated | {"alone": fit(30, share=0.9)}, [list(resting), list(treated), ["alone"]]
    )
    assert {key: reason.partition(" (")[0] for key, reason in found.items()} == {
        "treated 0": "Lower than its group",
        "alone": "Higher than the other tubes",
    }
