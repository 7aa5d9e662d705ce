"""The built-in simulated samples, by name. Each is seeded, so it is the same every time."""

from functools import cache

from flowviz.cytometry.sample import Sample
from flowviz.cytometry.simulated.blood import BLOOD, LINEAGES, T_CELLS
from flowviz.cytometry.simulated.cytometer import Experiment, acquire
from flowviz.cytometry.simulated.karyotype import KARYOTYPE
from flowviz.cytometry.simulated.monument import MONUMENT
from flowviz.cytometry.simulated.spleen import SPLEEN
from flowviz.cytometry.simulated.stimulation import run_tube, stimulation_tubes

__all__ = ["EXPERIMENTS", "LINEAGES", "SPLEEN", "T_CELLS", "simulated_sample", "simulated_setups"]

EXPERIMENTS: dict[str, Experiment] = {
    "spleen": SPLEEN,
    "monument": MONUMENT,
    "t-cells": T_CELLS,
    "karyotype": KARYOTYPE,
    "blood": BLOOD,
    "lineages": LINEAGES,
}


@cache
def simulated_setups() -> dict[str, Experiment]:
    """Every simulated sample by name: the single ones, then the tubes of the stimulation."""
    return EXPERIMENTS | {name: tube.setup for name, tube in stimulation_tubes().items()}


@cache
def simulated_sample(name: str) -> Sample:
    return acquire(EXPERIMENTS[name]) if name in EXPERIMENTS else run_tube(stimulation_tubes()[name])
