"""A small simulated experiment with doses, whose every event is known to the tests."""

from itertools import product

import numpy as np

from flowviz import open_experiment
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.experiment.edits.samples import set_conditions
from tests.fcs_writer import write_fcs

NAMES, LABELS = ["FSC-A", "SSC-A", "FITC-A", "PE-A"], ["", "", "CD4", "CD69"]
DOSES = (0, 1, 3, 10, 30, 100, 1000)
EC50 = {"Vehicle": 8, "Drug": 40}
TUBES = {
    f"{row}{column}.fcs": {"Treatment": treatment, "Dose": str(dose), "Donor": donor}
    for (row, (treatment, donor)), (column, dose) in product(
        zip("ABCDEF", product(EC50, "xyz"), strict=True), enumerate(DOSES, start=1)
    )
}


def above(channel, low):
    return Rectangle((Dimension(channel),), ((low, None),))


GATES = GateSet(
    (
        Gate("cells", "Cells", None, above("FSC-A", 60_000)),
        Gate("cd4", "CD4 T", "cells", above("FITC-A", 1000)),
        Gate("cd69", "CD69+", "cd4", above("PE-A", 1000)),
    )
)


def events(name, n=1200):
    rng, dose = np.random.default_rng(list(TUBES).index(name)), float(TUBES[name]["Dose"])
    share = 0.05 + 0.7 * dose**1.5 / (dose**1.5 + EC50[TUBES[name]["Treatment"]] ** 1.5)
    stains = (rng.random((n, 2)) < (0.6, share)) * rng.lognormal(9, 0.3, (n, 2)) + rng.normal(0, 90, (n, 2))
    return (
        np.column_stack([rng.lognormal([11.3, 10.4], 0.3, (n, 2)), stains]).astype(np.float32).astype(float)
    )


def members(name):
    """The events of Cells, CD4 T and CD69+."""
    cells = events(name)[events(name)[:, 0] >= 60_000]
    cd4 = cells[cells[:, 2] >= 1000]
    return cells, cd4, cd4[cd4[:, 3] >= 1000]


def percent_positive(name):
    _, cd4, cd69 = members(name)
    return 100 * len(cd69) / len(cd4)


def write_tubes(folder, names=TUBES):
    return [write_fcs(folder / name, events(name), NAMES, LABELS) for name in names]


def prepare(experiment):
    """Give the tubes their conditions and gates."""
    conditions = {entry.id: TUBES[entry.name] for entry in experiment.document.samples}
    experiment.edit(lambda document: set_conditions(document, conditions).but(gates=GATES), "Prepare")
    return experiment


def dosed_experiment(folder):
    return prepare(open_experiment(write_tubes(folder)))
