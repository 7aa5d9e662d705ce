"""Gating 1 M simulated events, beside FlowKit. Install that apart: pip install flowkit"""

import io
import tempfile
from functools import cache, partial
from pathlib import Path

import flowio
import flowkit
import numpy as np

import flowviz.io
from benchmarks.report import milliseconds
from flowviz.cytometry.gates import (
    Dimension,
    Ellipsoid,
    Gate,
    GateSet,
    LogicleTransform,
    Polygon,
    Quadrant,
    Quadrants,
    Rectangle,
    Rings,
)
from flowviz.cytometry.sample import Sample
from flowviz.cytometry.statistics import population_statistics
from flowviz.io.gatingml import write_gates

EVENTS = 1_000_000
SCATTER = ["FSC-A", "FSC-H", "SSC-A"]
DYES = [f"FL{number}-A" for number in range(1, 13)]

FORWARD, HEIGHT, SIDE = map(Dimension, SCATTER)
X, Y, Z = (Dimension(name, "file", LogicleTransform()) for name in DYES[:3])
ANGLES = np.linspace(0, 2 * np.pi, 400, endpoint=False)
OUTLINE = 0.65 + 0.65j + (0.09 + 0.02 * np.sin(7 * ANGLES)) * np.exp(1j * ANGLES)
SHAPES = {
    "Rectangle": Rectangle((X, Y), ((0.5, 0.9), (0.4, 0.8))),
    "Polygon": Polygon((X, Y), ((0.5, 0.4), (0.9, 0.5), (0.85, 0.8), (0.65, 0.9), (0.55, 0.7))),
    "Contour of 400 vertices": Rings(
        (X, Y), (tuple((point.real, point.imag) for point in OUTLINE.tolist()),)
    ),
    "Ellipse": Ellipsoid.ellipse(X, Y, (0.65, 0.65), (0.2, 0.1), 0.5),
    "Four quadrants": Quadrants(
        (X, Y), ((0.5,), (0.45,)), tuple(Quadrant(f"q{i}{j}", "", (i, j)) for i in (0, 1) for j in (0, 1))
    ),
}
WORKFLOW = GateSet(
    (
        Gate(
            "singlets",
            "",
            None,
            Polygon((FORWARD, HEIGHT), ((2e4, 3e4), (2e5, 4e4), (2e5, 2e5), (3e4, 1.5e5))),
        ),
        Gate("cells", "", "singlets", Rectangle((FORWARD, SIDE), ((5e4, 1.5e5), (3e4, 1.4e5)))),
        Gate("positive", "", "cells", Rectangle((Z,), ((0.45, 1.0),))),
        Gate("cross", "", "positive", SHAPES["Four quadrants"]),
    )
)


def write_tube(path: Path, n_events: int = EVENTS, seed: int = 0) -> None:
    """Each dye spills into every detector, which is the most work that compensation can be."""
    rng = np.random.default_rng(seed)
    shape = (n_events, len(DYES))
    spill = np.maximum(np.eye(len(DYES)), rng.uniform(0.001, 0.05, (len(DYES), len(DYES))))
    dyes = rng.normal(0, 100, shape) + (rng.random(shape) < 0.6) * rng.lognormal(8.8, 0.7, shape)
    events = np.hstack([rng.normal(9e4, 2.5e4, (n_events, len(SCATTER))), dyes @ spill])
    keyword = ",".join(map(str, [len(DYES), *DYES, *spill.ravel()]))
    with path.open("wb") as file:
        flowio.create_fcs(file, events.ravel(), SCATTER + DYES, metadata_dict={"spillover": keyword})


def after_an_edit(gates: GateSet, sample: Sample) -> float:
    """The last gate's populations again, with the columns and the parents' masks already at hand."""
    values, masks = cache(partial(Dimension.values, sample=sample)), gates.masks(sample)
    edited = gates.gates[-1].population_names
    return milliseconds(lambda: [gates.mask(key, values, masks.__getitem__) for key in edited])


def compare(path: Path) -> None:
    ours, theirs = flowviz.io.read(path), flowkit.Sample(str(path))
    jobs = {name: GateSet((Gate("only", "", None, shape),)) for name, shape in SHAPES.items()}
    print("| Gates | flowviz, ms | FlowKit, ms | Ratio | Events that differ | After an edit, ms |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, gates in {"Three nested gates and four quadrants": WORKFLOW, **jobs}.items():
        strategy = flowkit.parse_gating_xml(io.BytesIO(write_gates(gates)))
        membership = strategy.gate_sample(theirs).get_gate_membership
        differ = sum(np.count_nonzero(mask != membership(key)) for key, mask in gates.masks(ours).items())
        our_time = milliseconds(partial(gates.masks, ours))
        their_time = milliseconds(partial(strategy.gate_sample, theirs))
        print(
            f"| {name} | {our_time:.0f} | {their_time:,.0f} | {their_time / our_time:.1f} × "
            f"| {differ} | {after_an_edit(gates, ours):.0f} |"
        )
    table = milliseconds(partial(population_statistics, ours, WORKFLOW))
    print(
        f"\nStatistics of the first row's populations, on all {len(ours.channels)} channels: {table:.0f} ms"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_tube(Path(folder) / "simulated.fcs")
        compare(Path(folder) / "simulated.fcs")
