"""Mouse spleen stained for IgM and IgD: a tight negative peak beside broad B-cell populations."""

from flowviz.cytometry.simulated.cytometer import CellType, Detectors, Experiment

_SMALL = {"FSC-A": (72000, 0.13), "SSC-A": (24000, 0.22)}
_LARGER = {"FSC-A": (88000, 0.14), "SSC-A": (31000, 0.24)}
_NEGATIVE = {"IgM": (68, 0.22), "IgD": (66, 0.22)}

SPLEEN = Experiment(
    title="Spleen",
    n_events=60_000,
    seed=30,
    dyes={"IgM": "FITC-A", "IgD": "PE-A", "B220": "APC-A", "CD3": "BV421-A"},
    spills={("IgM", "IgD"): 0.08, ("IgD", "IgM"): 0.012, ("IgD", "B220"): 0.004, ("CD3", "IgM"): 0.002},
    detectors=Detectors(electronic_noise=24, units_per_photon=1.2),
    populations=(
        CellType("T cells", 0.39, {**_SMALL, **_NEGATIVE, "CD3": (9000, 0.45)}),
        CellType(
            "Follicular B cells",
            0.33,
            {**_SMALL, "IgM": (2600, 0.85), "IgD": (11000, 0.75), "B220": (21000, 0.35)},
        ),
        CellType(
            "Transitional B cells",
            0.07,
            {**_SMALL, "IgM": (15000, 0.7), "IgD": (6000, 0.9), "B220": (15000, 0.45)},
        ),
        CellType(
            "Marginal-zone B cells",
            0.08,
            {**_LARGER, "IgM": (32000, 0.58), "IgD": (620, 0.68), "B220": (13000, 0.45)},
        ),
        CellType("NK cells", 0.05, {**_LARGER, **_NEGATIVE}),
        CellType(
            "Myeloid cells",
            0.08,
            {"FSC-A": (118000, 0.2), "SSC-A": (82000, 0.33), "IgM": (150, 0.75), "IgD": (130, 0.7)},
        ),
    ),
)
