"""The built-in simulated samples, by name. Each is seeded, so it is the same every time."""

from functools import cache

from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated.cytometer import Experiment, acquire
from flowviz.cytometry.simulated.spleen import SPLEEN

EXPERIMENTS: dict[str, Experiment] = {"spleen": SPLEEN}


@cache
def simulated_sample(name: str) -> Sample:
    return acquire(EXPERIMENTS[name])
