"""Trees of gates of any size, to be timed."""

import numpy as np

from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.experiment import Experiment


def gate_tree(experiment: Experiment, size: int) -> None:
    """Each gate has three children, and keeps 70 % of the events along each of two channels."""
    sample, rng, gates = next(experiment.tubes()).sample, np.random.default_rng(0), []
    look = sample.columns(sample.channels, rows=slice(20_000))
    for number in range(size):
        pair, start = rng.choice(len(sample.channels), 2, replace=False), rng.uniform(0, 0.3, 2)
        limits = tuple(
            tuple(np.quantile(look[:, c], [s, s + 0.7]).tolist()) for c, s in zip(pair, start, strict=True)
        )
        shape = Rectangle(tuple(Dimension(sample.channels[c].name) for c in pair), limits)
        gates.append(Gate(f"g{number}", f"G{number}", f"g{(number - 1) // 3}" if number else None, shape))
    experiment.edit(lambda document: document.but(gates=GateSet(tuple(gates))), "Gate")


def move_gate(experiment: Experiment, name: str) -> None:
    shape = experiment.document.gates.gate(name.lower()).shape
    low, high = shape.limits[0]
    experiment.adjust_gate(name, {shape.dimensions[0].channel: (low + (high - low) / 50, high)})
