"""Simulated tubes in which a population drifts."""

import numpy as np

from flowviz.cytometry.sample import Sample


def drifting_tubes():
    """A reference, its like, two that drifted, and one without the population at 60K, 40K."""
    rng, tubes = np.random.default_rng(7), []
    for name, shift, cells in zip("ABCDE", [0, 0, 14e3, 17e3, 0], [3000, 3000, 3000, 3000, 0], strict=True):
        events = np.vstack([rng.normal([60e3, 40e3], 5e3, (cells, 2)), rng.normal(130e3, 9e3, (3000, 2))])
        tubes.append(
            Sample.from_array(events + shift, ["FSC-A", "SSC-A"], name=f"{name}.fcs", simulated=True)
        )
    return tubes
