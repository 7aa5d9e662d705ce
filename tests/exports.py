"""One simulated four-marker panel, as different instruments and programs would save it."""

import numpy as np

from flowviz import Sample

MARKERS = ("CD3", "CD4", "CD8", "CD19")
PHENOTYPES = ["CD3+ CD4+ CD8− CD19−", "CD3+ CD4− CD8+ CD19−", "CD3− CD4− CD8− CD19+"]
CELL_TYPE = np.random.default_rng(0).permutation(np.repeat([0, 1, 2], [1500, 900, 600]))
POSITIVE = np.array([[1, 1, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1]], bool)[CELL_TYPE].T
N = len(CELL_TYPE)


def fluorescence():
    rng = np.random.default_rng(1)
    light = POSITIVE * rng.lognormal(np.log(20_000), 0.35, POSITIVE.shape) + rng.normal(
        20, 80, POSITIVE.shape
    )
    return dict(zip(MARKERS, light, strict=True))


def scatter():
    rng = np.random.default_rng(2)
    return {"FSC-A": rng.normal(90_000, 12_000, N), "SSC-A": rng.normal(40_000, 7000, N)}


def ions(spread="above zero"):
    """Counts, which the instrument spreads over the unit below them: "all", those "above zero", or "none"."""
    rng = np.random.default_rng(3)
    counts = rng.poisson(np.where(POSITIVE, rng.lognormal(np.log(200), 0.35, POSITIVE.shape), 0.6))
    is_spread = {"all": True, "above zero": counts > 0, "none": False}[spread]
    return dict(zip(MARKERS, counts - is_spread * rng.random(counts.shape), strict=True))


def on_display(values, length):
    """Positions on a biexponential display of this length."""
    return np.clip(length * (np.arcsinh(values / 150) + 2.4) / 10.6, 0, length - 1)


def table(*parts, labels=None):
    columns = {name: values for part in parts for name, values in part.items()}
    labels = [(labels or {}).get(name, "") for name in columns]
    return Sample.from_array(np.column_stack(list(columns.values())), list(columns), labels=labels)
