"""Mouse spleen stained for IgM and IgD: a tight negative peak beside broad B-cell populations."""

from flowviz.cytometry.simulated.cytometer import Experiment, Population

_SMALL = {"FSC-A": (72000, 0.13), "SSC-A": (24000, 0.22)}
_LARGER = {"FSC-A": (88000, 0.14), "SSC-A": (31000, 0.24)}

SPLEEN = Experiment(
    title="Spleen",
    n_events=60_000,
    seed=30,
    dyes={"IgM": "FITC-A", "IgD": "PE-A", "B220": "APC-A", "CD3": "BV421-A"},
    spills={("IgM", "IgD"): 0.14, ("IgD", "IgM"): 0.012, ("IgD", "B220"): 0.004, ("CD3", "IgM"): 0.002},
    populations=(
        Population("T cells", 0.33, {**_SMALL, "CD3": (9000, 0.45)}),
        Population(
            "Follicular B cells",
            0.38,
            {**_SMALL, "IgM": (3200, 0.8), "IgD": (19000, 0.55), "B220": (21000, 0.35)},
        ),
        Population(
            "Transitional B cells",
            0.07,
            {**_SMALL, "IgM": (17000, 0.6), "IgD": (7500, 0.75), "B220": (15000, 0.45)},
        ),
        Population(
            "Marginal-zone B cells",
            0.09,
            {**_LARGER, "IgM": (32000, 0.5), "IgD": (1100, 0.7), "B220": (13000, 0.45)},
        ),
        Population("NK cells", 0.05, _LARGER),
        Population(
            "Myeloid cells",
            0.08,
            {"FSC-A": (118000, 0.2), "SSC-A": (82000, 0.33), "IgM": (210, 0.75), "IgD": (130, 0.6)},
        ),
    ),
)
