"""Small generated samples, and the default view of one."""

import numpy as np

from flowviz import Sample
from flowviz.analysis.channel_choice import default_plane
from flowviz.analysis.settings import View
from tests.fcs_writer import spillover_keyword, write_fcs

NAMES = ["FSC-A", "SSC-A", "FITC-A", "PE-A"]
LABELS = ["", "", "CD4", "CD8"]
SPILL = [[1, 0.2], [0.03, 1]]


def t_cell_events(n=6000, seed=0):
    """Uncompensated events: half CD4+, 30 % CD8+, and the rest negative."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(3, n, p=[0.5, 0.3, 0.2])
    stains = np.column_stack([kind == 0, kind == 1]) * rng.lognormal(9.2, 0.35, (n, 2))
    scatter = rng.lognormal([11.3, 10.4], 0.2, (n, 2))
    return np.column_stack([scatter, stains @ SPILL + rng.normal(0, 90, (n, 2))])


def write_t_cells(path, n=6000, seed=0, labels=LABELS, keywords=None):
    spill = {"$SPILLOVER": spillover_keyword(NAMES[2:], SPILL)}
    return write_fcs(path, t_cell_events(n, seed), NAMES, labels, spill | (keywords or {}))


def sample_of(**columns):
    return Sample.from_array(np.column_stack(list(columns.values())), list(columns))


def view_of(sample, **changes):
    return View(plane=default_plane(sample), **changes)
