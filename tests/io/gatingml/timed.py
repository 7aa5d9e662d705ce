"""Simulated tubes with a clock, and gates of every kind on it."""

from dataclasses import replace

import numpy as np

from flowviz.cytometry.gates import Boolean, Dimension, Gate, GateSet, Ratio, Rectangle
from tests.cytometry.gates.examples import NAMES, every_kind, simulated
from tests.fcs_writer import write_fcs

CLOCKS = [{"$TIMESTEP": "0.01"}, {"$TIMESTEP": "0.025", "$P2G": "0.025"}, {"$P2G": "4"}, {}]


def write_timed(path, keywords, ticks_per_event=1):
    events = simulated(4000).columns(NAMES, compensated=False)
    events[:, 1] = np.arange(1, 4001) * ticks_per_event
    return write_fcs(path, events, [NAMES[0], "Time", *NAMES[2:]], [""] * 4, keywords)


def gates_on_time(transform):
    """In ticks. Time takes the first stain's place, and no event lies on a clamp."""

    def on_time(gate):
        if isinstance(gate.shape, Boolean):
            return gate
        dimensions = (
            replace(d, channel="Time") if d.channel == NAMES[1] else d for d in gate.shape.dimensions
        )
        return replace(gate, shape=replace(gate.shape, dimensions=tuple(dimensions)))

    rate = Rectangle((Dimension(Ratio("Time", "FSC-A", 2, 100.5, -3.5), "none"),), ((0.5, 4.0),))
    period = Rectangle((Dimension(Ratio("FSC-A", "Time", 2, 1, -30.5), "none"),), ((0.5, 4.0),))
    whole = Rectangle((Dimension("Time", "none"),), ((700, 2300),))  # with an event on each limit
    more = (
        Gate(key, key, None, shape) for key, shape in {"rate": rate, "period": period, "whole": whole}.items()
    )
    drawn = every_kind(transform, "none", clamped=True, ends=(10.37, 3000.41))
    return GateSet((*map(on_time, drawn.gates), *more))
